//! Makes one of our commands of a call, whether a command line, a tool or a client library made that.

use serde_json::{Value, json};

use super::trace::Call;
use crate::command::library::{Method, MethodKind, TabMethod};
use crate::command::{self, Argument, Spec};
use crate::driver::element::Landmark;
use crate::record::{StepInfo, is_cut};
use crate::secrets::MASK;
use crate::wire::Args;

/// The methods of the libraries that do what a command of another name does.
const ALIKE: &[(&str, &str)] = &[
    ("element.clear", "fill"),
    ("element.dragTo", "drag"),
    ("element.innerText", "text"),
    ("element.waitFor", "wait"),
    ("keyboard.type", "type"),
    ("page.emulateMedia", "media"),
];

/// A parameter of a method or a tool, and what it is called in a command that has no such parameter.
const RENAMED: &[(&str, &str)] = &[
    ("devicePixelRatio", "dpr"),
    ("filename", "output"),
    ("fn", "expression"),
    ("ms", "milliseconds"),
    ("name", "attribute"),
    ("value", "text"),
];

/// The parts of a locator other than CSS.
pub const WORDS: [&str; 9] =
    ["role", "name", "text", "label", "placeholder", "alt", "title", "testid", "xpath"];

/// Why a step is not in the script.
pub type Reason = &'static str;

#[derive(Clone)]
pub struct Step {
    /// A command, or else a library's method.
    pub name: String,
    pub args: Args,
    /// The parameters that name an element by more than CSS. They are not in `args`.
    pub elements: Vec<(String, Landmark)>,
    /// The parameters that were masked, each with the environment variable that takes its place.
    pub variables: Vec<(String, String)>,
    /// The command line reports it as failed, since a dialog kept it from reading its result.
    pub opens_dialog: bool,
}

impl Step {
    pub fn new(name: &str, args: Value) -> Self {
        let args = if let Value::Object(args) = args { args } else { Args::new() };
        Self { name: name.into(), args, elements: Vec::new(), variables: Vec::new(), opens_dialog: false }
    }

    pub fn of(call: &Call) -> Self {
        let method = call.method.trim_start_matches("vibium:");
        let mut step = Self::new(command_of(method).unwrap_or(method), call.params.clone().into());
        step.args.extend(call.replay.uncut.iter().map(|(key, text)| (key.clone(), text.as_str().into())));
        step.args
            .retain(|key, value| !value.is_null() && !["timeout", "map", "diff"].contains(&key.as_str()));
        step.opens_dialog = call.error["name"] == "dialog_open" && call.replay.was_free;
        if step.is_listing() {
            return step;
        }
        // Only the tool has this parameter.
        if step.name == "set" && step.args.remove("value").as_ref().and_then(bool::read) == Some(false) {
            step.name = "unset".into();
        }
        step.take_locators();
        step.rename_parameters();
        let implied = match method {
            "element.clear" => Some(("text", json!(""))),
            "element.innerText" => Some(("rendered", json!(true))),
            "element.waitFor" => Some(("state", json!("visible"))),
            _ => None,
        };
        if let Some((key, value)) = implied {
            step.args.entry(key).or_insert(value);
        }
        // An answer of "no" is not to end the script.
        if call.result["value"] == "false" {
            step.args.remove("fail");
        }
        if step.args.contains_key("secret") {
            step.args.remove("text");
        }
        for (key, landmark) in &call.replay.elements {
            if step.args.remove(key).is_some() {
                step.elements.push((key.clone(), without_masks(landmark.clone())));
            }
        }
        step
    }

