//! Turns a tool call into a command and its arguments.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::catalog;
use crate::command::{Argument, Global, Spec};
use crate::wire::{Args, Code, Error, Notice, NoticeKind, Result, Step};

pub struct ToolCall {
    pub spec: &'static Spec,
    pub args: Args,
    pub session: Option<String>,
    pub timeout_ms: Option<u64>,
    /// The launch options that were given to `browser_start`.
    pub launch: Global,
    pub notices: Vec<Notice>,
}

pub struct Translator {
    /// Where screenshots are saved, or `None` if saving is turned off.
    pub screenshot_dir: Option<PathBuf>,
}

impl Translator {
    pub fn translate(&self, tool: &str, mut given: Args) -> Result<ToolCall> {
        let spec = catalog::find(tool)
            .ok_or_else(|| Error::new(Code::UnknownCommand, format!("unknown tool: {tool}")))?;
        // Some models fill in every optional argument with null or "", so those count as not given.
        given.retain(|_, value| !value.is_null());
        let (mut args, mut global) = (Args::new(), Args::new());
        for (name, param) in catalog::params(spec) {
            let target = if spec.takes(param.name) { &mut args } else { &mut global };
            let may_be_empty = param.required || param.dashes;
            // A launch option may also be spelt as its flag is.
            match given
                .remove(name)
                .or_else(|| (!spec.takes(param.name)).then(|| given.remove(param.name))?)
            {
                Some(value) if may_be_empty || value != "" => {
                    target.insert(param.name.into(), value);
                }
                None if param.required && param.unless.is_none() => {
                    return Err(Error::invalid(format!("{name} is required")));
                }
                _ => {}
            }
        }
        global.extend(["session", "timeout"].iter().filter_map(|name| given.remove_entry(*name)));
        global.extend(given.remove("page").map(|page| ("page_id".into(), page)));
        global.retain(|_, value| value != "");
        let launch = Global::parse(&global)?;
        let mut call = ToolCall {
            spec,
            args,
            session: launch.session.clone(),
            timeout_ms: launch
                .timeout
                .filter(|time| *time > Duration::ZERO)
                .map(|time| time.as_millis() as u64),
            launch,
            notices: unknown_arguments_notice(tool, &given).into_iter().collect(),
        };
        match spec.name {
            "batch" => self.translate_steps(&mut call)?,
            "screenshot image" => self.confine_screenshot(&mut call.args)?,
            "request" => refuse_to_replace(&call.args)?,
            _ => {}
        }
        Ok(call)
    }

    fn translate_steps(&self, batch: &mut ToolCall) -> Result<()> {
        let given = match batch.args.remove("steps").unwrap_or_default() {
            Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
            given => given,
        };
        let given = Vec::<Args>::read(&given)
            .ok_or_else(|| Error::invalid(r#"steps must be a list of {"tool": ..., "arguments": {...}}"#))?;
        let mut steps = Vec::new();
        for (step, number) in given.into_iter().zip(1..) {
            let call = self.step(step, batch).map_err(|error| error.context(format!("step {number}")))?;
            batch.notices.extend(call.notices);
            let (command, page) = (call.spec.name.into(), call.launch.page_id);
            steps.push(Step { command, args: call.args, timeout_ms: call.timeout_ms, page });
        }
        batch.args.insert("steps".into(), json!(steps));
        Ok(())
    }

    /// Translates one step of a batch. Its arguments may stand beside `tool` instead of in `arguments`, and
    /// the tool's name may lack `browser_`.
    fn step(&self, mut step: Args, batch: &ToolCall) -> Result<ToolCall> {
        let Some(Value::String(mut tool)) = step.remove("tool") else {
            return Err(Error::invalid("tool is required"));
        };
        if let Some(Value::Object(arguments)) = step.remove("arguments") {
            step.extend(arguments);
        }
        if catalog::find(&format!("browser_{tool}")).is_some() {
            tool.insert_str(0, "browser_");
        }
        let call = self.translate(&tool, step)?;
        if call.session.is_some() && call.session != batch.session {
            return Err(Error::invalid("session is for the whole batch, not for a step"));
        }
        Ok(call)
    }

    /// Keeps a screenshot inside the screenshot directory, by using only the last part of its `filename`.
    fn confine_screenshot(&self, args: &mut Args) -> Result<()> {
        let Some(filename) = args.get_mut("filename") else { return Ok(()) };
        let dir = self.screenshot_dir.as_ref().ok_or_else(|| {
            Error::invalid("saving screenshots is turned off by --screenshot-dir; leave out filename")
        })?;
        let given = String::read(filename).unwrap_or_default();
        let name = Path::new(&given).file_name();
        let path = dir.join(name.ok_or_else(|| Error::invalid(format!("{filename} is not a file name")))?);
        if path.is_symlink() {
            return Err(Error::io("write", &path, "it is a link; choose another filename"));
        }
        *filename = path.to_string_lossy().into();
        Ok(())
    }
}

/// A route lets an agent choose every byte of a body, so saving one must not replace a file, such as the settings.
fn refuse_to_replace(args: &Args) -> Result<()> {
    match args.get("output").and_then(String::read).map(PathBuf::from) {
        Some(path) if path.symlink_metadata().is_ok() => {
            Err(Error::io("write", &path, "it exists; choose another name"))
        }
        _ => Ok(()),
    }
}

/// A notice about unknown arguments. Vibium accepts them, so they are no error, but one may be a typo.
fn unknown_arguments_notice(tool: &str, unknown: &Args) -> Option<Notice> {
    let names: Vec<_> = unknown.keys().map(String::as_str).collect();
    let message = || format!("{tool} ignored what it does not take: {}", names.join(", "));
    (!names.is_empty()).then(|| Notice::new(NoticeKind::Other, message()))
}
