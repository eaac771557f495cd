//! Asks Chrome where elements and frames are. Chrome measures, and takes input, in the viewport of a
//! session's root frame, which for a frame in its parent's process is not the frame's own.

use super::geometry::{Point, Rect};
use crate::bridge::cdp::dom::{BoxModel, DescribeNode, GetBoxModel, GetContentQuads, GetFrameOwner, Quad};
use crate::bridge::cdp::error::{ChromeError, Refusal};
use crate::bridge::cdp::page::LayoutMetrics;
use crate::bridge::error::{Code, Error, Result, refused_as};
use crate::bridge::ids::FrameId;
use crate::bridge::script::shared_reference::SharedReference;
use crate::bridge::state::Bridge;

/// Clockwise from the top left.
pub type Corners = [Point; 4];

fn corners(quad: Quad) -> Corners {
    let numbers = quad.map(Option::unwrap_or_default);
    [0, 2, 4, 6].map(|index| Point { x: numbers[index], y: numbers[index + 1] })
}

/// An element's boxes. An element that is not rendered has none.
pub async fn element_boxes(
    bridge: &Bridge,
    context: &FrameId,
    element: &SharedReference,
) -> Result<Vec<Corners>> {
    let (session, backend_node_id) = bridge.state().find_node(element, context)?;
    let quads = bridge.cdp.send(&session, GetContentQuads { backend_node_id });
    let described = bridge.cdp.send(&session, DescribeNode { backend_node_id }).await;
    if described.is_ok_and(|it| !it.node.is_element()) {
        return Err(Error::new(Code::NoSuchElement, "the node is not an element"));
    }
    match quads.await {
        Ok(reply) => Ok(reply.quads.into_iter().map(corners).collect()),
        Err(ChromeError::Refused { reason: Refusal::NoLayoutBox, .. }) => Ok(Vec::new()),
        Err(error) => Err(refused_as(Code::NoSuchNode)(error)),
    }
}

/// The part of the document that is in view. Chrome reports it for tabs only.
pub fn viewport(metrics: &LayoutMetrics) -> Rect {
    let view = &metrics.css_visual_viewport;
    Rect { x: view.page_x, y: view.page_y, width: view.client_width, height: view.client_height }
}

/// The box of the element that holds a frame, or `None` if the frame is its session's root.
async fn owner_box(bridge: &Bridge, context: &FrameId) -> Result<Option<BoxModel>> {
    let session = bridge.state().session_of(context)?;
    if bridge.state().targets.get(&session).ok_or(ChromeError::TargetClosed)?.context == *context {
        return Ok(None);
    }
    let owner = bridge.cdp.send(&session, GetFrameOwner { frame_id: context.clone() }).await?;
    let measured = bridge.cdp.send(&session, GetBoxModel { backend_node_id: owner.backend_node_id });
    Ok(Some(measured.await.map_err(refused_as(Code::MoveTargetOutOfBounds))?.model))
}

/// The area in which a frame shows its document, or `None` if the frame is its session's root.
pub async fn frame_area(bridge: &Bridge, context: &FrameId) -> Result<Option<Rect>> {
    Ok(owner_box(bridge, context).await?.map(|model| Rect::around(corners(model.content))))
}

/// Maps a frame's coordinates to those of its session.
pub struct FrameTransform {
    origin: Point,
    /// Where one pixel to the right leads, under the frame's CSS transforms.
    right: Point,
    /// Where one pixel down leads.
    down: Point,
}

impl FrameTransform {
    const IDENTITY: Self = Self {
        origin: Point { x: 0.0, y: 0.0 },
        right: Point { x: 1.0, y: 0.0 },
        down: Point { x: 0.0, y: 1.0 },
    };

    pub async fn of(bridge: &Bridge, context: &FrameId) -> Result<Self> {
        let Some(model) = owner_box(bridge, context).await? else { return Ok(Self::IDENTITY) };
        let [top_left, top_right, _, bottom_left] = corners(model.border);
        let one_pixel_towards = |corner: Point, length: f64| Point {
            x: (corner.x - top_left.x) / length.max(1.0),
            y: (corner.y - top_left.y) / length.max(1.0),
        };
        Ok(Self {
            origin: corners(model.content)[0],
            right: one_pixel_towards(top_right, model.width),
            down: one_pixel_towards(bottom_left, model.height),
        })
    }

    pub fn apply(&self, Point { x, y }: Point) -> Point {
        Point {
            x: self.origin.x + x * self.right.x + y * self.down.x,
            y: self.origin.y + x * self.right.y + y * self.down.y,
        }
    }
}
