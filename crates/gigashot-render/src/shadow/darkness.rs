//! Which samples of a bin are in shadow.

use gigashot_lanes::{I, Simd};

use crate::{
    fragments::{Layout, Packet},
    grid::{STAMPS, Sixteen, add_stamp, has_stamp, set_bits},
};

/// For each pixel, a bit for each sample in shadow.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Darkness {
    pixels: [Sixteen<i32>; STAMPS],
    /// For each block, a bit for each stamp in which any bit may be set,
    touched: Sixteen<u16>,
    /// and for each that is one surface and dark all over. Those have no bits set.
    covered: Sixteen<u16>,
}

impl Default for Darkness {
    fn default() -> Self {
        Self { pixels: [[0; 16]; STAMPS], touched: [0; 16], covered: [0; 16] }
    }
}

impl Darkness {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        for (stamps, touched) in self.pixels.chunks_exact_mut(16).zip(self.touched) {
            set_bits(touched.into()).for_each(|stamp| stamps[stamp] = [0; 16]);
        }
        (self.touched, self.covered) = Default::default();
    }

    /// A stamp's pixels, to be darkened.
    #[inline(always)]
    pub(super) fn stamp(&mut self, stamp: usize) -> &mut Sixteen<i32> {
        add_stamp(&mut self.touched, stamp);
        &mut self.pixels[stamp % STAMPS]
    }

    /// Darkens those of a block's stamps whose bits are set. Each must be one surface.
    #[inline(always)]
    pub(super) fn cover(&mut self, block: usize, stamps: u32) {
        self.covered[block] |= stamps as u16;
    }

    /// A bit for each of a block's stamps that is dark all over, and for each that may be in part.
    #[inline(always)]
    pub fn of_block(&self, block: usize) -> [u32; 2] {
        [self.covered[block].into(), self.touched[block].into()]
    }

    /// The bits of each fragment's pixel, unless none is set.
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, packet: &Packet) -> Option<I<S>> {
        if packet.layout != Layout::Loose {
            let stamp = packet.stamp();
            return if has_stamp(&self.covered, stamp) {
                Some(I::splat(simd, -1))
            } else if has_stamp(&self.touched, stamp) {
                Some(I::new(simd, self.pixels[stamp]))
            } else {
                None
            };
        }
        let dark = I::new(simd, packet.pixels).gather(self.pixels.as_flattened());
        if dark.eq(0).all() { None } else { Some(dark) }
    }
}
