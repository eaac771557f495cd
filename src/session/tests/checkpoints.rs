use std::time::Duration;

use serde_json::Value;

use super::fixture::{Fixture, pass};
use crate::session::{Order, Terms};

fn snapshots_taken(fixture: &Fixture) -> usize {
    fixture.browser().received("storage.getCookies").len()
}

#[tokio::test(start_paused = true)]
async fn a_change_is_on_disk_within_a_second() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().set_cookie("login");
    fixture.script(1).await;
    pass(1000).await;
    assert_eq!(fixture.saved_cookies(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_command_counts_as_a_change() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().set_cookie("login");
    tokio::time::timeout(Duration::from_millis(10), fixture.script(5000)).await.unwrap_err();
    pass(1000).await;
    assert_eq!(fixture.saved_cookies(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_changes_takes_two_snapshots_at_most() {
    let fixture = Fixture::on_a_page().await;
    let before = snapshots_taken(&fixture);
    for _ in 0..20 {
        fixture.script(5).await;
    }
    pass(1000).await;
    assert!((1..=2).contains(&(snapshots_taken(&fixture) - before)));
}

#[tokio::test(start_paused = true)]
async fn a_read_takes_no_snapshot() {
    let fixture = Fixture::on_a_page().await;
    let before = snapshots_taken(&fixture);
    fixture.ok("pages", Value::Null).await;
    pass(1000).await;
    assert_eq!(snapshots_taken(&fixture), before);
}

#[tokio::test(start_paused = true)]
async fn a_change_that_no_event_shows_is_on_disk_within_15_seconds() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().set_cookie("login");
    pass(15_000).await;
    assert_eq!(fixture.saved_cookies(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_stopping_service_takes_a_last_checkpoint() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().set_cookie("login");
    fixture.session.end(Order::Suspend).await.unwrap();
    assert_eq!(fixture.saved_cookies(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_leased_session_takes_no_snapshot() {
    let fixture = Fixture::asleep(Terms { is_leased: true, ..Terms::default() });
    assert_eq!(fixture.script(1).await.error, None);
    pass(60_000).await;
    assert_eq!(snapshots_taken(&fixture), 0);
}
