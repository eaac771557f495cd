//! What `codegen` needs to know of a step besides its parameters. Playwright's viewer passes over it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::step_info::StepInfo;
use crate::driver::element::Landmark;
use crate::driver::{Call, Frame, OnDialog};
use crate::wire::Result;

/// How long a stuck page may hold a step up.
const PATIENCE: Duration = Duration::from_secs(3);

/// A stored format. Recordings of earlier releases have none of it.
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Replay {
    /// The index of the step's page.
    pub page: Option<usize>,
    /// Where that page was before a chunk's first step.
    pub start_url: Option<String>,
    /// No dialog was open before the step.
    pub was_free: bool,
    /// The way to the frame that it worked in, as [`Frame::path`] gives it.
    pub frames: Option<Vec<String>>,
    /// The element of each parameter that is a ref.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub elements: BTreeMap<String, Landmark>,
    /// The whole text of each parameter that is cut.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub uncut: BTreeMap<String, String>,
}

impl Replay {
    /// Call it before the step, which may remove its own element.
    pub(super) async fn before(info: &StepInfo, frame: &Frame, is_first: bool) -> Self {
        let tab = frame.tab();
        let mut replay = Self { page: tab.index(), was_free: frame.can_answer(), ..Self::default() };
        if frame.is_private() {
            return replay;
        }
        replay.start_url = is_first.then(|| tab.url());
        if replay.was_free {
            let _ = tokio::time::timeout(PATIENCE, replay.ask_page(info, frame)).await;
        }
        replay
    }

    async fn ask_page(&mut self, info: &StepInfo, frame: &Frame) -> Result<()> {
        let call = Call::new(PATIENCE, OnDialog::Fail);
        let refs = info.refs().map(|(key, reference)| Ok((key, frame.select(reference)?)));
        let elements = refs.collect::<Result<Vec<_>>>()?;
        let home = elements.first().map_or(frame, |(_, element)| element.home_frame());
        self.frames = Some(home.path(&call).await?);
        // A script looks for all the elements of one step in one frame.
        for (key, element) in elements.iter().filter(|(_, it)| it.home_frame().id() == home.id()) {
            self.elements.insert((*key).into(), element.landmark(&call).await?);
        }
        Ok(())
    }
}
