//! A cache of pieces of a virtual image. Each is a pure function of its key, so what is kept changes only the time.

use std::{
    collections::HashMap,
    hash::Hash,
    ops::Deref,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

/// A value that the first thread to need it makes.
pub struct Shared<T> {
    is_begun: AtomicBool,
    value: OnceLock<T>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { is_begun: AtomicBool::new(false), value: OnceLock::new() }
    }
}

impl<T> Shared<T> {
    /// Threads paint side by side, and so want the same values at the same time. While another makes this one, this
    /// thread makes those `ahead` that none has begun.
    pub fn get<K>(
        &self,
        key: K,
        ahead: impl Iterator<Item = (K, impl Deref<Target = Self>)>,
        mut make: impl FnMut(K) -> T,
    ) -> &T {
        if self.value.get().is_none() && self.is_begun.swap(true, Ordering::Relaxed) {
            for (key, other) in ahead.take_while(|_| self.value.get().is_none()) {
                if !other.is_begun.swap(true, Ordering::Relaxed) {
                    other.value.get_or_init(|| make(key));
                }
            }
        }
        self.value.get_or_init(|| make(key))
    }
}

type Slot<T> = Arc<Shared<Arc<T>>>;

/// Two generations: when the young one is full, what has not been used since the last such time is dropped.
pub struct Pages<K, T> {
    generations: Mutex<[HashMap<K, Slot<T>>; 2]>,
    capacity: usize,
}

impl<K: Copy + Eq + Hash, T> Pages<K, T> {
    /// Keeps the last `capacity` pages, and at most as many more.
    pub fn new(capacity: usize) -> Self {
        Self { generations: Mutex::default(), capacity }
    }

    /// See [`Shared::get`].
    pub fn get(&self, key: K, ahead: impl Iterator<Item = K>, mut make: impl FnMut(K) -> T) -> Arc<T> {
        let ahead = ahead.take(self.capacity / 2).map(|key| (key, self.slot(key)));
        self.slot(key).get(key, ahead, |key| Arc::new(make(key))).clone()
    }

    fn slot(&self, key: K) -> Slot<T> {
        let [young, old] = &mut *self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        if young.len() >= self.capacity && !young.contains_key(&key) {
            *old = std::mem::take(young);
        }
        young.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_default()).clone()
    }
}

/// The places that come after one, row by row, in a grid of this size.
pub fn after([column, row]: [u32; 2], [columns, rows]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (row..rows).flat_map(move |y| (if y == row { column + 1 } else { 0 }..columns).map(move |x| [x, y]))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_thread_that_would_wait_makes_the_next_pages() {
        let (pages, (begun, has_begun), (done, is_done)) = (&Pages::new(8), channel(), channel());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                pages.get([1, 0], after([1, 0], [2, 2]), |key| {
                    begun.send(()).unwrap();
                    assert_eq!(is_done.iter().take(2).collect::<Vec<_>>(), [[0, 1], [1, 1]]);
                    key
                })
            });
            has_begun.recv().unwrap();
            assert_eq!(*pages.get([1, 0], after([1, 0], [2, 2]), |key| done.send(key).map(|()| key).unwrap()), [1, 0]);
        });
        assert_eq!(*pages.get([1, 1], std::iter::empty(), |_| unreachable!()), [1, 1]);
    }
}
