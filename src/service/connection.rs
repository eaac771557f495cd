//! One client: requests in, replies out, and cancellation when it goes.

use std::sync::Arc;

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio::net::unix::WriteHalf;
use tokio::sync::mpsc;

use super::handler;
use super::pool::Lease;
use super::reader::Reader;
use super::state::{Service, Stream, Subject};
use crate::bidi::json;
use crate::blocking;
use crate::secrets::{Mask, Vault};
use crate::session::progress;
use crate::sync::Locked;
use crate::wire::frame;
use crate::wire::{Code, Error, Outcome, Reply, Request, Result};

/// How many lines of a stream may wait on their way in, and on their way out. Those going out can be large.
const STREAM_BUFFERS: (usize, usize) = (1024, 2);

/// The fields by which a stream's protocol works. They may spell a short secret by chance.
const STREAM_STRUCTURE: &[&str] = &[
    "id",
    "type",
    "method",
    "context",
    "realm",
    "handle",
    "sharedId",
    "navigation",
    "userContext",
    "jpeg",
    "session",
    "kind",
    "state",
];

/// Keeps the count of clients right even if a command panics.
struct Counted(Arc<Service>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.clients.send_modify(|clients| *clients = clients.map(|count| count - 1));
    }
}

pub async fn serve(service: Arc<Service>, mut stream: UnixStream) {
    let counted = Counted(service.clone());
    let (read, write) = stream.split();
    converse(&service, Reader::new(read, &service.unfinished_bytes), write).await;
    drop(counted);
    if !service.is_needed() {
        *service.last_connection.locked() = Some(stream);
    }
}

async fn converse(service: &Arc<Service>, mut reader: Reader<'_>, mut write: WriteHalf<'_>) -> Option<()> {
    loop {
        let line = service.stopping.run_until_cancelled(reader.line()).await?.transpose()?;
        let request = match line {
            Ok(line) => blocking::if_large(line.len(), move || decode(&line)).await,
            Err(error) => Err(error),
        };
        let request = match request {
            Ok(request) => request,
            Err(error) => return send_reply(&mut write, Err(error).into()).await,
        };
        let (reply, lease) = answer(service, &request, &mut reader, &mut write).await?;
        let is_stream = request.stream && reply.error.is_none() && !reply.leaving;
        send_reply(&mut write, masked(reply, service.host.vault.mask()).await).await?;
        if is_stream {
            let subject =
                lease.as_ref().map_or(Subject::Service(service.clone()), |it| Subject::Session(it.session()));
            let ((to_session, commands), (client, to_client)) =
                (mpsc::channel(STREAM_BUFFERS.0), mpsc::channel(STREAM_BUFFERS.1));
            let speak = (service.streams)(request, subject, Stream { commands, client });
            let client_gone = async {
                read_all(reader, to_session, &service.host.vault).await;
                // A viewer's last words still count, and then its stream ends by itself.
                if lease.is_none() {
                    std::future::pending().await
                }
            };
            tokio::select! {
                _ = async { tokio::join!(speak, write_all(to_client, write, &service.host.vault)) } => {}
                () = client_gone => {}
            }
            lease?.end().await;
            return None;
        }
    }
}

/// `None` if the client goes first, which cancels the command.
async fn answer(
    service: &Arc<Service>,
    request: &Request,
    reader: &mut Reader<'_>,
    write: &mut WriteHalf<'_>,
) -> Option<(Reply, Option<Lease>)> {
    let (listener, mut told) = mpsc::unbounded_channel();
    let mut answer = std::pin::pin!(progress::reported_to(listener, handler::answer(service, request)));
    loop {
        tokio::select! {
            biased;
            answer = &mut answer => return Some(answer),
            () = reader.hung_up() => return None,
            Some(message) = told.recv(), if request.takes_progress => {
                send_reply(write, Reply { progress: Some(message), ..Reply::default() }).await?;
            }
        }
    }
}

fn decode(line: &[u8]) -> Result<Request> {
    serde_json::from_slice(line)
        .map_err(|reason| Error::new(Code::BadRequest, format!("malformed request: {reason}")))
}

/// Every reply passes through here, so that none can hold a stored secret.
async fn masked(mut reply: Reply, mask: Mask) -> Reply {
    if mask.is_empty() {
        return reply;
    }
    let bytes = reply.outcome.text.len() + reply.outcome.data.as_ref().map_or(0, blocking::json_size);
    let work = move || {
        mask.text(&mut reply.outcome.text);
        reply.outcome.data.iter_mut().for_each(|data| mask.data(data));
        reply.error.iter_mut().for_each(|error| mask.text(&mut error.message));
        reply.notices.iter_mut().for_each(|notice| mask.text(&mut notice.message));
        reply
    };
    blocking::if_large(bytes, work).await
}

async fn send_reply(write: &mut WriteHalf<'_>, reply: Reply) -> Option<()> {
    let Outcome { text, data, image, .. } = &reply.outcome;
    let bytes = text.len()
        + data.as_ref().map_or(0, blocking::json_size)
        + image.as_ref().map_or(0, |it| it.base64.len());
    send(write, reply, bytes).await
}

/// `bytes` is about how large the message is.
async fn send(
    write: &mut WriteHalf<'_>,
    message: impl serde::Serialize + Send + 'static,
    bytes: usize,
) -> Option<()> {
    write.write_all(&blocking::if_large(bytes, move || frame::encode(&message)).await.ok()?).await.ok()
}

async fn write_all(
    mut messages: mpsc::Receiver<Value>,
    mut write: WriteHalf<'_>,
    vault: &Vault,
) -> Option<()> {
    loop {
        let (mut message, mask) = (messages.recv().await?, vault.mask());
        let bytes = blocking::json_size(&message);
        if !mask.is_empty() {
            let masked = move || {
                mask.json(&mut message, STREAM_STRUCTURE);
                message
            };
            message = blocking::if_large(bytes, masked).await;
        }
        send(&mut write, message, bytes).await?;
    }
}

async fn read_all(mut reader: Reader<'_>, messages: mpsc::Sender<Value>, vault: &Vault) -> Option<()> {
    loop {
        let message = json::parse_aside(reader.line().await.ok()??).await.unwrap_or_default();
        vault.refresh().await;
        let _ = messages.send(message).await;
    }
}
