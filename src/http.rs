//! The HTTP client, for remote browsers and for downloads.

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// Configures a client that trusts the system's certificates, and leaves error statuses to the caller.
pub fn client() -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder()
        .user_agent(format!("vibium/{}", crate::VERSION))
        .http_status_as_error(false)
        .tls_config(tls())
}

#[cfg(target_os = "macos")]
fn tls() -> TlsConfig {
    let provider = ureq::tls::TlsProvider::NativeTls;
    TlsConfig::builder().provider(provider).root_certs(RootCerts::PlatformVerifier).build()
}

#[cfg(not(target_os = "macos"))]
fn tls() -> TlsConfig {
    let system = rustls_native_certs::load_native_certs().certs;
    let system: Vec<_> = system.iter().map(|der| ureq::tls::Certificate::from_der(der).to_owned()).collect();
    // A slim container has no certificates of its own.
    let roots = if system.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&system) };
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is the one provider that we build"
    )]
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(roots).build()
}

/// Why a request failed, without its URL, which may hold a key.
pub fn reason(error: &ureq::Error) -> String {
    match error {
        ureq::Error::Io(reason) => reason.to_string(),
        ureq::Error::Timeout(_) => "timeout waiting for its answer".into(),
        ureq::Error::Protocol(_) => "its answer is not HTTP".into(),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "the URL is not valid".into(),
        other => other.to_string(),
    }
}
