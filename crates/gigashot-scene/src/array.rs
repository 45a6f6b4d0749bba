//! Vertex data that is cheap to share.

use std::{ops::Deref, sync::Arc};

/// An immutable slice that is cheap to clone.
#[derive(Clone, Debug)]
pub struct Array<T>(Arc<Vec<T>>);

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Arc::new(values))
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
