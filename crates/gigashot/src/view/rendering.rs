//! The render that a page has started.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Instant,
};

use gigashot_image::{ByteSize, OnProgress, OutputError};
use serde_json::json;

use super::{http::Reply, lock, recipe::Recipe, watch::Watch};
use crate::{Error, Shot};

/// The file, and the warnings.
type Written = (PathBuf, Vec<String>);

pub(super) struct Rendering {
    state: Arc<Mutex<State>>,
    thread: JoinHandle<()>,
}

struct State {
    watch: Watch,
    start: Instant,
    /// From 0 to 1.
    done: f64,
    must_stop: bool,
    /// With the seconds that it took.
    outcome: Option<(Result<Written, Error>, f64)>,
}

impl Rendering {
    pub fn start(shot: Shot<'static>, recipe: Arc<Recipe>, format: String) -> Result<Self, Error> {
        shot.plan(recipe.output(&format)?)?;
        let state =
            State { watch: Watch::new(shot.size()), start: Instant::now(), done: 0.0, must_stop: false, outcome: None };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let thread = thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let outcome = save(&shot, &recipe, &format, &mut |progress| {
                let mut state = lock(&shared);
                state.watch.add(&progress);
                state.done = progress.done as f64 / progress.total as f64;
                if state.must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let mut state = lock(&shared);
            state.outcome = Some((outcome, state.start.elapsed().as_secs_f64()));
        });
        Ok(Self { state, thread: thread.map_err(|error| Error::Threads(error.to_string()))? })
    }

    pub fn is_running(&self) -> bool {
        lock(&self.state).outcome.is_none() && !self.thread.is_finished()
    }

    pub fn cancel(&self) {
        lock(&self.state).must_stop = true;
    }

    /// Returns once its temporary files are gone.
    pub fn cancel_and_wait(self) {
        self.cancel();
        _ = self.thread.join();
    }

    /// How it stands, and its small picture as RGBA.
    pub fn report(&self) -> Reply {
        let is_running = self.is_running();
        let state = lock(&self.state);
        let mut caption = match &state.outcome {
            None if is_running => json!({ "state": "running" }),
            None => json!({ "state": "failed", "error": "the render panicked; please report that" }),
            Some((Ok((file, warnings)), _)) => {
                let length =
                    file.metadata().ok().filter(|found| found.is_file()).map(|found| ByteSize(found.len()).to_string());
                json!({ "state": "done", "file": file.to_string_lossy(), "length": length, "warnings": warnings })
            }
            Some((Err(Error::Cancelled), _)) => json!({ "state": "cancelled" }),
            Some((Err(error), _)) => json!({ "state": "failed", "error": error.to_string() }),
        };
        caption["seconds"] =
            state.outcome.as_ref().map_or(state.start.elapsed().as_secs_f64(), |outcome| outcome.1).into();
        caption["done"] = state.done.into();
        caption["size"] = json!([state.watch.size.width, state.watch.size.height]);
        Reply::captioned(&caption, state.watch.pixels.as_flattened())
    }
}

fn save(shot: &Shot<'_>, recipe: &Recipe, format: &str, on_progress: &mut OnProgress<'_>) -> Result<Written, Error> {
    if let Some(output) = &recipe.output {
        return Ok((output.clone(), shot.save(output, on_progress)?));
    }
    // The name is chosen at the end, because a file may take it meanwhile.
    let failed = |path: &Path, cause| Error::from(OutputError::Write { path: path.into(), cause });
    let folder =
        tempfile::Builder::new().prefix(".gigashot-").tempdir_in(".").map_err(|cause| failed(".".as_ref(), cause))?;
    let whole = folder.path().join(recipe.output(format)?);
    let warnings = shot.save(&whole, on_progress)?;
    let output = recipe.output(format)?;
    let whole = tempfile::TempPath::try_from_path(whole).map_err(|cause| failed(&output, cause))?;
    whole.persist_noclobber(&output).map_err(|failure| failed(&output, failure.error))?;
    Ok((output, warnings))
}
