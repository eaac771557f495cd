//! Holds the source to the import table of `docs/architecture.md`.

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use imports::{Graph, Module};

use crate::support::checkout;

/// The row of the table that names each file and directory of `src/`, from 0 at the top.
fn layers() -> BTreeMap<String, usize> {
    let doc = std::fs::read_to_string(checkout("docs/architecture.md")).unwrap();
    let rows = doc.lines().skip_while(|line| !line.starts_with("| In `src/`")).skip(2);
    let mut layers = BTreeMap::new();
    for (number, row) in rows.take_while(|line| line.starts_with('|')).enumerate() {
        for name in row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
            layers.insert(name.trim_end_matches('/').trim_end_matches(".rs").to_owned(), number);
        }
    }
    layers
}

/// The imports between different parts of `src/` for which `is_wrong` holds.
fn wrong_imports(is_wrong: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let graph = imports::of_source();
    let edges = graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    let wrong = edges.filter(|(from, to)| is_wrong(&from[0], &to[0]));
    wrong.map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::"))).collect()
}

/// A way from `trail`'s last module back to one on the trail. `cleared` has those that lead to none.
fn find_cycle<'a>(
    graph: &'a Graph,
    trail: &mut Vec<&'a Module>,
    cleared: &mut BTreeSet<&'a Module>,
) -> Option<String> {
    let last = *trail.last()?;
    for next in &graph[last] {
        if let Some(start) = trail.iter().position(|earlier| *earlier == next) {
            return Some(
                trail[start..].iter().map(|module| module.join("::")).collect::<Vec<_>>().join(" > "),
            );
        }
        if !cleared.contains(next) {
            trail.push(next);
            if let Some(cycle) = find_cycle(graph, trail, cleared) {
                return Some(cycle);
            }
            trail.pop();
        }
    }
    cleared.insert(last);
    None
}

#[test]
fn the_table_names_every_part_of_the_source_and_nothing_else() {
    let parts: BTreeSet<_> = imports::of_source().into_keys().map(|module| module[0].clone()).collect();
    assert_eq!(parts, layers().into_keys().collect());
}

#[test]
fn imports_point_down_the_table() {
    let layers = layers();
    assert_eq!(wrong_imports(|from, to| layers[to] < layers[from]), [""; 0]);
}

#[test]
fn no_front_end_touches_the_driver() {
    let is_front_end = |part: &str| ["client", "mcp", "sdk", "service", "watch"].contains(&part);
    assert_eq!(wrong_imports(|from, to| is_front_end(from) && to == "driver"), [""; 0]);
}

#[test]
fn no_files_import_one_another_in_a_cycle() {
    let (graph, mut cleared) = (imports::of_source(), BTreeSet::new());
    let cycles: BTreeSet<_> =
        graph.keys().filter_map(|start| find_cycle(&graph, &mut vec![start], &mut cleared)).collect();
    assert!(cycles.is_empty(), "{cycles:#?}");
}

#[test]
fn an_import_is_traced_through_a_re_export_to_its_file() {
    let module = |path: &str| path.split("::").map(String::from).collect::<Module>();
    assert!(imports::of_source()[&module("handlers::job")].contains(&module("driver::call")));
}
