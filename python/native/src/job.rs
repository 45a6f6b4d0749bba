//! Long work, on threads of its own. The calling thread only waits, without the GIL, and listens for Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use gigashot::options::OutputOptions;
use gigashot::{Error, OnProgress};
use pyo3::prelude::*;

use crate::errors::{exception, python};

const PAUSE: Duration = Duration::from_millis(50);

/// Takes the pixels that are done, and the total.
pub type Callback<'py> = Option<Bound<'py, PyAny>>;

pub struct Job<'py> {
    threads: usize,
    progress: Callback<'py>,
    /// Whether it has files to remove when it is cancelled, and so must be waited for.
    writes: bool,
}

#[derive(Default)]
struct State {
    done: AtomicU64,
    total: AtomicU64,
    is_cancelled: AtomicBool,
}

impl<'py> Job<'py> {
    pub fn in_memory(options: &OutputOptions, progress: Callback<'py>) -> Self {
        Self { threads: options.thread_count(), progress, writes: false }
    }

    pub fn writing(options: &OutputOptions, progress: Callback<'py>) -> Self {
        Self { writes: true, ..Self::in_memory(options, progress) }
    }

    pub fn run<T: Send + 'static>(
        self,
        py: Python<'py>,
        work: impl FnOnce(&mut OnProgress<'_>) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        // Never rayon's global pool, whose threads would be missing in a process that `multiprocessing` has forked.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(8 << 20).build();
        let pool = pool.map_err(|error| exception(Error::Threads(error.to_string())))?;
        let (state, (sender, mut receiver)) = (Arc::<State>::default(), mpsc::channel());
        let shared = state.clone();
        pool.spawn(move || {
            let mut on_progress = |progress: gigashot::Progress<'_>| {
                shared.total.store(progress.total, Relaxed);
                shared.done.store(progress.done, Relaxed);
                if shared.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            // Nobody is listening if the job was left.
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&mut on_progress))).ok());
        });
        let mut wait = || {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(PAUSE)) {
                Err(RecvTimeoutError::Timeout) => None,
                outcome => Some(outcome.ok().flatten()),
            }
        };
        let mut told = 0;
        loop {
            if let Some(outcome) = wait() {
                let outcome =
                    outcome.ok_or_else(|| python::Error::new_err("a fault in gigashot: a thread panicked"))?;
                let value = outcome.map_err(exception)?;
                return self.tell(&state, &mut told).map(|()| value);
            }
            if let Err(interruption) = py.check_signals().and_then(|()| self.tell(&state, &mut told)) {
                state.is_cancelled.store(true, Relaxed);
                while self.writes && wait().is_none() {
                    py.check_signals()?;
                }
                return Err(interruption);
            }
        }
    }

    fn tell(&self, state: &State, told: &mut u64) -> PyResult<()> {
        let done = state.done.load(Relaxed);
        match &self.progress {
            Some(progress) if std::mem::replace(told, done) != done => {
                progress.call1((done, state.total.load(Relaxed).max(done))).map(drop)
            }
            _ => Ok(()),
        }
    }
}
