//! Pictures that are a function of position.

use std::path::Path;

use gigashot_image::{
    OnProgress, Output, OutputError, OutputOptions, Painter, PixelFormat, PixelsMut, Region, Size, Source, SourceError,
};
use gigashot_lanes::{F, Isa, LANES, Simd, dispatch, srgb};

/// A picture of any size, given 16 pixels at a time.
pub trait PixelFunction: Sync {
    /// Whether the fourth value of [`Self::colour`] is opacity. If not, it is ignored.
    const HAS_ALPHA: bool = false;

    /// sRGB-encoded red, green and blue, and straight alpha, at pixel centres. `u` runs from 0 at the picture's left
    /// edge to 1 at its right, and `v` from top to bottom. Values are clamped to 0..=1, and NaN counts as 0.
    ///
    /// Mark it, and all that it calls, `#[inline(always)]`: otherwise it is some fifty times slower.
    fn colour<S: Simd>(&self, u: F<S>, v: F<S>) -> [F<S>; 4];
}

/// A [`PixelFunction`] at one size: a [`Source`].
pub struct Procedural<'a, P> {
    function: &'a P,
    size: Size,
    isa: Isa,
}

impl<'a, P: PixelFunction> Procedural<'a, P> {
    /// Fails only if `GIGASHOT_SIMD` names an instruction set that this CPU lacks.
    pub fn new(function: &'a P, size: Size) -> Result<Self, OutputError> {
        Ok(Self { function, size, isa: Isa::selected().map_err(|error| OutputError::Usage(error.to_string()))? })
    }

    /// Writes it to `path`, whose extension picks the format. The output appears only when it is whole.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        options: &OutputOptions,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(), OutputError> {
        Output::plan(path, self.size, P::HAS_ALPHA, options)?.save_once(self, on_progress)
    }

    #[inline(always)]
    fn shade<S: Simd>(&self, simd: S, format: PixelFormat, region: Region, target: &mut PixelsMut<'_>) {
        let centres = F::new(simd, std::array::from_fn(|lane| lane as f32 + 0.5));
        let across = 1.0 / self.size.width as f32;
        for y in 0..region.height {
            let v = F::splat(simd, ((region.y + y) as f32 + 0.5) / self.size.height as f32);
            for (x, out) in (region.x..).step_by(LANES).zip(target.row(y as usize).chunks_mut(LANES * format.bytes())) {
                let mut colour = self.function.colour((centres + x as f32) * across, v);
                if !P::HAS_ALPHA {
                    colour[3] = F::splat(simd, 1.0);
                }
                for channel in &mut colour {
                    *channel = channel.clamp(0.0, 1.0);
                }
                format.store(encode(colour, format), out);
            }
        }
    }
}

/// To the format's own numbers.
#[inline(always)]
fn encode<S: Simd>(mut colour: [F<S>; 4], format: PixelFormat) -> [F<S>; 4] {
    if format == PixelFormat::LinearRgbaF32 {
        let [red, green, blue, alpha] = colour;
        return [srgb::decode(red) * alpha, srgb::decode(green) * alpha, srgb::decode(blue) * alpha, alpha];
    }
    for channel in &mut colour {
        *channel = *channel * if format.depth() == 1 { 255.0 } else { 65535.0 } + 0.5;
    }
    colour
}

impl<P: PixelFunction> Source for Procedural<'_, P> {
    fn size(&self) -> Size {
        self.size
    }

    fn has_alpha(&self) -> bool {
        P::HAS_ALPHA
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(self)
    }
}

impl<P: PixelFunction> Painter for &Procedural<'_, P> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        match target.format() {
            // Surfaces take this format, so it gets a kernel with no choices left in it.
            PixelFormat::Rgba8 => dispatch!(self.isa, simd => self.shade(simd, PixelFormat::Rgba8, region, target)),
            format => dispatch!(self.isa, simd => self.shade(simd, format, region, target)),
        }
        Ok(())
    }
}
