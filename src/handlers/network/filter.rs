//! The options of `requests` that choose among them.

use std::ops::RangeInclusive;

use crate::events::{Request, TYPES};
use crate::network::Glob;
use crate::wire::{Error, Result};

/// An empty list lets all through.
pub struct Filter {
    url: Option<Glob>,
    methods: Vec<String>,
    statuses: Vec<RangeInclusive<u64>>,
    types: Vec<String>,
}

impl Filter {
    pub fn parse(
        url: Option<String>,
        methods: Option<String>,
        statuses: Option<String>,
        types: Option<String>,
    ) -> Result<Self> {
        let types = items(types);
        if let Some(wrong) = types.iter().find(|kind| !TYPES.contains(&kind.as_str())) {
            return Err(Error::invalid(format!("invalid type value: {wrong} (use {})", TYPES.join(", "))));
        }
        let range = |text: &String| {
            range(text).ok_or_else(|| {
                Error::invalid(format!("invalid status value: {text} (use 404, 4xx or 400-499)"))
            })
        };
        let statuses = items(statuses).iter().map(range).collect::<Result<_>>()?;
        Ok(Self {
            url: url.as_deref().map(Glob::or_part).transpose()?,
            methods: items(methods),
            statuses,
            types,
        })
    }

    pub fn matches(&self, request: &Request) -> bool {
        let has = |list: &[String], word: &str| {
            list.is_empty() || list.iter().any(|item| item.eq_ignore_ascii_case(word))
        };
        let has_status =
            |range: &RangeInclusive<u64>| request.status.is_some_and(|status| range.contains(&status));
        self.url.as_ref().is_none_or(|url| url.matches(&request.url))
            && has(&self.methods, &request.method)
            && has(&self.types, request.kind)
            && (self.statuses.is_empty() || self.statuses.iter().any(has_status))
    }
}

fn items(list: Option<String>) -> Vec<String> {
    list.unwrap_or_default()
        .split([',', ' '])
        .filter(|item| !item.is_empty())
        .map(str::to_ascii_lowercase)
        .collect()
}

fn range(text: &str) -> Option<RangeInclusive<u64>> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let range = low.replace('x', "0").parse().ok()?..=high.replace('x', "9").parse().ok()?;
    (*range.start() >= 100 && *range.end() <= 999 && !range.is_empty()).then_some(range)
}
