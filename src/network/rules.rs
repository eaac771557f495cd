//! A session's routes, added headers and HTTP logins as plain data. They are stored in this shape: new fields need defaults.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::glob::Glob;
use super::responses::Recorded;
use crate::bidi::protocol::network::{Header, RequestData};
use crate::model::urls::origin_of;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    /// Oldest first.
    pub routes: Vec<Route>,
    pub last_route: u64,
    pub headers: Vec<AddedHeader>,
    pub logins: Vec<Login>,
}

#[derive(Serialize, Deserialize)]
pub struct Route {
    /// Names its files.
    pub id: u64,
    pub glob: Glob,
    pub method: Option<String>,
    pub times: Option<usize>,
    pub hits: usize,
    pub delay_ms: u64,
    pub action: Action,
    #[serde(skip)]
    pub responses: Vec<Recorded>,
    /// Which of those have been given.
    #[serde(default)]
    pub played: HashSet<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Abort,
    Continue,
    Respond,
    Replay { file: String, falls_back: bool },
}

#[derive(Serialize, Deserialize)]
pub struct AddedHeader {
    pub origin: String,
    pub name: String,
    pub value: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub origin: String,
    pub username: String,
    pub password: Password,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Password {
    Given(String),
    /// By its name.
    Secret(String),
}

/// What a route has decided on a request.
pub struct Hit {
    pub route: u64,
    pub delay: Duration,
    pub outcome: Outcome,
}

pub enum Outcome {
    Abort,
    Continue,
    Respond(Recorded),
}

impl Route {
    pub fn is_spent(&self) -> bool {
        self.times.is_some_and(|times| self.hits >= times)
    }

    fn covers(&self, method: &str, url: &str) -> bool {
        let may_have_it = match self.action {
            Action::Replay { falls_back: true, .. } => self.recordings(method, url).next().is_some(),
            _ => true,
        };
        may_have_it
            && !self.is_spent()
            && self.method.as_ref().is_none_or(|own| own == method)
            && self.glob.matches(url)
    }

    fn recordings(&self, method: &str, url: &str) -> impl Iterator<Item = usize> {
        let url = url.split('#').next().unwrap_or(url);
        (0..self.responses.len())
            .filter(move |&at| self.responses[at].method == method && self.responses[at].url == url)
    }

    /// Of several for one request, those with the same posted body count. They are given in order, and the last again and again.
    fn replay(&mut self, request: &RequestData) -> Option<Recorded> {
        let mut fitting: Vec<_> = self.recordings(&request.method, &request.url).collect();
        let posted = request.posted().map(|body| body.to_text());
        let has_same_body = |at: &usize| self.responses[*at].posted == posted;
        if fitting.iter().any(has_same_body) {
            fitting.retain(has_same_body);
        }
        let at = *fitting.iter().find(|at| !self.played.contains(at)).or(fitting.last())?;
        self.played.insert(at);
        Some(self.responses[at].clone())
    }
}

impl Rules {
    /// Finds the newest route for `request`, and counts the hit.
    pub fn hit(&mut self, request: &RequestData) -> Option<Hit> {
        let route = self.routes.iter_mut().rfind(|route| route.covers(&request.method, &request.url))?;
        route.hits += 1;
        let response = match route.action {
            Action::Replay { .. } => route.replay(request),
            _ => route.responses.first().cloned(),
        };
        let outcome = match (&route.action, response) {
            (Action::Continue, _) => Outcome::Continue,
            (_, Some(response)) if response.status != 0 => Outcome::Respond(response),
            _ => Outcome::Abort,
        };
        Some(Hit { route: route.id, delay: Duration::from_millis(route.delay_ms), outcome })
    }

    /// Whether a request of `method` for `url` would never reach its server.
    pub fn would_answer(&self, method: &str, url: &str) -> bool {
        self.routes
            .iter()
            .rfind(|route| route.covers(method, url))
            .is_some_and(|route| !matches!(route.action, Action::Continue))
    }

    /// The headers with which `request` is to go out, if they differ from its own.
    pub fn headers_for(&self, request: &RequestData, is_redirected: bool) -> Option<Vec<Header>> {
        let origin = origin_of(&request.url);
        let own: Vec<_> = self.headers.iter().filter(|added| added.origin == origin).collect();
        // A browser may carry what was added for one origin over a redirect to another.
        let is_dropped = |header: &Header| {
            let is_named = |added: &AddedHeader| added.name.eq_ignore_ascii_case(&header.name);
            self.headers.iter().any(|added| {
                is_named(added)
                    && (added.origin == origin || is_redirected && added.value == header.value.to_text())
            })
        };
        if own.is_empty() && !request.headers.iter().any(is_dropped) {
            return None;
        }
        let kept = request
            .headers
            .iter()
            .filter(|header| !is_dropped(header) && !header.name.starts_with(':'))
            .cloned();
        Some(kept.chain(own.iter().map(|added| Header::new(&added.name, &added.value))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_rules_open_whole() {
        let sample: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/samples/network-rules-v1.json")).unwrap();
        assert_eq!(serde_json::to_value(Rules::deserialize(&sample).unwrap()).unwrap(), sample);
    }
}
