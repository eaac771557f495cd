//! The `WebAuthn` domain.

use super::command::{Empty, commands};
use crate::bidi::protocol::ids::CredentialId;
use crate::bidi::protocol::passkeys::Passkey;
use crate::bridge::ids::AuthenticatorId;
use crate::bridge::macros::{incoming, outgoing};

commands! {
    AddCredential = "WebAuthn.addCredential" => Empty;
    AddVirtualAuthenticator = "WebAuthn.addVirtualAuthenticator" => Authenticator;
    Disable = "WebAuthn.disable" => Empty;
    Enable = "WebAuthn.enable" => Empty;
    RemoveCredential = "WebAuthn.removeCredential" => Empty;
}

outgoing! {
    struct AddCredential { authenticator_id: AuthenticatorId, credential: Passkey }
    struct AddVirtualAuthenticator { options: Options }
    struct Options {
        protocol: &'static str,
        ctap2_version: &'static str,
        transport: &'static str,
        has_resident_key: bool,
        has_user_verification: bool,
        is_user_verified: bool,
        automatic_presence_simulation: bool,
    }
    struct Disable {}
    struct Enable {}
    struct RemoveCredential { authenticator_id: AuthenticatorId, credential_id: CredentialId }
}

incoming! {
    struct Authenticator { authenticator_id: AuthenticatorId }
    struct CredentialChanged { credential: Passkey }
    struct CredentialDeleted { credential_id: CredentialId }
}
