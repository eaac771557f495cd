//! A step as calls of Vibium's client libraries.

use std::time::Duration;

use serde_json::{Value, json};

use super::plan::AWAIT_POPUP;
use super::step::{Reason, Step, WORDS};
use super::syntax::Syntax;
use crate::command::{Argument, Kind, Moment};
use crate::driver::element::Landmark;

const NO_METHOD: Reason = "the library has no method for that";

/// A step, the method of its element that does it, and that method's arguments.
const OF_ELEMENT: &[(&str, &str, &[&str])] = &[
    ("click", "click", &[]),
    ("dblclick", "dblclick", &[]),
    ("hover", "hover", &[]),
    ("focus", "focus", &[]),
    ("fill", "fill", &["text"]),
    ("type", "type", &["text"]),
    ("press", "press", &["key"]),
    ("select", "selectOption", &["value"]),
    ("check", "check", &[]),
    ("set", "check", &[]),
    ("uncheck", "uncheck", &[]),
    ("unset", "uncheck", &[]),
    ("tap", "tap", &[]),
    ("element.tap", "tap", &[]),
    ("upload", "setFiles", &["files"]),
    ("scroll into-view", "scrollIntoView", &[]),
    ("element.dispatchEvent", "dispatchEvent", &["eventType", "eventInit"]),
    ("text", "text", &[]),
    ("html", "html", &[]),
    ("value", "value", &[]),
    ("attr", "attr", &["attribute"]),
    ("is visible", "isVisible", &[]),
    ("is enabled", "isEnabled", &[]),
    ("is checked", "isChecked", &[]),
    ("is set", "isChecked", &[]),
];

/// The same for the methods of a page.
const OF_PAGE: &[(&str, &str, &[&str])] = &[
    ("go", "go", &["url"]),
    ("back", "back", &[]),
    ("forward", "forward", &[]),
    ("reload", "reload", &[]),
    ("content", "setContent", &["html"]),
    ("type", "keyboard.type", &["text"]),
    ("press", "keyboard.press", &["key"]),
    ("keys", "keyboard.press", &["keys"]),
    ("keyboard.down", "keyboard.down", &["key"]),
    ("keyboard.up", "keyboard.up", &["key"]),
    ("mouse move", "mouse.move", &["x", "y"]),
    ("mouse click", "mouse.click", &["x", "y"]),
    ("mouse down", "mouse.down", &[]),
    ("mouse up", "mouse.up", &[]),
    ("tap", "touch.tap", &["x", "y"]),
    ("touch.tap", "touch.tap", &["x", "y"]),
    ("sleep", "wait", &["milliseconds"]),
    ("wait url", "waitForURL", &["pattern"]),
    ("wait fn", "waitForFunction", &["expression"]),
    ("wait load", "waitForLoad", &[]),
    ("clock fast-forward", "clock.fastForward", &["ticks"]),
    ("clock run-for", "clock.runFor", &["ticks"]),
    ("clock pause-at", "clock.pauseAt", &["time"]),
    ("clock resume", "clock.resume", &[]),
    ("clock set-fixed-time", "clock.setFixedTime", &["time"]),
    ("clock set-system-time", "clock.setSystemTime", &["time"]),
    ("clock set-timezone", "clock.setTimezone", &["timezone"]),
    ("init-script", "context.addInitScript", &["script"]),
    ("cookies clear", "context.clearCookies", &[]),
    ("eval", "evaluate", &["expression"]),
    ("url", "url", &[]),
    ("title", "title", &[]),
    ("html", "content", &[]),
];

/// The steps whose answers are printed, by their first word.
const PRINTED: [&str; 9] = ["text", "html", "value", "attr", "is", "count", "eval", "url", "title"];

const IS_VISIBLE: &str = "Boolean(document.querySelector(CSS)?.checkVisibility({visibilityProperty: true}))";

