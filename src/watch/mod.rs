//! The page in which a person watches the sessions and takes one over. It has a half that serves the page on
//! loopback, in the process that asked for it and so through restarts of the service, and a half in the service.

mod desktop;
mod gate;
mod handoff;
mod relay;
mod server;
pub mod viewer;
mod watched;

use std::io::Write;

pub use handoff::{Told, hand_off, hand_off_on_terminal};
use serde_json::json;

use crate::client::print;
use crate::paths::Paths;
use crate::wire::{Outcome, Request, Result, check_session_name};

/// `vibium watch`. It serves until it is interrupted, and `first` is the session that the page opens on.
pub async fn run(
    paths: Paths,
    request: Request,
    first: Option<String>,
    port: u16,
    opens: bool,
    as_json: bool,
) -> Result<Outcome> {
    first.as_deref().map(check_session_name).transpose()?;
    let interrupted = crate::runtime::interrupted()?;
    let has_display = request.launch.has_display();
    let view = server::View::start(paths, &request, port).await?;
    let url = view.url(first.as_deref());
    let _ = writeln!(
        std::io::stdout(),
        "{}",
        if as_json { json!({"url": url}).to_string() } else { url.clone() }
    );
    if opens && !(has_display && desktop::open(&url)) {
        print::aside(
            "Notice: there is no desktop to open it on; open the address yourself, through `ssh -L` if need be",
        );
    }
    interrupted.await;
    view.close().await;
    Ok(Outcome::default())
}
