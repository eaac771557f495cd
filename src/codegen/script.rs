//! Puts a script together: its opening, its steps and comments, and the variables that stand for secrets.

use super::plan::Item;
use super::step::{Step, is_masked};
use super::syntax::Syntax;
use super::{library, shell};
use crate::command::Effect;
use crate::secrets::MASK;
use crate::text::cut;

const MAX_COMMENT_CHARS: usize = 300;

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub steps: usize,
    pub skipped: usize,
    /// The environment variables that it needs.
    pub variables: Vec<String>,
}

/// The lines of one item. They hold no indentation yet.
#[derive(Default)]
struct Block {
    lines: Vec<String>,
    /// For a library: the answers to the dialogs that it opens, which have to be given before it.
    answers: Vec<String>,
}

/// With no `syntax`, it is a shell script.
pub fn write(items: Vec<Item>, syntax: Option<Syntax>) -> Script {
    let mark = if syntax == Some(Syntax::JavaScript) { "//" } else { "#" };
    let comment = |text: String| format!("{mark} {}", on_one_line(&cut(&text, MAX_COMMENT_CHARS)));
    let (mut script, mut blocks) = (Script::default(), Vec::<Block>::new());
    let mut opening = vec![comment("Written by `vibium codegen` from a recording.".into())];
    let has_dialogs = items.iter().any(|item| matches!(item, Item::Step(step) if step.answers_dialog()));
    let mut writer = syntax.map(|syntax| library::Writer::new(syntax, has_dialogs));
    let mut last_action = 0;
    for item in items {
        let (mut step, skipped) = match item {
            Item::Group(name) => {
                blocks.push(Block { lines: vec![String::new(), comment(name)], ..Block::default() });
                continue;
            }
            Item::Step(step) => (step, None),
            Item::Skipped(step, reason) => (step, Some(reason)),
        };
        name_variables(&mut step, script.variables.len(), syntax.is_some());
        let is_answer = syntax.is_some() && step.answers_dialog();
        let written = match (skipped, &mut writer) {
            (Some(reason), _) => Err(reason),
            (None, Some(_)) if is_answer && blocks.is_empty() => Err("no step opens its dialog".into()),
            (None, Some(writer)) if is_answer => {
                blocks[last_action].answers.push(writer.answer(&step));
                Ok(Vec::new())
            }
            (None, Some(writer)) => writer.lines(&step).map_err(String::from),
            (None, None) => shell::lines(&step).map_err(String::from),
        };
        let lines = match written {
            Ok(lines) => {
                script.steps += 1;
                for (key, name) in &step.variables {
                    opening.push(comment(format!(
                        "Set the environment variable {name} to the {key} of: {step}"
                    )));
                    script.variables.push(name.clone());
                }
                if !is_answer && step.spec().is_none_or(|spec| spec.effect == Effect::Changes) {
                    last_action = blocks.len();
                }
                lines
            }
            Err(reason) => {
                script.skipped += 1;
                vec![comment(format!("Skipped, since {reason}: {step}"))]
            }
        };
        blocks.push(Block { lines, ..Block::default() });
    }

    let mut body = Vec::new();
    for Block { lines, answers } in blocks {
        body.extend(syntax.filter(|_| !answers.is_empty()).map(|syntax| syntax.answer_dialogs(&answers)));
        body.extend(lines);
    }
    let opening = opening.join("\n");
    script.text = match syntax {
        Some(syntax) => syntax.program(&opening, &script.variables, has_dialogs, &body),
        None => shell::program(&opening, &script.variables, &body),
    };
    script
}

/// Gives each masked parameter a variable, numbered on from the `earlier` ones.
fn name_variables(step: &mut Step, earlier: usize, is_for_library: bool) {
    // The libraries cannot ask for a stored secret.
    if is_for_library && step.args.contains_key("secret") {
        step.args.insert("text".into(), MASK.into());
    }
    let masked = step.args.iter().filter(|(_, value)| is_masked(value));
    step.variables = masked
        .zip(earlier + 1..)
        .map(|((key, _), number)| (key.clone(), format!("SECRET_{number}")))
        .collect();
}

/// A comment ends with its line, and JavaScript has more line ends than the other languages.
fn on_one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
