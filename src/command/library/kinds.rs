//! What a method can be. Handlers match on these, and never on a method's name.

use serde_json::Value;

use crate::wire::Args;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Neither changes the page nor waits for it to change.
    Reads,
    /// Waits for the page to change.
    Waits,
    Changes,
    /// Uses a tab's mouse or keyboard, which two methods cannot do at once.
    Input,
}

#[derive(Clone, Copy, Debug)]
pub enum MethodKind {
    /// About the tab or frame that its `context` parameter names.
    InTab(TabMethod),
    Context(ContextMethod),
    Recording(RecordingMethod),
    Route(RouteMethod),
    SaveDownload,
    Stop,
}

#[derive(Clone, Copy, Debug)]
pub enum TabMethod {
    /// One of our commands under another name, and where its answer goes in the result.
    Command(&'static str, Answer),
    Action(ActionMethod),
    Element(ElementMethod),
    Page(PageMethod),
}

#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Dropped,
    Whole,
    Under(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum ActionMethod {
    Click,
    DoubleClick,
    Tap,
    Hover,
    Focus,
    Fill,
    Clear,
    Type,
    Press,
    Check(bool),
    /// Checks, or unchecks if its `value` is false.
    Set,
    Select,
    Drag,
    SetFiles,
    TypeKeys,
    /// Down if true.
    HalfKey(bool),
    TapAt,
    Wheel,
}

#[derive(Clone, Copy, Debug)]
pub enum ElementMethod {
    Find,
    FindAll,
    /// A key of the page scripts' `READS`, and where its answer goes in the result.
    Read(&'static str, Answer),
    IsVisible,
    IsHidden,
    Screenshot,
    ScrollIntoView,
    Highlight,
    DispatchEvent,
    WaitFor,
}

#[derive(Clone, Copy, Debug)]
pub enum PageMethod {
    Frames,
    Frame,
    Viewport,
    Screenshot,
    Intercept,
    WatchWebSockets,
    WaitForLoad,
    EmulateMedia,
    AddScript,
    AddStyle,
    Expose,
}

#[derive(Clone, Copy, Debug)]
pub enum ContextMethod {
    FirstPage,
    NewPage,
    Pages,
    NewContext,
    Cookies,
    SetCookies,
    ClearCookies,
    Storage,
    SetStorage,
    ClearStorage,
    AddInitScript,
}

#[derive(Clone, Copy, Debug)]
pub enum RecordingMethod {
    Start,
    Stop,
    StartChunk,
    StopChunk,
    StartGroup,
    StopGroup,
}

#[derive(Clone, Copy, Debug)]
pub enum RouteMethod {
    Abort,
    Continue,
    Fulfill,
}

impl Answer {
    pub fn into_result(self, answer: Value) -> Value {
        match self {
            Self::Dropped => Args::new().into(),
            Self::Whole => answer,
            Self::Under(key) => Args::from_iter([(key.into(), answer)]).into(),
        }
    }
}
