//! Canonical prefix codes, sent lowest bit first, as deflate and lossless WebP both use them.

/// Packs bits into memory that has room for them and for eight bytes more.
pub struct Bits<'a> {
    out: &'a mut [u8],
    bytes: usize,
    pending: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out, bytes: 0, pending: 0, count: 0 }
    }

    /// Adds bits without storing them: at most 56 between two calls of [`Self::flush`].
    #[inline(always)]
    pub fn add(&mut self, value: u64, count: u32) {
        self.pending |= value << self.count;
        self.count += count;
    }

    #[inline(always)]
    pub fn flush(&mut self) {
        self.out[self.bytes..self.bytes + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.bytes += self.count as usize / 8;
        self.pending >>= self.count & 56;
        self.count &= 7;
    }

    #[inline(always)]
    pub fn put(&mut self, value: u64, count: u32) {
        self.add(value, count);
        self.flush();
    }

    /// Sixteen values of up to 56 bits each, with one check of the room, which must be 136 bytes.
    #[inline(always)]
    pub fn put_sixteen(&mut self, value_and_count: impl Fn(usize) -> (u64, u32)) {
        let mut near = Bits { out: &mut self.out[self.bytes..][..136], bytes: 0, ..*self };
        for pair in 0..8 {
            let ((mut value, mut count), (next, more)) = (value_and_count(2 * pair), value_and_count(2 * pair + 1));
            near.bytes %= 128;
            // Most pairs fit one store.
            if count + more <= 56 {
                (value, count) = (value | next << count, count + more);
            } else {
                near.put(value, count);
                (value, count) = (next, more);
            }
            near.put(value, count);
        }
        (self.bytes, self.pending, self.count) = (self.bytes + near.bytes, near.pending, near.count);
    }

    #[inline(always)]
    pub fn code(&mut self, code: Code) {
        self.put(code.bits.into(), code.length.into());
    }

    /// How many bits have been written. The rest of the last byte is zero.
    pub fn finish(mut self) -> usize {
        self.flush();
        8 * self.bytes + self.count as usize
    }
}

/// One symbol's code.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u16,
    pub length: u16,
}

impl Code {
    /// The bits and the length of this code followed by `next`.
    #[inline(always)]
    pub fn then(self, next: Self) -> (u64, u32) {
        (u64::from(self.bits) | u64::from(next.bits) << self.length, u32::from(self.length) + u32::from(next.length))
    }
}

/// A Huffman code of at most `longest` bits for each symbol that has a count. At least two must have one.
pub fn codes<const N: usize>(counts: &[u32; N], longest: usize) -> [Code; N] {
    let mut leaves = Vec::with_capacity(N);
    leaves.extend(
        (0..N).filter(|&symbol| counts[symbol] > 0).map(|symbol| u64::from(counts[symbol]) << 16 | symbol as u64),
    );
    leaves.sort_unstable();

    // Two queues, both in order of weight: the leaves, then the joins made so far.
    let used = leaves.len();
    let mut weights = Vec::from_iter(leaves.iter().map(|leaf| leaf >> 16));
    let (mut parents, mut leaf, mut join) = (vec![0; 2 * used - 1], 0, used);
    for node in used..2 * used - 1 {
        let mut weight = 0;
        for _ in 0..2 {
            let queue =
                if leaf < used && (join == node || weights[leaf] <= weights[join]) { &mut leaf } else { &mut join };
            parents[*queue] = node;
            weight += weights[*queue];
            *queue += 1;
        }
        weights.push(weight);
    }
    let mut depths = parents;
    for node in (0..2 * used - 2).rev() {
        depths[node] = depths[depths[node]] + 1;
    }

    // Cutting the deep codes overfills the tree. Each step makes room for one: a shorter code gains a sibling.
    let mut of_length = [0_u32; 17];
    depths[..used].iter().for_each(|&depth| of_length[depth.min(longest)] += 1);
    let filled: u32 = (1..=longest).map(|length| of_length[length] << (longest - length)).sum();
    for _ in 1 << longest..filled {
        let shorter = (1..longest).rfind(|&length| of_length[length] > 0).expect("the alphabet fits");
        of_length[shorter] -= 1;
        of_length[shorter + 1] += 2;
        of_length[longest] -= 1;
    }

    let mut codes = [Code::default(); N];
    let lengths = (1..=longest).rev().flat_map(|length| std::iter::repeat_n(length, of_length[length] as usize));
    for (leaf, length) in leaves.iter().zip(lengths) {
        codes[*leaf as u16 as usize].length = length as u16;
    }
    let mut next = [0_u32; 17];
    for length in 1..longest {
        next[length + 1] = (next[length] + of_length[length]) << 1;
    }
    for code in codes.iter_mut().filter(|code| code.length > 0) {
        code.bits = (next[usize::from(code.length)] as u16).reverse_bits() >> (16 - code.length);
        next[usize::from(code.length)] += 1;
    }
    codes
}

/// Sends the lengths of `all` in a code of their own, whose 19 lengths come first, in `order`. `gap` zero bits lie
/// between the two.
pub fn put_lengths(all: &[Code], order: [usize; 19], gap: u32, bits: &mut Bits<'_>) {
    const REPEAT: usize = 16;
    // A length, or 3 to 6 more of the last one. WebP cannot repeat zero in this way.
    let mut tokens = Vec::with_capacity(all.len());
    for run in all.chunk_by(|a, b| a.length == b.length) {
        let length = usize::from(run[0].length);
        tokens.push((length, 0));
        let mut left = run.len() - 1;
        while left > 0 {
            let taken = if length > 0 && left >= 3 { left.min(6) } else { 1 };
            tokens.push(if taken > 1 { (REPEAT, taken - 3) } else { (length, 0) });
            left -= taken;
        }
    }
    let mut counts = [0; 19];
    (counts[0], counts[REPEAT]) = (1, 1);
    tokens.iter().for_each(|&(symbol, _)| counts[symbol] += 1);
    let codes = codes(&counts, 7);
    bits.put(19 - 4, 4);
    order.iter().for_each(|&symbol| bits.put(codes[symbol].length.into(), 3));
    bits.put(0, gap);
    for (symbol, extra) in tokens {
        bits.code(codes[symbol]);
        bits.put(extra as u64, if symbol == REPEAT { 2 } else { 0 });
    }
}
