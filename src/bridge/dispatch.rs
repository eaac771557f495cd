//! The two tables: BiDi commands to their processors, and DevTools events to their handlers.

use serde_json::Value;

use super::attached::{guard, tabs as held};
use super::browser::{download, processor as browser, window};
use super::browsing_context::{
    capture, frames, locate, navigate, navigation_events, processor as context, prompt,
};
use super::cdp::error::ChromeError;
use super::cdp::event::{Event, EventMessage};
use super::cdp::runtime::RunIfWaitingForDebugger;
use super::emulation::{identity, processor as emulation, wallet};
use super::envelope::{self, Command};
use super::error::{Code, Error, Result, unsupported};
use super::ids::SessionId;
use super::input::{files, processor as input};
use super::json::parse;
use super::network::{collect, events as requests, intercept, pause_events, resume};
use super::passkeys::processor as passkeys;
use super::scope::WITHOUT_WAITING;
use super::script::{console, evaluate, preload, realms};
use super::session::processor as session;
use super::state::{Bridge, State};
use super::target::events as targets;
use super::target::store::TargetKind;
use super::{goog, permissions, speculation, storage};

/// How the names begin of the commands that chromedriver knows and the bridge lacks.
const LEFT_TO_CHROMEDRIVER: [&str; 7] = [
    "bluetooth.",
    "browsingContext.startScreencast",
    "browsingContext.stopScreencast",
    "emulation.setForcedColorsModeThemeOverride",
    "emulation.setTextLayoutModeOverride",
    "goog:",
    "webExtension.",
];

/// Runs a BiDi command and sends its answer.
pub async fn command(bridge: Bridge, message: Value) {
    let (id, command) = envelope::read_command(message);
    let is_thawing = bridge.state().deferred_events.is_some();
    let result = match command {
        Ok(Command { method, params }) if is_thawing => {
            Box::pin(WITHOUT_WAITING.scope((), execute(&bridge, &method, params))).await
        }
        Ok(Command { method, params }) => execute(&bridge, &method, params).await,
        Err(error) => Err(error),
    };
    let answer = match result {
        Ok(result) => envelope::success(id, result),
        // The link is about to end, which tells the client more than an error would.
        Err(Error::Chrome(ChromeError::PipeClosed)) => return,
        Err(error) => envelope::error(id, &error),
    };
    bridge.state().outbox.send(answer);
}

