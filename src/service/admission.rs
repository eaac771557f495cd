//! Finds the session that a request is for, or makes it of the kind that the request asks for.

use std::sync::Arc;

use super::state::Service;
use crate::persist::Store;
use crate::session::{Order, Session, Terms};
use crate::wire::{Code, Error, Kind, Request, Result, check_session_name};

/// The session `name`, and whether it is new. `terms` are for a new one. With `replaces_orphan`, a session
/// that has lost the one it joined makes way for a new one, and is not told.
pub async fn admit(
    service: &Service,
    request: &Request,
    name: &str,
    mut terms: Terms,
    replaces_orphan: bool,
) -> Result<(Arc<Session>, bool)> {
    if let Some(session) = service.pool.find(name).await {
        if !(replaces_orphan && session.is_orphaned()) {
            return existing(session, request, &terms);
        }
        session.end(Order::End).await?;
    }
    terms.kind = kind_for(service, request, name, &terms)?;
    let mut login = None;
    if let Some(parent) = terms.kind.parent() {
        let parent = find_parent(service, parent).await?;
        if terms.kind.join.is_some() {
            terms.joined_through = terms.kind.join.replace(parent.name.clone());
            terms.joined = Some(parent);
        } else {
            let copied = parent.copy_login(request).await;
            let store = parent.store.clone();
            terms.inherited_fence = crate::blocking::run(move || store.fence()).await?;
            login =
                Some(copied.map_err(|error| error.context(format_args!("cannot fork {:?}", parent.name)))?);
        }
    }
    // Another request may have made it meanwhile.
    if let Some(session) = service.pool.find(name).await {
        return existing(session, request, &terms);
    }
    if service.stopping.is_cancelled() {
        return Err(Error::new(Code::ServiceUnavailable, "the service is stopping"));
    }
    let session = service.pool.create(name, terms);
    if let Some(login) = login {
        session.begin_with(login, &request.launch);
    }
    Ok((session, true))
}

fn existing(session: Arc<Session>, request: &Request, terms: &Terms) -> Result<(Arc<Session>, bool)> {
    let (asked, own) = (&request.kind, &session.terms.kind);
    let is_other_source = asked.fork.is_some() && asked.fork != own.fork;
    let is_other_host = asked.join.as_deref().is_some_and(|name| !session.has_login_of(name));
    let running = if terms.persist && !session.store.persistent {
        "without --persist".into()
    } else if is_other_source || is_other_host {
        match (&own.join, &own.fork) {
            (Some(host), _) => format!("joined to {host:?}"),
            (_, Some(source)) => format!("as a fork of {source:?}"),
            _ => "with a login of its own".into(),
        }
    } else if own.join.is_none() && asked.light.is_some_and(|light| light != own.is_light()) {
        if own.is_light() { "as a light session" } else { "with a browser of its own" }.into()
    } else {
        return Ok((session, false));
    };
    Err(session.conflict(&running))
}

/// What the client asks for must be possible. What only the settings ask for holds where it is.
fn kind_for(service: &Service, request: &Request, name: &str, terms: &Terms) -> Result<Kind> {
    let (asked, settings) = (&request.kind, service.host.settings());
    if asked.join.is_some() && asked.fork.is_some() {
        return Err(Error::invalid("give --join or --fork, not both"));
    }
    if asked.parent() == Some(name) {
        return Err(Error::invalid(format!(
            "session {name:?} cannot join or fork itself; give it another --session"
        )));
    }
    let mut kind = asked.clone().over(&settings.kind, Some(name));
    let has_own_dir = request.launch.user_data_dir.is_some();
    let attaches = settings.attaches(&request.launch);
    if kind.is_unset() && !has_own_dir && !attaches {
        return Ok(kind);
    }
    let refuse = |why: &str| Error::new(Code::Unsupported, why);
    if request.stream {
        // Their clients can reach every tab and cookie of a browser.
        if asked.join.is_some() {
            return Err(refuse(
                "`pipe` and `serve` have a browser of their own, and cannot join a session; use --fork",
            ));
        }
        (kind.light, kind.join) = (None, None);
    }
    let is_kept = Store::open(&service.host.paths, name, false).persistent;
    if is_kept && asked.fork.is_some() {
        let way_out = format!("delete it with `vibium sessions remove {name}`, or use another --session");
        return Err(Error::new(
            Code::OptionsConflict,
            format!("session {name:?} keeps a login of its own; {way_out}"),
        ));
    }
    if has_own_dir && !attaches {
        if is_kept
            || terms.persist
            || asked.is_light()
            || asked.parent().is_some()
            || settings.is_remote(&request.launch)
        {
            return Err(refuse(
                "a session on --user-data-dir has that profile, so it cannot be persistent, light, joined, forked or remote",
            ));
        }
        // One that sleeps has no browser to hold the directory's lock.
        if let Some(other) =
            service.pool.sessions().iter().find(|other| other.user_data_dir() == request.launch.user_data_dir)
        {
            let message = format!(
                "session {:?} has that user data directory; stop it, or share it with --join",
                other.name
            );
            return Err(Error::new(Code::OptionsConflict, message));
        }
        return Ok(Kind::default());
    }
    if is_kept || terms.persist {
        if !asked.owns_browser() || request.launch.attaches_to().is_some() {
            return Err(refuse(
                "a persistent session has a profile of its own, so it can be neither light nor joined nor attached",
            ));
        }
        kind = Kind { fork: kind.fork.filter(|_| !is_kept), ..Kind::default() };
        if attaches {
            return Ok(kind);
        }
    }
    if kind.join.is_some() {
        kind.light = None;
    } else if settings.is_remote(&request.launch) {
        if asked.is_light() || asked.fork.is_some() {
            return Err(refuse("a session on a remote or attached browser can be neither light nor forked"));
        }
        kind = Kind { attached: attaches, ..Kind::default() };
    }
    Ok(kind)
}

/// The session that holds the login of `name`. A persistent one that is stopped is taken up again.
async fn find_parent(service: &Service, name: &str) -> Result<Arc<Session>> {
    check_session_name(name)?;
    let missing = || Error::new(Code::NotRunning, format!("there is no session {name:?} to join or fork"));
    match service.pool.find(name).await {
        Some(session) if session.is_orphaned() => Err(missing()),
        Some(session) if session.terms.is_leased => Err(Error::new(
            Code::Unsupported,
            format!("session {name:?} belongs to one connection, and cannot be shared"),
        )),
        // A guest's tabs close with it, and a fork's cookies go into a checkpoint. Neither may befall an owner's.
        Some(session) if session.terms.kind.attached => Err(Error::new(
            Code::Unsupported,
            format!(
                "session {name:?} is attached, and can be neither joined nor forked; attach this one to the same browser"
            ),
        )),
        Some(session) => Ok(session.terms.joined.clone().unwrap_or(session)),
        None if Store::open(&service.host.paths, name, false).persistent => {
            Ok(service.pool.create(name, Terms::default()))
        }
        None => Err(missing()),
    }
}
