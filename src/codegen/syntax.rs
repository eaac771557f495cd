//! How JavaScript and Python spell the same calls of Vibium's client libraries.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    JavaScript,
    Python,
}

const JS_DIALOGS: &str = r#"/** Answers the page's next dialogs: false dismisses one, and true or a text accepts it. */
function answerDialogs(page, answers) {
  page.removeAllListeners("dialog");
  page.onDialog((dialog) => {
    const answer = answers.shift() ?? false;
    return answer === false ? dialog.dismiss() : dialog.accept(answer === true ? undefined : answer);
  });
}

"#;

const PYTHON_DIALOGS: &str = r#"
def answer_dialogs(page, answers):
    """Answers the page's next dialogs: False dismisses one, and True or a text accepts it."""

    def on_dialog(dialog):
        answer = answers.pop(0) if answers else False
        if answer is False:
            dialog.dismiss()
        else:
            dialog.accept(None if answer is True else answer)

    page.remove_all_listeners("dialog")
    page.on_dialog(on_dialog)


"#;

const JS_POPUP_WAIT: &str = r#"/** Waits up to 30 s for the page with this index to open. */
async function awaitPopup(listPages, index) {
  for (let tries = 0; (await listPages()).length <= index; tries++) {
    if (tries === 300) throw new Error(`page ${index} did not open`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

"#;

const PYTHON_POPUP_WAIT: &str = r#"
def await_popup(list_pages, index):
    """Waits up to 30 s for the page with this index to open."""
    deadline = time.monotonic() + 30
    while len(list_pages()) <= index:
        if time.monotonic() > deadline:
            raise TimeoutError(f"page {index} did not open")
        time.sleep(0.1)


"#;

impl Syntax {
    /// The whole file. It reads its `variables` first, so that one that is not set fails before anything is done.
    pub fn program(self, opening: &str, variables: &[String], has_dialogs: bool, body: &[String]) -> String {
        let uses = |code: &str| body.iter().any(|line| line.contains(code));
        let only_if = |is_needed: bool, text: &'static str| if is_needed { text } else { "" };
        let indent = self.pick("  ", "    ");
        let lines: String =
            body.iter().map(|line| format!("{}{line}\n", only_if(!line.is_empty(), indent))).collect();
        let read = |name: &String| match self {
            Self::JavaScript => {
                format!("const {name} = process.env.{name} ?? assert.fail(\"{name} is not set\");\n")
            }
            Self::Python => format!("{name} = os.environ[\"{name}\"]\n"),
        };
        let reads = variables.iter().map(read).collect::<String>() + only_if(!variables.is_empty(), "\n");
        let awaits_popup = uses(&self.name("awaitPopup("));
        let helpers = only_if(has_dialogs, self.pick(JS_DIALOGS, PYTHON_DIALOGS)).to_owned()
            + only_if(awaits_popup, self.pick(JS_POPUP_WAIT, PYTHON_POPUP_WAIT));
        let pages = self.pick(
            "  const pages = [page];\n  bro.onPopup((popup) => pages.push(popup));\n",
            "    pages = [page]\n    bro.on_popup(pages.append)\n",
        );
        let pages = only_if(has_dialogs && uses("pages"), pages);
        match self {
            Self::JavaScript => format!(
                "{opening}\n{}{}import {{ browser }} from \"vibium\";\n\n{reads}{helpers}\
                 const bro = await browser.start();\ntry {{\n  let page = await bro.page();\n{pages}{}{lines}\
                 }} finally {{\n  await bro.stop();\n}}\n",
                only_if(!variables.is_empty() || uses("assert("), "import assert from \"node:assert\";\n"),
                only_if(uses("writeFileSync("), "import { writeFileSync } from \"node:fs\";\n"),
                only_if(uses("frame = "), "  let frame;\n"),
            ),
            // Python takes a comment in the first two lines for the file's encoding, if it looks like one.
            Self::Python => format!(
                "#!/usr/bin/env python3\n{opening}\n{}{}{}from vibium import browser\n\n{reads}{helpers}\
                 bro = browser.start()\ntry:\n    page = bro.page()\n{pages}{lines}finally:\n    bro.stop()\n",
                only_if(!variables.is_empty(), "import os\n"),
                only_if(awaits_popup, "import time\n"),
                only_if(uses("Path("), "from pathlib import Path\n"),
            ),
        }
    }

    pub fn pick<T>(self, javascript: T, python: T) -> T {
        if self == Self::JavaScript { javascript } else { python }
    }

    /// JSON's spelling of a text or a number is valid in both languages.
    pub fn literal(self, value: &Value) -> String {
        match value {
            Value::Null => self.pick("null", "None").into(),
            Value::Bool(true) => self.pick("true", "True").into(),
            Value::Bool(false) => self.pick("false", "False").into(),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|it| self.literal(it)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(fields) => {
                let field = |(key, value): (&String, _)| {
                    format!("{}: {}", Value::from(key.as_str()), self.literal(value))
                };
                format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Value::String(_) | Value::Number(_) => value.to_string(),
        }
    }

    /// Named arguments. The names are in camel case.
    pub fn options(self, options: &[(&str, String)]) -> String {
        let option =
            |(name, value): &(&str, String)| format!("{}{}{value}", self.name(name), self.pick(": ", "="));
        let list = options.iter().map(option).collect::<Vec<_>>().join(", ");
        if self == Self::Python || list.is_empty() { list } else { format!("{{ {list} }}") }
    }

    /// A call that is not awaited yet. Arguments that are empty are left out.
    pub fn call(self, receiver: &str, method: &str, arguments: &[String]) -> String {
        let given: Vec<_> = arguments.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
        format!("{receiver}.{}({})", self.name(method), given.join(", "))
    }

    pub fn awaited(self, call: &str) -> String {
        format!("{}{call}", self.pick("await ", ""))
    }

    /// The result of `call`, fit to be followed by a dot or an index.
    pub fn result(self, call: &str) -> String {
        self.pick(format!("(await {call})"), call.into())
    }

    pub fn statement(self, code: &str) -> String {
        format!("{code}{}", self.pick(";", ""))
    }

    pub fn answer_dialogs(self, answers: &[String]) -> String {
        self.statement(&format!("{}(page, [{}])", self.name("answerDialogs"), answers.join(", ")))
    }

    /// `pages` is the expression that lists the script's pages.
    pub fn await_popup(self, pages: &str, index: u64) -> String {
        self.awaited(&format!(
            "{}({} {pages}, {index})",
            self.name("awaitPopup"),
            self.pick("() =>", "lambda:")
        ))
    }

    fn name(self, camel_case: &str) -> String {
        if self == Self::JavaScript {
            return camel_case.into();
        }
        let letter =
            |c: char| if c.is_uppercase() { format!("_{}", c.to_ascii_lowercase()) } else { c.into() };
        camel_case.replace("URL", "Url").chars().map(letter).collect()
    }
}
