//! Shares one image between two threads: the one that decodes its rows, and an idle one that makes levels of them.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    mpsc::{Receiver, Sender, SyncSender, channel, sync_channel},
};

/// Pixels passed at once, and how many such batches may wait.
const BATCH: usize = 1 << 16;
const QUEUE: usize = 4;

type Work = Box<dyn FnOnce() + Send>;

/// Where idle threads meet those that decode.
#[derive(Default)]
pub struct Relay(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    /// Places that are neither taken nor given up; never fewer than the helpers.
    places: usize,
    helpers: Vec<Sender<Work>>,
}

impl Relay {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks for one helper, until the answer is dropped.
    pub fn offer(&self) -> Place<'_> {
        self.waiting().places += 1;
        Place(self)
    }

    /// Helps with one image, if any has a place. Every place must be held by a thread that is at work.
    pub fn help(&self) -> bool {
        let (sender, receiver) = channel();
        let mut waiting = self.waiting();
        if waiting.helpers.len() == waiting.places {
            return false;
        }
        waiting.helpers.push(sender);
        drop(waiting);
        receiver.into_iter().for_each(|work| work());
        true
    }
}

pub struct Place<'a>(&'a Relay);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let Waiting { places, helpers } = &mut *self.0.waiting();
        *places -= 1;
        helpers.truncate(*places);
    }
}

pub type Row<'a> = &'a [[u8; 4]];

/// What takes an image's rows, from the top.
pub trait Sink: Send + 'static {
    fn put(&mut self, row: Row<'_>);
}

/// A sink, which moves to a helper as soon as one comes.
pub struct Passage<'a, S> {
    place: Option<Place<'a>>,
    sink: Option<S>,
    away: Option<Away<S>>,
    /// Since a helper was last looked for.
    pixels: usize,
}

struct Away<S> {
    batch: Vec<[u8; 4]>,
    full: SyncSender<Vec<[u8; 4]>>,
    /// Batches come back, since fresh memory is slow.
    empty: Receiver<Vec<[u8; 4]>>,
    sink: Receiver<S>,
}

impl<'a, S: Sink> Passage<'a, S> {
    pub fn new(sink: S, place: Option<Place<'a>>) -> Self {
        Self { place, sink: Some(sink), away: None, pixels: 0 }
    }

    pub fn put(&mut self, row: Row<'_>) {
        self.sink.iter_mut().for_each(|sink| sink.put(row));
        self.away.iter_mut().for_each(|away| away.batch.extend_from_slice(row));
        self.pixels += row.len();
        if self.pixels >= BATCH {
            self.pixels = 0;
            match &mut self.away {
                Some(away) => away.send(),
                None => self.away = self.hand_over(row.len()),
            }
        }
    }

    fn hand_over(&mut self, width: usize) -> Option<Away<S>> {
        let helper = self.place.as_ref()?.0.waiting().helpers.pop()?;
        let (mut sink, _) = (self.sink.take()?, self.place.take());
        let ((full, batches), (give_back, empty), (finish, finished)) =
            (sync_channel::<Vec<_>>(QUEUE), channel(), channel());
        let work = move || {
            for mut batch in batches {
                batch.chunks(width).for_each(|row| sink.put(row));
                batch.clear();
                _ = give_back.send(batch);
            }
            _ = finish.send(sink);
        };
        helper.send(Box::new(work)).expect("a helper waits for its work");
        Some(Away { batch: Vec::new(), full, empty, sink: finished })
    }

    /// The sink, once it has had every row.
    pub fn finish(self) -> S {
        let returned = self.away.and_then(|mut away| {
            away.send();
            drop(away.full);
            away.sink.recv().ok()
        });
        self.sink.or(returned).expect("the helper panicked")
    }
}

impl<S> Away<S> {
    fn send(&mut self) {
        let next = self.empty.try_recv().unwrap_or_default();
        _ = self.full.send(std::mem::replace(&mut self.batch, next));
    }
}

#[cfg(test)]
mod tests {
    use std::thread::{self, ThreadId};

    use super::*;

    impl Sink for Vec<(ThreadId, Vec<[u8; 4]>)> {
        fn put(&mut self, row: Row<'_>) {
            self.push((thread::current().id(), row.to_vec()));
        }
    }

    fn wait_for_helpers(relay: &Relay, count: usize) {
        while relay.waiting().helpers.len() < count {
            thread::yield_now();
        }
    }

    #[test]
    fn rows_arrive_whole_and_in_order_whenever_the_helper_comes() {
        let rows = Vec::from_iter((0..700_u32).map(|y| vec![y.to_le_bytes(); 999]));
        for comes_at in [0, 1, 300] {
            let relay = Relay::default();
            let mut passage = Passage::new(Vec::new(), Some(relay.offer()));
            let taken = thread::scope(|scope| {
                for (y, row) in rows.iter().enumerate() {
                    if y == comes_at {
                        scope.spawn(|| while relay.help() {});
                        wait_for_helpers(&relay, 1);
                    }
                    passage.put(row);
                }
                passage.finish()
            });
            assert!(taken.iter().map(|(_, row)| row).eq(&rows));
            assert_ne!(taken[0].0, taken[699].0);
        }
    }

    #[test]
    fn helpers_go_free_when_an_image_ends_or_fails() {
        let relay = Relay::default();
        assert!(!relay.help());
        let [mut failed, short] = [(); 2].map(|()| Passage::new(Vec::new(), Some(relay.offer())));
        thread::scope(|scope| {
            let helpers = [(); 2].map(|()| scope.spawn(|| relay.help()));
            wait_for_helpers(&relay, 2);
            assert!(!relay.help());
            failed.put(&vec![[0; 4]; BATCH]);
            drop(failed);
            assert!(short.finish().is_empty());
            assert!(helpers.into_iter().all(|helper| helper.join().unwrap()));
        });
    }
}
