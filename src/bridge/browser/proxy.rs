//! The proxy of a user context.

use serde::Deserialize;

use crate::bridge::error::{Code, Error, Result, invalid};
use crate::bridge::params::Whole;

/// A `session.ProxyConfiguration`.
#[derive(Deserialize)]
#[serde(tag = "proxyType", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Proxy {
    System,
    Direct,
    Autodetect,
    Pac {
        proxy_autoconfig_url: String,
    },
    Manual {
        http_proxy: Option<Address>,
        ssl_proxy: Option<Address>,
        socks_proxy: Option<Address>,
        socks_version: Option<Whole<0, 255>>,
        no_proxy: Option<Vec<String>>,
    },
}

/// A host, with or without a port.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text.contains(['/', '?', '#', ';']) || url::Url::parse(&format!("http://{text}")).is_err() {
            return Err(invalid(format!("{text:?} is not a proxy's host and port")));
        }
        Ok(Self(text))
    }
}

/// A proxy in the syntax of Chrome's flags. Without `server`, the browser's own setting holds.
#[derive(Default)]
pub struct ProxyRules {
    pub server: Option<String>,
    pub bypass_list: Option<String>,
}

impl Proxy {
    pub fn into_rules(self) -> Result<ProxyRules> {
        let unsupported = |what: &str| {
            let message = format!("Chrome cannot take a user context's proxy from {what}");
            Err(Error::new(Code::UnsupportedOperation, message))
        };
        match self {
            Self::System => Ok(ProxyRules::default()),
            Self::Direct => Ok(ProxyRules { server: Some("direct://".into()), bypass_list: None }),
            Self::Autodetect => unsupported("the network"),
            Self::Pac { proxy_autoconfig_url } => unsupported(&proxy_autoconfig_url),
            Self::Manual { http_proxy, ssl_proxy, socks_proxy, socks_version, no_proxy } => {
                let socks = match (socks_proxy, socks_version) {
                    (Some(Address(at)), Some(Whole(version))) => Some(format!("socks=socks{version}://{at}")),
                    (None, None) => None,
                    _ => return Err(invalid("socksProxy and socksVersion need each other")),
                };
                let http = http_proxy.map(|Address(at)| format!("http={at}"));
                let https = ssl_proxy.map(|Address(at)| format!("https={at}"));
                let servers: Vec<_> = [http, https, socks].into_iter().flatten().collect();
                Ok(ProxyRules {
                    server: (!servers.is_empty()).then(|| servers.join(";")),
                    bypass_list: no_proxy.map(|hosts| hosts.join(",")),
                })
            }
        }
    }
}