async fn execute(bridge: &Bridge, method: &str, params: Value) -> Result<Value> {
    guard::check(&bridge.state(), method, &params)?;
    match method {
        "session.status" => session::status(bridge).await,
        "session.new" => session::new(bridge).await,
        "session.end" | "browser.close" => browser::close(bridge).await,
        "session.subscribe" => session::subscribe(bridge, parse(params)?),
        "session.unsubscribe" => session::unsubscribe(bridge, parse(params)?),

        "browser.createUserContext" => browser::create_user_context(bridge, parse(params)?).await,
        "browser.removeUserContext" => browser::remove_user_context(bridge, parse(params)?).await,
        "browser.getUserContexts" => browser::get_user_contexts(bridge),
        "browser.getClientWindows" => window::get_all(bridge).await,
        "browser.setClientWindowState" => window::set_state(bridge, parse(params)?).await,
        "browser.setDownloadBehavior" => download::set_behavior(bridge, parse(params)?).await,

        "browsingContext.activate" => context::activate(bridge, parse(params)?).await,
        "browsingContext.captureScreenshot" => capture::screenshot(bridge, parse(params)?).await,
        "browsingContext.close" => context::close(bridge, parse(params)?).await,
        "browsingContext.create" => context::create(bridge, parse(params)?).await,
        "browsingContext.getTree" => context::get_tree(bridge, parse(params)?).await,
        "browsingContext.handleUserPrompt" => prompt::handle(bridge, parse(params)?).await,
        "browsingContext.locateNodes" => locate::locate_nodes(bridge, parse(params)?).await,
        "browsingContext.navigate" => navigate::navigate(bridge, parse(params)?).await,
        "browsingContext.print" => capture::print(bridge, parse(params)?).await,
        "browsingContext.reload" => navigate::reload(bridge, parse(params)?).await,
        "browsingContext.setBypassCSP" => emulation::set_bypass_csp(bridge, parse(params)?).await,
        "browsingContext.setViewport" => emulation::set_viewport(bridge, parse(params)?).await,
        "browsingContext.traverseHistory" => navigate::traverse_history(bridge, parse(params)?).await,

        "emulation.setGeolocationOverride" => emulation::set_geolocation(bridge, parse(params)?).await,
        "emulation.setLocaleOverride" => identity::set_locale(bridge, parse(params)?).await,
        "emulation.setMediaFeaturesOverride" => emulation::set_media_features(bridge, parse(params)?).await,
        "emulation.setNetworkConditions" => emulation::set_network_conditions(bridge, parse(params)?).await,
        "emulation.setScreenOrientationOverride" => emulation::set_orientation(bridge, parse(params)?).await,
        "emulation.setScreenSettingsOverride" => emulation::set_screen(bridge, parse(params)?).await,
        "emulation.setScriptingEnabled" => emulation::set_scripting(bridge, parse(params)?).await,
        "emulation.setScrollbarTypeOverride" => emulation::set_scrollbars(bridge, parse(params)?).await,
        "emulation.setTimezoneOverride" => emulation::set_timezone(bridge, parse(params)?).await,
        "emulation.setTouchOverride" => emulation::set_touch(bridge, parse(params)?).await,
        "emulation.setUserAgentOverride" => identity::set_user_agent(bridge, parse(params)?).await,
        "emulation.setViewportMetaOverride" => emulation::set_viewport_meta(bridge, parse(params)?).await,

        "input.performActions" => input::perform_actions(bridge, parse(params)?).await,
        "input.releaseActions" => input::release_actions(bridge, parse(params)?).await,
        "input.setFiles" => files::set_files(bridge, parse(params)?).await,

        "network.addDataCollector" => collect::add_collector(bridge, parse(params)?).await,
        "network.addIntercept" => intercept::add(bridge, parse(params)?).await,
        "network.continueRequest" => resume::continue_request(bridge, parse(params)?).await,
        "network.continueResponse" => resume::continue_response(bridge, parse(params)?).await,
        "network.continueWithAuth" => resume::continue_with_auth(bridge, parse(params)?).await,
        "network.disownData" => collect::disown_data(bridge, parse(params)?).await,
        "network.failRequest" => resume::fail_request(bridge, parse(params)?).await,
        "network.getData" => collect::get_data(bridge, parse(params)?).await,
        "network.provideResponse" => resume::provide_response(bridge, parse(params)?).await,
        "network.removeDataCollector" => collect::remove_collector(bridge, parse(params)?).await,
        "network.removeIntercept" => intercept::remove(bridge, parse(params)?).await,
        "network.setCacheBehavior" => emulation::set_cache_behavior(bridge, parse(params)?).await,
        "network.setExtraHeaders" => emulation::set_extra_headers(bridge, parse(params)?).await,

        "permissions.setPermission" => permissions::set(bridge, parse(params)?).await,

        "script.addPreloadScript" => preload::add(bridge, parse(params)?).await,
        "script.callFunction" => evaluate::call_function(bridge, parse(params)?).await,
        "script.disown" => realms::disown(bridge, parse(params)?).await,
        "script.evaluate" => evaluate::evaluate(bridge, parse(params)?).await,
        "script.getRealms" => realms::get_realms(bridge, parse(params)?).await,
        "script.removePreloadScript" => preload::remove(bridge, parse(params)?).await,

        "storage.deleteCookies" => storage::processor::delete_cookies(bridge, parse(params)?).await,
        "storage.getCookies" => storage::processor::get_cookies(bridge, parse(params)?).await,
        "storage.setCookie" => storage::processor::set_cookie(bridge, parse(params)?).await,

        "digitalCredentials.setVirtualWalletBehavior" => wallet::set_behavior(bridge, parse(params)?).await,
        "userAgentClientHints.setClientHintsOverride" => {
            identity::set_client_hints(bridge, parse(params)?).await
        }

        "goog:cdp.getSession" => goog::get_session(bridge, parse(params)?),
        "goog:cdp.sendCommand" => goog::send_command(bridge, parse(params)?).await,

        "vibium:passkeys.get" => passkeys::get(bridge, parse(params)?),
        "vibium:passkeys.set" => passkeys::set(bridge, parse(params)?).await,
        "vibium:attached.claimTab" => held::claim(bridge, parse(params)?).await,
        "vibium:attached.getOtherTabs" => held::get_others(bridge).await,
        "vibium:attached.leave" => held::leave(bridge, parse(params)?).await,
        _ if LEFT_TO_CHROMEDRIVER.iter().any(|start| method.starts_with(start)) => Err(unsupported(method)),
        _ => Err(Error::new(Code::UnknownCommand, format!("{method} is not a command"))),
    }
}

