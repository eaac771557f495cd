//! Every method, defined once.

use super::kinds::Access::{self, Changes, Input, Reads, Waits};
use super::kinds::Answer::{self, Dropped, Under, Whole};
use super::kinds::{
    ActionMethod, ContextMethod, ElementMethod, MethodKind, PageMethod, RecordingMethod, RouteMethod,
    TabMethod,
};
use crate::wire::{Code, Error, Result};

#[derive(Debug)]
pub struct Method {
    /// Without `vibium:`.
    pub name: &'static str,
    pub access: Access,
    pub kind: MethodKind,
}

const fn command(name: &'static str, access: Access, command: &'static str, answer: Answer) -> Method {
    Method { name, access, kind: MethodKind::InTab(TabMethod::Command(command, answer)) }
}

const fn action(name: &'static str, action: ActionMethod) -> Method {
    Method { name, access: Input, kind: MethodKind::InTab(TabMethod::Action(action)) }
}

const fn element(name: &'static str, access: Access, method: ElementMethod) -> Method {
    Method { name, access, kind: MethodKind::InTab(TabMethod::Element(method)) }
}

const fn read(name: &'static str, what: &'static str, answer: Answer) -> Method {
    element(name, Reads, ElementMethod::Read(what, answer))
}

const fn page(name: &'static str, access: Access, method: PageMethod) -> Method {
    Method { name, access, kind: MethodKind::InTab(TabMethod::Page(method)) }
}

const fn context(name: &'static str, access: Access, method: ContextMethod) -> Method {
    Method { name, access, kind: MethodKind::Context(method) }
}

const fn recording(name: &'static str, method: RecordingMethod) -> Method {
    Method { name, access: Reads, kind: MethodKind::Recording(method) }
}

const fn route(name: &'static str, method: RouteMethod) -> Method {
    Method { name, access: Changes, kind: MethodKind::Route(method) }
}