    pub fn spec(&self) -> Option<&'static Spec> {
        command::specs().find(|spec| spec.name == self.name)
    }

    pub fn element(&self, key: &str) -> Option<&Landmark> {
        self.elements.iter().find(|(own, _)| own == key).map(|(_, landmark)| landmark)
    }

    pub fn variable(&self, key: &str) -> Option<&str> {
        self.variables.iter().find(|(own, _)| own == key).map(|(_, name)| name.as_str())
    }

    /// Whether all that it does is to show refs or ids, which a script has no use for.
    fn is_listing(&self) -> bool {
        let listings = ["map", "snapshot", "diff map", "diff snapshot", "find all", "request"];
        listings.contains(&self.name.as_str()) || self.name.starts_with("find") && self.is_on("all")
    }

    pub fn answers_dialog(&self) -> bool {
        self.name.starts_with("dialog ")
    }

    fn is_on(&self, key: &str) -> bool {
        self.args.get(key).and_then(bool::read) == Some(true)
    }

    /// Refuses what no language can replay.
    pub fn check(&self) -> Result<(), Reason> {
        let is_lost = |it: &Landmark| it.css.is_none() && it.words.is_empty() || is_masked(&json!(it));
        let has_ref = |spec| StepInfo::of_command(spec, &self.args).refs().next().is_some();
        if self.is_listing() {
            Err("it only lists what was there")
        } else if self.name == "page claim" {
            Err("its page was open before")
        } else if self.spec().is_some_and(has_ref) || self.elements.iter().any(|(_, it)| is_lost(it)) {
            Err("the recording does not say which element that was")
        } else if self.args.values().any(|value| value.as_str().is_some_and(is_cut)) {
            Err("the recording has only the start of its text")
        } else if self.args.values().any(|value| !value.is_string() && is_masked(value)) {
            Err("a part of it is secret")
        } else {
            Ok(())
        }
    }

    /// Moves what names an element in words from `args` to `elements`.
    fn take_locators(&mut self) {
        if self.name.strip_prefix("find ").is_some_and(|kind| WORDS.contains(&kind)) {
            self.name = "find".into();
        }
        let is_find = self.name == "find";
        if !is_find && !self.args.contains_key("selector") {
            return;
        }
        // A library's `fill` has its text in `value`.
        let has_own_text = self.name == "fill" && self.args.contains_key("value");
        let spec = self.spec();
        let is_word = |key: &str| match key {
            "name" => is_find,
            "text" if has_own_text => true,
            _ => is_find || !spec.is_some_and(|spec| spec.takes(key)),
        };
        let is_drag = self.name == "drag";
        let landmark = take_landmark(&mut self.args, is_word);
        self.place(if is_drag { "source" } else { "selector" }, landmark);
        if let Some(Value::Object(mut target)) = self.args.remove("target") {
            self.place("target", take_landmark(&mut target, |_| true));
        }
    }

    fn place(&mut self, key: &str, landmark: Landmark) {
        match landmark {
            Landmark { css: Some(css), words, nth: None | Some(0) } if words.is_empty() => {
                self.args.insert(key.into(), css.into());
            }
            // Here the CSS is one more condition, which no script's `find` takes beside words.
            Landmark { css: Some(_), words, .. } if !words.is_empty() => {
                self.elements.push((key.into(), Landmark::default()))
            }
            landmark => self.elements.push((key.into(), landmark)),
        }
    }

    fn rename_parameters(&mut self) {
        // The command line has one command for several tools, such as `viewport` for `viewport set`.
        if let Some(tool) = self.spec().filter(|spec| !spec.in_cli) {
            self.name = tool.name.split(' ').next().unwrap_or_default().into();
        }
        let Some(spec) = self.spec() else { return };
        let rename = |key: String| {
            let listed = RENAMED.iter().find(|(from, to)| *from == key && spec.takes(to)).map(|(_, to)| *to);
            let as_in_tool = spec.params().find(|it| it.tool_name == Some(&key)).map(|it| it.name);
            listed.or(as_in_tool).filter(|_| !spec.takes(&key)).map_or(key, String::from)
        };
        self.args =
            std::mem::take(&mut self.args).into_iter().map(|(key, value)| (rename(key), value)).collect();
    }
}

/// For comments.
impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        for (_, Landmark { words, css, .. }) in &self.elements {
            let css = css.iter().filter(|_| words.is_empty());
            words.values().chain(css).try_for_each(|part| write!(f, " {}", json!(part)))?;
        }
        self.args.iter().try_for_each(|(key, value)| write!(f, " {key}={value}"))
    }
}

fn command_of(method: &str) -> Option<&'static str> {
    if let Ok(Method { kind: MethodKind::InTab(TabMethod::Command(name, _)), .. }) = Method::named(method) {
        return Some(name);
    }
    let alike = ALIKE.iter().find(|(name, _)| *name == method).map(|(_, command)| *command);
    let as_of_page = method.replacen("element.", "page.", 1);
    let is_it = |spec: &&Spec| StepInfo::of_command(spec, &Args::new()).method == as_of_page;
    alike.or_else(|| Some(command::specs().find(is_it)?.name))
}

/// The libraries send an empty text for a part that is not set.
fn take_landmark(args: &mut Args, is_word: impl Fn(&str) -> bool) -> Landmark {
    let mut take =
        |key: &str| args.remove(key).as_ref().and_then(String::read).filter(|part| !part.is_empty());
    let given = WORDS.into_iter().filter(|key| is_word(key));
    let words = given.filter_map(|key| Some((key.to_owned(), take(key)?))).collect();
    let mut landmark =
        Landmark { words, css: take("selector"), nth: take("index").and_then(|it| it.parse().ok()) };
    // Beside a role, a label is the accessible name.
    if landmark.words.contains_key("role")
        && let Some(name) = landmark.words.remove("label")
    {
        landmark.words.insert("name".into(), name);
    }
    // The libraries leave the scope out of every call after the one that finds an element.
    args.remove("scope");
    landmark
}

/// Drops the way to name an element that has a password in it, which leaves the other.
fn without_masks(landmark: Landmark) -> Landmark {
    let css = landmark.css.filter(|css| !css.contains(MASK));
    if is_masked(&json!(landmark.words)) {
        return Landmark { css, ..Landmark::default() };
    }
    Landmark { css, ..landmark }
}

pub fn is_masked(value: &Value) -> bool {
    value.to_string().contains(MASK)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_of_the_set_tool_chooses_the_command() {
        let method = StepInfo::of_command(Step::new("set", json!({})).spec().unwrap(), &Args::new()).method;
        for (value, name) in [(true, "set"), (false, "unset")] {
            let call = json!({"method": method, "params": {"selector": "#box", "value": value}});
            let step = Step::of(&serde_json::from_value(call).unwrap());
            assert_eq!((step.name.as_str(), step.args.into()), (name, json!({"selector": "#box"})));
        }
    }
}
