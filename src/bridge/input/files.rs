//! File inputs, and the dialog that chooses their files.

use serde::Deserialize;
use serde_json::Value;

use crate::bridge::cdp::dom::{DescribeNode, Node, SetFileInputFiles};
use crate::bridge::cdp::page::{ChooserMode, FileChooserOpened, SetInterceptFileChooserDialog};
use crate::bridge::error::{Code, Error, Result, refused_as};
use crate::bridge::events::FILE_DIALOG_OPENED;
use crate::bridge::ids::{FrameId, SessionId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::script::evaluate::{self, RunParams};
use crate::bridge::script::local_value::LocalValue;
use crate::bridge::script::shared_reference::SharedReference;
use crate::bridge::state::{Bridge, State};

/// Clears an input by script, because Chrome ignores an empty list of files.
const CLEAR_FILES: &str = "(input) => {
    const events = input.files.length ? ['input', 'change'] : ['cancel'];
    input.value = '';
    for (const type of events) input.dispatchEvent(new Event(type, {bubbles: true}));
}";

/// Hides the file dialog for as long as the client listens for it, since the client then answers it.
pub fn update_session(state: &mut State, session: &SessionId) {
    let enabled = state.subscriptions.cover(FILE_DIALOG_OPENED, state.tab_of_session(session));
    if let Some(target) = state.targets.get_mut(session)
        && target.intercepts_file_dialog != enabled
    {
        target.intercepts_file_dialog = enabled;
        state.cdp.post(session, SetInterceptFileChooserDialog { enabled });
    }
}

pub fn update_all_sessions(state: &mut State) {
    state.page_sessions().iter().for_each(|session| update_session(state, session));
}

outgoing! {
    struct FileDialogInfo<'a> { context: &'a FrameId, multiple: bool } optional { element: SharedReference }
}

pub fn chooser_opened(state: &State, event: FileChooserOpened) {
    let Some(context) = state.contexts.find(&event.frame_id) else { return };
    let info = FileDialogInfo {
        context: &context.id,
        multiple: event.mode == ChooserMode::SelectMultiple,
        element: event.backend_node_id.map(|node| SharedReference::new(&context.id, &context.document, node)),
    };
    state.emit(FILE_DIALOG_OPENED, &context.id, || to_json(info));
}

#[derive(Deserialize)]
pub struct SetFiles {
    context: FrameId,
    element: SharedReference,
    files: Vec<String>,
}

pub async fn set_files(bridge: &Bridge, SetFiles { context, element, files }: SetFiles) -> Result<Value> {
    let (session, backend_node_id) = bridge.state().find_node(&element, &context)?;
    let described = bridge.cdp.send(&session, DescribeNode { backend_node_id }).await;
    check_input(&described.map_err(refused_as(Code::NoSuchNode))?.node, files.len())?;
    if files.is_empty() {
        let run = RunParams::in_context(context, None);
        evaluate::call(bridge, &run, CLEAR_FILES, None, vec![LocalValue::Node(element)]).await?;
    } else {
        bridge.cdp.send(&session, SetFileInputFiles { backend_node_id, files }).await?;
    }
    empty()
}

fn check_input(input: &Node, file_count: usize) -> Result<()> {
    if !input.is_element() {
        return Err(Error::new(Code::NoSuchElement, "the node is not an element"));
    }
    let is_file_input = input.local_name == "input"
        && input.attribute("type").is_some_and(|it| it.eq_ignore_ascii_case("file"));
    let reason = if !is_file_input {
        "the element is not a file input"
    } else if input.attribute("disabled").is_some() {
        "the input is disabled"
    } else if file_count > 1 && input.attribute("multiple").is_none() {
        "the input takes only one file"
    } else {
        return Ok(());
    };
    Err(Error::new(Code::UnableToSetFileInput, reason))
}
