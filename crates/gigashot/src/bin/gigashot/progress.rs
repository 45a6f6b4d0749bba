//! The progress bar. It shows only on a terminal, and is gone when the job ends.

use gigashot::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{percent:>3}% {wide_bar} {elapsed} gone, {eta} left ");
        let style = style.expect("the template is well formed");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: Progress<'_>) {
        if self.0.length().is_none() {
            self.0.set_length(progress.total);
        }
        self.0.set_position(progress.done);
    }
}
