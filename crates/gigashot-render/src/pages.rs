//! A cache of pieces of a virtual image. Each is a pure function of its key, so what is kept changes only the time.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

type Slot<T> = Arc<OnceLock<Arc<T>>>;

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

    pub fn get(&self, key: K, make: impl FnOnce() -> T) -> Arc<T> {
        let slot = {
            let [young, old] = &mut *self.generations.lock().unwrap_or_else(PoisonError::into_inner);
            if young.len() >= self.capacity && !young.contains_key(&key) {
                *old = std::mem::take(young);
            }
            young.entry(key).or_insert_with(|| old.remove(&key).unwrap_or_default()).clone()
        };
        slot.get_or_init(|| Arc::new(make())).clone()
    }
}
