//! Time-based one-time codes.

use totp_rs::{Builder, Secret, Totp};

use crate::wire::{Error, Result};

/// `seed` is an otpauth URI, or base32 as sites show it, in groups and in any case. The error does not quote it.
pub fn parse(seed: &str) -> Result<Totp> {
    let parsed = if seed.starts_with("otpauth:") {
        Totp::from_url_unchecked(seed.trim()).ok()
    } else {
        Secret::try_from_base32(bare(seed))
            .ok()
            .map(|secret| Builder::new().with_secret(secret).build_noncompliant())
    };
    let is_usable = |totp: &Totp| totp.step() > 0 && (6..=9).contains(&totp.digits());
    parsed
        .filter(is_usable)
        .ok_or_else(|| Error::invalid("the secret is neither a base32 seed nor an otpauth://totp URI"))
}

/// The seed by itself, as a page or an error might show it.
pub fn bare(seed: &str) -> String {
    let in_uri = url::Url::parse(seed)
        .ok()
        .and_then(|uri| Some(uri.query_pairs().find(|(name, _)| name == "secret")?.1.into_owned()));
    in_uri.as_deref().unwrap_or(seed).replace([' ', '-', '='], "").to_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From RFC 6238, appendix B.
    #[test]
    fn codes_are_those_of_the_standard() {
        let uri = "otpauth://totp/Site:ann?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&digits=8&issuer=Site";
        assert_eq!(parse(uri).unwrap().generate(59).to_string(), "94287082");
        assert_eq!(
            parse("gezd gnbv gy3t qojq gezd gnbv gy3t qojq").unwrap().generate(1_111_111_109).to_string(),
            "081804"
        );
        assert!(parse("hunter1!").is_err());
    }
}
