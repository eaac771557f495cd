//! Keeps a page from filling the disk with downloads. Closing its browser is the one way to stop them on every endpoint.

use std::collections::HashMap;
use std::time::Duration;

use bytesize::ByteSize;

use super::state::Service;
use crate::blocking;
use crate::session::Order;
use crate::wire::NoticeKind;

const INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(service: &Service) {
    let mut sizes = HashMap::new();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let at_work = service.pool.sessions().into_iter().filter(|session| session.ordered() == Order::None);
        let (sessions, known): (Vec<_>, Vec<_>) =
            at_work.filter_map(|it| Some((it.clone(), it.downloaded()?))).unzip();
        if sessions.is_empty() {
            continue;
        }
        let found = blocking::run(move || known.iter().map(|known| known.files()).collect::<Vec<_>>()).await;
        let (earlier, limit) = (std::mem::take(&mut sizes), service.host.settings().limits.downloads);
        for (session, files) in sessions.into_iter().zip(found) {
            let size: u64 = files.iter().map(|file| file.bytes).sum();
            sizes.insert(session.name.clone(), size);
            // What is there already does no further harm, as after a wake or a lowered limit.
            if size <= limit || earlier.get(&session.name).is_none_or(|&before| size <= before) {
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
            let unfinished = files.into_iter().filter(|file| file.is_disposable);
            blocking::run(move || unfinished.for_each(|file| _ = std::fs::remove_file(file.path))).await;
        }
    }
}
