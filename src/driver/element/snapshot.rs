//! `snapshot`: the outline of a document and its frames, and the refs in it.

use std::sync::Arc;

use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::json;

use super::locator::{Locator, Node};
use super::outline::{Capture, Line, Piece, Reach, Snapshot, View};
use super::survey::Listeners;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::sync::Locked;
use crate::wire::{Code, Error, NoticeKind, Result};

/// What the page scripts say of one document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageOutline {
    document: String,
    header: String,
    has_modal: bool,
    lines: Vec<PageLine>,
}

#[derive(Deserialize)]
struct PageLine {
    depth: usize,
    pieces: Vec<PagePiece>,
    #[serde(default)]
    inert: bool,
    frame: Option<u64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum PagePiece {
    Slot(u64),
    Text(String),
}

struct FrameOutline {
    document: String,
    header: String,
    /// With those of each inner frame below that frame's own line.
    lines: Vec<Line<Vec<Piece>>>,
}

impl Frame {
    /// Takes a snapshot, whose refs take the place of all others. Elements keep the numbers of the last.
    pub async fn snapshot(&self, call: &Call, view: View) -> Result<Arc<Snapshot>> {
        let capture = self.capture_outline(call, view).await?;
        let refs = self.refs_to_number();
        let mut refs = refs.locked();
        refs.forget_frames(|frame| !self.shared.model().has(frame));
        Ok(refs.number_snapshot(&self.id, capture))
    }

    /// The last snapshot, and a new one that is taken as that was.
    pub async fn snapshot_again(&self, call: &Call) -> Result<[Arc<Snapshot>; 2]> {
        let message = "no previous snapshot to diff against — run `snapshot` first";
        let last = self.refs().locked().last_snapshot(&self.id);
        let last = last.ok_or_else(|| Error::new(Code::InvalidState, message))?;
        let repoints = self.refs().locked().would_repoint(&self.id);
        let new = self.snapshot(call, last.view.clone()).await?;
        if repoints {
            call.notify(NoticeKind::Other, "the refs are the last snapshot's again, not those printed since");
        }
        Ok([last, new])
    }

    /// The page before an action, if it can be read. While a dialog is open, the page before the action
    /// that opened it.
    pub async fn before_action(&self, call: &Call) -> Option<Capture> {
        let interrupted = self.refs().locked().before_dialog.take();
        if self.refuse_if_dialog().is_err() {
            return interrupted;
        }
        // An action such as `go` may be the way out of a page that is stuck.
        let is_readable = self.is_scriptable() && self.responds().await;
        if is_readable { self.capture_outline(call, View::default()).await.ok() } else { None }
    }

    /// The page `before` an action and now, once `is_quiet` has ended. The refs that were valid stay so.
    pub async fn after_action(
        &self,
        call: &Call,
        before: Option<Capture>,
        is_quiet: impl Future<Output = Result<()>>,
    ) -> Result<(Option<Snapshot>, Snapshot)> {
        let after = async {
            is_quiet.await?;
            self.capture_outline(call, View::default()).await
        };
        let after = after.await;
        let refs = self.refs_to_number();
        let mut refs = refs.locked();
        match after {
            Ok(after) => Ok(refs.number_action(&self.id, before, after)),
            Err(error) => {
                refs.before_dialog = before.filter(|_| error.code == Code::DialogOpen);
                Err(error)
            }
        }
    }

    async fn capture_outline(&self, call: &Call, view: View) -> Result<Capture> {
        let scope = view.scope.as_ref();
        let frame = self.holder_of(call, scope).await?;
        let FrameOutline { document, header, lines } = frame.outline(call, scope, &view).await?;
        let header =
            Line { depth: 0, reach: Reach::Reachable, has_ref: false, text: vec![Piece::Text(header)] };
        let lines = scope.is_none().then_some(header).into_iter().chain(lines).collect();
        // A ref may lead into a frame, whose document says nothing about this one's.
        Ok(Capture {
            document: (frame.id == self.id).then_some(document),
            view,
            lines,
            is_newly_unfolded: false,
        })
    }

    fn outline<'a>(
        &'a self,
        call: &'a Call,
        scope: Option<&'a Locator>,
        view: &'a View,
    ) -> BoxFuture<'a, Result<FrameOutline>> {
        Box::pin(async move {
            let args = json!({"interactive": view.interactive, "viewport": view.viewport});
            let page: PageOutline = self.survey(call, scope, "snapshot", args, Listeners::Wanted).await?;
            let slots: Vec<_> = page.lines.iter().filter_map(|line| line.frame).collect();
            let children = if slots.is_empty() { [].into() } else { self.children_by_slot(call).await? };
            let inner = join_all(slots.iter().map(async |slot| {
                let child = children.get(slot)?;
                Some(child.unless_silent(call, child.outline(call, None, view)).await?.lines)
            }));
            let mut inner = inner.await.into_iter();
            let mut lines = Vec::new();
            for line in page.lines {
                let is_frame = line.frame.is_some();
                let own = self.line_of(line, &page.document, page.has_modal);
                let below = if is_frame { inner.next().flatten().unwrap_or_default() } else { Vec::new() };
                // A frame that shows nothing takes no line.
                if is_frame && below.is_empty() {
                    continue;
                }
                let (depth, reach) = (own.depth + 1, own.reach);
                lines.push(own);
                let nested = |it: Line<_>| Line { depth: it.depth + depth, reach: it.reach.max(reach), ..it };
                lines.extend(below.into_iter().map(nested));
            }
            Ok(FrameOutline { document: page.document, header: page.header, lines })
        })
    }

    fn line_of(&self, line: PageLine, document: &str, has_modal: bool) -> Line<Vec<Piece>> {
        let piece = |piece| match piece {
            PagePiece::Text(text) => Piece::Text(text),
            PagePiece::Slot(slot) => {
                Piece::Ref(Node { context: self.id.clone(), document: document.into(), slot })
            }
        };
        let reach = match (line.inert, has_modal) {
            (false, _) => Reach::Reachable,
            (true, false) => Reach::Inert,
            (true, true) => Reach::BehindModal,
        };
        let has_ref = line.pieces.len() > 1;
        Line { depth: line.depth, reach, has_ref, text: line.pieces.into_iter().map(piece).collect() }
    }
}
