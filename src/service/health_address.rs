//! Where the health endpoint listens, or why it does not.

use std::net::SocketAddr;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum HealthAddress {
    #[default]
    Off,
    Listening(SocketAddr),
    Unavailable(SocketAddr, String),
}

impl HealthAddress {
    pub fn url(&self) -> Option<String> {
        matches!(self, Self::Listening(_)).then(|| self.to_string())
    }
}

impl std::fmt::Display for HealthAddress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Off => write!(f, "off"),
            Self::Listening(address) => write!(f, "http://{address}"),
            Self::Unavailable(address, reason) => {
                write!(f, "cannot listen on {address} ({reason}); retrying")
            }
        }
    }
}
