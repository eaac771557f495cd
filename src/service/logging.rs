//! The log: a file of bounded size, and under systemd the journal too. The journal alone would not do, because
//! an ordinary user cannot read one that is kept only in memory.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tracing_subscriber::filter::dynamic_filter_fn;
use tracing_subscriber::prelude::*;

use crate::session::Host;

pub fn init(host: &Arc<Host>) {
    let journal = crate::paths::env("JOURNAL_STREAM").filter(|_| super::manager::is_present());
    let journal =
        journal.and_then(|_| tracing_journald::layer().ok()).map(|layer| layer.with_field_prefix(None));
    let lines = || tracing_subscriber::fmt::layer().with_target(false);
    let file = Mutex::new(CappedFile { path: host.paths.log(), host: host.clone() });
    let terminal = std::io::stderr().is_terminal().then(|| lines().with_writer(std::io::stderr));
    let layers = tracing_subscriber::Layer::and_then(
        journal,
        tracing_subscriber::fmt::layer().with_target(false).with_writer(file),
    );
    let host = host.clone();
    // Libraries' events are left out: they may quote what was sent.
    let wanted = dynamic_filter_fn(move |event, _| {
        event.target().starts_with("vibium") && *event.level() <= host.settings().log_level
    });
    let _ = tracing_subscriber::registry().with(layers.and_then(terminal).with_filter(wanted)).try_init();
}

/// When it has half of `log.max_bytes`, the file becomes `service.log.1` in place of the one before.
struct CappedFile {
    path: PathBuf,
    host: Arc<Host>,
}

impl Write for CappedFile {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        if self
            .path
            .metadata()
            .is_ok_and(|it| it.len() + line.len() as u64 > self.host.settings().log_max_bytes / 2)
        {
            std::fs::rename(&self.path, self.path.with_extension("log.1"))?;
        }
        File::options().append(true).create(true).mode(0o600).open(&self.path)?.write(line)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
