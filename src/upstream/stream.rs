//! A connection to the service after a request has turned it into a stream.

use std::io::Cursor;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Chain, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

use crate::client::connect::Client;
use crate::wire::{Code, Error, Result};

pub struct ServiceStream {
    pub lines: Lines<BufReader<Chain<Cursor<Vec<u8>>, OwnedReadHalf>>>,
    pub writer: OwnedWriteHalf,
}

impl ServiceStream {
    pub fn of(client: Client) -> Result<Self> {
        let lost = || Error::new(Code::ServiceUnavailable, "the connection to the service was lost");
        let (stream, received) = client.into_stream().ok_or_else(lost)?;
        let stream = stream.set_nonblocking(true).and_then(|()| UnixStream::from_std(stream));
        let (reader, writer) = stream.map_err(|_| lost())?.into_split();
        Ok(Self {
            lines: BufReader::with_capacity(64 << 10, Cursor::new(received).chain(reader)).lines(),
            writer,
        })
    }
}
