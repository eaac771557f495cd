//! Keeps a page from filling the disk with downloads. Closing its browser is the one way to stop them on every endpoint.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bytesize::ByteSize;

use super::state::Service;
use crate::session::Order;
use crate::wire::NoticeKind;
use crate::{blocking, paths};

const INTERVAL: Duration = Duration::from_secs(1);

/// How Chrome and Firefox name a file that is still arriving.
const UNFINISHED: [&str; 2] = ["crdownload", "part"];

pub async fn run(service: &Service) {
    let mut sizes = HashMap::new();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let mut sessions = service.pool.sessions();
        sessions.retain(|session| session.ordered() == Order::None);
        let dirs: Vec<_> = sessions.iter().map(|session| session.download_dirs()).collect();
        if dirs.iter().all(Vec::is_empty) {
            continue;
        }
        let found = blocking::run(move || dirs.iter().map(|dirs| files_in(dirs)).collect::<Vec<_>>()).await;
        let (earlier, limit) = (std::mem::take(&mut sizes), service.host.settings().limits.downloads);
        for (session, files) in sessions.into_iter().zip(found) {
            let size: u64 = files.iter().map(|(_, bytes)| bytes).sum();
            sizes.insert(session.name.clone(), size);
            // What is there already does no further harm, as after a wake or a lowered limit.
            if size <= limit || earlier.get(&session.name).is_none_or(|&before| before == 0 || size <= before)
            {
                continue;
            }
            let message = format!(
                "the session's browser was closed to stop its downloads, which may take {} together (limits.downloads); \
                 move or delete the files that it has saved",
                ByteSize(limit)
            );
            tracing::warn!(session = session.name, "{message}");
            service.host.metrics.limit_actions.get_or_create(&[("kind", "downloads")]).inc();
            session.notify(NoticeKind::Limit, message);
            session.order(Order::Sleep);
            let unfinished = files.into_iter().filter(|(file, _)| {
                file.extension().is_some_and(|extension| UNFINISHED.iter().any(|it| extension == *it))
            });
            blocking::run(move || unfinished.for_each(|(file, _)| _ = std::fs::remove_file(file))).await;
        }
    }
}

/// The files that have been written in each directory since the time beside it, with their sizes.
fn files_in(dirs: &[(PathBuf, SystemTime)]) -> Vec<(PathBuf, u64)> {
    let of_dir = |(dir, since): &(PathBuf, SystemTime)| {
        let since = *since;
        paths::entries(dir).into_iter().filter_map(move |file| {
            let facts = file.symlink_metadata().ok()?;
            (facts.is_file() && facts.modified().ok()? >= since).then_some((file, facts.len()))
        })
    };
    dirs.iter().flat_map(of_dir).collect()
}
