//! The colours of shapes.

use gigashot_lanes::srgb;

/// Red, green and blue in sRGB, and straight alpha, each from 0 to 1: a CSS colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [f32; 4]);

impl Colour {
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0);
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xffffff);

    /// The opaque colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
    }

    /// The same colour at another opacity.
    pub const fn with_alpha(self, alpha: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], alpha])
    }

    /// As premultiplied linear light. NaN counts as zero.
    pub(crate) fn light(self) -> [f32; 4] {
        let [red, green, blue, alpha] = self.0.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 });
        let [red, green, blue] = [red, green, blue].map(|value| srgb::decode_exact(value.into()) as f32 * alpha);
        [red, green, blue, alpha]
    }
}
