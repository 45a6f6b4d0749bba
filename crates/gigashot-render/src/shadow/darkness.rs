//! Which samples of a bin are in shadow.

use gigashot_lanes::{I, Simd};

use crate::{
    fragments::{Layout, Packet},
    grid::{STAMPS, Sixteen},
};

/// For each pixel, a bit for each sample in shadow.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Darkness {
    pixels: [Sixteen<i32>; STAMPS],
    /// For each stamp, whether any bit may be set.
    is_touched: [bool; STAMPS],
}

impl Default for Darkness {
    fn default() -> Self {
        Self { pixels: [[0; 16]; STAMPS], is_touched: [false; STAMPS] }
    }
}

impl Darkness {
    pub(super) fn clear(&mut self) {
        if self.is_touched != [false; STAMPS] {
            self.pixels.fill([0; 16]);
            self.is_touched.fill(false);
        }
    }

    /// A stamp's pixels, to be darkened.
    #[inline(always)]
    pub(super) fn stamp(&mut self, stamp: usize) -> &mut Sixteen<i32> {
        self.is_touched[stamp % STAMPS] = true;
        &mut self.pixels[stamp % STAMPS]
    }

    /// The bits of each fragment's pixel, unless none is set.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, packet: &Packet) -> Option<I<S>> {
        if packet.layout != Layout::Loose {
            return if self.is_touched[packet.stamp()] {
                Some(I::new(simd, self.pixels[packet.stamp()]))
            } else {
                None
            };
        }
        let dark = I::new(simd, packet.pixels).gather(self.pixels.as_flattened());
        if dark.eq(0).all() { None } else { Some(dark) }
    }
}
