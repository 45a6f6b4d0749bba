//! What can be wrong with a scene.

/// A scene that cannot be read or built. The message names the file, if there is one, the fault and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A file that breaks its format's rules.
    pub(crate) fn damaged(fault: impl std::fmt::Display) -> Self {
        Self(format!("{fault}; the file is damaged, so export or copy it again"))
    }

    /// Says which file or part the fault lies in.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Returns an error with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error(format!($($message)+)));
        }
    };
}

/// Like `require`, for a rule of the file's format.
macro_rules! intact {
    ($condition:expr, $($fault:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::damaged(format_args!($($fault)+)));
        }
    };
}

pub(crate) use {intact, require};
