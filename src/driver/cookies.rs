//! A user context's cookie jar.

use futures_util::future::join_all;

use super::user_context::UserContext;
use crate::bidi::protocol::storage::{Cookie, CookieFilter, DeleteCookies, GetCookies, SetCookie};
use crate::wire::{Error, Result};

impl UserContext {
    /// The cookies of every site.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let listed = self.shared.bidi().send(GetCookies { filter: None, partition: self.partition() });
        let mut cookies = listed.await?.cookies;
        cookies.sort_by(|a, b| (&a.domain, &a.path).cmp(&(&b.domain, &b.path)));
        Ok(cookies)
    }

    /// Deletes the cookies called `name`, or all.
    pub async fn delete_cookies(&self, name: Option<&str>) -> Result<()> {
        let tab = self.tabs().first().map(|tab| tab.id.clone());
        Ok(self.shared.bidi().quirks().delete_cookies(name, self.partition(), tab.as_ref()).await?)
    }

    /// Stores all of `wanted` or none. A browser can refuse in silence, so they are read back.
    pub async fn set_cookies(&self, wanted: &[Cookie]) -> Result<()> {
        let before = self.cookies().await?;
        self.offer_cookies(wanted).await;
        let after = self.cookies().await?;
        let is_kept = |(index, cookie): &(usize, &Cookie)| {
            after.iter().any(|kept| same_slot(kept, cookie) && kept.value.to_text() == cookie.value.to_text())
                || cookie.expiry.is_some_and(|seconds| seconds * 1000.0 <= crate::time::epoch_ms())
                || wanted[index + 1..].iter().any(|later| same_slot(later, cookie))
        };
        let Some((_, refused)) = wanted.iter().enumerate().find(|each| !is_kept(each)) else { return Ok(()) };
        self.roll_back(wanted, before, after).await?;
        Err(Error::invalid(format!(
            "the browser refused the cookie {:?} for {:?}; check its domain and path, that it is under 4096 bytes, \
             and that it holds no semicolon, control character or outer space",
            refused.name, refused.domain
        )))
    }

    /// Stores those of `cookies` that the browser takes.
    pub async fn offer_cookies(&self, cookies: &[Cookie]) {
        let set = |cookie: &Cookie| {
            self.shared.bidi().send(SetCookie { cookie: cookie.clone().into(), partition: self.partition() })
        };
        let answers: Vec<_> = cookies.iter().map(set).collect();
        join_all(answers).await;
    }

    /// Leaves the cookies alone that pages have changed meanwhile.
    async fn roll_back(
        &self,
        wanted: &[Cookie],
        mut before: Vec<Cookie>,
        mut after: Vec<Cookie>,
    ) -> Result<()> {
        let is_ours = |cookie: &Cookie| wanted.iter().any(|ours| same_slot(ours, cookie));
        before.retain(is_ours);
        after.retain(|cookie| is_ours(cookie) && !before.contains(cookie));
        for Cookie { name, domain, path, .. } in after {
            let filter = Some(CookieFilter { name, domain: Some(domain), path: Some(path) });
            self.shared.bidi().send(DeleteCookies { filter, partition: self.partition() }).await?;
        }
        let left = self.cookies().await?;
        before.retain(|cookie| !left.contains(cookie));
        self.offer_cookies(&before).await;
        Ok(())
    }
}

/// Whether a browser would keep only one of the two.
fn same_slot(a: &Cookie, b: &Cookie) -> bool {
    // An address or a bare host name cannot have subdomains, so the browser drops its dot.
    let host = |cookie: &Cookie| {
        let bare = cookie.domain.trim_start_matches('.');
        url::Host::parse(bare).map_or_else(|_| bare.to_owned(), |host| host.to_string())
    };
    a.name == b.name && a.path == b.path && host(a) == host(b)
}