static METHODS: &[Method] = &[
    command("page.navigate", Changes, "go", Whole),
    command("page.back", Changes, "back", Dropped),
    command("page.forward", Changes, "forward", Dropped),
    command("page.reload", Changes, "reload", Dropped),
    command("page.url", Reads, "url", Under("url")),
    command("page.title", Reads, "title", Under("title")),
    command("page.content", Reads, "html", Under("content")),
    command("page.setContent", Changes, "content", Dropped),
    command("page.eval", Changes, "eval", Under("value")),
    command("page.a11yTree", Changes, "a11y-tree", Under("tree")),
    command("page.pdf", Changes, "pdf data", Under("data")),
    command("page.scroll", Changes, "scroll", Dropped),
    command("page.wait", Waits, "sleep", Dropped),
    command("page.waitForURL", Waits, "wait url", Under("url")),
    command("page.waitForFunction", Waits, "wait fn", Under("value")),
    command("page.setViewport", Changes, "viewport set", Dropped),
    command("page.setWindow", Changes, "window set", Dropped),
    command("page.window", Reads, "window get", Whole),
    command("page.setGeolocation", Changes, "geolocation", Dropped),
    command("keyboard.press", Input, "press", Dropped),
    command("mouse.move", Input, "mouse move", Dropped),
    command("mouse.click", Input, "mouse click", Dropped),
    command("mouse.down", Input, "mouse down", Dropped),
    command("mouse.up", Input, "mouse up", Dropped),
    command("touch.swipe", Input, "swipe", Dropped),
    command("clock.install", Changes, "clock install", Dropped),
    command("clock.fastForward", Changes, "clock fast-forward", Dropped),
    command("clock.runFor", Changes, "clock run-for", Dropped),
    command("clock.pauseAt", Changes, "clock pause-at", Dropped),
    command("clock.resume", Changes, "clock resume", Dropped),
    command("clock.setFixedTime", Changes, "clock set-fixed-time", Dropped),
    command("clock.setSystemTime", Changes, "clock set-system-time", Dropped),
    command("clock.setTimezone", Changes, "clock set-timezone", Dropped),
    action("element.click", ActionMethod::Click),
    action("element.dblclick", ActionMethod::DoubleClick),
    action("element.tap", ActionMethod::Tap),
    action("element.hover", ActionMethod::Hover),
    action("element.focus", ActionMethod::Focus),
    action("element.fill", ActionMethod::Fill),
    action("element.clear", ActionMethod::Clear),
    action("element.type", ActionMethod::Type),
    action("element.press", ActionMethod::Press),
    action("element.check", ActionMethod::Check(true)),
    action("element.uncheck", ActionMethod::Check(false)),
    action("element.set", ActionMethod::Set),
    action("element.unset", ActionMethod::Check(false)),
    action("element.selectOption", ActionMethod::Select),
    action("element.dragTo", ActionMethod::Drag),
    action("element.setFiles", ActionMethod::SetFiles),
    action("keyboard.type", ActionMethod::TypeKeys),
    action("keyboard.down", ActionMethod::HalfKey(true)),
    action("keyboard.up", ActionMethod::HalfKey(false)),
    action("touch.tap", ActionMethod::TapAt),
    action("mouse.wheel", ActionMethod::Wheel),
    read("element.text", "text", Under("text")),
    read("element.innerText", "innerText", Under("text")),
    read("element.html", "html", Under("html")),
    read("element.value", "value", Under("value")),
    read("element.attr", "attribute", Under("value")),
    read("element.isEnabled", "enabled", Under("enabled")),
    read("element.isChecked", "checked", Under("checked")),
    read("element.isSet", "checked", Under("checked")),
    read("element.isEditable", "editable", Under("editable")),
    read("element.role", "role", Under("role")),
    read("element.label", "label", Under("label")),
    read("element.bounds", "bounds", Whole),
    element("page.find", Reads, ElementMethod::Find),
    element("page.findAll", Reads, ElementMethod::FindAll),
    element("element.find", Reads, ElementMethod::Find),
    element("element.findAll", Reads, ElementMethod::FindAll),
    element("element.isVisible", Reads, ElementMethod::IsVisible),
    element("element.isHidden", Reads, ElementMethod::IsHidden),
    element("element.screenshot", Input, ElementMethod::Screenshot),
    element("element.scrollIntoView", Input, ElementMethod::ScrollIntoView),
    element("element.highlight", Input, ElementMethod::Highlight),
    element("element.dispatchEvent", Input, ElementMethod::DispatchEvent),
    element("element.waitFor", Waits, ElementMethod::WaitFor),
    page("page.frames", Reads, PageMethod::Frames),
    page("page.frame", Reads, PageMethod::Frame),
    page("page.viewport", Reads, PageMethod::Viewport),
    page("page.screenshot", Changes, PageMethod::Screenshot),
    page("page.route", Changes, PageMethod::Intercept),
    page("page.setHeaders", Changes, PageMethod::Intercept),
    page("page.onWebSocket", Changes, PageMethod::WatchWebSockets),
    page("page.waitForLoad", Waits, PageMethod::WaitForLoad),
    page("page.emulateMedia", Changes, PageMethod::EmulateMedia),
    page("page.addScript", Changes, PageMethod::AddScript),
    page("page.addStyle", Changes, PageMethod::AddStyle),
    page("page.expose", Changes, PageMethod::Expose),
    context("browser.page", Changes, ContextMethod::FirstPage),
    context("browser.newPage", Changes, ContextMethod::NewPage),
    context("browser.pages", Reads, ContextMethod::Pages),
    context("browser.newContext", Changes, ContextMethod::NewContext),
    context("context.newPage", Changes, ContextMethod::NewPage),
    context("context.cookies", Reads, ContextMethod::Cookies),
    context("context.setCookies", Changes, ContextMethod::SetCookies),
    context("context.clearCookies", Changes, ContextMethod::ClearCookies),
    context("context.storage", Reads, ContextMethod::Storage),
    context("context.setStorage", Changes, ContextMethod::SetStorage),
    context("context.clearStorage", Changes, ContextMethod::ClearStorage),
    context("context.addInitScript", Changes, ContextMethod::AddInitScript),
    recording("recording.start", RecordingMethod::Start),
    recording("recording.stop", RecordingMethod::Stop),
    recording("recording.startChunk", RecordingMethod::StartChunk),
    recording("recording.stopChunk", RecordingMethod::StopChunk),
    recording("recording.startGroup", RecordingMethod::StartGroup),
    recording("recording.stopGroup", RecordingMethod::StopGroup),
    route("network.abort", RouteMethod::Abort),
    route("network.continue", RouteMethod::Continue),
    route("network.fulfill", RouteMethod::Fulfill),
    Method { name: "download.saveAs", access: Reads, kind: MethodKind::SaveDownload },
    Method { name: "browser.stop", access: Changes, kind: MethodKind::Stop },
];

impl Method {
    pub fn named(name: &str) -> Result<&'static Self> {
        let unknown = || Error::new(Code::UnknownCommand, format!("unknown command 'vibium:{name}'"));
        METHODS.iter().find(|method| method.name == name).ok_or_else(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_method_is_defined_twice() {
        let twice =
            METHODS.iter().filter(|method| !std::ptr::eq(*method, Method::named(method.name).unwrap()));
        assert_eq!(twice.map(|method| method.name).collect::<Vec<_>>(), [""; 0]);
    }
}
