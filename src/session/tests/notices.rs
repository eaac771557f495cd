use serde_json::Value;

use super::fixture::{Fixture, notice_kinds, pass};
use crate::wire::NoticeKind::Navigation;

#[tokio::test(start_paused = true)]
async fn what_happens_during_a_command_is_told_to_it_whoever_asks_meanwhile() {
    for poller in ["requests", "console", "pages"] {
        let fixture = Fixture::on_a_page().await;
        let poll = async {
            pass(100).await;
            fixture.browser().navigate("0", "https://shop.test/paid");
            pass(100).await;
            fixture.ok(poller, Value::Null).await;
        };
        let (reply, ()) = tokio::join!(fixture.script(1000), poll);
        assert_eq!(notice_kinds(&reply), [Navigation], "{poller}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_observer_is_told_once_and_takes_nothing_from_the_next_command() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().navigate("0", "https://shop.test/paid");
    pass(100).await;
    let mut told = Vec::new();
    for command in ["requests", "requests", "pages", "pages"] {
        told.push(notice_kinds(&fixture.ok(command, Value::Null).await));
    }
    assert_eq!(told, [vec![Navigation], vec![], vec![Navigation], vec![]]);
}
