//! A local web page that frames a shot, renders it and zooms into it, or that shows a baked pyramid.
//!
//! The page holds nothing but flags of `gigashot render`. They are parsed as the command line is, so a preview, a zoom
//! tile, a render and the copied command cannot disagree.

mod assets;
mod baked;
mod drafts;
mod flags;
mod http;
mod outline;
mod preview;
mod recipe;
mod rendering;
mod shell;
mod studio;
mod watch;
mod zoom;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use baked::Baked;
pub(crate) use flags::Flags;
pub(crate) use http::{Server, Site};
pub(crate) use shell::must_escape;
pub(crate) use studio::Studio;

/// A request that panics fails alone, and leaves nothing half done under these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
