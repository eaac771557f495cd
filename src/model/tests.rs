//! The model, fed with events as browsers send them.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Model, Phase, SessionEvent};
use crate::bidi::{ContextId, Event};
use crate::wire::NoticeKind;

fn id(name: &str) -> ContextId {
    name.into()
}

fn apply(model: &mut Model, method: &str, params: Value) -> Vec<SessionEvent> {
    let module = if method.contains('.') { "" } else { "browsingContext." };
    model.apply(&Arc::new(Event::decode(format!("{module}{method}"), params)))
}

/// The tab `a` with its frame `f`, and the tab `b`.
fn two_tabs() -> Model {
    let mut model = Model::default();
    apply(&mut model, "contextCreated", json!({"context": "a", "url": "http://a.test/"}));
    apply(&mut model, "contextCreated", json!({"context": "f", "parent": "a", "url": "http://f.test/"}));
    apply(&mut model, "contextCreated", json!({"context": "b", "url": "http://b.test/"}));
    model
}

/// [`two_tabs`], in which `a` has begun the navigation `n`.
fn navigating() -> Model {
    let mut model = two_tabs();
    apply(&mut model, "navigationStarted", step("n", "http://next.test/"));
    model
}

fn step(navigation: &str, url: &str) -> Value {
    json!({"context": "a", "navigation": navigation, "url": url})
}

fn response(method: &str, status: u16) -> Value {
    let request = json!({"method": method, "url": "http://next.test/"});
    json!({"context": "a", "navigation": "n", "request": request, "response": {"status": status}})
}

fn notices(events: &[SessionEvent]) -> Vec<NoticeKind> {
    let kind = |event: &SessionEvent| match event {
        SessionEvent::PageNotice(notice) => Some(notice.kind),
        _ => None,
    };
    events.iter().filter_map(kind).collect()
}

fn changes_state(events: &[SessionEvent]) -> bool {
    events.iter().any(|event| matches!(event, SessionEvent::StateChanged))
}

#[test]
fn a_navigation_ends_in_the_phase_and_at_the_address_that_its_events_give() {
    let (old, next) = ("http://a.test/", "http://next.test/");
    let failed =
        |reason| json!({"context": "a", "navigation": "n", "request": {"url": next}, "errorText": reason});
    for (case, method, params, phase, url) in [
        ("commit", "navigationCommitted", step("n", next), Phase::Committed, next),
        ("load without a commit", "load", step("n", next), Phase::Loaded, next),
        ("load of an earlier navigation", "load", step("m", old), Phase::Started, old),
        ("back-forward cache", "navigationCommitted", step("first", next), Phase::Loaded, next),
        ("error page", "load", step("n", "chrome-error://chromewebdata/"), Phase::Loaded, next),
        ("refused", "network.fetchError", failed("net::ERR_CONNECTION_REFUSED"), Phase::Started, next),
        ("aborted", "network.fetchError", failed("net::ERR_ABORTED"), Phase::Started, old),
        ("no content", "network.responseStarted", response("GET", 204), Phase::Abandoned, old),
        ("download", "downloadWillBegin", step("n", next), Phase::Abandoned, old),
    ] {
        let mut model = navigating();
        apply(&mut model, method, params);
        assert_eq!((model.navigation(&id("a")).unwrap().phase, model.url(&id("a"))), (phase, url), "{case}");
    }
}

#[test]
fn a_redirect_leaves_a_navigation_unanswered() {
    let mut model = navigating();
    apply(&mut model, "network.responseCompleted", response("GET", 302));
    assert!(model.navigation(&id("a")).unwrap().is_unanswered());
}

#[test]
fn only_a_posts_response_asks_for_a_checkpoint() {
    for (method, asks) in [("POST", true), ("GET", false)] {
        let events = apply(&mut two_tabs(), "network.responseCompleted", response(method, 200));
        assert_eq!(changes_state(&events), asks, "{method}");
    }
}

#[test]
fn a_closed_popup_hands_back_to_the_tab_whose_frame_opened_it() {
    let mut model = two_tabs();
    apply(&mut model, "contextCreated", json!({"context": "popup", "originalOpener": "f"}));
    model.switch_to(&id("popup"));
    let events = apply(&mut model, "contextDestroyed", json!({"context": "popup"}));
    assert_eq!((model.current_tab(), notices(&events)), (&id("a"), vec![NoticeKind::PageClosed]));
}

#[test]
fn a_tab_that_we_close_ourselves_gives_no_notice() {
    let mut model = two_tabs();
    model.remove_context(&id("a"));
    let events = apply(&mut model, "contextDestroyed", json!({"context": "a"}));
    assert_eq!((model.current_tab(), notices(&events)), (&id("b"), vec![]));
}

#[test]
fn commands_return_to_the_tab_when_the_chosen_frame_goes() {
    let mut model = two_tabs();
    model.choose_frame(&id("f"));
    let events = apply(&mut model, "contextDestroyed", json!({"context": "f"}));
    assert_eq!((model.current_frame(), notices(&events)), (&id("a"), vec![NoticeKind::PageClosed]));
}

#[test]
fn a_frames_dialog_holds_up_its_own_tab_alone() {
    let mut model = two_tabs();
    apply(&mut model, "userPromptOpened", json!({"context": "f", "type": "alert", "message": "hi"}));
    assert_eq!(model.tabs().iter().map(|tab| !tab.dialogs.is_empty()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_crash_takes_the_tabs_frames_and_dialog() {
    let mut model = two_tabs();
    apply(&mut model, "userPromptOpened", json!({"context": "a", "type": "alert"}));
    apply(&mut model, "vibium:context.crashed", json!({"context": "a"}));
    let tab = model.tab(&id("a")).unwrap();
    assert!(tab.is_crashed && tab.dialogs.is_empty() && !model.has(&id("f")));
}

#[test]
fn a_replacement_takes_the_index_of_the_stuck_tab() {
    let mut model = two_tabs();
    apply(&mut model, "contextCreated", json!({"context": "new"}));
    model.replace_tab(&id("a"), &id("new"));
    model.remove_context(&id("a"));
    assert_eq!((model.index_of(&id("new")), model.current_tab()), (Some(0), &id("new")));
}

#[test]
fn a_frames_move_names_the_origins_around_it() {
    let events = apply(&mut two_tabs(), "historyUpdated", json!({"context": "f", "url": "http://f.test/x"}));
    let [SessionEvent::Protocol { tab, .. }, SessionEvent::Moved(moved)] = &events[..] else {
        panic!("{events:?}");
    };
    assert_eq!(tab, &Some(id("a")));
    assert_eq!(moved.origins, ["http://a.test", "http://f.test"]);
}

#[test]
fn an_http_login_is_known_by_its_url_or_its_challenge() {
    let challenged = |scheme: &str| {
        let header = json!({"name": "WWW-Authenticate", "value": {"type": "string", "value": scheme}});
        json!({"response": {"status": 401, "headers": [header]}})
    };
    for (case, params, is_login) in [
        ("in the URL", json!({"request": {"url": "http://ann:pw@a.test/"}}), true),
        ("in the path", json!({"request": {"url": "http://a.test/@ann"}}), false),
        ("basic", challenged("Basic realm=x"), true),
        ("bearer", challenged("Bearer"), false),
    ] {
        let mut model = two_tabs();
        apply(&mut model, "network.responseStarted", params);
        assert_eq!(model.has_http_login, is_login, "{case}");
    }
}
