//! The height of what shows at each point of a map.

use std::num::NonZero;

use gigashot_image::{OutputOptions, PixelFormat, no_progress, paint_rows};
use gigashot_render::{Background, HalfSpace, Relief, Samples, Settings, Style, ToneMap};
use glam::DVec2;

use super::frame::Frame;
use crate::{Error, subject::Subject};

/// Heights on a grid of its own, which does not grow with the map.
pub(super) struct Field {
    pub frame: Frame,
    /// Above the level's lowest point, or minus infinity where there is nothing.
    rises: Vec<f32>,
}

impl Field {
    /// The ground of `map`, with `side` cells along its longer side.
    pub fn new(subject: &Subject, map: &Frame, keep: &[HalfSpace], side: f64) -> Result<Self, Error> {
        let (frame, [low, high]) = (map.scaled(side / map.longer_side()), map.heights);
        let ramp = vec![[0.0; 3], [(high - low) as f32; 3]];
        let settings = Settings {
            samples: Samples::One,
            up: frame.vantage.sheet.up,
            tone_map: ToneMap::Linear,
            background: Background::Colour([0; 4]),
            keep: keep.into(),
            style: Style::Relief(Relief {
                range: [low, high],
                ramp,
                is_lit: false,
                steep: None,
                contours: None,
                hides_flat_colours: true,
            }),
            ..Settings::default()
        };
        let (renderer, _) = subject.renderer(frame.view(), settings, &OutputOptions::default())?;
        let mut rises = vec![0.0_f32; frame.size.area() as usize];
        let rows = rises.chunks_mut(frame.size.width as usize).map(bytemuck::cast_slice_mut);
        let store = |pixels: &[u8], _, rises: &mut [u8]| {
            for (rise, pixel) in rises.as_chunks_mut().0.iter_mut().zip(pixels.as_chunks::<16>().0) {
                let [red, _, _, alpha]: [f32; 4] = bytemuck::cast(*pixel);
                *rise = if alpha > 0.0 { red } else { f32::NEG_INFINITY }.to_ne_bytes();
            }
        };
        let options = OutputOptions { threads: NonZero::new(rayon::current_num_threads()), ..OutputOptions::default() };
        paint_rows(&renderer, PixelFormat::LinearRgbaF32, &options, rows, &store, &mut no_progress)?;
        Ok(Self { frame, rises })
    }

    /// The index of the cell at a place.
    pub fn cell(&self, place: DVec2) -> Option<usize> {
        let (width, height) = (self.frame.size.width, self.frame.size.height);
        let is_inside = place.x >= 0.0 && place.y >= 0.0 && place.x < width.into() && place.y < height.into();
        is_inside.then(|| place.y as usize * width as usize + place.x as usize)
    }

    pub fn height(&self, place: DVec2) -> f64 {
        self.cell(place).map_or(f64::NEG_INFINITY, |cell| f64::from(self.rises[cell]) + self.frame.heights[0])
    }

    /// The heights between which nearly all that shows lies, so that one mast or pit does not use up a ramp.
    pub fn usual_heights(&self) -> [f64; 2] {
        let mut rises: Vec<_> = self.rises.iter().copied().filter(|rise| rise.is_finite()).collect();
        rises.sort_unstable_by(f32::total_cmp);
        let at = |share: f64| rises.get((share * rises.len() as f64) as usize).copied().unwrap_or_default();
        [0.005, 0.995].map(|share| f64::from(at(share)) + self.frame.heights[0])
    }
}
