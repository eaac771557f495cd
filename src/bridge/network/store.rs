//! The requests that are under way, and the client's intercepts and data collectors.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde::Deserialize;

use super::pattern::Pattern;
use super::raw_headers::EarlyReports;
use super::request::{Phase, Request};
use crate::bridge::browsing_context::store::Context;
use crate::bridge::cdp::fetch::RequestPaused;
use crate::bridge::ids::{CollectorId, InterceptId, RequestId, SessionId};
use crate::bridge::scope::Scope;

/// Chrome never reports the end of some requests. Beyond this many, the oldest is given up.
const MAX_REQUESTS: usize = 1000;

#[derive(Default)]
pub struct Network {
    pub requests: HashMap<RequestId, Request>,
    pub early_headers: EarlyReports,
    /// A request is announced only once its raw headers are known, so that its first event has the cookies.
    pub announces_raw_headers: bool,
    pub intercepts: Intercepts,
    pub collectors: Vec<Collector>,
    /// Finished requests whose bodies a collector holds, newest first.
    pub collected: VecDeque<Collected>,
    /// The latest bodies that the client has made up. Chrome's durable store has only those from the network.
    pub provided: LatestBytes,
    /// The latest `data:` URLs that were collected. Chrome keeps no body for them.
    pub data_urls: LatestBytes,
}

/// Some bytes for each of the latest requests, newest first.
#[derive(Default)]
pub struct LatestBytes(VecDeque<(RequestId, Arc<Vec<u8>>)>);

impl LatestBytes {
    /// How many bytes are kept in all.
    pub const BUDGET: usize = 4 << 20;

    pub fn add(&mut self, request: &RequestId, bytes: Vec<u8>) {
        self.0.truncate(MAX_REQUESTS - 1);
        self.0.push_front((request.clone(), Arc::new(bytes)));
        let mut total = 0;
        self.0.retain(|(_, bytes)| {
            total += bytes.len();
            total <= Self::BUDGET
        });
    }

    pub fn get(&self, request: &RequestId) -> Option<Arc<Vec<u8>>> {
        self.0.iter().find(|(id, _)| id == request).map(|(_, bytes)| bytes.clone())
    }
}

impl Network {
    pub fn add_request(&mut self, request: Request) {
        if self.requests.len() >= MAX_REQUESTS {
            let idle = self.requests.values().filter(|it| it.announced.is_some() && it.pause.is_none());
            let oldest = idle.min_by(|a, b| a.started_at.total_cmp(&b.started_at));
            if let Some(id) = oldest.map(|request| request.data.request.clone()) {
                self.requests.remove(&id);
            }
        }
        self.requests.insert(request.data.request.clone(), request);
    }
}

pub struct Intercept {
    pub id: InterceptId,
    pub phases: Vec<Phase>,
    /// An intercept without patterns matches every URL.
    pub patterns: Vec<Pattern>,
    pub bypasses_cache: bool,
    pub scope: Scope,
}

#[derive(Default)]
pub struct Intercepts {
    pub all: Vec<Intercept>,
    /// The phases at which each session pauses.
    pub enabled: HashMap<SessionId, Vec<Phase>>,
    /// Pauses that Chrome reported before their request, with the session that each came from.
    pub early_pauses: HashMap<RequestId, (SessionId, RequestPaused)>,
}

impl Intercepts {
    pub fn forget_session(&mut self, session: &SessionId) {
        self.enabled.remove(session);
        self.early_pauses.retain(|_, (paused_in, _)| paused_in != session);
    }

    pub fn bypass_cache(&self, tab: Option<&Context>) -> bool {
        self.all.iter().any(|it| it.bypasses_cache && it.scope.covers(tab))
    }

    pub fn matching(&self, tab: Option<&Context>, url: &str, phase: Phase) -> Vec<InterceptId> {
        let mut candidates =
            self.all.iter().filter(|it| it.phases.contains(&phase) && it.scope.covers(tab)).peekable();
        // Most requests meet no intercept, and their URL need not be parsed.
        let Some(url) = candidates.peek().and_then(|_| url::Url::parse(url).ok()) else { return Vec::new() };
        let matching =
            candidates.filter(|it| it.patterns.is_empty() || it.patterns.iter().any(|it| it.matches(&url)));
        matching.map(|intercept| intercept.id.clone()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DataType {
    Request,
    Response,
}

pub struct Collector {
    pub id: CollectorId,
    pub data_types: Vec<DataType>,
    pub max_size: u64,
    /// The network process keeps the responses, and `max_size` is each tab's budget there.
    pub is_durable: bool,
    pub scope: Scope,
}

/// A collector's hold on one of a request's two bodies.
pub struct Claim {
    pub data_type: DataType,
    pub collector: CollectorId,
    pub is_durable: bool,
}

pub struct Collected {
    pub request: RequestId,
    /// The session whose renderer has the bodies.
    pub session: SessionId,
    /// The session of its tab, which has the durable bodies of frames and workers that are gone.
    pub tab_session: Option<SessionId>,
    pub claims: Vec<Claim>,
}
