//! What can go wrong with an output.

use std::io;
use std::path::{Path, PathBuf};

use crate::SourceError;

/// Why an image was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// The options contradict each other or the format: wrong usage.
    #[error("{0}")]
    Usage(String),
    /// The image is too large for its format, or for memory.
    #[error("{0}")]
    Limit(String),
    /// The file system refused.
    #[error("cannot write {}: {cause}{}", path.display(), remedy(cause))]
    Write {
        /// The output.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A shard is missing, repeated, damaged or of another picture.
    #[error("{0}")]
    Shard(String),
    /// The source failed or panicked.
    #[error(transparent)]
    Source(SourceError),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

fn remedy(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; free some space, or write to another disk",
        PermissionDenied | ReadOnlyFilesystem | NotADirectory | IsADirectory | NotFound => "; choose another place",
        _ => "",
    }
}

/// The path is left empty, for the job to fill in.
impl From<io::Error> for OutputError {
    fn from(cause: io::Error) -> Self {
        Self::Write { path: PathBuf::new(), cause }
    }
}

impl OutputError {
    pub(crate) fn at(self, output: &Path) -> Self {
        match self {
            Self::Write { cause, .. } => Self::Write { path: output.into(), cause },
            other => other,
        }
    }
}
