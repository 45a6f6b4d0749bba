//! A shot at the size of the screen: rough while it moves, and true at rest.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use gigashot_image::{Format, Size, no_progress};

use super::drafts::Drafts;
use crate::{
    Error, Shot,
    options::{Occlusion, Samples, Switch},
};

/// No screen asks for more.
const MOST_SIDE: u32 = 8192;

/// What each step of haste gives up besides samples and occlusion: detail below so many pixels, and shadows.
const STEPS: [(Option<f64>, bool); 5] =
    [(None, false), (Some(2.0), false), (Some(2.0), true), (Some(4.0), true), (Some(8.0), true)];

#[derive(Default)]
pub(super) struct Previews {
    drafts: Drafts,
    /// Counts the requests that make a true preview stale.
    moves: AtomicU64,
}

impl Previews {
    /// Cancels the true previews under way.
    fn interrupt(&self) {
        self.moves.fetch_add(1, Ordering::Relaxed);
    }

    /// A PNG with all of the shot's settings, and the warnings.
    pub fn sharp(&self, shot: &Shot<'_>, within: [u32; 2]) -> Result<(Vec<u8>, Vec<String>), Error> {
        let (moves, shot) = (self.moves.load(Ordering::Relaxed), shot.resized(fit(shot.size(), within))?);
        let screen = shot.screen()?;
        let file = screen.encode(Format::Png, None, &mut |_| {
            if self.moves.load(Ordering::Relaxed) == moves { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok((file, screen.warnings))
    }

    /// A JPEG, or a PNG if it is transparent, and the time that it took once all was built. The page raises `haste`
    /// until previews come often enough.
    pub fn quick(&self, shot: &Shot<'_>, within: [u32; 2], haste: usize) -> Result<(Vec<u8>, Duration), Error> {
        self.interrupt();
        let (detail, drops_shadows) = STEPS[haste.min(STEPS.len() - 1)];
        let mut shot = shot.resized(fit(shot.size(), within))?.restyled(|look| {
            (look.samples, look.occlusion, look.sun_size) = (Some(Samples::One), Occlusion::Off, None);
            if drops_shadows {
                look.shadows = Switch::Off;
            }
        });
        if let Some(draft) = detail.and_then(|pixels| self.drafts.get(shot.subject(), pixels * shot.pixel_at_focus())) {
            shot = shot.of(draft);
        }
        let (screen, start) = (shot.screen()?, Instant::now());
        let file = screen.encode(if shot.has_alpha() { Format::Png } else { Format::Jpeg }, None, &mut no_progress)?;
        Ok((file, start.elapsed()))
    }
}

/// The largest size of the same shape that fits, and is no larger than the original.
pub(super) fn fit(size: Size, within: [u32; 2]) -> Size {
    let sides = [size.width, size.height].map(f64::from);
    let scale = [0, 1].map(|axis| f64::from(within[axis].min(MOST_SIDE)) / sides[axis]).into_iter().fold(1.0, f64::min);
    let [width, height] = sides.map(|side| ((side * scale).round() as u32).max(1));
    Size { width, height }
}
