//! What a command's definition says. Parsing, help, completions and MCP tools all follow from it.

use super::param::Param;

/// The heading under which help lists a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Navigate,
    Read,
    Act,
    Wait,
    Pages,
    State,
    Emulate,
    Network,
    Debug,
    People,
    Sessions,
    Tools,
}

impl Group {
    pub const TITLES: [(Self, &str); 12] = [
        (Self::Navigate, "Navigate"),
        (Self::Read, "Read the page"),
        (Self::Act, "Act"),
        (Self::Wait, "Wait"),
        (Self::Pages, "Pages, frames and dialogs"),
        (Self::State, "Cookies, storage, logins and downloads"),
        (Self::Emulate, "Emulate"),
        (Self::Network, "Network"),
        (Self::Debug, "Debug and record"),
        (Self::People, "Watch, and hand over to a person"),
        (Self::Sessions, "Sessions and the service"),
        (Self::Tools, "Set-up and other front ends"),
    ];
}

/// What a command may do to the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing. Only these are read-only MCP tools.
    Reads,
    /// Leaves the page alone but may write a file.
    Saves,
    /// May change the page or the session, so a checkpoint follows it.
    Changes,
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The words that name it, such as `find role`.
    pub name: &'static str,
    pub group: Group,
    pub effect: Effect,
    /// A command line without the program's name.
    pub example: &'static str,
    pub alias: Option<&'static str>,
    /// Its name as an MCP tool, if it is one.
    pub tool: Option<&'static str>,
    pub in_cli: bool,
    /// Whether it waits for the session's earlier commands.
    pub queued: bool,
    /// Whether it can run while the page shows a dialog.
    pub despite_dialog: bool,
    /// Whether a URL to open first may precede its arguments.
    pub leading_url: bool,
    /// Whether it takes `--map`, to answer with the new map too.
    pub offers_map: bool,
    /// Whether it takes `--diff`, to answer with what it has changed too.
    pub offers_diff: bool,
    /// Whether an empty answer prints nothing, rather than an empty line.
    pub quiet: bool,
    about: &'static str,
    params: &'static [Param],
    shared: &'static [Param],
}

pub const fn spec(name: &'static str, group: Group, effect: Effect, example: &'static str) -> Spec {
    Spec {
        name,
        group,
        effect,
        example,
        alias: None,
        tool: None,
        in_cli: true,
        queued: true,
        despite_dialog: false,
        leading_url: false,
        offers_map: false,
        offers_diff: false,
        quiet: false,
        about: "",
        params: &[],
        shared: &[],
    }
}

impl Spec {
    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub const fn tool(self, tool: &'static str) -> Self {
        Self { tool: Some(tool), ..self }
    }

    /// For a tool whose arguments match no one command line.
    pub const fn tool_only(self, tool: &'static str) -> Self {
        Self { in_cli: false, ..self.tool(tool) }
    }

    pub const fn unqueued(self) -> Self {
        Self { queued: false, ..self }
    }

    pub const fn despite_dialog(self) -> Self {
        Self { despite_dialog: true, ..self }
    }

    pub const fn leading_url(self) -> Self {
        Self { leading_url: true, ..self }
    }

    pub const fn offers_map(self) -> Self {
        Self { offers_map: true, ..self }
    }

    pub const fn offers_diff(self) -> Self {
        Self { offers_diff: true, ..self }
    }

    pub const fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    /// Adds the `PARAMS` of an `options!` struct, which the handler reads from the same arguments.
    pub const fn with(self, shared: &'static [Param]) -> Self {
        Self { shared, ..self }
    }

    pub(super) const fn described(self, about: &'static str, params: &'static [Param]) -> Self {
        Self { about: about.trim_ascii(), params, ..self }
    }

    pub fn about(&self) -> &'static str {
        self.about
    }

    /// Whether `key` names one of its arguments.
    pub fn takes(&self, key: &str) -> bool {
        self.leading_url && key == super::LEADING_URL || self.params().any(|param| param.name == key)
    }

    /// Every parameter but the leading URL.
    pub fn params(&self) -> impl Iterator<Item = &'static Param> + use<> {
        let map = if self.offers_map { super::WithMap::PARAMS } else { &[] };
        let diff = if self.offers_diff { super::WithDiff::PARAMS } else { &[] };
        self.params.iter().chain(self.shared).chain(map).chain(diff)
    }
}
