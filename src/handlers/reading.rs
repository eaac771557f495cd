//! The commands that find and read, and how their answers are worded.

use serde_json::{Value, json};

use super::job::Job;
use super::paging::at_most;
use crate::command::{Reading, Several};
use crate::driver::element::{Locator, Numbered};
use crate::wire::{Args, Code, Error, NoticeKind, Outcome, Result};

pub async fn run(job: &Job, command: Reading, args: &Args) -> Result<Outcome> {
    let Job { call, frame, .. } = job;
    let parse = |selector: &str| frame.locator(selector);
    let nothing = Locator::default();
    let sought = match command {
        Reading::Map { selector, limit, offset, grep } => {
            let entries = frame.map(call, selector.as_deref().map(parse).transpose()?).await?;
            return Ok(show_map(&entries, limit, offset.unwrap_or(0), grep.as_deref()));
        }
        Reading::DiffMap { limit } => return diff(job, limit).await,
        Reading::FindAll { selector, limit } => return find_all(job, parse(&selector)?, limit).await,
        Reading::Find { selector, role, text, label, placeholder, alt, title, testid, xpath } => {
            let given = |part: Option<String>| part.filter(|part| !part.is_empty());
            let [selector, role, text, label, placeholder, alt, title, testid, xpath] =
                [selector, role, text, label, placeholder, alt, title, testid, xpath].map(given);
            let base = selector.as_deref().map(parse).transpose()?.unwrap_or_default();
            Locator { role, text, placeholder, alt, title, testid, xpath, ..base }.labelled(label)
        }
        Reading::FindCss { selector } => parse(&selector)?,
        Reading::FindTag { tag } => {
            if !tag.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                return Err(Error::invalid(format!("invalid tag {tag:?}: `find css` takes a selector")));
            }
            parse(&tag)?
        }
        Reading::FindRole { role, name } => Locator { role: Some(role), name, ..nothing },
        Reading::FindText { text } => Locator { text: Some(text), ..nothing },
        Reading::FindLabel { label } => Locator { label: Some(label), ..nothing },
        Reading::FindPlaceholder { placeholder } => Locator { placeholder: Some(placeholder), ..nothing },
        Reading::FindAlt { alt } => Locator { alt: Some(alt), ..nothing },
        Reading::FindTitle { title } => Locator { title: Some(title), ..nothing },
        Reading::FindTestid { testid } => Locator { testid: Some(testid), ..nothing },
        Reading::FindXpath { xpath } => Locator { xpath: Some(xpath), ..nothing },
        Reading::Text { selector: None, .. } => return whole(job, "pageText").await,
        Reading::Html { selector: None, .. } => return whole(job, "pageHtml").await,
        Reading::Text { selector: Some(selector), rendered } => {
            return read(
                job,
                &selector,
                "get text",
                json!({"what": if rendered { "innerText" } else { "text" }}),
            )
            .await;
        }
        Reading::Html { selector: Some(selector), outer } => {
            return read(
                job,
                &selector,
                "get HTML",
                json!({"what": if outer { "outerHtml" } else { "html" }}),
            )
            .await;
        }
        Reading::Attr { selector, attribute } => {
            return read(
                job,
                &selector,
                "get attribute",
                json!({"what": "attribute", "attribute": attribute}),
            )
            .await;
        }
        Reading::Value { selector } => {
            return read(job, &selector, "get value", json!({"what": "value"})).await;
        }
        Reading::Count { selector } => return ask(job, &selector, "count", "count", json!({})).await,
        Reading::IsVisible { selector, fail } => {
            return verdict(ask(job, &selector, "check visibility", "isVisible", json!({})).await?, fail);
        }
        Reading::IsEnabled { selector, fail } => {
            return verdict(read(job, &selector, "check enabled", json!({"what": "enabled"})).await?, fail);
        }
        Reading::IsChecked { selector, fail } | Reading::IsSet { selector, fail } => {
            return verdict(
                read(job, &selector, "check checked state", json!({"what": "checked"})).await?,
                fail,
            );
        }
        Reading::IsActionable { selector } => return checks(job, &selector).await,
        Reading::Tree { everything, selector } => {
            let args = json!({"everything": everything});
            return match selector {
                Some(selector) => ask(job, &selector, "get the tree", "tree", args).await,
                None => {
                    frame.settle(call).await?;
                    frame.script(call, "tree", args).await.map(plain)
                }
            };
        }
        Reading::Wait { selector, state } => {
            frame.select(&selector)?.wait_for_state(call, &state).await?;
            return Ok(Outcome::text(format!("Element \"{selector}\" reached state: {state}")));
        }
        Reading::WaitText { text } => {
            frame.wait_for_text(call, &text).await?;
            return Ok(Outcome::text(format!("Text {} found on page", Value::from(text))));
        }
    };
    find(job, sought, Several::parse(args)?).await
}

/// The map that `--map` adds to an action's answer.
pub async fn whole_map(job: &Job) -> Result<Outcome> {
    Ok(show_map(&job.frame.map(&job.call, None).await?, None, 0, None))
}

