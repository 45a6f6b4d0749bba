//! Which kind of file a name asks for.

use std::path::Path;

use crate::OutputError;
use crate::destination::is_stream;

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.png`; also `-` (standard output), and a device or pipe with no extension.
    Png,
}

impl Format {
    /// The format that a name asks for.
    pub fn of(path: &Path) -> Result<Self, OutputError> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") => Ok(Self::Png),
            None if is_stream(path) => Ok(Self::Png),
            _ => Err(OutputError::Usage(format!("cannot tell the format of {}; end it in .png", path.display()))),
        }
    }

    /// Whether it holds linear light in floating point, where values past 1 survive.
    pub fn is_float(self) -> bool {
        false
    }
}
