//! What a launched browser may reach and by which way, as Chrome's flags and Firefox's preferences.
//!
//! A fence is kept by Chrome's resolver, through which every connection of its network process passes, even one to an
//! address. A proxy resolves names itself, so a script sends it only the allowed hosts, and leaves the rest to the resolver.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::proxy::Proxy;
use crate::fence::Fence;
use crate::settings::Settings;
use crate::wire::{Code, Error, LaunchRequest, Result};

const RESOLVER_RULES: &str = "--host-resolver-rules=";
/// The user's flags that could lead round a fence.
const OTHER_WAYS: [&str; 6] = [
    "--proxy-",
    "--host-rules",
    "--no-proxy-server",
    "--load-extension",
    "--webrtc-ip-handling",
    "--force-webrtc-ip-handling",
];

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Reach {
    pub fence: Option<Fence>,
    pub proxy: Option<Proxy>,
    pub ignores_https_errors: bool,
}

impl Reach {
    /// `launch` has the settings' launch options in it, and `args` are the user's flags for Chrome.
    pub fn resolve(launch: &LaunchRequest, args: &[String], settings: &Settings) -> Result<Self> {
        let limits: Vec<_> = launch
            .allowed_at_most
            .iter()
            .cloned()
            .chain(settings.fence.as_ref().map(Fence::to_string))
            .collect();
        let fence = Fence::within(launch.allowed_domains.as_deref(), &limits)?;
        // A proxy may be any host, and sees all that passes.
        if launch.is_agents_proxy && (fence.is_some() || settings.launch.proxy.is_some()) {
            return Err(Error::new(
                Code::NotAllowed,
                "a tool call cannot choose the proxy where there are allowed domains, or a proxy in the settings",
            ));
        }
        let mut proxy = launch
            .proxy
            .as_deref()
            .map(|url| Proxy::parse(url, launch.proxy_bypass.as_deref()))
            .transpose()?;
        if proxy.is_none() && launch.proxy_bypass.is_some() {
            return Err(Error::invalid("--proxy-bypass needs --proxy"));
        }
        if launch.is_firefox() && proxy.as_ref().is_some_and(|proxy| proxy.scheme == "https") {
            return Err(Error::new(
                Code::Unsupported,
                "Firefox takes an http or a socks proxy, and no https one",
            ));
        }
        if let Some(fence) = &fence {
            if launch.is_firefox() {
                return Err(Error::new(
                    Code::Unsupported,
                    "--allowed-domains cannot be kept on Firefox; use Chrome",
                ));
            }
            let is_other_way = |arg: &&String| {
                OTHER_WAYS.iter().any(|way| format!("--{}", arg.trim_start_matches('-')).starts_with(way))
            };
            if let Some(arg) = args.iter().find(is_other_way) {
                let flag = arg.split('=').next().unwrap_or_default();
                return Err(Error::invalid(format!(
                    "the browser flag {flag} cannot go with --allowed-domains; for a proxy, use --proxy"
                )));
            }
            resolver_rules(fence, args)?;
            if proxy.is_none() {
                proxy = Proxy::of_variables(&launch.env)?;
            }
        }
        // It reports a proxy's challenge as if the server had made it.
        if launch.driver.as_deref() == Some("chromedriver")
            && !launch.is_firefox()
            && proxy.as_ref().is_some_and(|proxy| proxy.login.is_some())
        {
            return Err(Error::new(
                Code::Unsupported,
                "chromedriver cannot log in to a proxy; use the built-in driver",
            ));
        }
        Ok(Self { fence, proxy, ignores_https_errors: launch.ignore_https_errors == Some(true) })
    }

    /// How it differs from what `launch` explicitly asks for.
    pub fn conflict(&self, launch: &LaunchRequest) -> Option<String> {
        let is_own =
            |lists: &Vec<String>| Fence::parse(&lists.join(",")).ok() == self.fence && self.fence.is_some();
        let is_within = |limit: &String| {
            Fence::parse(limit).is_ok_and(|limit| self.fence.as_ref().is_some_and(|own| limit.contains(own)))
        };
        let is_own_proxy = |url: &String| {
            let bypass = launch.proxy_bypass.clone().or_else(|| Some(self.proxy.as_ref()?.bypass.join(",")));
            Proxy::parse(url, bypass.as_deref()).is_ok_and(|asked| Some(asked) == self.proxy)
        };
        if !launch.allowed_domains.as_ref().is_none_or(is_own)
            || !launch.allowed_at_most.iter().all(is_within)
        {
            Some(
                self.fence.as_ref().map_or("with every domain allowed".into(), |own| {
                    format!("with the allowed domains {own}")
                }),
            )
        } else if !launch.proxy.as_ref().is_none_or(is_own_proxy) {
            Some(
                self.proxy.as_ref().map_or("without --proxy".into(), |own| {
                    format!("with other options for the proxy {own:?}")
                }),
            )
        } else if launch.ignore_https_errors.is_some_and(|asked| asked != self.ignores_https_errors) {
            Some(format!("with{} --ignore-https-errors", if self.ignores_https_errors { "" } else { "out" }))
        } else {
            None
        }
    }

