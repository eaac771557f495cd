//! The differential test: each scenario runs on the bridge and on chromedriver, and the two
//! transcripts of results, errors and events must be equal. Where chromedriver departs from the
//! specification or hangs, a scenario runs on the bridge alone and states what it expects.

mod capture;
mod client;
mod contexts;
mod endpoint;
mod fields;
mod input;
mod invalid;
mod navigation;
mod network;
mod pipe;
mod prompts;
mod script;
mod session;
mod settings;
mod site;
mod wallet;

use self::client::Client;
use self::endpoint::Endpoint;
use self::site::Site;

async fn transcript(endpoint: Endpoint, site: &Site, scenario: &impl AsyncFn(&Client)) -> Vec<String> {
    let client = Client::new(endpoint.bidi.clone(), site.clone()).await;
    scenario(&client).await;
    endpoint.close().await;
    client.transcript()
}

async fn compare(scenario: impl AsyncFn(&Client)) {
    let site = Site::serve().await;
    let ours = transcript(Endpoint::bridge(), &site, &scenario).await;
    let theirs = transcript(Endpoint::chromedriver().await, &site, &scenario).await;
    assert!(!ours.is_empty(), "the scenario recorded nothing");
    let only = |sign, these: &[String], those: &[String]| -> String {
        let differing = these.iter().enumerate().filter(|(_, line)| !those.contains(line));
        differing.map(|(number, line)| format!("{sign} {number:3} {line}\n")).collect()
    };
    let difference = only("bridge      ", &ours, &theirs) + &only("chromedriver", &theirs, &ours);
    assert!(difference.is_empty(), "the endpoints differ:\n{difference}");
    assert!(
        ours == theirs,
        "the order differs:\n{}\n\nchromedriver:\n{}",
        ours.join("\n"),
        theirs.join("\n")
    );
}

async fn on_the_bridge(scenario: impl AsyncFn(&Client)) {
    transcript(Endpoint::bridge(), &Site::serve().await, &scenario).await;
}
