//! `make bench`: this product beside its peers, in one run. Every time is a median of whole processes.

mod chart;
mod checkpoints;
mod clients;
mod commands;
mod floor;
mod journey;
mod light;
mod load;
mod reading;
mod report;
mod stalls;
mod starts;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/support/mod.rs"]
mod support;
mod tools;
mod upgrade;
mod watch;

use report::Report;
use support::{Response, Site};

type Part = fn(&Site, &mut Report);

const PARTS: [(&str, Part); 14] = [
    ("commands", commands::warm),
    ("starts", starts::run),
    ("map", commands::large_map),
    ("reading", reading::run),
    ("mcp", clients::mcp),
    ("library", clients::library),
    ("load", load::run),
    ("light", light::run),
    ("watch", watch::run),
    ("stalls", stalls::run),
    ("checkpoints", checkpoints::run),
    ("upgrade", upgrade::run),
    ("recovery", load::recovery),
    ("journey", journey::run),
];

const SMALL_PAGE: &str = "<!doctype html><title>Bench</title><link rel=icon href=data:,><h1>Contact</h1>\
    <nav><a href=/a>Home</a> <a href=/b>Docs</a> <a href=/c>About</a></nav>\
    <form onsubmit='return false'><label>Name <input id=name></label> <label>Email <input type=email></label>\
    <label>Topic <select><option>Sales<option>Help</select></label> <label><input type=checkbox> Copy me</label>\
    <label>Message <textarea></textarea></label>\
    <button id=send type=button onclick='count.textContent++'>Send</button></form><p id=count>0</p>";

fn main() {
    let only: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(only.iter().all(|name| names.contains(&name.as_str())), "the parts are {names:?}");
    let site = Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html(SMALL_PAGE)),
        "/table" => {
            let row = |n| {
                format!("<tr><td>{n}<td>Person {n}<td><a href=/p/{n}>Open</a><td><button>Delete</button>")
            };
            let rows: String = (0..request.query.parse().ok()?).map(|n: u32| row(n)).collect();
            Some(Response::html(format!("<!doctype html><link rel=icon href=data:,><table>{rows}</table>")))
        }
        _ => None,
    });
    let mut report = Report::default();
    for (name, part) in
        PARTS.into_iter().filter(|(name, _)| only.is_empty() || only.iter().any(|it| it == name))
    {
        println!("\n## {name}\n");
        part(&site, &mut report);
    }
    report.finish();
}
