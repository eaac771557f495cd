//! What outlives a browser: the ledger of web storage, checkpoints, and the storage file.

mod checkpoint;
pub mod cookies_txt;
mod databases;
mod embedded;
mod freshness;
mod items;
mod ledger;
mod login;
mod parts;
mod readings;
mod restore;
mod snapshot;
pub mod storage_file;
mod store;
mod tracker;
mod transfer;
mod web_storage;

pub use checkpoint::Checkpoint;
pub use login::Login;
pub use snapshot::{SavedTab, Snapshot};
pub use store::{ProfileLock, Store};
pub use tracker::StorageTracker;
pub use web_storage::report_on_unload;
