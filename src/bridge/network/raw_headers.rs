//! Headers as they crossed the wire, cookies included. Chrome's network process reports them by a
//! route of its own, so they come before or after the renderer's events for the same request.

use std::collections::VecDeque;

use super::request::Request;
use crate::bridge::cdp::network::{RequestExtraInfo, ResponseExtraInfo};
use crate::bridge::ids::RequestId;

/// Some reports are never asked for. Beyond this many, the oldest is dropped.
const MAX_EARLY_REPORTS: usize = 200;

const NOT_MODIFIED: i64 = 304;

pub enum Report {
    Request(RequestExtraInfo),
    Response(ResponseExtraInfo),
}

impl Report {
    fn request_id(&self) -> &RequestId {
        match self {
            Self::Request(report) => &report.request_id,
            Self::Response(report) => &report.request_id,
        }
    }
}

/// Reports that came before their request or response, oldest first. The steps of a redirect share
/// an id, so there can be several for one.
#[derive(Default)]
pub struct EarlyReports(VecDeque<Report>);

impl EarlyReports {
    pub fn push(&mut self, report: Report) {
        if self.0.len() == MAX_EARLY_REPORTS {
            self.0.pop_front();
        }
        self.0.push_back(report);
    }

    pub fn forget(&mut self, id: &RequestId) {
        self.0.retain(|report| report.request_id() != id);
    }

    fn take(&mut self, id: &RequestId, is_wanted: fn(&Report) -> bool) -> Option<Report> {
        let index = self.0.iter().position(|report| is_wanted(report) && report.request_id() == id)?;
        self.0.remove(index)
    }

    pub fn apply_to_request(&mut self, request: &mut Request) {
        let report = self.take(&request.data.request, |report| matches!(report, Report::Request(_)));
        if let Some(Report::Request(report)) = report {
            set_request_headers(request, report);
        }
    }

    /// Skips reports with another status than the response's. They belong to a redirect, a
    /// challenge, or the validation of a cached response.
    pub fn apply_to_response(&mut self, request: &mut Request) {
        let is_response = |report: &Report| matches!(report, Report::Response(_));
        while let Some(Report::Response(report)) = self.take(&request.data.request, is_response) {
            if set_response_headers(request, report) {
                break;
            }
        }
    }
}

pub fn set_request_headers(request: &mut Request, report: RequestExtraInfo) {
    request.raw_headers.has_request_headers = true;
    let mut headers = report.headers.0;
    headers.retain(|raw| request.given_headers.iter().all(|it| !it.name.eq_ignore_ascii_case(&raw.name)));
    headers.extend(request.given_headers.iter().cloned());
    request.data.header_list = headers.into();
    let sent = report.associated_cookies.into_iter().filter(|it| it.blocked_reasons.is_empty());
    request.data.cookies = sent.map(|it| it.cookie.into()).collect();
}

/// Returns whether the report belongs to the request's response.
pub fn set_response_headers(request: &mut Request, report: ResponseExtraInfo) -> bool {
    let response = request.response.as_mut().filter(|response| response.status == report.status_code);
    let belongs = response.is_some() || request.changed_headers.is_some();
    if let Some(response) = response.filter(|_| request.changed_headers.is_none()) {
        response.header_list = report.headers.0.into();
    }
    // No other report follows the one for the validation of a cached response.
    if belongs || report.status_code == NOT_MODIFIED {
        request.raw_headers.awaits_response_headers = false;
    }
    belongs
}