pub struct Writer {
    syntax: Syntax,
    /// The script's variable for where steps go now: `page` or `frame`.
    place: &'static str,
    /// Whether the script keeps its own list of pages. One that answers dialogs has to, since `bro.pages()` makes
    /// new objects, and each object without a handler dismisses its page's dialogs.
    keeps_pages: bool,
    /// The step that is being written. Each argument is taken out as it is used, so that none is passed over.
    step: Step,
}

impl Writer {
    pub fn new(syntax: Syntax, has_dialogs: bool) -> Self {
        Self { syntax, place: "page", keeps_pages: has_dialogs, step: Step::new("", Value::Null) }
    }

    /// What [`Syntax::answer_dialogs`] takes for a `dialog` step.
    pub fn answer(&mut self, step: &Step) -> String {
        self.step = step.clone();
        self.take("text").unwrap_or_else(|| self.syntax.literal(&json!(step.name == "dialog accept")))
    }

    pub fn lines(&mut self, step: &Step) -> Result<Vec<String>, Reason> {
        self.step = step.clone();
        let mut code = vec![self.code().ok_or(NO_METHOD)?];
        if self.keeps_pages && step.name == "page new" {
            code.push(self.syntax.pick("pages.push(page)", "pages.append(page)").into());
        }
        code.extend(self.afterwards());
        let is_default = |key: &str, value: &Value| {
            let default = step.spec().and_then(|spec| spec.params().find(|it| it.name == key)?.default);
            default.map_or(bool::read(value) == Some(false), |default| {
                String::read(value).as_deref() == Some(default)
            })
        };
        let has_no_bearing = |key: &str| ["retry", "secret", "totp"].contains(&key);
        if !self.step.elements.is_empty()
            || !self.step.args.iter().all(|(key, value)| has_no_bearing(key) || is_default(key, value))
        {
            return Err("the library lacks one of its options");
        }
        Ok(code.iter().map(|code| self.syntax.statement(code)).collect())
    }

    fn code(&mut self) -> Option<String> {
        let (syntax, place, name) = (self.syntax, self.place, self.step.name.clone());
        let of_page = |method: &str, arguments: &[String]| syntax.call(place, method, arguments);
        let pages = if self.keeps_pages { "pages".into() } else { syntax.result("bro.pages()") };
        let call = match name.as_str() {
            "page new" => {
                let context = syntax.result(&syntax.call("bro", "newContext", &[]));
                let owner = if self.take_switch("isolated") { &context } else { "bro" };
                self.place = "page";
                return Some(format!("page = {}", syntax.awaited(&syntax.call(owner, "newPage", &[]))));
            }
            AWAIT_POPUP => {
                let list = if self.keeps_pages { "pages" } else { "bro.pages()" };
                let index = self.step.args.remove("page")?.as_u64()?;
                return Some(syntax.await_popup(list, index));
            }
            "page switch" => {
                self.place = "page";
                return Some(format!("page = {pages}[{}]", self.step.args.remove("page")?));
            }
            "page close" => {
                let index = self.step.args.remove("page")?;
                let taken =
                    syntax.pick(format!("{pages}.splice({index}, 1)[0]"), format!("{pages}.pop({index})"));
                syntax.call(&taken, "close", &[])
            }
            "frame" => {
                self.place = "frame";
                return Some(format!(
                    "frame = {}",
                    syntax.awaited(&of_page("frame", &[self.take("name_or_url")?]))
                ));
            }
            "screenshot" | "pdf" => return self.capture(&name),
            "find" => self.element("selector")?,
            "drag" => {
                syntax.call(&self.element("source")?, "dragTo", &[syntax.awaited(&self.element("target")?)])
            }
            "wait" => self.wait()?,
            "wait text" => of_page("find", &[self.options(&[("text", "text")])]),
            "text" if self.has_element() && self.take_switch("rendered") => {
                syntax.call(&self.element("selector")?, "innerText", &[])
            }
            "text" if !self.has_element() => {
                of_page("evaluate", &[json!("document.body.innerText").to_string()])
            }
            // `find` would wait for an element that is not there.
            "is visible" | "count" if self.css().is_some() => {
                let script =
                    if name == "count" { "document.querySelectorAll(CSS).length" } else { IS_VISIBLE };
                of_page("evaluate", &[self.script_on_css(script)?])
            }
            "scroll" => {
                let (direction, amount) = (self.take("direction")?, self.take("amount")?);
                let within =
                    if self.has_element() { json!(self.take_css()?).to_string() } else { String::new() };
                of_page("scroll", &[direction, amount, within])
            }
            "viewport" => of_page("setViewport", &[self.object(&["width", "height"])?]),
            "geolocation" => {
                of_page("setGeolocation", &[self.object(&["latitude", "longitude", "accuracy"])?])
            }
            "clock install" => {
                of_page("clock.install", &[self.options(&[("time", "time"), ("timezone", "timezone")])])
            }
            "media" => {
                let names: Vec<_> =
                    self.step.spec()?.params().filter_map(|it| Some((it.name, it.tool_name?))).collect();
                of_page("emulateMedia", &[Some(self.options(&names)).filter(|it| !it.is_empty())?])
            }
            _ => self.listed(&name)?,
        };
        let value = syntax.awaited(&call);
        Some(if self.take_switch("fail") {
            syntax.pick(format!("assert({value})"), format!("assert {value}"))
        } else if PRINTED.contains(&name.split(' ').next()?) {
            format!("{}({value})", syntax.pick("console.log", "print"))
        } else {
            value
        })
    }

