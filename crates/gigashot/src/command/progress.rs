//! The progress bar. It shows only on a terminal, and is gone when the job ends.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressStyle};

use super::interrupt::Interrupt;
use crate::{Error, OnProgress};

/// Runs a job under the bar, and lets Ctrl-C cancel it.
///
/// Before a job nothing has been written, so a signal can simply end the process. With a pipe it still can, and must:
/// a write may block for ever.
pub fn watched<T>(is_pipe: bool, job: impl FnOnce(&mut OnProgress<'_>) -> Result<T, Error>) -> Result<T, Error> {
    let interrupt = if is_pipe { Interrupt::default() } else { Interrupt::catch() };
    let style = ProgressStyle::with_template("{percent:>3}% {wide_bar} {elapsed} gone, {eta} left ");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
    let outcome = job(&mut |progress| {
        if bar.length().is_none() {
            bar.set_length(progress.total);
        }
        bar.set_position(progress.done);
        if interrupt.has_come() {
            bar.finish_and_clear();
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    interrupt.pass_on();
    outcome
}
