//! Ways to wrap a script so that it may `await`, `return` or declare a name again. Nothing here
//! parses JavaScript: these are candidates, and the browser says which of them compile.

/// How many of a script's last statement boundaries are tried as the start of its value.
const MAX_SPLITS: usize = 40;

/// Whether `source` may compile as a global script and still mean something else than its author
/// does: `{a: 1}` is a block there, and `await (x)` calls a function named `await`.
pub fn is_ambiguous(source: &str) -> bool {
    is_braced(source)
        || after_awaits(source)
            .any(|end| continues_expression(&source[end..]) || source[end..].starts_with('\n'))
}

/// A script that fails to compile if `source` awaits at its top level. `None` if it has no `await`.
pub fn without_await(source: &str) -> Option<String> {
    let ends: Vec<_> = after_awaits(source).collect();
    let mut marked = source.to_owned();
    ends.iter().rev().for_each(|end| marked.insert_str(*end, " void "));
    (!ends.is_empty()).then(|| format!("() => {{{marked}\n}}"))
}

/// The forms that need no function, best first. A block's value is that of its last statement.
pub fn plain(source: &str) -> Vec<String> {
    let is_function = ["function", "async function"].iter().any(|word| source.trim_start().starts_with(word));
    let value = (is_braced(source) || is_function).then(|| format!("({source}\n)"));
    value.into_iter().chain([format!("{{{source}\n}}")]).collect()
}

/// Gives only what the script returns.
pub fn async_body(source: &str) -> String {
    format!("(async () => {{{source}\n}})()")
}

/// Async functions that give the value of the script's last expression, the longest such first.
/// It is assigned, not returned, because it may be the body of a loop.
pub fn async_with_value(source: &str) -> Vec<String> {
    let source = without_ending(source);
    let boundaries = source.rmatch_indices([';', '\n', '}']).map(|(at, _)| at + 1).filter(|at| {
        let tail = source[*at..].trim_start();
        let declares =
            ["function", "async function", "class ", "{"].iter().any(|word| tail.starts_with(word));
        !tail.is_empty() && !declares && (source[..*at].ends_with(';') || !continues_expression(tail))
    });
    let mut starts: Vec<_> = boundaries.take(MAX_SPLITS).chain([0]).collect();
    starts.reverse();
    let form = |at| {
        let (head, tail) = source.split_at(at);
        format!("(async ($vibium) => {{{head} $vibium = ({tail}\n); return $vibium}})()")
    };
    starts.into_iter().map(form).collect()
}

/// Drops a last semicolon and the line comments after it.
fn without_ending(source: &str) -> &str {
    let is_blank = |line: &str| line.trim().is_empty() || line.trim().starts_with("//");
    source.rsplit_once(';').filter(|(_, rest)| rest.lines().all(is_blank)).map_or(source, |(code, _)| code)
}

fn is_braced(source: &str) -> bool {
    source.trim_start().starts_with('{') && source.trim_end().ends_with('}')
}

fn continues_expression(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['(', '[', '`', '+', '-', '/']) && !text.starts_with("//")
}

/// The offsets just after each word `await`, but for that of a `for await`.
fn after_awaits(source: &str) -> impl Iterator<Item = usize> {
    let in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    source.match_indices("await").map(|(at, word)| (at, at + word.len())).filter_map(move |(at, end)| {
        let is_word = !source[..at].ends_with(in_name) && !source[end..].starts_with(in_name);
        (is_word && !source[..at].trim_end().ends_with("for")).then_some(end)
    })
}