    /// The call that one of the tables has for the step.
    fn listed(&mut self, name: &str) -> Option<String> {
        let (table, receiver) = if self.has_element() {
            (OF_ELEMENT, self.element("selector")?)
        } else {
            (OF_PAGE, self.place.into())
        };
        let (_, method, keys) = table.iter().find(|(own, ..)| *own == name)?;
        // This one may be left out.
        let mut take = |key: &&str| self.take(key).or((*key == "eventInit").then(String::new));
        let arguments = keys.iter().map(&mut take).collect::<Option<Vec<_>>>()?;
        Some(self.syntax.call(&receiver, method, &arguments))
    }

    /// The calls for the options that ask for something after the step.
    fn afterwards(&mut self) -> Vec<String> {
        let (syntax, place) = (self.syntax, self.place);
        let blur = json!("document.activeElement.blur()").to_string();
        let url = (self.step.name == "page new").then(|| self.take("url")).flatten();
        let text = Some(self.options(&[("until_text", "text")])).filter(|it| !it.is_empty());
        let calls = [
            url.map(|url| syntax.call(place, "go", &[url])),
            self.take_switch("commit").then(|| syntax.call(place, "evaluate", &[blur])),
            self.take("until_url").map(|pattern| syntax.call(place, "waitForURL", &[pattern])),
            text.map(|text| syntax.call(place, "find", &[text])),
            self.element("until")
                .map(|it| syntax.call(&syntax.result(&it), "waitUntil", &[json!("visible").to_string()])),
        ];
        calls.into_iter().flatten().map(|call| syntax.awaited(&call)).collect()
    }

    fn wait(&mut self) -> Option<String> {
        let syntax = self.syntax;
        let state = self.step.args.remove("state").unwrap_or(json!("attached"));
        // `find` would wait for an element that has gone already.
        let script = match state.as_str()? {
            "attached" => return self.element("selector"),
            "hidden" if self.css().is_some() => format!("!{IS_VISIBLE}"),
            "detached" if self.css().is_some() => "!document.querySelector(CSS)".into(),
            _ => {
                return Some(syntax.call(
                    &syntax.result(&self.element("selector")?),
                    "waitUntil",
                    &[state.to_string()],
                ));
            }
        };
        Some(syntax.call(self.place, "waitForFunction", &[self.script_on_css(&script)?]))
    }

