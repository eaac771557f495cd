//! Data collectors. The bodies stay in Chrome, which drops the oldest when its buffer is full;
//! the bridge only remembers which session to ask.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use data_url::DataUrl;
use serde::Deserialize;
use serde_json::Value;

use super::request::Request;
use super::store::{Claim, Collected, Collector, DataType, LatestBytes};
use crate::bidi::protocol::network::Bytes;
use crate::blocking::if_large;
use crate::bridge::cdp::connection::Reply;
use crate::bridge::cdp::network::{
    self, Body, ConfigureDurableMessages, GetRequestPostData, GetResponseBody,
};
use crate::bridge::error::{Code, Error, Result, invalid, not_found, refused_as};
use crate::bridge::ids::{CollectorId, RequestId, SessionId, new_uuid};
use crate::bridge::json::{empty, single_field, to_json, with_field};
use crate::bridge::macros::outgoing;
use crate::bridge::params::require;
use crate::bridge::scope::{Scope, wait_until_applied};
use crate::bridge::state::{Bridge, State};

/// How many bytes of bodies Chrome keeps for a target that has a collector.
const BUFFER_SIZE: u64 = 200_000_000;

/// A request's body comes with its event up to this size.
const MAX_INLINE_BODY: u64 = 1 << 20;

/// How many finished requests are remembered for each target.
const MAX_COLLECTED: usize = 1000;

/// Turns a session's network events on, with a buffer for bodies only if a collector wants them.
pub fn enable_network(state: &State, session: &SessionId) -> Reply {
    let tab = state.tab_of_session(session);
    let collectors = || state.network.collectors.iter().filter(|collector| collector.scope.covers(tab));
    let size = if collectors().any(|collector| !collector.is_durable) { BUFFER_SIZE } else { 0 };
    let command = network::Enable {
        max_total_buffer_size: size,
        max_resource_buffer_size: size,
        max_post_data_size: Some(MAX_INLINE_BODY),
    };
    let reply = state.cdp.send(session, command);
    if let Some(&Collector { max_size, .. }) = collectors().find(|collector| collector.is_durable) {
        state.cdp.post(
            session,
            ConfigureDurableMessages { max_total_buffer_size: max_size, max_resource_buffer_size: max_size },
        );
    }
    reply
}

async fn update_buffers(bridge: &Bridge, scope: &Scope) -> Result<()> {
    let replies: Vec<_> = {
        let state = bridge.state();
        let affected = state.targets.iter().filter(|(session, target)| {
            target.reports_requests && scope.covers(state.tab_of_session(session))
        });
        affected.map(|(session, _)| enable_network(&state, session)).collect()
    };
    Ok(wait_until_applied(replies).await?)
}

/// The claims of the collectors that want a request's bodies.
fn claims(state: &State, request: &Request, response_size: u64) -> Vec<Claim> {
    let tab = state.contexts.tab_of(&request.context);
    // A request's body has no known size only if it was too large to come with its event.
    let request_size = request.data.body_size.unwrap_or(MAX_INLINE_BODY);
    let mut claims = Vec::new();
    for collector in state.network.collectors.iter().filter(|collector| collector.scope.covers(tab)) {
        for &data_type in &collector.data_types {
            let fits = match data_type {
                DataType::Request => (1..=collector.max_size).contains(&request_size),
                DataType::Response => response_size <= collector.max_size,
            };
            if fits {
                claims.push(Claim {
                    data_type,
                    collector: collector.id.clone(),
                    is_durable: collector.is_durable,
                });
            }
        }
    }
    claims
}

