//! The `browser` module: user contexts, windows and downloads.

use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::{UserContextId, WindowId};
use super::macros::{commands, received, string_enum};

commands! {
    "browser.close" => Close {} -> Empty;

    "browser.createUserContext" => CreateUserContext {} -> CreatedUserContext;

    "browser.getClientWindows" => GetClientWindows {} -> ClientWindows;

    "browser.removeUserContext" => RemoveUserContext { pub user_context: UserContextId } -> Empty;

    "browser.setClientWindowState" => SetClientWindowState {
        pub client_window: WindowId,
        pub state: WindowState,
        #[serde(flatten)]
        pub rect: WindowRect,
    } -> Empty;

    "browser.setDownloadBehavior" => SetDownloadBehavior {
        #[serialize_always]
        pub download_behavior: Option<DownloadBehavior>,
        pub user_contexts: Option<Vec<UserContextId>>,
    } -> Empty;
}

received! {
    CreatedUserContext { pub user_context: UserContextId }

    ClientWindows { pub client_windows: Vec<ClientWindow> }
}

string_enum! {
    enum WindowState {
        Normal = "normal",
    }
}

/// Serializes as the `window` command prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientWindow {
    #[serde(rename = "clientWindow", skip_serializing)]
    pub id: WindowId,
    pub state: WindowState,
    pub x: i64,
    pub y: i64,
    pub width: usize,
    pub height: usize,
}

/// The parts of a window's size and place that are to change.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct WindowRect {
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub x: Option<i64>,
    pub y: Option<i64>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DownloadBehavior {
    Allowed { destination_folder: String },
}
