//! The commands that perform and release actions.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::actions::Source;
use super::player::Player;
use super::pointer::Pointer;
use super::store::InputState;
use crate::bridge::browser::focus;
use crate::bridge::browsing_context::store::ContextParams;
use crate::bridge::error::{Result, invalid};
use crate::bridge::ids::{FrameId, SessionId};
use crate::bridge::state::Bridge;

#[derive(Deserialize)]
pub struct PerformActions {
    context: FrameId,
    actions: Vec<Source>,
    /// The specification's rule. For the product's own commands, a long press that closes its tab has succeeded.
    #[serde(default, rename = "vibium:needsContext")]
    needs_context: bool,
}

pub async fn perform_actions(
    bridge: &Bridge,
    PerformActions { context, actions, needs_context }: PerformActions,
) -> Result<Value> {
    let (tab_session, input) = input_of(bridge, &context)?;
    let input = &mut *input.lock().await;
    for source in &actions {
        let device = source.device()?;
        if *input.devices.entry(source.id.clone()).or_insert(device) != device {
            return Err(invalid(format!("the input source {} is of another type", source.id)));
        }
    }
    focus::before_input(bridge).await;
    // Two commands are two gestures, however soon one follows the other, unless they pass on a person's.
    if !actions.iter().any(Source::keeps_clicks) {
        input.pointers.values_mut().for_each(Pointer::forget_clicks);
    }
    let mut player = Player::new(bridge, context, tab_session, input);
    let outcome = player.play(&actions, needs_context).await;
    player.finish(outcome).await
}

pub async fn release_actions(bridge: &Bridge, ContextParams { context }: ContextParams) -> Result<Value> {
    let (tab_session, input) = input_of(bridge, &context)?;
    let input = &mut *input.lock().await;
    let mut player = Player::new(bridge, context, tab_session, input);
    let outcome = player.release_all().await;
    player.finish(outcome).await
}

/// The session of a context's tab, and the tab's input state. Fails if the context has crashed.
fn input_of(bridge: &Bridge, context: &FrameId) -> Result<(SessionId, Arc<Mutex<InputState>>)> {
    let state = bridge.state();
    state.session_of(context)?;
    let tab = state.contexts.get(&state.contexts.get(context)?.tab)?;
    Ok((tab.session.clone(), tab.input.clone()))
}
