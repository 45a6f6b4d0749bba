//! A list whose large entries are filled where they lie. Pushing one would build it on the stack first, and copy it.

use std::ops::Deref;

pub struct Pool<T> {
    /// Those past `length` are stale. There is always one.
    entries: Vec<T>,
    length: usize,
}

impl<T: Copy> Pool<T> {
    pub fn new(blank: T) -> Self {
        Self { entries: vec![blank], length: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// One more entry, all of which is to be overwritten.
    #[inline(always)]
    pub fn add(&mut self) -> &mut T {
        if self.length >= self.entries.len() {
            self.grow();
        }
        self.length += 1;
        &mut self.entries[self.length - 1]
    }

    #[cold]
    fn grow(&mut self) {
        self.entries.extend_from_within(..);
    }
}

impl<T> Deref for Pool<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.entries[..self.length]
    }
}
