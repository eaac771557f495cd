//! Single commands on a running browser.

use crate::floor::Floor;
use crate::report::{Report, fastest_peer, interleaved, median, time};
use crate::support::{Site, assert_contains};
use crate::tools::{ALL, Kind, Tool, named};

const ROUNDS: usize = 61;

pub fn opened(kinds: &[Kind], url: &str) -> Vec<Tool> {
    let open = |&kind| {
        let tool = Tool::new(kind);
        tool.run(&["open", url]);
        tool.run(&["viewport", "1280", "720"]);
        tool.settle();
        tool
    };
    kinds.iter().map(open).collect()
}

pub fn warm(site: &Site, report: &mut Report) {
    let url = site.url("/");
    let tools = opened(&ALL, &url);
    let floor = Floor::new();
    let mut chromes = [floor.launch(), floor.launch()];
    chromes[1].attend();
    for chrome in &mut chromes {
        chrome.run(&["viewport"]);
        chrome.run(&["go", &url]);
    }
    floor.tool.settle();
    let empty =
        median((0..ROUNDS).map(|_| time(|| _ = floor.tool.home.program("/bin/true").output())).collect());
    println!("any process takes {empty:.1} ms to start and end");
    // What our client and the service add to any command. The first row shows it, since it is one bare script.
    let mut overhead = None;
    let mut compare = |work: &[&str], answer: &str, target| {
        let mut once = |which: usize, round, text: String| {
            let work: Vec<_> = work.iter().map(|&word| if word == "TEXT" { &text } else { word }).collect();
            let Some(tool) = tools.get(which) else { return Some(chromes[which - tools.len()].run(&work)) };
            tool.plays(round).then_some(())?;
            let (took, output) = tool.run(&work);
            assert_contains(&output, answer);
            Some(took)
        };
        let mut times = interleaved(tools.len() + 2, ROUNDS, |which, round| {
            // A browser goes on drawing after its answer. Only the second of two commands counts, so that each
            // contender pays for its own browser's drawing, and not for that of the one before it.
            once(which, round, format!("Bob {round}"));
            once(which, round, format!("Ann {round}"))
        });
        let (attentive, floor, ours) = (times.pop().unwrap(), times.pop().unwrap(), times[0]);
        let times = named(&tools, times);
        let peer = fastest_peer(&times);
        report.ratio_above(work[0], times, floor, target);
        println!("    the attentive floor is {attentive:.1} ms, {:.2} times the bare one", attentive / floor);
        let least = attentive + *overhead.get_or_insert(ours - floor);
        println!(
            "    with our client it is {least:.1} ms, a ratio of {:.2} and {:.2} times the bare floor",
            least / peer,
            least / floor
        );
        ours / floor
    };
    compare(&["eval", "6 * 7"], "42", 0.7);
    compare(&["title"], "Bench", 0.7);
    compare(&["text", "h1"], "Contact", 0.7);
    compare(&["map"], "", 0.6);
    compare(&["click", "#send"], "", 0.5);
    compare(&["fill", "#name", "TEXT"], "", 0.5);
    for tool in &tools {
        let clicks = 2 * (0..ROUNDS).filter(|&round| tool.plays(round)).count();
        let state =
            tool.run(&["eval", "count.textContent + ' and ' + document.querySelector('#name').value"]).1;
        assert_contains(&state, &format!("{clicks} and Ann {}", ROUNDS - 1));
    }
    compare(&["screenshot", "-o", "shot.png"], "", 0.6);
    let over_floor = compare(&["go", &url], "", 1.0);
    report.at_most("go, over its floor:", over_floor, 1.1);
}

pub fn large_map(site: &Site, report: &mut Report) {
    let tools = opened(&[Kind::Ours, Kind::AgentBrowser], &site.url("/table?5000"));
    let times = interleaved(tools.len(), 3, |which, _| {
        let (took, output) = tools[which].run(&["map"]);
        assert!(output.lines().count() >= 10_000);
        Some(took)
    });
    let large = times[0];
    let floor = Floor::new();
    let mut chrome = floor.launch();
    chrome.run(&["go", &site.url("/table?5000")]);
    let floor = median((0..3).map(|_| chrome.run(&["map"])).collect());
    report.ratio_above("map, 5,000 rows", named(&tools, times), floor, 0.25);
    tools[0].run(&["go", &site.url("/table?500")]);
    let small = median((0..7).map(|_| tools[0].run(&["map"]).0).collect());
    report.at_most(&format!("map, 500 rows: {small:.1} ms; ten times the rows cost"), large / small, 13.0);
}