pub fn event(state: &mut State, EventMessage { session, method, event, raw_params }: EventMessage) {
    let kind = state.targets.get(&session).map(|target| target.kind);
    // Chrome reports the ordinary end of these workers as a crash, which a client would take for one of their tab.
    let has_worker_ended = matches!(
        (&event, kind),
        (Event::TargetCrashed(_), Some(TargetKind::ServiceWorker | TargetKind::SharedWorker))
    );
    if let Some(params) = raw_params.filter(|_| !has_worker_ended) {
        goog::forward(state, &session, &method, params);
    }
    match (event, kind) {
        (Event::AttachedToTarget(it), _) => targets::attached(state, &session, it),
        (Event::DetachedFromTarget(it), _) => targets::detached(state, &it.session_id),
        (Event::TargetCreated(it), _) => held::created(state, it.target_info),
        (Event::DownloadWillBegin(it), _) => download::began(state, it),
        (Event::DownloadProgress(it), _) => download::progressed(state, it),
        // A worker that starts again keeps its session, and waits as a new one does.
        (Event::TargetReloadedAfterCrash(_), Some(TargetKind::ServiceWorker | TargetKind::SharedWorker)) => {
            state.cdp.post(&session, RunIfWaitingForDebugger {});
        }
        (Event::TargetCrashed(_), _) if has_worker_ended => {
            realms::destroy(state, |realm| realm.session == session);
        }
        (event, Some(TargetKind::ServiceWorker | TargetKind::SharedWorker))
            if state.targets[&session].reports_requests =>
        {
            script_event(state, &session, event);
        }
        // Other events do not matter in those workers, or in a session that a client attached.
        (_, None | Some(TargetKind::ServiceWorker | TargetKind::SharedWorker)) => {}
        (event, Some(_)) => renderer_event(state, &session, event),
    }
}

/// Handles an event of a tab, an out-of-process frame or a dedicated worker.
fn renderer_event(state: &mut State, session: &SessionId, event: Event) {
    match event {
        Event::TargetCrashed(_) => targets::crashed(state, session),
        Event::TargetReloadedAfterCrash(_) => targets::revived(state, session),

        Event::FrameAttached(it) => frames::place(state, session, &it.frame_id, Some(&it.parent_frame_id)),
        Event::FrameSubtreeWillBeDetached(it) => frames::will_detach(state, &it.frame_id),
        Event::FrameDetached(it) => frames::detached(state, session, it),
        Event::FrameRequestedNavigation(it) => navigation_events::requested(state, it),
        Event::FrameStartedNavigating(it) => navigation_events::started(state, it),
        Event::FrameNavigated(it) => navigation_events::committed(state, session, it),
        Event::NavigatedWithinDocument(it) => navigation_events::moved_within_document(state, it),
        Event::DocumentOpened(it) => navigation_events::document_opened(state, &it.frame),
        Event::Lifecycle(it) => navigation_events::reached_milestone(state, it),
        Event::FrameStoppedLoading(it) => navigation_events::stopped_loading(state, session, it),
        Event::DialogOpening(it) => prompt::opened(state, session, it),
        Event::DialogClosed(it) => prompt::closed(state, session, it),
        Event::FileChooserOpened(it) => files::chooser_opened(state, it),
        Event::PrefetchStatusUpdated(it) => speculation::prefetch_updated(state, &it),

        Event::CredentialAdded(it) | Event::CredentialAsserted(it) | Event::CredentialUpdated(it) => {
            passkeys::changed(state, session, it.credential);
        }
        Event::CredentialDeleted(it) => passkeys::deleted(state, session, &it.credential_id),
        other => script_event(state, session, other),
    }
}

/// Handles an event of any target that runs scripts.
fn script_event(state: &mut State, session: &SessionId, event: Event) {
    match event {
        Event::ExecutionContextCreated(it) => realms::created(state, session, it.context),
        Event::ExecutionContextDestroyed(it) => {
            realms::destroy(state, |realm| realm.id == it.execution_context_unique_id);
        }
        Event::ExecutionContextsCleared(_) => realms::destroy(state, |realm| realm.session == *session),
        Event::ConsoleApiCalled(it) => console::called(state, session, it),
        Event::ExceptionThrown(it) => console::exception_thrown(state, session, *it),
        other => network_event(state, session, other),
    }
}

fn network_event(state: &mut State, session: &SessionId, event: Event) {
    match event {
        Event::RequestWillBeSent(it) => requests::will_be_sent(state, session, *it),
        Event::RequestExtraInfo(it) => requests::request_extra_info(state, it),
        Event::RequestServedFromCache(it) => requests::served_from_cache(state, it),
        Event::ResponseExtraInfo(it) => requests::response_extra_info(state, it),
        Event::ResponseReceived(it) => requests::response_received(state, it),
        Event::DataReceived(it) => requests::data_received(state, it),
        Event::LoadingFinished(it) => requests::finished(state, session, it),
        Event::LoadingFailed(it) => requests::failed(state, it),
        Event::RequestPaused(it) => pause_events::request_paused(state, session, it),
        Event::AuthRequired(it) => pause_events::auth_required(state, session, it),

        _ => {}
    }
}