    fn capture(&mut self, method: &str) -> Option<String> {
        let syntax = self.syntax;
        let call = if self.has_element() {
            syntax.call(&self.element("selector")?, method, &[])
        } else {
            let whole = self.take_switch("full_page").then(|| ("fullPage", syntax.literal(&json!(true))));
            syntax.call("page", method, &[syntax.options(whole.as_slice())])
        };
        let path = self.take("output")?;
        Some(syntax.pick(
            format!("writeFileSync({path}, await {call})"),
            format!("Path({path}).write_bytes({call})"),
        ))
    }

    fn has_element(&self) -> bool {
        self.step.args.contains_key("selector") || self.step.element("selector").is_some()
    }

    /// The call that finds the element of the parameter `key`.
    fn element(&mut self, key: &str) -> Option<String> {
        let syntax = self.syntax;
        let Some(index) = self.step.elements.iter().position(|(own, _)| own == key) else {
            return Some(syntax.call(self.place, "find", &[self.take(key)?]));
        };
        let (_, Landmark { words, nth, css }) = self.step.elements.remove(index);
        let option = |key: &'static str| {
            Some((if key == "name" { "label" } else { key }, json!(words.get(key)?).to_string()))
        };
        let options: Vec<_> = WORDS.into_iter().filter_map(option).collect();
        let locator = if options.is_empty() { json!(css?).to_string() } else { syntax.options(&options) };
        Some(match nth {
            None => syntax.call(self.place, "find", &[locator]),
            Some(nth) => format!("{}[{nth}]", syntax.result(&syntax.call(self.place, "findAll", &[locator]))),
        })
    }

    /// The CSS that names the step's element, if the page's own `querySelector` can read it.
    fn css(&self) -> Option<String> {
        let css = match self.step.element("selector") {
            Some(it) => it.css.clone().filter(|_| it.nth.is_none() || !it.words.is_empty()),
            None => String::read(self.step.args.get("selector")?),
        };
        css.filter(|css| !css.contains(">>") && self.step.variable("selector").is_none())
    }

    fn take_css(&mut self) -> Option<String> {
        let css = self.css()?;
        self.step.args.remove("selector");
        self.step.elements.retain(|(key, _)| key != "selector");
        Some(css)
    }

    /// `script` as a literal, with the step's selector in the place of `CSS`.
    fn script_on_css(&mut self, script: &str) -> Option<String> {
        Some(json!(script.replace("CSS", &json!(self.take_css()?).to_string())).to_string())
    }

    /// Those of the parameters that are given, each under the name that is paired with it.
    fn options(&mut self, names: &[(&str, &str)]) -> String {
        let given: Vec<_> = names.iter().filter_map(|(key, name)| Some((*name, self.take(key)?))).collect();
        self.syntax.options(&given)
    }

    fn object(&mut self, keys: &[&str]) -> Option<String> {
        let fields = keys.iter().map(|key| Some(format!("\"{key}\": {}", self.take(key)?)));
        Some(format!("{{{}}}", fields.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    fn take_switch(&mut self, key: &str) -> bool {
        self.step.args.remove(key).as_ref().and_then(bool::read) == Some(true)
    }

    /// The code for an argument or its default. A command line has numbers as texts, which the libraries do not take.
    fn take(&mut self, key: &str) -> Option<String> {
        let param = self.step.spec().and_then(|spec| spec.params().find(|param| param.name == key));
        let value = self.step.args.remove(key).or_else(|| Some(param?.default?.into()))?;
        if let Some(variable) = self.step.variable(key) {
            return Some(variable.into());
        }
        Some(match param.map(|param| param.kind) {
            Some(Kind::Duration) => Duration::read(&value)?.as_millis().to_string(),
            Some(Kind::Number) if key == "time" => Moment::read(&value)?.0.to_string(),
            Some(Kind::Number) => f64::read(&value)?.to_string(),
            Some(Kind::Texts) => self.syntax.literal(&json!(Vec::<String>::read(&value)?)),
            Some(Kind::Text) => json!(String::read(&value)?).to_string(),
            _ => self.syntax.literal(&value),
        })
    }
}
