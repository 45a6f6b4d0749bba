//! BC7, through `block_compression`, which is given time only for the blocks that need it.

use std::sync::LazyLock;

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant::BC7};

use super::bc1::Texels;

/// A block's squared error up to which the quick search stands: 3 codes in each colour channel.
const GOOD_ENOUGH: u32 = 16 * 3 * 9;

/// Writes 16 bytes for each block.
pub fn encode(blocks: &[Texels], out: &mut [u8]) {
    for (block, out) in blocks.iter().zip(out.as_chunks_mut().0) {
        *out = if block.iter().all(|texel| *texel == block[0]) { flat(block[0]) } else { search(block) }.to_le_bytes();
    }
}

/// Mode 5 holds any one colour exactly, a step of 21/64 from one 7-bit end towards the other.
fn flat([red, green, blue, alpha]: [u8; 4]) -> u128 {
    static ENDS: LazyLock<[u16; 256]> = LazyLock::new(|| {
        let (mut ends, widen) = ([0; 256], |end: u16| end << 1 | end >> 6);
        for pair in 0..1 << 14 {
            ends[usize::from((43 * widen(pair & 127) + 21 * widen(pair >> 7) + 32) >> 6)] = pair;
        }
        ends
    });
    const EACH_AT_STEP_ONE: u128 = 0x2aaa_aaab;
    let [red, green, blue] = [red, green, blue].map(|value| u128::from(ENDS[usize::from(value)]));
    1 << 5 | red << 8 | green << 22 | blue << 36 | (u128::from(alpha) * 0x101) << 50 | EACH_AT_STEP_ONE << 66
}

fn search(block: &Texels) -> u128 {
    let (pixels, is_opaque) = (block.as_flattened(), block.iter().all(|texel| texel[3] == 255));
    let attempt = |settings| {
        let (mut bytes, mut back) = ([0; 16], [0; 64]);
        compress_rgba8(BC7(settings), pixels, &mut bytes, 4, 4, 16);
        let mut bits = u128::from_le_bytes(bytes);
        // In mode 6 an end's channels share their lowest bit, and the library would let alpha fall to 254.
        if is_opaque && bits.trailing_zeros() == 6 {
            bits |= 0xffff << 49;
        }
        decompress_blocks_as_rgba8(BC7(settings), 4, 4, &bits.to_le_bytes(), &mut back);
        (squared_error(pixels, &back), bits)
    };
    let [quick, thorough] = match is_opaque {
        true => [BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast()],
        false => [BC7Settings::alpha_ultrafast(), BC7Settings::alpha_very_fast()],
    };
    let first = attempt(quick);
    if first.0 <= GOOD_ENOUGH { first.1 } else { first.min(attempt(thorough)).1 }
}

pub fn squared_error(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(block: Texels) -> Texels {
        let (mut bytes, mut back) = ([0; 16], block);
        encode(&[block], &mut bytes);
        decompress_blocks_as_rgba8(BC7(BC7Settings::alpha_fast()), 4, 4, &bytes, back.as_flattened_mut());
        back
    }

    #[test]
    fn flat_blocks_are_exact_and_opaque_ones_stay_opaque() {
        let mut random = fastrand::Rng::with_seed(10);
        for value in 0..=255 {
            let flat = [[value, 255 - value, value ^ 0x55, value ^ 0xa0]; 16];
            assert_eq!(round_trip(flat), flat);
            let rough = [(); 16].map(|()| [random.u8(..=value), random.u8(..=value), value, 255]);
            assert!(round_trip(rough).iter().all(|texel| texel[3] == 255));
        }
    }
}
