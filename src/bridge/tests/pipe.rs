//! Chrome's pipe, without a browser.

use std::thread;

use tokio::io::AsyncReadExt;

use crate::blocking::LARGE;
use crate::bridge::cdp::pipe::{Reader, Writer};

/// The sizes of a run of messages, in which small ones could overtake large ones.
const SIZES: [usize; 5] = [1, LARGE + 1, LARGE, 4 * LARGE, 2];

#[tokio::test]
async fn only_large_messages_are_decoded_off_the_thread_and_all_keep_their_order() {
    let bytes = SIZES.map(|size| "x".repeat(size) + "\0").concat();
    let mut reader = Reader::new(bytes.as_bytes(), |message: &[u8]| (message.len(), thread::current().id()));
    for size in SIZES {
        let (length, decoder) = reader.next().await.unwrap();
        assert_eq!(length, size);
        assert_eq!(decoder != thread::current().id(), size > LARGE, "{size} bytes");
    }
    assert_eq!(reader.next().await, None);
}

#[tokio::test]
async fn only_large_messages_are_encoded_off_the_thread_and_all_keep_their_order() {
    let (near, mut far) = tokio::io::duplex(64);
    let writer = Writer::new(near);
    let own_thread = thread::current().id();
    for size in SIZES {
        writer.write(size, move || format!("{size} {}", thread::current().id() != own_thread).into_bytes());
    }
    drop(writer);
    let mut written = String::new();
    far.read_to_string(&mut written).await.unwrap();
    assert_eq!(written, SIZES.map(|size| format!("{size} {}\0", size > LARGE)).concat());
}
