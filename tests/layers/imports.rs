//! Which file of `src/` imports which. A `use` or a path in code counts, and leads through re-exports to
//! the file that defines the item. `mod`, `pub use` and test code do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::checkout;

/// A path from the crate's root.
pub type Module = Vec<String>;
pub type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The paths that one file spells, as it spells them.
#[derive(Default)]
struct File {
    used: Vec<Vec<String>>,
    re_exported: Vec<Vec<String>>,
}

pub fn of_source() -> Graph {
    let mut files = BTreeMap::new();
    read_directory(&checkout("src"), Vec::new(), &mut files);
    let imports = |(module, file): (&Module, &File)| {
        let targets =
            file.used.iter().filter_map(|path| definition(&files, &absolute(&files, module, path)?));
        (module.clone(), targets.filter(|target| target != module).collect())
    };
    files.iter().map(imports).collect()
}

fn read_directory(directory: &Path, module: Module, files: &mut BTreeMap<Module, File>) {
    for path in std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if ["bin", "lib", "tests"].contains(&name.as_str()) {
            continue;
        }
        let inner = if name == "mod" { module.clone() } else { [module.clone(), vec![name]].concat() };
        if path.is_dir() {
            read_directory(&path, inner, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            read_tokens(
                std::fs::read_to_string(&path).unwrap().parse().unwrap(),
                files.entry(inner).or_default(),
            );
        }
    }
}

fn read_tokens(tokens: TokenStream, file: &mut File) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |index: usize, text: &str| tokens.get(index).is_some_and(|token| token.to_string() == text);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        match token {
            _ if is(at, "#") && is(at + 1, "[cfg (test)]") => {
                let is_end = |token: &TokenTree| match token {
                    TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
                    other => other.to_string() == ";",
                };
                at += tokens[at..].iter().position(is_end).unwrap();
            }
            TokenTree::Group(group) => read_tokens(group.stream(), file),
            TokenTree::Ident(_) if is(at + 1, ":") && is(at + 2, ":") => {
                let is_re_export =
                    at >= 2 && is(at - 1, "use") && (is(at - 2, "pub") || is(at.saturating_sub(3), "pub"));
                let (paths, length) = read_paths(&tokens[at..]);
                if is_re_export { &mut file.re_exported } else { &mut file.used }.extend(paths);
                at += length - 1;
            }
            _ => {}
        }
        at += 1;
    }
}

/// Expands `a::{b, c::d}` at the start of `tokens`. Also gives how many tokens that is.
fn read_paths(tokens: &[TokenTree]) -> (Vec<Vec<String>>, usize) {
    match tokens {
        [TokenTree::Ident(first), TokenTree::Punct(one), TokenTree::Punct(two), rest @ ..]
            if one.as_char() == ':' && two.as_char() == ':' =>
        {
            let (tails, length) = read_paths(rest);
            (tails.into_iter().map(|tail| [vec![first.to_string()], tail].concat()).collect(), length + 3)
        }
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let items = inner.split(|token| token.to_string() == ",").filter(|item| !item.is_empty());
            (items.flat_map(|item| read_paths(item).0).collect(), 1)
        }
        [TokenTree::Ident(name), ..] if name == "self" => (vec![Vec::new()], 1),
        [last, ..] => (vec![vec![last.to_string()]], 1),
        [] => (vec![Vec::new()], 0),
    }
}

/// `None` for a path that leads out of the crate.
fn absolute(files: &BTreeMap<Module, File>, module: &[String], path: &[String]) -> Option<Module> {
    let (first, rest) = path.split_first()?;
    match first.as_str() {
        "crate" => Some(rest.to_vec()),
        "self" => Some([module, rest].concat()),
        "super" if rest.first()? == "super" => absolute(files, module.split_last()?.1, rest),
        "super" => Some([module.split_last()?.1, rest].concat()),
        _ if files.contains_key(&[module, &path[..1]].concat()) => Some([module, path].concat()),
        // A module that the file has imported by name.
        _ => {
            let import = files
                .get(module)?
                .used
                .iter()
                .find(|used| used.last() == Some(first) && used[0] != *first)?;
            Some([&absolute(files, module, import)?, rest].concat())
        }
    }
}

/// The file that defines what `path` names.
fn definition(files: &BTreeMap<Module, File>, path: &[String]) -> Option<Module> {
    let length = (1..=path.len()).rev().find(|length| files.contains_key(&path[..*length]))?;
    let (module, rest) = path.split_at(length);
    let Some(name) = rest.first() else { return Some(module.to_vec()) };
    let ending =
        |last: &str| files[module].re_exported.iter().find(|path| path.last().is_some_and(|it| it == last));
    match ending(name).or(ending("*")).and_then(|source| absolute(files, module, source)) {
        Some(source) => definition(files, &source),
        None => Some(module.to_vec()),
    }
}
