//! Watching and cancelling a job.

use std::ops::ControlFlow;

use crate::{PixelsMut, Region};

/// One more tile is finished.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Where it lies in the source's whole image.
    pub region: Region,
    /// Its pixels; `None` if it needed no painting, being blank or kept from an earlier run.
    pub pixels: Option<&'a PixelsMut<'a>>,
    /// Pixels finished so far, these included.
    pub done: u64,
    /// Pixels in the whole job.
    pub total: u64,
}

/// Sees each finished tile, and cancels the job by returning `Break`. It is called on the job's threads, one call at
/// a time and in no fixed order, and never again once it has cancelled.
pub type OnProgress<'a> = dyn FnMut(Progress<'_>) -> ControlFlow<()> + Send + 'a;

/// The callback that only carries on: pass `&mut no_progress`.
pub fn no_progress(_: Progress<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