fn show_map(entries: &[Numbered], limit: Option<usize>, offset: usize, grep: Option<&str>) -> Outcome {
    let grep = grep.map(str::to_lowercase);
    let matches = |(number, entry): &&Numbered| {
        grep.as_ref().is_none_or(|grep| entry.line(*number).to_lowercase().contains(grep))
    };
    let matching: Vec<_> = entries.iter().filter(matches).collect();
    let shown: Vec<_> = matching.iter().copied().skip(offset).take(at_most(limit)).collect();
    let mut outcome = listed(&shown, "No interactive elements found");
    let (total, end) = (matching.len(), offset + shown.len());
    if shown.is_empty() && !entries.is_empty() {
        outcome.text = format!(
            "No lines to show: {total} of the map's {} match, and {offset} are skipped",
            entries.len()
        );
    } else if end < total {
        let more = total - end;
        outcome.text +=
            &format!("\n... {more} more of {total} not shown: use --offset {end}, --grep TEXT or --limit 0");
    }
    outcome
}

fn listed(entries: &[&Numbered], if_empty: &str) -> Outcome {
    let lines: Vec<_> = entries.iter().map(|(number, entry)| entry.line(*number)).collect();
    let text = if lines.is_empty() { if_empty.into() } else { lines.join("\n") };
    Outcome::new(text, entries.iter().copied().map(as_data).collect())
}

fn as_data((number, entry): &Numbered) -> Value {
    let mut data = json!(entry);
    data["ref"] = format!("@e{number}").into();
    data
}

async fn diff(job: &Job, limit: Option<usize>) -> Result<Outcome> {
    let diff = job.frame.diff_map(&job.call).await?;
    let total = diff.removed.len() + diff.added.len();
    // What is new can be acted on, so it gets the room first.
    let added = &diff.added[..diff.added.len().min(at_most(limit))];
    let removed = &diff.removed[..diff.removed.len().min(at_most(limit) - added.len())];
    let signed = removed.iter().map(|each| ('-', each)).chain(added.iter().map(|each| ('+', each)));
    let mut lines: Vec<_> =
        signed.map(|(sign, (number, entry))| format!("{sign} {}", entry.line(*number))).collect();
    if total == 0 {
        lines.push("No changes detected".into());
    } else if lines.len() < total {
        lines.push(format!("... {} more of {total} changes not shown: run `map` again", total - lines.len()));
    }
    let data = |entries: &[Numbered]| entries.iter().map(as_data).collect::<Value>();
    Ok(Outcome::new(lines.join("\n"), json!({"removed": data(removed), "added": data(added)})))
}

async fn find(job: &Job, locator: Locator, several: Several) -> Result<Outcome> {
    if locator == Locator::default() {
        return Err(Error::invalid(
            "selector is required, or one of role, text, label, placeholder, alt, title, testid, xpath",
        ));
    }
    if several.all {
        return find_all(job, locator, several.limit).await;
    }
    let found = job.frame.element(locator).find(&job.call).await?;
    let first = found.first().ok_or_else(|| Error::new(Code::ElementNotFound, "element not found"))?;
    Ok(Outcome::new(first.1.line(first.0), as_data(first)))
}

async fn find_all(job: &Job, locator: Locator, limit: usize) -> Result<Outcome> {
    let (found, total) = job.frame.element(locator).find_all(&job.call, limit).await?;
    if found.len() < total {
        job.call.notify(
            NoticeKind::Truncated,
            format!("{} of {total} matches are listed; --limit 0 lists all", found.len()),
        );
    }
    Ok(listed(&found.iter().collect::<Vec<_>>(), "No elements found"))
}

async fn whole(job: &Job, name: &str) -> Result<Outcome> {
    job.frame.settle(&job.call).await?;
    job.frame.script::<String>(&job.call, name, Value::Null).await.map(Outcome::text)
}

async fn read(job: &Job, selector: &str, verb: &str, args: Value) -> Result<Outcome> {
    ask(job, selector, verb, "read", args).await
}

async fn ask(job: &Job, selector: &str, verb: &str, name: &str, args: Value) -> Result<Outcome> {
    let answer = async { job.frame.select(selector)?.query(&job.call, name, args).await };
    answer.await.map(plain).map_err(|error: Error| error.context(format_args!("failed to {verb}")))
}

/// Text stands bare, anything else as JSON.
fn plain(value: Value) -> Outcome {
    match value {
        Value::String(text) => Outcome::text(text),
        other => Outcome::new(other.to_string(), other),
    }
}

fn verdict(outcome: Outcome, fail: bool) -> Result<Outcome> {
    Ok(Outcome { negative: fail && outcome.data == Some(false.into()), ..outcome })
}

async fn checks(job: &Job, selector: &str) -> Result<Outcome> {
    let checks = ask(job, selector, "check actionability", "checks", json!({})).await?.json();
    let mut text = format!("\nChecking actionability for selector: {selector}");
    for (key, passed) in checks.as_object().into_iter().flatten() {
        let (first, rest) = key.split_at(1);
        text +=
            &format!("\n{} {}{rest}: {passed}", if passed == true { '✓' } else { '✗' }, first.to_uppercase());
    }
    Ok(Outcome::new(text, checks))
}
