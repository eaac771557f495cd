//! The commands of the `session` module.

use serde::Deserialize;
use serde_json::Value;

use super::subscriptions::Subscription;
use crate::bridge::cdp::browser::GetVersion;
use crate::bridge::error::{Result, invalid};
use crate::bridge::events;
use crate::bridge::ids::{BROWSER, FrameId, SubscriptionId, new_uuid};
use crate::bridge::input::files;
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::scope::Scope;
use crate::bridge::script::realms;
use crate::bridge::speculation;
use crate::bridge::state::{Bridge, State};

outgoing! {
    struct StatusResult { ready: bool, message: &'static str }
}

pub async fn status(bridge: &Bridge) -> Result<Value> {
    bridge.cdp.send(&BROWSER, GetVersion {}).await?;
    Ok(to_json(StatusResult { ready: false, message: "already connected" }))
}

outgoing! {
    struct NewResult<'a> { session_id: String, capabilities: Capabilities<'a> }
    struct Capabilities<'a> {
        accept_insecure_certs: bool,
        browser_name: &'static str,
        browser_version: &'a str,
        platform_name: &'static str,
        set_window_rect: bool,
        user_agent: &'a str,
        unhandled_prompt_behavior: PromptBehavior,
    }
    struct PromptBehavior { default: &'static str }
}

pub async fn new(bridge: &Bridge) -> Result<Value> {
    let version = bridge.cdp.send(&BROWSER, GetVersion {}).await?;
    let product = version.product.as_str();
    let capabilities = Capabilities {
        accept_insecure_certs: false,
        browser_name: "chrome",
        browser_version: product.split_once('/').map_or(product, |(_, number)| number),
        platform_name: if cfg!(target_os = "macos") { "mac" } else { std::env::consts::OS },
        set_window_rect: true,
        user_agent: &version.user_agent,
        unhandled_prompt_behavior: PromptBehavior { default: "ignore" },
    };
    Ok(to_json(NewResult { session_id: new_uuid(), capabilities }))
}

#[derive(Deserialize)]
pub struct Subscribe {
    events: Vec<String>,
    /// From now on, `beforeRequestSent` waits for the cookies and the other headers that Chrome adds.
    #[serde(default, rename = "vibium:rawHeaders")]
    wants_raw_headers: bool,
    #[serde(flatten)]
    scope: Scope,
}

outgoing! {
    struct SubscribeResult { subscription: SubscriptionId }
}

pub fn subscribe(
    bridge: &Bridge,
    Subscribe { events, wants_raw_headers, mut scope }: Subscribe,
) -> Result<Value> {
    let mut state = bridge.state();
    for context in scope.contexts.iter_mut().flatten() {
        *context = state.contexts.get(context)?.tab.clone();
    }
    state.check_scope(&scope)?;
    let id: SubscriptionId = new_uuid();
    let subscription = Subscription::new(id.clone(), &events, scope)?;
    state.network.announces_raw_headers |=
        wants_raw_headers && subscription.includes(events::BEFORE_REQUEST_SENT);
    replay_creations(&state, &subscription);
    speculation::prepare_for(&state, &subscription);
    state.subscriptions.add(subscription);
    files::update_all_sessions(&mut state);
    if [events::REALM_CREATED, events::REALM_DESTROYED].iter().any(|it| state.subscriptions.include(it)) {
        realms::follow_all(&mut state);
    }
    Ok(to_json(SubscribeResult { subscription: id }))
}

/// Tells a new subscriber of the contexts and realms that were created before it listened.
fn replay_creations(state: &State, subscription: &Subscription) {
    let was_missed = |method, context: &FrameId| {
        subscription.covers(method, state.contexts.tab_of(context)) && !state.is_subscribed(method, context)
    };
    for context in state.contexts.all().filter(|context| was_missed(events::CONTEXT_CREATED, &context.id)) {
        state.outbox.announce(state.contexts.describe(context, Some(0)));
    }
    for realm in state.realms.shown().filter(|realm| was_missed(events::REALM_CREATED, &realm.context)) {
        state.send_event(events::REALM_CREATED, to_json(state.realms.describe(realm)));
    }
}

#[derive(Deserialize)]
pub struct Unsubscribe {
    subscriptions: Option<Vec<SubscriptionId>>,
    events: Option<Vec<String>>,
}

pub fn unsubscribe(bridge: &Bridge, params: Unsubscribe) -> Result<Value> {
    let mut state = bridge.state();
    match (params.subscriptions, params.events) {
        (Some(ids), _) => state.subscriptions.remove_ids(&ids)?,
        (None, Some(events)) => state.subscriptions.remove_events(&events)?,
        (None, None) => return Err(invalid("either subscriptions or events must be given")),
    }
    files::update_all_sessions(&mut state);
    empty()
}
