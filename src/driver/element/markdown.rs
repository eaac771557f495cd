//! `read`: the main content of a document and its frames, as Markdown.

use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::locator::Locator;
use super::survey::Listeners;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::injected::INSTALL_READER;
use crate::wire::{Code, Error, Result};

/// A page that keeps navigating loses the reader between its installation and its use.
const MAX_INSTALLS: usize = 5;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Markdown {
    pub sections: Vec<Section>,
    /// The words around an article that are no menu, banner or advert.
    pub words_left_out: usize,
}

/// What stands between two blank lines.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    pub text: String,
    #[serde(default)]
    pub is_heading: bool,
    frame: Option<u64>,
}

impl Frame {
    /// With `all`, nothing that is rendered is left out.
    pub async fn markdown(
        &self,
        call: &Call,
        scope: Option<&Locator>,
        all: bool,
        no_links: bool,
    ) -> Result<Markdown> {
        let frame = self.holder_of(call, scope).await?;
        frame.markdown_with_frames(call, scope, json!({"all": all, "noLinks": no_links})).await
    }

    fn markdown_with_frames<'a>(
        &'a self,
        call: &'a Call,
        scope: Option<&'a Locator>,
        mut args: Value,
    ) -> BoxFuture<'a, Result<Markdown>> {
        Box::pin(async move {
            let own = self.own_markdown(call, scope, &args).await?;
            if own.sections.iter().all(|section| section.frame.is_none()) {
                return Ok(own);
            }
            args["isFrame"] = true.into();
            let children = self.children_by_slot(call).await?;
            let parts = join_all(own.sections.into_iter().map(async |section| {
                let Some(slot) = section.frame else {
                    return Some(Markdown { sections: vec![section], words_left_out: 0 });
                };
                let child = children.get(&slot)?;
                child.unless_silent(call, child.markdown_with_frames(call, None, args.clone())).await
            }));
            let mut whole = Markdown { sections: Vec::new(), words_left_out: own.words_left_out };
            for part in parts.await.into_iter().flatten() {
                whole.sections.extend(part.sections);
                whole.words_left_out += part.words_left_out;
            }
            Ok(whole)
        })
    }

    async fn own_markdown(&self, call: &Call, scope: Option<&Locator>, args: &Value) -> Result<Markdown> {
        for _ in 0..MAX_INSTALLS {
            if let Some(markdown) =
                self.survey(call, scope, "markdown", args.clone(), Listeners::Ignored).await?
            {
                return Ok(markdown);
            }
            // If this fails because the document has gone, the next round finds the new one.
            let _ = self.unless_dialog(call, self.call_function(INSTALL_READER, Vec::new())).await?;
        }
        Err(Error::new(Code::BrowserError, "the page keeps navigating"))
    }
}
