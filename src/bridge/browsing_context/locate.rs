//! `browsingContext.locateNodes`, for other tools. The product's own commands search by script.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::bidi::Error;
use crate::bridge::params::{Fields, invalid, parse, unsupported};
use crate::bridge::script::{self, Shared};
use crate::bridge::{Bridge, Result};

/// Where the page cannot tamper with the search.
const SANDBOX: &str = "locateNodes";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LocateNodes {
    context: String,
    locator: Value,
    max_node_count: Option<usize>,
    serialization_options: Option<Value>,
    start_nodes: Option<Vec<Value>>,
}

impl LocateNodes {
    /// Calls a function that returns nodes.
    async fn call(&self, bridge: &Bridge, function: &str, arguments: Vec<Value>) -> Result<Vec<Value>> {
        let call = json!({
            "functionDeclaration": function,
            "arguments": arguments,
            "target": {"context": self.context, "sandbox": SANDBOX},
            "awaitPromise": false,
            "serializationOptions": self.serialization_options,
        });
        let answer = script::call_function(bridge, parse(call.without_nulls())?).await?;
        match answer.get("exceptionDetails") {
            Some(details) => Err(Error::remote("invalid selector", details.text("text"))),
            None => Ok(answer["result"].list("value").to_vec()),
        }
    }

    async fn by_role_and_name(&self, bridge: &Bridge, starts: Vec<Value>) -> Result<Vec<Value>> {
        let (role, name) = (&self.locator["value"]["role"], &self.locator["value"]["name"]);
        if role.is_null() && name.is_null() {
            return Err(Error::remote("invalid selector", "an accessibility locator needs a role or a name"));
        }
        let document = bridge.state().contexts.get(&self.context)?.document.clone();
        let mut found = Vec::new();
        for start in starts {
            let (session, node) = parse::<Shared>(start)?.locate(&bridge.state(), &self.context)?;
            let query = json!({"backendNodeId": node, "role": role, "accessibleName": name});
            let answer = bridge.cdp.send(&session, "Accessibility.queryAXTree", query).await?;
            let shown = answer.list("nodes").iter().filter(|node| node["ignored"] != true);
            let ids = shown.filter_map(|node| node.get("backendDOMNodeId"));
            found.extend(ids.map(|id| json!({"sharedId": Shared::name(&self.context, &document, id)})));
        }
        self.call(bridge, "(...nodes) => nodes.filter((node) => node instanceof Element)", found).await
    }

    /// The element that holds a child frame.
    async fn container(&self, bridge: &Bridge) -> Result<Vec<Value>> {
        let frame = self.locator["value"].text("context");
        let (session, document) = {
            let state = bridge.state();
            let parent = state.contexts.get(&self.context)?;
            if parent.children.iter().all(|child| child != frame) {
                return Err(invalid(format!("{frame} is not a child of the context")));
            }
            (state.session_of(&self.context)?, parent.document.clone())
        };
        let owner = bridge.cdp.send(&session, "DOM.getFrameOwner", json!({"frameId": frame})).await?;
        let node = json!({"sharedId": Shared::name(&self.context, &document, &owner["backendNodeId"])});
        self.call(bridge, "(node) => [node]", vec![node]).await
    }
}

pub async fn locate(bridge: &Bridge, mut params: LocateNodes) -> Result {
    let starts = match params.start_nodes.take() {
        Some(nodes) if nodes.is_empty() => return Err(invalid("the list of start nodes is empty")),
        Some(nodes) => nodes,
        None => params.call(bridge, "() => [document]", Vec::new()).await?,
    };
    let mut nodes = match params.locator.text("type") {
        "accessibility" => params.by_role_and_name(bridge, starts).await?,
        "context" => params.container(bridge).await?,
        "css" | "xpath" => {
            let query = ["type", "value"].map(|key| json!({"type": "string", "value": params.locator[key]}));
            params
                .call(bridge, crate::injected::LOCATE_NODES, query.into_iter().chain(starts).collect())
                .await?
        }
        other => return Err(unsupported(&format!("a locator of type {other:?}"))),
    };
    nodes.truncate(params.max_node_count.unwrap_or(usize::MAX));
    Ok(json!({"nodes": nodes}))
}
