//! Browsers that run as a snap or a Flatpak. They have a `/tmp` of their own, and few of the user's files.

use std::path::{Path, PathBuf};

use crate::wire::{Code, Error, Result};

/// A longer file is no wrapper script.
const MAX_SCRIPT_BYTES: u64 = 16 << 10;

#[derive(Debug, PartialEq)]
pub enum Confinement {
    /// Holds the snap's name.
    Snap(String),
    /// Holds the application's id.
    Flatpak(String),
}

impl Confinement {
    /// Goes by the path of `program`, the link that it is, or the wrapper script that it is.
    pub fn of(program: &Path) -> Option<Self> {
        let is_script = || program.metadata().is_ok_and(|it| it.len() < MAX_SCRIPT_BYTES);
        Self::named_in(&program.to_string_lossy())
            .or_else(|| Self::named_in(&program.read_link().ok()?.to_string_lossy()))
            .or_else(|| Self::named_in(&is_script().then(|| std::fs::read_to_string(program).ok())??))
    }

    fn named_in(text: &str) -> Option<Self> {
        if let Some((_, rest)) = text.split_once("/snap/bin/") {
            return Some(Self::Snap(
                rest.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '-').collect(),
            ));
        }
        let is_id = |word: &&str| {
            word.starts_with(char::is_alphabetic) && word.split('.').count() >= 3 && !word.contains('/')
        };
        let id = text.split_once("flatpak run ")?.1.split_whitespace().find(is_id)?;
        Some(Self::Flatpak(id.into()))
    }

    /// The directory that it may always use, and sees under the same path as we do.
    pub fn own_dir(&self, home: &Path) -> PathBuf {
        match self {
            Self::Snap(name) => home.join("snap").join(name).join("common"),
            Self::Flatpak(id) => home.join(".var/app").join(id),
        }
    }

    /// Refuses a profile that the browser could not open, or in whose place it would make an empty one.
    pub fn check_profile(&self, profile: &Path, home: &Path) -> Result<()> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let own_dir = self.own_dir(home);
        // A snap also has the home directory, but for its hidden entries and those of other snaps.
        let is_open_to_snaps = real(profile)
            .strip_prefix(real(home))
            .is_ok_and(|below| !below.starts_with("snap") && !below.to_string_lossy().starts_with('.'));
        let kind = match self {
            _ if real(profile).starts_with(real(&own_dir)) => return Ok(()),
            Self::Snap(_) if is_open_to_snaps => return Ok(()),
            Self::Snap(_) => "snap",
            Self::Flatpak(_) => "Flatpak",
        };
        let message = format!(
            "the browser is a {kind}, which cannot reach the profile {}; use one in {}, or choose another browser with VIBIUM_ENGINE_PATH",
            profile.display(),
            own_dir.display()
        );
        Err(Error::new(Code::LaunchFailed, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_or_flatpak_is_known_by_its_path_or_its_script() {
        let flatpak =
            r#"exec /usr/bin/flatpak run --branch=stable --command=a.b.sh org.chromium.Chromium "$@""#;
        let rows = [
            ("/snap/bin/firefox", Some(Confinement::Snap("firefox".into()))),
            ("if ! [ -x /snap/bin/chromium ]; then", Some(Confinement::Snap("chromium".into()))),
            (flatpak, Some(Confinement::Flatpak("org.chromium.Chromium".into()))),
            ("/usr/bin/chromium", None),
        ];
        for (text, expected) in rows {
            assert_eq!(Confinement::named_in(text), expected, "{text}");
        }
    }

    #[test]
    fn a_profile_must_be_within_reach() {
        let (snap, flatpak) = (Confinement::Snap("a".into()), Confinement::Flatpak("a.b.c".into()));
        let rows = [
            (&snap, "/ann/snap/a/common/p", true),
            (&snap, "/ann/work/.p", true),
            (&snap, "/ann/snap/b/common/p", false),
            (&snap, "/ann/.local/p", false),
            (&snap, "/tmp/p", false),
            (&flatpak, "/ann/.var/app/a.b.c/p", true),
            (&flatpak, "/ann/work/p", false),
        ];
        for (confinement, profile, is_reached) in rows {
            assert_eq!(
                confinement.check_profile(profile.as_ref(), "/ann".as_ref()).is_ok(),
                is_reached,
                "{profile}"
            );
        }
    }
}
