//! Packs a tile without loss, several times as fast as deflate; a photo shrinks to under half.
//!
//! Each channel becomes its difference from the texel above, less the same difference in green. Each vector of 16
//! texels then keeps only the bits that its largest differences need, so every lane packs in step with the others.

use gigashot_lanes::{I, LANES, Simd};

use crate::texture::layout::TILE_SIDE;

const VECTORS: usize = (TILE_SIDE * TILE_SIDE).div_ceil(LANES);

/// Zeros before a tile's texels, to stand above its first row.
pub const LEAD: usize = TILE_SIDE.next_multiple_of(LANES);

/// The lead, the texels, and the rest of the last vector.
pub type Tile = [i32; LEAD + VECTORS * LANES];

/// Words before the packed bits. They hold four bits for each vector and channel: its width.
const HEADER: usize = VECTORS.div_ceil(2);

/// The low `bits` of each lane.
#[inline(always)]
fn low<S: Simd>(value: I<S>, bits: u32) -> I<S> {
    value & ((1 << bits) - 1)
}

/// Appends a tile whose channels have this many bits. Bits that make no whole channel are dropped.
#[inline(always)]
pub fn pack<S: Simd>(simd: S, tile: &Tile, bits: u32, packed: &mut Vec<i32>) {
    let (header, zero) = (packed.len(), I::splat(simd, 0));
    packed.resize(header + HEADER, 0);
    let (mut pending, mut filled) = (zero, 0);
    for vector in 0..VECTORS {
        let [texels, above] = each!(row in 2 => I::load(simd, tile, LEAD + vector * LANES - row * TILE_SIDE));
        let change = each!(channel in 4 => (texels >> (bits * channel as u32)) - (above >> (bits * channel as u32)));
        // Signs are folded into the lowest bit.
        let folded = each!(channel in 4 => {
            let change = if channel.is_multiple_of(2) { change[channel] - change[1] } else { change[channel] } << (32 - bits);
            if channel == 3 && bits > 8 { zero } else { (change << 1 ^ change >> 31).shr_unsigned(32 - bits) }
        });
        let together = folded[0] | folded[1] << bits | folded[2] << (2 * bits) | folded[3] << (3 * bits);
        let used = together.array().iter().fold(0, |used, &lane| used | lane as u32);
        let (mut code, mut length) = (zero, 0);
        for (channel, folded) in (0..).zip(folded) {
            let width = 32 - (used >> (bits * channel) & ((1 << bits) - 1)).leading_zeros();
            (code, length) = (code | folded << length, length + width);
            packed[header + vector / 2] |= (width << (4 * channel) << (vector % 2 * 16)) as i32;
        }
        pending = pending | code << filled;
        if filled + length >= 32 {
            packed.extend(pending.array());
            pending = code.shr_unsigned(1).shr_unsigned(31 - filled);
        }
        filled = (filled + length) % 32;
    }
    packed.extend(pending.array());
}

/// The inverse of [`pack`]. `packed` must go on for a vector past the tile's end.
#[inline(always)]
pub fn unpack<S: Simd>(simd: S, packed: &[i32], bits: u32, tile: &mut Tile) {
    let mut position = 0;
    for vector in 0..VECTORS {
        let (at, skipped) = (HEADER + position as usize / 32 * LANES, position % 32);
        let mut code =
            I::load(simd, packed, at).shr_unsigned(skipped) | I::load(simd, packed, at + LANES) << 1 << (31 - skipped);
        let widths = packed[vector / 2] as u32 >> (vector % 2 * 16);
        let mut change = [code; 4];
        for (channel, change) in change.iter_mut().enumerate() {
            let width = widths >> (4 * channel) & 15;
            let folded = low(code, width);
            (*change, code, position) = (folded >> 1 ^ -(folded & 1), code.shr_unsigned(width), position + width);
        }
        let above = I::load(simd, tile, LEAD + vector * LANES - TILE_SIDE);
        let [red, green, blue, alpha] = each!(channel in 4 => {
            let change = if channel.is_multiple_of(2) { change[channel] + change[1] } else { change[channel] };
            low((above >> (bits * channel as u32)) + change, bits) << (bits * channel as u32)
        });
        (red | green | blue | alpha).store(tile, LEAD + vector * LANES);
    }
}
