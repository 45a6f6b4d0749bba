//! What became of each file.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::save_whole;
use crate::Error;

/// What a batch did. It serialises to what `gigashot batch --report` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Of this layout.
    pub version: u32,
    /// How many files were drawn.
    pub rendered: usize,
    /// How many were up to date.
    pub skipped: usize,
    /// How many could not be drawn.
    pub failed: usize,
    /// The time that the batch took.
    pub seconds: f64,
    /// In the order of the inputs.
    pub files: Vec<FileReport>,
}

/// What became of one scene file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileReport {
    /// The scene.
    #[serde(serialize_with = "as_text")]
    pub input: PathBuf,
    /// How it ended.
    pub status: Status,
    /// Its pictures. After a failure, those that were written before it.
    #[serde(serialize_with = "each_as_text")]
    pub outputs: Vec<PathBuf>,
    /// What does not show as the scene or the options meant.
    pub warnings: Vec<String>,
    /// Why it failed.
    pub error: Option<String>,
    /// The time that it took.
    pub seconds: f64,
}

/// How a file's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// All its pictures were written.
    Rendered,
    /// They were up to date.
    Skipped,
    /// It could not be read, drawn or written.
    Failed,
}

impl Report {
    pub(super) fn new(files: Vec<FileReport>, seconds: f64) -> Self {
        let [rendered, skipped, failed] = [Status::Rendered, Status::Skipped, Status::Failed]
            .map(|status| files.iter().filter(|file| file.status == status).count());
        Self { version: 1, rendered, skipped, failed, seconds, files }
    }

    /// As JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain text and numbers") + "\n"
    }

    /// Writes the JSON to a file, which appears only when it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(save_whole(path.as_ref(), self.to_json().as_bytes())?)
    }
}

/// A name that is not Unicode must not cost the whole report.
fn as_text<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}

fn each_as_text<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.to_string_lossy()))
}
