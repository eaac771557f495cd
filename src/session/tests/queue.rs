use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::fixture::{Fixture, code, pass};
use crate::session::Order;
use crate::wire::Code;

/// How many milliseconds `work` takes.
async fn time(work: impl Future) -> u128 {
    let started = Instant::now();
    work.await;
    started.elapsed().as_millis()
}

#[tokio::test(start_paused = true)]
async fn commands_run_one_at_a_time_in_the_order_they_came() {
    let fixture = Fixture::on_a_page().await;
    let ends = tokio::join!(time(fixture.script(300)), time(fixture.script(20)), time(fixture.script(1)));
    assert_eq!(ends, (300, 320, 321));
}

#[tokio::test(start_paused = true)]
async fn an_unqueued_command_does_not_wait() {
    let fixture = Fixture::on_a_page().await;
    let (_, listed) = tokio::join!(fixture.script(5000), time(fixture.ok("pages", Value::Null)));
    assert_eq!(listed, 0);
}

#[tokio::test(start_paused = true)]
async fn a_command_that_times_out_in_the_queue_is_never_sent() {
    let fixture = Fixture::on_a_page().await;
    let impatient = fixture.run_within(100, "eval", json!({"expression": "wait 1"}));
    let (_, reply) = tokio::join!(fixture.script(5000), impatient);
    assert_eq!(code(&reply), Some(Code::Timeout));
    assert_eq!(fixture.browser().scripts(), ["wait 5000"]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_command_gives_up_its_turn() {
    let fixture = Fixture::on_a_page().await;
    let cancelled = timeout(Duration::from_millis(100), fixture.script(5000));
    let (_, next) = tokio::join!(cancelled, time(fixture.script(1)));
    assert_eq!(next, 101);
}

#[tokio::test(start_paused = true)]
async fn a_batch_keeps_its_turn_between_its_steps() {
    let fixture = Fixture::on_a_page().await;
    let steps =
        ["wait 10", "wait 20"].map(|source| json!({"command": "eval", "args": {"expression": source}}));
    tokio::join!(fixture.ok("batch", json!({"steps": steps})), fixture.script(1));
    assert_eq!(fixture.browser().scripts(), ["wait 10", "wait 20", "wait 1"]);
}

#[tokio::test(start_paused = true)]
async fn an_unknown_option_in_any_step_keeps_a_batch_from_starting() {
    let fixture = Fixture::on_a_page().await;
    let steps = [
        json!({"command": "eval", "args": {"expression": "wait 1"}}),
        json!({"command": "pages", "args": {"new": 1}}),
    ];
    let error = fixture.run("batch", json!({"steps": steps})).await.error.unwrap();
    assert_eq!((error.code, &error.message[..7]), (Code::VersionMismatch, "step 2:"));
    assert!(fixture.browser().scripts().is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_end_of_a_session_fails_the_running_command_and_the_queued_one() {
    let fixture = Fixture::on_a_page().await;
    let end = async {
        pass(100).await;
        fixture.session.end(Order::End).await.unwrap();
    };
    let (running, queued, ()) = tokio::join!(fixture.script(5000), fixture.script(1), end);
    assert_eq!([code(&running), code(&queued)], [Some(Code::SessionEnded); 2]);
}