    /// To follow the user's `args`, since Chrome heeds the last of two. `nonce` is a label that no page can guess.
    pub fn chrome_flags(&self, args: &[String], nonce: &str) -> Vec<String> {
        let mut flags =
            Vec::from_iter(self.ignores_https_errors.then(|| "--ignore-certificate-errors".into()));
        let Some(fence) = &self.fence else {
            if let Some(proxy) = &self.proxy {
                // Chrome would leave loopback out unasked.
                let bypass: Vec<_> =
                    ["<-loopback>"].into_iter().chain(proxy.bypass.iter().map(String::as_str)).collect();
                flags.extend([
                    format!("--proxy-server={proxy:?}"),
                    format!("--proxy-bypass-list={}", bypass.join(";")),
                ]);
            }
            return flags;
        };
        let mut rules = resolver_rules(fence, args).unwrap_or_default();
        match &self.proxy {
            None => flags.push("--no-proxy-server".into()),
            Some(proxy) => {
                // Under its own name, the proxy's host would be open to pages on every port. But a certificate is for that name.
                let name =
                    if proxy.scheme == "https" { proxy.host.clone() } else { format!("{nonce}.invalid") };
                rules.insert(0, format!("MAP {name} {}", proxy.host));
                let script = BASE64_STANDARD.encode(proxy_script(fence, proxy, &name));
                flags.push(format!("--proxy-pac-url=data:application/x-ns-proxy-autoconfig;base64,{script}"));
            }
        }
        rules.push("MAP * ~NOTFOUND".into());
        flags.push(format!("{RESOLVER_RULES}{}", rules.join(", ")));
        // WebRTC sends UDP without the resolver. The headless shell knows the flag by its older name.
        flags.extend(
            ["--webrtc", "--force-webrtc"]
                .map(|name| format!("{name}-ip-handling-policy=disable_non_proxied_udp")),
        );
        flags
    }

    /// Each as `name=value`.
    pub fn firefox_preferences(&self) -> Vec<String> {
        let Some(Proxy { scheme, host, port, bypass, .. }) = &self.proxy else { return Vec::new() };
        let kinds: &[_] = if scheme.starts_with("socks") { &["socks"] } else { &["http", "ssl"] };
        let servers =
            kinds.iter().flat_map(|kind| [format!("{kind}={}", json!(host)), format!("{kind}_port={port}")]);
        let general = [
            "type=1".into(),
            "allow_hijacking_localhost=true".into(),
            format!("socks_version={}", if scheme == "socks4" { 4 } else { 5 }),
            format!("no_proxies_on={}", json!(bypass.join(","))),
        ];
        servers.chain(general).map(|preference| format!("network.proxy.{preference}")).collect()
    }
}

/// The rules that let the fence's hosts be resolved, as far as the user's own rules do. Chrome applies every `EXCLUDE`
/// before the first `MAP` that matches.
fn resolver_rules(fence: &Fence, args: &[String]) -> Result<Vec<String>> {
    let own = args.iter().rev().find_map(|arg| arg.strip_prefix(RESOLVER_RULES)).unwrap_or_default();
    let own: Vec<Vec<_>> = own.split(',').map(|rule| rule.split_whitespace().collect()).collect();
    let mut rules = Vec::new();
    for entry in fence.entries() {
        let entry = entry.trim_matches(['[', ']']);
        let (mut is_settled, mut maps_part) = (false, false);
        for words in &own {
            let [verb, pattern, rest @ ..] = &words[..] else { continue };
            let is_whole = is_glob_match(pattern, entry);
            if is_whole || is_glob_match(entry, pattern) {
                rules.push([&[*verb, if is_whole { entry } else { pattern }], rest].concat().join(" "));
                is_settled |= is_whole;
                maps_part |= !is_whole && verb.eq_ignore_ascii_case("map");
            }
        }
        if maps_part && !is_settled {
            return Err(Error::invalid(format!(
                "--host-resolver-rules maps a part of {entry}; allow that host by its own name instead"
            )));
        }
        rules.extend((!is_settled).then(|| format!("EXCLUDE {entry}")));
    }
    Ok(rules)
}

fn is_glob_match(pattern: &str, text: &str) -> bool {
    let source = format!("(?i)^{}$", regex_lite::escape(pattern).replace(r"\*", ".*"));
    regex_lite::Regex::new(&source).is_ok_and(|pattern| pattern.is_match(text))
}

fn proxy_script(fence: &Fence, proxy: &Proxy, name: &str) -> String {
    let kind = if proxy.scheme == "http" { "PROXY".into() } else { proxy.scheme.to_uppercase() };
    let allowed: Vec<_> = fence.entries().iter().map(|entry| entry.trim_matches(['[', ']'])).collect();
    let bypass: Vec<_> = proxy
        .bypass
        .iter()
        .map(|entry| if entry.starts_with('.') { format!("*{entry}") } else { entry.clone() })
        .collect();
    format!(
        "function FindProxyForURL(url, host) {{ const has = (list) => list.some((pattern) => shExpMatch(host, pattern)); \
         return has({}) && !has({}) ? {} : 'DIRECT'; }}",
        json!(allowed),
        json!(bypass),
        json!(format!("{kind} {name}:{}", proxy.port)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(fence: &str, own: &str) -> Result<String> {
        Ok(resolver_rules(&Fence::parse(fence)?, &[format!("{RESOLVER_RULES}{own}")])?.join(", "))
    }

    #[test]
    fn the_users_own_rules_hold_inside_the_fence_and_open_nothing_outside() {
        assert_eq!(rules("a.test,::1", "").unwrap(), "EXCLUDE ::1, EXCLUDE a.test");
        assert_eq!(rules("a.test", "MAP *.test 127.0.0.1, EXCLUDE b.test").unwrap(), "MAP a.test 127.0.0.1");
        assert_eq!(
            rules("*.a.test", "MAP * ~NOTFOUND, EXCLUDE x.a.test").unwrap(),
            "MAP *.a.test ~NOTFOUND, EXCLUDE x.a.test"
        );
        assert!(rules("*.a.test", "MAP x.a.test 127.0.0.1").is_err());
    }
}
