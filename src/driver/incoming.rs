//! What a workspace does with the events that its browser hands it.

use std::path::PathBuf;
use std::sync::Arc;

use super::dispatch::{Recipient, Scope};
use super::downloads;
use super::emulation::Emulator;
use super::shared::Shared;
use crate::bidi::{Event, EventData};
use crate::model::Model;

impl Recipient for Shared {
    fn scope(&self) -> &Scope {
        &self.scope
    }

    fn holds(&self, question: &dyn Fn(&Model) -> bool) -> bool {
        question(&self.model())
    }

    fn receive(self: Arc<Self>, event: &Arc<Event>) {
        if let EventData::DownloadEnd(info) = &event.data {
            return downloads::finish(&self, info, event);
        }
        self.route(event);
        if let EventData::ContextCreated(info) = &event.data
            && info.parent.is_none()
        {
            Emulator { shared: self, only_tab: None }.extend_to_new_tab(info.context.clone());
        }
    }

    fn expect_downloads_in(&self, directory: Option<PathBuf>) {
        self.update(|model| model.downloads.directory = directory);
    }
}
