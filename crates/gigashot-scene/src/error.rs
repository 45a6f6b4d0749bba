//! What can be wrong with a scene.

/// A scene that cannot be read or built.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);