/// Remembers where the bodies of a finished request are, if a collector wants them.
pub fn remember(state: &mut State, request: &Request) {
    let claims = claims(state, request, request.decoded_size);
    if !claims.is_empty() {
        let tab_session = state.contexts.tab_of(&request.context).map(|tab| tab.session.clone());
        let collected = Collected {
            request: request.data.request.clone(),
            session: request.session.clone(),
            tab_session,
            claims,
        };
        state.network.collected.truncate(MAX_COLLECTED * state.targets.len().max(1) - 1);
        state.network.collected.push_front(collected);
        let url = &request.data.url;
        if url.starts_with("data:") && url.len() <= LatestBytes::BUDGET {
            state.network.data_urls.add(&request.data.request, url.clone().into_bytes());
        }
    }
}

/// Keeps the body with which the client answers a request.
pub fn remember_provided(state: &mut State, request: &RequestId, body: &Bytes) {
    if body.size() <= LatestBytes::BUDGET
        && state.network.collectors.iter().any(|collector| collector.is_durable)
    {
        state.network.provided.add(request, body.clone().into_bytes().unwrap_or_default());
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddCollector {
    data_types: Vec<DataType>,
    max_encoded_data_size: u64,
    collector_type: Option<String>,
    #[serde(default, rename = "vibium:durable")]
    is_durable: bool,
    #[serde(flatten)]
    scope: Scope,
}

outgoing! {
    struct AddCollectorResult { collector: CollectorId }
}

pub async fn add_collector(bridge: &Bridge, params: AddCollector) -> Result<Value> {
    let AddCollector { data_types, max_encoded_data_size: max_size, collector_type, is_durable, scope } =
        params;
    require(collector_type.is_none_or(|it| it == "blob"), "collectorType must be blob")?;
    if data_types.is_empty() || !(1..=BUFFER_SIZE).contains(&max_size) {
        return Err(invalid(format!(
            "a collector needs a data type, and a size from 1 to {BUFFER_SIZE} bytes"
        )));
    }
    bridge.state().check_scope(&scope)?;
    let id: CollectorId = new_uuid();
    let collector = Collector { id: id.clone(), data_types, max_size, is_durable, scope: scope.clone() };
    bridge.state().network.collectors.push(collector);
    update_buffers(bridge, &scope).await?;
    Ok(to_json(AddCollectorResult { collector: id }))
}

#[derive(Deserialize)]
pub struct RemoveCollector {
    collector: CollectorId,
}

pub async fn remove_collector(
    bridge: &Bridge,
    RemoveCollector { collector }: RemoveCollector,
) -> Result<Value> {
    let removed = {
        let network = &mut bridge.state().network;
        for collected in &mut network.collected {
            collected.claims.retain(|claim| claim.collector != collector);
        }
        network.collectors.extract_if(.., |known| known.id == collector).next()
    };
    let removed = removed.ok_or_else(|| not_found(Code::NoSuchNetworkCollector, collector))?;
    update_buffers(bridge, &removed.scope).await?;
    empty()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GetData {
    data_type: DataType,
    request: RequestId,
    collector: Option<CollectorId>,
    #[serde(default)]
    disown: bool,
    /// For a client that is not to see what only the service has collected.
    #[serde(default, rename = "vibium:skipDurable")]
    skips_durable: bool,
}

impl GetData {
    fn matches(&self, claim: &Claim) -> bool {
        claim.data_type == self.data_type
            && !(self.skips_durable && claim.is_durable)
            && self.collector.as_ref().is_none_or(|id| *id == claim.collector)
    }

    fn check_collector(&self, state: &State) -> Result<()> {
        match &self.collector {
            Some(id) if state.network.collectors.iter().all(|known| known.id != *id) => {
                Err(not_found(Code::NoSuchNetworkCollector, id))
            }
            _ => Ok(()),
        }
    }

    fn drop_claims(&self, state: &mut State) {
        for collected in state.network.collected.iter_mut().filter(|it| it.request == self.request) {
            collected.claims.retain(|claim| !self.matches(claim));
        }
    }
}

enum BodyLocation {
    Bridge(Arc<Vec<u8>>),
    DataUrl(Arc<Vec<u8>>),
    Renderer(SessionId),
}

/// Finds a body, or returns `None` while the response is on its way.
fn find_body(state: &State, wanted: &GetData) -> Option<Result<BodyLocation>> {
    let is_claimed = |claims: &[Claim]| claims.iter().any(|claim| wanted.matches(claim));
    let location = match state.network.requests.get(&wanted.request) {
        Some(request) if !is_claimed(&claims(state, request, 0)) => None,
        Some(_) if wanted.data_type == DataType::Response => return None,
        Some(Request { body: Some(body), .. }) => Some(BodyLocation::Bridge(body.clone())),
        Some(request) => Some(BodyLocation::Renderer(request.session.clone())),
        None => {
            let collected = state.network.collected.iter().find(|it| it.request == wanted.request);
            collected.filter(|it| is_claimed(&it.claims)).map(|it| {
                if wanted.data_type == DataType::Response {
                    if let Some(bytes) = state.network.provided.get(&it.request) {
                        return BodyLocation::Bridge(bytes);
                    }
                    if let Some(url) = state.network.data_urls.get(&it.request) {
                        return BodyLocation::DataUrl(url);
                    }
                }
                let heir = it.tab_session.as_ref().filter(|_| !state.targets.contains_key(&it.session));
                BodyLocation::Renderer(heir.unwrap_or(&it.session).clone())
            })
        }
    };
    Some(location.ok_or_else(|| {
        Error::new(Code::NoSuchNetworkData, format!("no data was collected for request {}", wanted.request))
    }))
}

fn body_of_data_url(url: &[u8]) -> Option<Vec<u8>> {
    Some(DataUrl::process(str::from_utf8(url).ok()?).ok()?.decode_to_vec().ok()?.0)
}

/// Writes bytes as Chrome would: as text if they are UTF-8, and else in base64.
fn encode_body(bytes: &[u8]) -> Body {
    match str::from_utf8(bytes) {
        Ok(text) => Body { body: text.into(), base64_encoded: false },
        Err(_) => Body { body: BASE64_STANDARD.encode(bytes), base64_encoded: true },
    }
}

outgoing! {
    /// A `network.BytesValue`. The body is moved in as `value`.
    struct BytesValue { r#type: &'static str }
}

pub async fn get_data(bridge: &Bridge, wanted: GetData) -> Result<Value> {
    wanted.check_collector(&bridge.state())?;
    require(wanted.collector.is_some() || !wanted.disown, "disown needs a collector")?;
    let Body { body, base64_encoded } = match bridge.wait_for(|state| find_body(state, &wanted)).await? {
        BodyLocation::Bridge(bytes) => if_large(bytes.len(), move || encode_body(&bytes)).await,
        BodyLocation::DataUrl(url) => {
            if_large(url.len(), move || encode_body(&body_of_data_url(&url).unwrap_or_default())).await
        }
        BodyLocation::Renderer(session) => {
            let request_id = wanted.request.clone();
            let reply = match wanted.data_type {
                DataType::Request => bridge.cdp.send(&session, GetRequestPostData { request_id }),
                DataType::Response => bridge.cdp.send(&session, GetResponseBody { request_id }),
            };
            reply.await.map_err(refused_as(Code::UnavailableNetworkData))?
        }
    };
    if wanted.disown {
        wanted.drop_claims(&mut bridge.state());
    }
    let encoding = if base64_encoded { "base64" } else { "string" };
    Ok(single_field("bytes", with_field(BytesValue { r#type: encoding }, "value", body.into())))
}

pub async fn disown_data(bridge: &Bridge, wanted: GetData) -> Result<Value> {
    require(wanted.collector.is_some(), "disownData needs a collector")?;
    wanted.check_collector(&bridge.state())?;
    bridge.wait_for(|state| find_body(state, &wanted)).await?;
    wanted.drop_claims(&mut bridge.state());
    empty()
}
