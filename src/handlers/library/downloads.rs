//! Copies a finished download to where a script wants it.

use std::fs::File;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::library::Params;
use crate::files::{self, Readers};
use crate::handlers::job::Job;
use crate::wire::Result;

pub async fn save(job: &Job, params: &Params) -> Result<Value> {
    let (source, target) = (job.path(params.text("sourcePath")?)?, job.path(params.text("destPath")?)?);
    let copy_to = target.clone();
    let open_unless_target = move |path: &Path| {
        if copy_to.canonicalize().is_ok_and(|target| path.canonicalize().is_ok_and(|source| source == target))
        {
            return Ok(None);
        }
        files::refuse_special(path).and_then(|()| File::open(path)).map(Some)
    };
    if let Some(mut download) = files::on_file("read", &source, open_unless_target).await? {
        let copy = move |path: &Path| {
            files::replace(path, Readers::Usual, |file| std::io::copy(&mut download, file))
        };
        files::on_file("write", &target, copy).await?;
    }
    Ok(json!({}))
}
