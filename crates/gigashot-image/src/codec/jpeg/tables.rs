//! The example tables of ITU-T T.81, Annex K, which nearly every JPEG uses. Luma comes first in each pair.

use std::sync::LazyLock;

use crate::Quality;

/// Where in a block, row by row, each coefficient in coding order lies.
pub const ZIGZAG: [usize; 64] = {
    let (mut order, mut next, mut diagonal) = ([0; 64], 0, 0);
    while diagonal < 15 {
        let mut step = 0;
        while step <= diagonal {
            let row = if diagonal % 2 == 1 { step } else { diagonal - step };
            if row < 8 && diagonal - row < 8 {
                order[next] = 8 * row + diagonal - row;
                next += 1;
            }
            step += 1;
        }
        diagonal += 1;
    }
    order
};

#[rustfmt::skip]
const STEPS: [[u8; 64]; 2] = [
    [
        16, 11, 10, 16, 24, 40, 51, 61,       12, 12, 14, 19, 26, 58, 60, 55,
        14, 13, 16, 24, 40, 57, 69, 56,       14, 17, 22, 29, 51, 87, 80, 62,
        18, 22, 37, 56, 68, 109, 103, 77,     24, 35, 55, 64, 81, 104, 113, 92,
        49, 64, 78, 87, 103, 121, 120, 101,   72, 92, 95, 98, 112, 100, 103, 99,
    ],
    [
        17, 18, 24, 47, 99, 99, 99, 99,       18, 21, 26, 66, 99, 99, 99, 99,
        24, 26, 56, 99, 99, 99, 99, 99,       47, 66, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,       99, 99, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,       99, 99, 99, 99, 99, 99, 99, 99,
    ],
];

/// The quantiser's steps in coding order, scaled as libjpeg does, so that a quality means what people expect.
pub fn steps(quality: Quality) -> [[u8; 64]; 2] {
    let quality = u32::from(quality.get());
    let percent = if quality < 50 { 5000 / quality } else { 200 - 2 * quality };
    STEPS.map(|steps| ZIGZAG.map(|at| ((u32::from(steps[at]) * percent + 50) / 100).clamp(1, 255) as u8))
}

pub struct Huffman {
    /// How many codes have each length from 1 to 16, and then the symbols in order: the form in the file.
    pub definition: Vec<u8>,
    /// By symbol: the code, shifted up to leave room for the value that follows it, and the length of both.
    pub codes: [(u32, u32); 256],
}

impl Huffman {
    fn new(of_length: [u8; 16], symbols: &[u8]) -> Self {
        let (mut codes, mut code, mut rest) = ([(0, 0); 256], 0, symbols.iter());
        for (length, count) in (1..).zip(of_length) {
            for &symbol in rest.by_ref().take(count.into()) {
                codes[usize::from(symbol)] = (code << (symbol & 15), length + u32::from(symbol & 15));
                code += 1;
            }
            code *= 2;
        }
        Self { definition: [&of_length, symbols].concat(), codes }
    }

    /// After the `common` symbols come all the other pairs of a run and a size, in order.
    fn for_ac(of_length: [u8; 16], common: &[u8]) -> Self {
        let rare = (0..=255).filter(|symbol| (1..=10).contains(&(symbol & 15)) && !common.contains(symbol));
        Self::new(of_length, &Vec::from_iter(common.iter().copied().chain(rare)))
    }
}

/// The codes for the mean of a block (DC), and for the rest (AC).
pub static HUFFMAN: LazyLock<[[Huffman; 2]; 2]> = LazyLock::new(|| {
    let sizes = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
    let luma = b"\x01\x02\x03\x00\x04\x11\x05\x12\x21\x31\x41\x06\x13\x51\x61\x07\x22\x71\x14\x32\x81\x91\xa1\x08\x23\
                 \x42\xb1\xc1\x15\x52\xd1\xf0\x24\x33\x62\x72\x82";
    let chroma = b"\x00\x01\x02\x03\x11\x04\x05\x21\x31\x06\x12\x41\x51\x07\x61\x71\x13\x22\x32\x81\x08\x14\x42\x91\
                   \xa1\xb1\xc1\x09\x23\x33\x52\xf0\x15\x62\x72\xd1\x0a\x16\x24\x34\xe1\x25\xf1";
    [
        [
            Huffman::new([0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], &sizes),
            Huffman::for_ac([0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125], luma),
        ],
        [
            Huffman::new([0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0], &sizes),
            Huffman::for_ac([0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119], chroma),
        ],
    ]
});
