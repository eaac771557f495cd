//! `browsingContext.locateNodes`, for other tools. The product's own commands search by script.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bridge::cdp::dom::{GetFrameOwner, QueryAxTree};
use crate::bridge::error::{Code, Error, Result, invalid};
use crate::bridge::ids::{BackendNodeId, FrameId, LoaderId};
use crate::bridge::json::{parse, single_field, to_json};
use crate::bridge::params::{JsUint, Whole, object, require};
use crate::bridge::script::evaluate::{self, Outcome, RunParams};
use crate::bridge::script::local_value::LocalValue;
use crate::bridge::script::remote_value::{SerializationOptions, into_items};
use crate::bridge::script::shared_reference::SharedReference;
use crate::bridge::state::Bridge;
use crate::injected::LOCATE_NODES;

/// The search runs in this sandbox, so that the page cannot tamper with it.
const SANDBOX: &str = "vibium:locateNodes";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LocateNodes {
    context: FrameId,
    locator: Locator,
    max_node_count: Option<Whole<1>>,
    #[serde(default, deserialize_with = "object")]
    serialization_options: SerializationOptions,
    start_nodes: Option<Vec<LocalValue>>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Locator {
    Accessibility {
        value: AccessibilityLocator,
    },
    Context {
        value: ContextLocator,
    },
    #[serde(untagged)]
    InPage(PageLocator),
}

/// A locator that the page's script takes as it is.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum PageLocator {
    Css {
        value: String,
    },
    Xpath {
        value: String,
    },
    InnerText {
        value: String,
        ignore_case: Option<bool>,
        match_type: Option<MatchType>,
        max_depth: Option<JsUint>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum MatchType {
    Full,
    Partial,
}

#[derive(Deserialize)]
struct AccessibilityLocator {
    role: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct ContextLocator {
    context: FrameId,
}

pub async fn locate_nodes(bridge: &Bridge, params: LocateNodes) -> Result<Value> {
    let mut run = RunParams::in_context(params.context.clone(), Some(SANDBOX));
    run.serialization.serialization_options = params.serialization_options;
    let search = Search { bridge, context: params.context, run };
    let is_for_frame = matches!(params.locator, Locator::Context { .. });
    require(!is_for_frame || params.start_nodes.is_none(), "a context locator takes no start nodes")?;
    let start_nodes = match params.start_nodes {
        Some(nodes) if nodes.is_empty() => return Err(invalid("the list of start nodes is empty")),
        Some(nodes) => nodes,
        None => parse(search.call("() => [document]", Vec::new()).await?.into())?,
    };
    let mut nodes = match params.locator {
        Locator::Accessibility { value } => search.by_role_and_name(value, start_nodes).await?,
        Locator::Context { value } => search.frame_owner(value).await?,
        Locator::InPage(locator) => search.in_page(locator, start_nodes).await?,
    };
    nodes.truncate(params.max_node_count.map_or(usize::MAX, |count| count.0 as usize));
    Ok(single_field("nodes", nodes))
}

/// Each method returns the remote values of the nodes that it finds.
struct Search<'a> {
    bridge: &'a Bridge,
    context: FrameId,
    run: RunParams,
}

impl Search<'_> {
    async fn run(&self, function: &str, arguments: Vec<LocalValue>) -> Result<Outcome> {
        Ok(evaluate::call(self.bridge, &self.run, function, None, arguments).await?.outcome)
    }

    async fn call(&self, function: &str, arguments: Vec<LocalValue>) -> Result<Vec<Value>> {
        match self.run(function, arguments).await? {
            Outcome::Returned(array) => Ok(into_items(array)),
            Outcome::Threw(details) => Err(Error::new(Code::UnknownError, details.text)),
        }
    }

    async fn in_page(&self, locator: PageLocator, starts: Vec<LocalValue>) -> Result<Vec<Value>> {
        let arguments = [LocalValue::Json(to_json(locator))].into_iter().chain(starts);
        match self.run(LOCATE_NODES, arguments.collect()).await? {
            Outcome::Returned(null) if null["type"] == "null" => {
                Err(invalid("a start node must be an element, a document or a fragment"))
            }
            Outcome::Returned(array) => Ok(into_items(array)),
            Outcome::Threw(details) => Err(Error::new(Code::InvalidSelector, details.text)),
        }
    }

    fn argument(&self, document: &LoaderId, node: BackendNodeId) -> LocalValue {
        LocalValue::Node(SharedReference::new(&self.context, document, node))
    }

    async fn by_role_and_name(
        &self,
        locator: AccessibilityLocator,
        starts: Vec<LocalValue>,
    ) -> Result<Vec<Value>> {
        let AccessibilityLocator { role, name } = locator;
        if role.is_none() && name.is_none() {
            return Err(Error::new(Code::InvalidSelector, "an accessibility locator needs a role or a name"));
        }
        let document = self.bridge.state().contexts.get(&self.context)?.document.clone();
        let mut found = Vec::new();
        for start in starts {
            let LocalValue::Node(start) = start else { return Err(invalid("a start node needs a sharedId")) };
            let (session, backend_node_id) = self.bridge.state().find_node(&start, &self.context)?;
            let query = QueryAxTree { backend_node_id, role: role.clone(), accessible_name: name.clone() };
            let nodes = self.bridge.cdp.send(&session, query).await?.nodes;
            let ids = nodes.into_iter().filter(|node| !node.ignored).filter_map(|node| node.backend_node_id);
            found.extend(ids.map(|id| self.argument(&document, id)));
        }
        self.call("(...nodes) => nodes.filter((node) => node instanceof Element)", found).await
    }

    /// Finds the element that holds a child frame.
    async fn frame_owner(&self, ContextLocator { context: frame_id }: ContextLocator) -> Result<Vec<Value>> {
        let (session, document) = {
            let state = self.bridge.state();
            let parent = state.contexts.get(&self.context)?;
            if state.contexts.get(&frame_id)?.parent.as_ref() != Some(&parent.id) {
                return Err(invalid(format!("{frame_id} is not a child of the context")));
            }
            (state.session_of(&self.context)?, parent.document.clone())
        };
        let owner = self.bridge.cdp.send(&session, GetFrameOwner { frame_id }).await?;
        self.call("(node) => [node]", vec![self.argument(&document, owner.backend_node_id)]).await
    }
}
