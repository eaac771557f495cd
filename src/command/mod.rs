//! Every command, defined once, by domain.

#[macro_use]
mod macros;
mod param;
mod spec;

mod actions;
mod activity;
mod capture;
mod clipboard;
mod content;
mod emulation;
pub mod library;
mod local;
mod moment;
mod navigation;
mod network;
mod people;
mod reading;
mod recording;
mod scripts;
mod sessions;
mod storage;
mod tabs;
mod touch;
mod waits;

pub use actions::{Acting, Until};
pub use activity::{Activity, Listing};
pub use capture::{Capture, Framing, Paper};
pub use clipboard::Clipboard;
pub use content::{Content, Paging};
pub use emulation::{Clock, Emulate, Screen, WindowChange};
pub use local::{Local, McpOptions, PipeOptions};
pub use moment::Moment;
pub use navigation::Navigation;
pub use network::{Access, Har, RouteOptions, Routes};
pub use param::{Argument, Kind, Param, Place};
pub use people::People;
pub use reading::{Reading, Several};
pub use recording::{RecordOptions, Recording};
pub use scripts::Scripts;
pub use sessions::{BatchSource, Global, Pooled, Whole};
pub use spec::{Effect, Group, Spec};
pub use storage::{Cookies, Passkeys, Storage};
pub use tabs::Tabs;
pub use touch::Touching;
pub use waits::{Dialogs, PageWaits};

use crate::wire::{Args, Code, Error, Result};

/// What a file of definitions needs.
mod define {
    pub use super::param::{Param, flag, positional, tool_only};
    pub use super::spec::{Effect, Group, Spec, spec};
}
use define::flag;

/// The argument that holds a command's optional leading URL.
pub const LEADING_URL: &str = "open_url";

domains! {
    /// A command on a page or on what it stores.
    enum PageCommand {
        Navigation,
        Content,
        Reading,
        Acting,
        Touching,
        Tabs,
        Scripts,
        Capture,
        PageWaits,
        Dialogs,
        Cookies,
        Storage,
        Clipboard,
        Screen,
        Emulate,
        Clock,
        Passkeys,
        Activity,
        Routes,
        Access,
        Har,
    }
}

#[derive(Debug)]
pub enum Command {
    /// Carried out by the client or by a program that it starts.
    Local(Local),
    /// Carried out by the pool.
    Pooled(Pooled),
    /// Carried out by a session, on its browser as a whole.
    Whole(Whole),
    Record(Recording),
    People(People),
    Page(PageCommand),
}

options! {
    /// What [`Spec::offers_map`] adds.
    struct WithMap {
        /// Add the new map
        map: bool = flag().terse(),
    }
}

options! {
    /// What [`Spec::offers_diff`] adds.
    struct WithDiff {
        /// Add what has changed, once the page has settled
        diff: bool = flag().terse(),
    }
}

pub fn specs() -> impl Iterator<Item = &'static Spec> {
    PageCommand::DOMAINS
        .iter()
        .chain(&[Recording::SPECS, People::SPECS, Whole::SPECS, Pooled::SPECS, Local::SPECS])
        .copied()
        .flatten()
}

/// Checks `args` against the definition of the command called `name`.
pub fn parse(name: &str, args: &Args) -> Result<(&'static Spec, Command)> {
    let command = PageCommand::parse(name, args)?
        .map(Command::Page)
        .or(Recording::parse(name, args)?.map(Command::Record))
        .or(People::parse(name, args)?.map(Command::People))
        .or(Whole::parse(name, args)?.map(Command::Whole))
        .or(Pooled::parse(name, args)?.map(Command::Pooled))
        .or(Local::parse(name, args)?.map(Command::Local));
    specs()
        .find(|spec| spec.name == name)
        .zip(command)
        .ok_or_else(|| Error::new(Code::UnknownCommand, format!("unknown command {name:?}")))
}

/// [`parse`], for the service. It also refuses an option that it does not know: a newer client may
/// have sent it, and would take silence for success.
pub fn check(name: &str, args: &Args) -> Result<(&'static Spec, Command)> {
    let (spec, command) = parse(name, args)?;
    match args.keys().find(|key| !spec.takes(key)) {
        Some(key) => Err(Error::unknown_to_service(format_args!("the option {key:?}"))),
        None => Ok((spec, command)),
    }
}

/// Whether `text` starts like a URL, which no CSS selector does (`a:hover` is not one).
pub fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        let is_name =
            !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        is_name && rest.starts_with("//")
            || matches!(scheme, "about" | "data" | "file" | "blob" | "view-source")
    })
}
