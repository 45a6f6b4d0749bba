//! Puts things that lie together, as the light sees them, next to each other.

/// Sorts along a Morton curve and cuts the result into runs of up to 16.
#[derive(Default)]
pub struct Order {
    /// The code in the high half, the index in the low.
    keys: Vec<u64>,
    spare: Vec<u64>,
}

/// Bits of each coordinate.
const BITS: u32 = 12;

impl Order {
    /// Each entry starts with its two coordinates across the light.
    #[inline(always)]
    pub fn sort<T>(&mut self, entries: &[T], place: impl Fn(&T) -> [f32; 2]) {
        let (mut low, mut high) = ([f32::MAX; 2], [f32::MIN; 2]);
        for place in entries.iter().map(&place) {
            low = each!(axis in 2 => if place[axis] < low[axis] { place[axis] } else { low[axis] });
            high = each!(axis in 2 => if place[axis] > high[axis] { place[axis] } else { high[axis] });
        }
        let last = ((1 << BITS) - 1) as f32;
        let scale = last / (high[0] - low[0]).max(high[1] - low[1]).max(1e-20);
        self.keys.clear();
        self.keys.extend(entries.iter().map(&place).enumerate().map(|(index, place)| {
            // Adding 2^23 leaves the rounded integer in the low bits.
            let [x, y] = each!(axis in 2 => ((place[axis] - low[axis]) * scale + 8_388_608.0).to_bits() & 0xFFF);
            u64::from(spread(x) | spread(y) << 1) << 32 | index as u64
        }));

        let mut starts = [[0_u32; 256]; 3];
        for key in &self.keys {
            for (digit, starts) in starts.iter_mut().enumerate() {
                starts[usize::from((key >> (32 + 8 * digit)) as u8)] += 1;
            }
        }
        self.spare.resize(self.keys.len(), 0);
        for (digit, starts) in starts.iter_mut().enumerate() {
            starts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
            for &key in &self.keys {
                let start = &mut starts[usize::from((key >> (32 + 8 * digit)) as u8)];
                self.spare[*start as usize] = key;
                *start += 1;
            }
            std::mem::swap(&mut self.keys, &mut self.spare);
        }
    }

    /// Keeps `count` entries as they are.
    pub fn keep(&mut self, count: usize) {
        self.keys.clear();
        self.keys.extend(0..count as u64);
    }

    /// Runs of entries, each ending at the widest jump that the curve makes within reach. An entry's index is its
    /// low 32 bits.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = &[u64]> {
        let mut rest = &self.keys[..];
        std::iter::from_fn(move || {
            let mut length = rest.len().min(16);
            if let Some(beyond) = rest.get(16) {
                let jump = ((rest[0] ^ beyond) >> 32).checked_ilog2();
                if let Some(bit) = jump {
                    length = rest[..16].iter().filter(|&key| (key ^ rest[0]) >> (32 + bit) == 0).count();
                }
            }
            let run;
            (run, rest) = rest.split_at(length);
            (length > 0).then_some(run)
        })
    }
}

/// Moves bit `i` to bit `2i`.
#[inline(always)]
fn spread(mut bits: u32) -> u32 {
    for (shift, mask) in [(8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)] {
        bits = (bits | bits << shift) & mask;
    }
    bits
}
