//! Vertex data that is cheap to share, whether it lies in memory or in a mapped file.
#![allow(unsafe_code)]

use std::{any::Any, fmt, ops::Deref, ptr::NonNull, sync::Arc};

use bytemuck::Pod;

use crate::mapped::Mapped;

/// An immutable slice that is cheap to clone.
pub struct Array<T> {
    /// Points into `owner`, so that reading costs no more than it does from a plain slice.
    values: NonNull<[T]>,
    owner: Arc<dyn Any + Send + Sync>,
}

// SAFETY: an array only hands out `&[T]`, and its owner is `Send` and `Sync`.
unsafe impl<T: Sync> Send for Array<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> Array<T> {
    /// Shares the values that `owner` keeps.
    pub(crate) fn owned_by(owner: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        Self { values: NonNull::from(&**owner), owner }
    }

    /// Shares a part of these values, or the same bytes as another type.
    pub(crate) fn view<U>(&self, part: impl FnOnce(&[T]) -> Option<&[U]>) -> Option<Array<U>> {
        Some(Array { values: NonNull::from(part(self)?), owner: self.owner.clone() })
    }

    /// Shares `length` values from `start` on, if there are that many.
    pub(crate) fn slice(&self, start: usize, length: usize) -> Option<Self> {
        self.view(|values| values.get(start..)?.get(..length))
    }
}

impl Array<u8> {
    /// The same bytes with a count of owners of their own, so that threads which read different parts of one file do
    /// not fight over the file's.
    pub(crate) fn counted_apart(self) -> Self {
        Self::owned_by(self)
    }

    /// The mapped file that these bytes lie in, if any.
    pub(crate) fn file(&self) -> Option<&Mapped> {
        self.owner.downcast_ref::<Self>().unwrap_or(self).owner.downcast_ref()
    }

    /// Whether any other array shares these bytes' owner.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.owner) > 1
    }

    /// Stops these bytes from counting as the process's memory, if they lie in a mapped file. They stay readable.
    pub(crate) fn release(&self) {
        #[cfg(unix)]
        if let Some(Mapped { map, .. }) = self.file() {
            let start = self.as_ptr().addr() - map.as_ptr().addr();
            // SAFETY: the map is a read-only view of a file, so its pages come back as they were.
            _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, self.len()) };
        }
    }
}

impl<T: Pod> Array<T> {
    /// Shares the same bytes as another type, if their length and alignment allow it.
    pub(crate) fn cast<U: Pod>(&self) -> Option<Array<U>> {
        self.view(|values| bytemuck::try_cast_slice(values).ok())
    }
}

impl<T: Send + Sync + 'static> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self::owned_by(values)
    }
}

impl<T: Clone + Send + Sync + 'static> From<&[T]> for Array<T> {
    fn from(values: &[T]) -> Self {
        values.to_vec().into()
    }
}

impl<T: Send + Sync + 'static, const N: usize> From<[T; N]> for Array<T> {
    fn from(values: [T; N]) -> Self {
        Vec::from(values).into()
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `values` was borrowed from `owner`, which is alive, never moves, and is never borrowed mutably.
        unsafe { self.values.as_ref() }
    }
}

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        Self { values: self.values, owner: self.owner.clone() }
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{} values]", self.len())
    }
}
