//! What can go wrong.

use gigashot_image::OutputError;

/// Why no picture was made. Its text names the file, the fault and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or contradicts another or the format.
    #[error("{0}")]
    Usage(String),
    /// A scene cannot be read or built.
    #[error(transparent)]
    Scene(#[from] gigashot_scene::Error),
    /// The scene lacks what the picture needs: the camera asked for, or anything to draw.
    #[error("{0}")]
    Missing(String),
    /// A settings or marker file cannot be read or understood.
    #[error("{}: {fault}", path.display())]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// There are warnings, and the options say `strict`.
    #[error("{}; mend that, or leave out --strict", .0.join("; "))]
    Strict(Vec<String>),
    /// The renderer cannot draw the scene.
    #[error(transparent)]
    Render(#[from] gigashot_render::Error),
    /// `GIGASHOT_SIMD` names an instruction set that this CPU does not have.
    #[error(transparent)]
    Simd(#[from] gigashot_lanes::IsaError),
    /// The system will not start that many threads.
    #[error("cannot start the threads: {0}; ask for fewer with --threads")]
    Threads(String),
    /// The picture cannot be written.
    #[error(transparent)]
    Output(OutputError),
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl From<OutputError> for Error {
    fn from(error: OutputError) -> Self {
        match error {
            OutputError::Usage(message) => Self::Usage(message),
            OutputError::Cancelled => Self::Cancelled,
            other => Self::Output(other),
        }
    }
}

/// Lets `?` pass on the error from parsing an option's text.
impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Usage(message)
    }
}

/// Passes warnings on, unless there are some and `strict` forbids that.
pub(crate) fn tolerate(warnings: Vec<String>, strict: bool) -> Result<Vec<String>, Error> {
    if strict && !warnings.is_empty() { Err(Error::Strict(warnings)) } else { Ok(warnings) }
}
