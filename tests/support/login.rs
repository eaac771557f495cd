//! A site with a real login, which tells who is logged in as the server sees it.

use super::{Home, Request, Response, Site};

/// `/login` has a form that posts to `/session`, which sets an HttpOnly session cookie.
/// Every other page greets the user, or "nobody".
pub fn route(request: &Request) -> Option<Response> {
    Some(match request.path.as_str() {
        "/login" => Response::html(
            "<title>Sign in</title><form method=post action=/session>\
             <label>Email <input type=email name=email></label><button>Sign in</button></form>",
        ),
        "/session" => {
            let user = request.body.trim_start_matches("email=").split("%40").next()?;
            Response::redirect("/home").header("Set-Cookie", &format!("user={user}; HttpOnly"))
        }
        "/favicon.ico" => Response::html("").status(404),
        path => Response::html(format!(
            "<title>{path}</title><h1>Welcome, {}</h1><input><button>Go</button>",
            user(request)
        )),
    })
}

pub fn user(request: &Request) -> &str {
    request.header("cookie").split("; ").find_map(|cookie| cookie.strip_prefix("user=")).unwrap_or("nobody")
}

pub fn site() -> Site {
    Site::with(route)
}

/// Logs `session` in under its own name, and waits until a crash could not lose that.
pub fn log_in(home: &Home, site: &Site, session: &str) {
    let steps = [
        format!("go {}", site.url("/login")),
        format!("fill input {session}@example.test"),
        "click button".into(),
    ];
    home.ok(&["--session", session, "batch", &steps[0], &steps[1], &steps[2]]);
    home.await_checkpoint(session, &site.url("/home"));
}

/// The user that the server sees logged in when `session` asks, or "nobody".
#[track_caller]
pub fn whoami(home: &Home, session: &str) -> String {
    let ask =
        "fetch('/whoami').then((answer) => answer.text()).then((page) => page.match(/Welcome, (\\w+)/)[1])";
    home.ok(&["--session", session, "eval", ask])
}
