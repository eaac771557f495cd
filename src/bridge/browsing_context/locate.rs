//! `browsingContext.locateNodes`, for other tools. The product's own commands search by script.

use serde::Deserialize;
use serde_json::Value;

use crate::bridge::cdp::dom::{GetFrameOwner, QueryAxTree};
use crate::bridge::error::{Code, Error, Result, invalid, unsupported};
use crate::bridge::ids::{BackendNodeId, FrameId, LoaderId};
use crate::bridge::json::{parse, single_field};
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
    max_node_count: Option<usize>,
    serialization_options: Option<SerializationOptions>,
    start_nodes: Option<Vec<LocalValue>>,
}

/// `value` is read once `type` is known, so that the error for an unsupported type can name it.
#[derive(Deserialize)]
struct Locator {
    r#type: String,
    #[serde(default)]
    value: Value,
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
    run.serialization.serialization_options = params.serialization_options.unwrap_or_default();
    let search = Search { bridge, context: params.context, run };
    let start_nodes = match params.start_nodes {
        Some(nodes) if nodes.is_empty() => return Err(invalid("the list of start nodes is empty")),
        Some(nodes) => nodes,
        None => parse(search.call("() => [document]", Vec::new()).await?.into())?,
    };
    let Locator { r#type, value } = params.locator;
    let mut nodes = match r#type.as_str() {
        "accessibility" => search.by_role_and_name(parse(value)?, start_nodes).await?,
        "context" => search.frame_owner(parse(value)?).await?,
        "css" | "xpath" => {
            let query = [r#type, parse(value)?].map(|text| LocalValue::Json(text.into()));
            search.call(LOCATE_NODES, query.into_iter().chain(start_nodes).collect()).await?
        }
        other => return Err(unsupported(&format!("a locator of type {other:?}"))),
    };
    nodes.truncate(params.max_node_count.unwrap_or(usize::MAX));
    Ok(single_field("nodes", nodes))
}

/// Each method returns the remote values of the nodes that it finds.
struct Search<'a> {
    bridge: &'a Bridge,
    context: FrameId,
    run: RunParams,
}

impl Search<'_> {
    async fn call(&self, function: &str, arguments: Vec<LocalValue>) -> Result<Vec<Value>> {
        match evaluate::call(self.bridge, &self.run, function, None, arguments).await?.outcome {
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
            if !parent.children.contains(&frame_id) {
                return Err(invalid(format!("{frame_id} is not a child of the context")));
            }
            (state.session_of(&self.context)?, parent.document.clone())
        };
        let owner = self.bridge.cdp.send(&session, GetFrameOwner { frame_id }).await?;
        self.call("(node) => [node]", vec![self.argument(&document, owner.backend_node_id)]).await
    }
}
