//! The colours of each style.

use gigashot_draw::round_above;
use gigashot_image::Size;
use gigashot_render::{Relief, Style};

use crate::options::{self, Colour, LookOptions, Spacing};

/// From lowland green through sand and earth to snow.
const LAND: [u32; 6] = [0x3f8468, 0x7fae6a, 0xd6cd8a, 0xcf9f68, 0xa9775e, 0xf0e9e2];

/// From deep blue through teal to sand: lighter is higher, in grey too.
const RADAR: [u32; 5] = [0x44699a, 0x4c87a6, 0x68a8a8, 0xa6c9a6, 0xebe2b2];

/// Walls, and all else that cannot be walked on.
pub(crate) const WALL: Colour = Colour::hex(0x1b222c);

/// A plan's outer lines, pale against the dark that is likely to be around it.
pub(crate) const RIM: Colour = Colour::hex(0xeef2f5);

/// `heights` gives those that a ramp should span.
pub(crate) fn resolve(look: &LookOptions, size: Size, heights: impl FnOnce() -> [f64; 2]) -> Style {
    let relief = |colours: &[u32]| {
        let [low, high] = heights();
        // Level ground takes the middle of the ramp.
        let range = if high - low > 1e-6 * high.abs() { [low, high] } else { [low - 0.5, high + 0.5] };
        let ramp = colours.iter().map(|&colour| Colour::hex(colour).linear()).collect();
        Relief { range, ramp, is_lit: false, steep: None, contours: None, hides_flat_colours: false }
    };
    match look.style {
        options::Style::Shaded => Style::Shaded,
        options::Style::Unlit => Style::Unlit,
        options::Style::Clay => Style::Clay,
        options::Style::Plan => Style::Relief(Relief { steep: Some(WALL.linear()), ..relief(&RADAR) }),
        options::Style::Height => {
            let relief = relief(&LAND);
            let interval = match look.contours.unwrap_or(Spacing::Auto) {
                Spacing::Auto => Some(round_above((relief.range[1] - relief.range[0]) / 20.0)),
                Spacing::Every(interval) => Some(interval),
                Spacing::Off => None,
            };
            let width = (size.width.max(size.height) as f32 / 900.0).max(0.8);
            Style::Relief(Relief { is_lit: true, contours: interval.map(|interval| (interval, width)), ..relief })
        }
    }
}
