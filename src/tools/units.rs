//! `service install` and `service uninstall`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::service_verbs;
use crate::client::launch::lasting_path;
use crate::client::manager::{Manager, SERVICE_UNIT, SOCKET_UNIT, systemctl};
use crate::files::{Readers, replace};
use crate::paths::{Paths, make_private};
use crate::settings::Settings;
use crate::wire::{Code, Error, Outcome, Result};

const SOCKET_UNIT_TEXT: &str = include_str!("../../systemd/vibium.socket");
const SERVICE_UNIT_TEXT: &str = include_str!("../../systemd/vibium.service");
const AGENT: &str = include_str!("../../launchd/local.vibium.plist");

const LINGER_ADVICE: &str = "systemd stops a user's services at their last logout. To keep this one running, and to start \
    it at boot, turn lingering on: loginctl enable-linger";

/// The files that put `program` under `manager`.
fn files(manager: &Manager, program: &Path, socket: &Path) -> Vec<(PathBuf, String)> {
    match manager {
        Manager::Systemd(dir) => {
            let quoted =
                program.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%");
            let service = SERVICE_UNIT_TEXT
                .replace("/usr/bin/vibiumd", &format!("\"{}\"", quoted.replace('\n', "\\n")));
            vec![(dir.join(SOCKET_UNIT), SOCKET_UNIT_TEXT.into()), (dir.join(SERVICE_UNIT), service)]
        }
        Manager::Launchd(plist) => {
            let xml = |path: &Path| {
                path.to_string_lossy().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            };
            vec![(plist.clone(), AGENT.replace("@PROGRAM@", &xml(program)).replace("@SOCKET@", &xml(socket)))]
        }
    }
}

fn user_manager(paths: &Paths) -> Result<Manager> {
    if paths.separate.is_some() {
        return Err(Error::new(
            Code::InvalidState,
            "an instance under VIBIUM_HOME never goes through the service manager; unset it",
        ));
    }
    Ok(Manager::of_user(paths))
}

pub fn install(paths: &Paths) -> Result<Outcome> {
    let manager = user_manager(paths)?;
    if !manager.is_reachable() {
        let message = "no service manager runs for this user; without one, the first command starts the service by itself";
        return Err(Error::new(Code::ServiceUnavailable, message));
    }
    Settings::load(paths)?;
    let program = std::env::current_exe().map_err(|reason| Error::io("find", "vibiumd".as_ref(), reason))?;
    // Stop a service that was started by hand. Its sessions come back under the manager.
    service_verbs::stop(paths)?;
    let socket = paths.socket();
    make_private(socket.parent().unwrap_or(&socket))?;
    let mut written = Vec::new();
    for (file, text) in files(&manager, &lasting_path(program), &socket) {
        let write = replace(&file, Readers::Usual, |file| file.write_all(text.as_bytes()));
        write.map_err(|reason| Error::io("write", &file, reason))?;
        written.push(file.display().to_string());
    }
    let mut text = format!("Installed and started:\n  {}", written.join("\n  "));
    if matches!(manager, Manager::Systemd(_)) {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", SOCKET_UNIT, SERVICE_UNIT])?;
        text += &format!("\n{LINGER_ADVICE}");
    }
    manager.start()?;
    Ok(Outcome::new(text, json!({"files": written})))
}

pub fn uninstall(paths: &Paths) -> Result<Outcome> {
    let manager = user_manager(paths)?;
    if !manager.file().exists() {
        return Ok(Outcome::new("The service is not installed for this user.", json!({"files": []})));
    }
    service_verbs::stop(paths)?;
    let is_systemd = matches!(manager, Manager::Systemd(_)) && manager.is_reachable();
    if is_systemd {
        systemctl(&["disable", SOCKET_UNIT, SERVICE_UNIT])?;
    }
    let mut removed = Vec::new();
    for (file, _) in files(&manager, "".as_ref(), "".as_ref()).into_iter().filter(|(file, _)| file.exists()) {
        std::fs::remove_file(&file).map_err(|reason| Error::io("remove", &file, reason))?;
        removed.push(file.display().to_string());
    }
    if is_systemd {
        systemctl(&["daemon-reload"])?;
    }
    Ok(Outcome::new(format!("Removed:\n  {}", removed.join("\n  ")), json!({"files": removed})))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_launch_agent_is_a_property_list_with_its_paths_as_text() {
        let (program, socket) = ("/Users/a & <b>/vibiumd", "/Users/a & <b>/vibium.sock");
        let (_, text) =
            files(&Manager::Launchd("agent.plist".into()), program.as_ref(), socket.as_ref()).remove(0);
        let agent = plist::Value::from_reader_xml(text.as_bytes()).unwrap();
        let at = |keys: &[&str]| keys.iter().fold(&agent, |value, key| &value.as_dictionary().unwrap()[*key]);
        assert_eq!(at(&["Label"]).as_string(), Some(crate::client::manager::AGENT));
        assert_eq!(at(&["ProgramArguments"]).as_array().unwrap(), &[program.into()]);
        assert_eq!(at(&["Sockets", "Listener", "SockPathName"]).as_string(), Some(socket));
        assert_eq!(at(&["Sockets", "Listener", "SockPathMode"]).as_unsigned_integer(), Some(0o600));
        assert_eq!(at(&["KeepAlive", "SuccessfulExit"]).as_boolean(), Some(false));
    }

    #[test]
    fn homebrew_gives_the_service_the_names_that_we_look_for() {
        let unit = SERVICE_UNIT.trim_end_matches(".service");
        let names = format!("name macos: {:?}, linux: {unit:?}", crate::client::manager::AGENT);
        assert!(include_str!("../../packaging/homebrew/vibium.rb").contains(&names));
    }
}
