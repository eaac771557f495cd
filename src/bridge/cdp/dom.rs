//! The `DOM` domain, and the one command that the bridge needs of `Accessibility`.

use super::command::{Empty, commands};
use super::runtime::RemoteObject;
use crate::bridge::ids::{BackendNodeId, ExecutionContextId, FrameId};
use crate::bridge::macros::{incoming, outgoing};

commands! {
    DescribeNode = "DOM.describeNode" => DescribedNode;
    GetBoxModel = "DOM.getBoxModel" => MeasuredBox;
    GetContentQuads = "DOM.getContentQuads" => ContentQuads;
    GetFrameOwner = "DOM.getFrameOwner" => NodeReference;
    ResolveNode = "DOM.resolveNode" => ResolvedNode;
    SetFileInputFiles = "DOM.setFileInputFiles" => Empty;
    QueryAxTree = "Accessibility.queryAXTree" => AxNodes;
}

outgoing! {
    struct DescribeNode { backend_node_id: BackendNodeId }
    struct GetBoxModel { backend_node_id: BackendNodeId }
    struct GetContentQuads { backend_node_id: BackendNodeId }
    struct GetFrameOwner { frame_id: FrameId }
    struct ResolveNode {} optional {
        backend_node_id: BackendNodeId,
        execution_context_id: ExecutionContextId,
    }
    struct SetFileInputFiles { backend_node_id: BackendNodeId, files: Vec<String> }
    struct QueryAxTree { backend_node_id: BackendNodeId } optional { role: String, accessible_name: String }
}

/// The x and y of four corners, clockwise from the top left. Chrome sends `null` for a number that
/// is not finite.
pub type Quad = [Option<f64>; 8];

incoming! {
    struct DescribedNode { node: Node }
    struct Node {
        node_type: u8,
        local_name: String,
        /// Names and values in turn.
        attributes: Vec<String>,
        content_document: Option<NodeReference>,
    }
    struct NodeReference { backend_node_id: BackendNodeId }
    struct MeasuredBox { model: BoxModel }
    struct BoxModel { content: Quad, border: Quad, width: f64, height: f64 }
    struct ContentQuads { quads: Vec<Quad> }
    struct ResolvedNode { object: RemoteObject }
    struct AxNodes { nodes: Vec<AxNode> }
    struct AxNode {
        ignored: bool,
        #[serde(rename = "backendDOMNodeId")]
        backend_node_id: Option<BackendNodeId>,
    }
}

impl Node {
    pub fn is_element(&self) -> bool {
        self.node_type == 1
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str())
    }
}
