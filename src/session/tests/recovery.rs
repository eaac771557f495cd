use serde_json::{Value, json};

use super::fixture::{Fixture, code, notice_kinds, pass};
use crate::session::{Order, State, Terms};
use crate::wire::{Code, NoticeKind};

async fn logged_in() -> Fixture {
    let fixture = Fixture::on_a_page().await;
    fixture.ok("cookies", json!({"name": "login", "value": "1"})).await;
    pass(1000).await;
    fixture
}

#[track_caller]
fn assert_restored(fixture: &Fixture) {
    assert_eq!((fixture.launch_tries(), fixture.session.summary().state), (2, State::Ready));
    assert_eq!(fixture.browser().tabs(), ["https://shop.test/cart"]);
    assert_eq!(fixture.browser().cookie_names(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_crashed_browser_is_replaced_without_a_command() {
    let fixture = logged_in().await;
    fixture.browser().crash();
    pass(1000).await;
    assert_restored(&fixture);
}

#[tokio::test(start_paused = true)]
async fn emulation_outlives_a_crash_that_comes_before_the_next_checkpoint() {
    let fixture = logged_in().await;
    fixture.ok("permission", json!({"name": "camera", "state": "granted"})).await;
    pass(1000).await;
    fixture.ok("permission", json!({"name": "camera", "state": "denied"})).await;
    fixture.browser().crash();
    pass(1000).await;
    assert_restored(&fixture);
    let given = fixture.browser().received("permissions.setPermission");
    assert_eq!(given.iter().map(|params| &params["state"]).collect::<Vec<_>>(), ["denied"]);
}

#[tokio::test(start_paused = true)]
async fn a_frozen_browser_is_closed_and_replaced() {
    let fixture = logged_in().await;
    let frozen = fixture.browser();
    frozen.freeze();
    pass(10_000).await;
    assert!(fixture.session.summary().is_late);
    pass(20_000).await;
    assert!(!frozen.is_running());
    assert_restored(&fixture);
}

#[tokio::test(start_paused = true)]
async fn a_sleeping_session_wakes_as_it_was() {
    let fixture = logged_in().await;
    fixture.session.order(Order::Sleep);
    pass(1000).await;
    assert_eq!((fixture.session.summary().state, fixture.browser().is_running()), (State::Asleep, false));
    assert_eq!(notice_kinds(&fixture.ok("pages", Value::Null).await), [NoticeKind::Recovery]);
    assert_restored(&fixture);
}

#[tokio::test(start_paused = true)]
async fn a_command_in_flight_fails_with_the_crash_and_is_not_sent_again() {
    let fixture = Fixture::on_a_page().await;
    let crash = async {
        pass(100).await;
        fixture.browser().crash();
    };
    let (reply, ()) = tokio::join!(fixture.script(5000), crash);
    assert_eq!(code(&reply), Some(Code::Crashed));
    pass(10_000).await;
    assert_eq!((fixture.launch_tries(), fixture.browser().scripts().len()), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn a_crashed_tab_is_loaded_again_in_the_same_browser() {
    let fixture = Fixture::on_a_page().await;
    fixture.browser().emit("vibium:context.crashed", json!({"context": "0"}));
    pass(1000).await;
    assert_eq!(notice_kinds(&fixture.ok("pages", Value::Null).await), [NoticeKind::Recovery]);
    assert_eq!(
        (fixture.launch_tries(), fixture.browser().received("browsingContext.navigate").len()),
        (1, 2)
    );
}

#[tokio::test(start_paused = true)]
async fn a_page_that_crashes_every_browser_is_left_behind_and_the_login_kept() {
    let fixture = logged_in().await;
    for _ in 0..4 {
        assert_eq!(fixture.browser().tabs(), ["https://shop.test/cart"]);
        fixture.browser().crash();
        pass(5000).await;
    }
    assert_eq!(fixture.browser().tabs(), ["about:blank"]);
    assert_eq!(fixture.browser().cookie_names(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn relaunches_are_given_up_until_a_command_asks_again() {
    let fixture = logged_in().await;
    fixture.break_launches(true);
    fixture.browser().crash();
    pass(600_000).await;
    let summary = fixture.session.summary();
    assert_eq!((summary.state, summary.is_failing, fixture.launch_tries()), (State::Failed, true, 8));
    fixture.break_launches(false);
    fixture.ok("pages", Value::Null).await;
    assert!(!fixture.session.summary().is_failing);
    assert_eq!(fixture.browser().cookie_names(), ["login"]);
}

#[tokio::test(start_paused = true)]
async fn a_session_whose_first_launch_fails_leaves_nothing() {
    let fixture = Fixture::asleep(Terms::default());
    fixture.break_launches(true);
    assert_eq!(code(&fixture.run("pages", Value::Null).await), Some(Code::LaunchFailed));
    fixture.session.finished().await;
    assert_eq!((fixture.launch_tries(), fixture.session.store.dir().exists()), (1, false));
}

#[tokio::test(start_paused = true)]
async fn a_profile_is_wiped_even_if_the_service_stops_meanwhile() {
    let fixture = logged_in().await;
    let profile = fixture.session.store.profile().unwrap().0;
    std::fs::create_dir_all(&profile).unwrap();
    fixture.session.wipe();
    fixture.session.order(Order::Suspend);
    pass(10_000).await;
    assert!(!profile.exists());
}
