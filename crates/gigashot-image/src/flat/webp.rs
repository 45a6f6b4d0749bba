//! A WebP file (RFC 9649).
//!
//! Libraries encode only whole images, on one thread, so the lossless form is written here. Each 64 rows are a group
//! with prefix codes of its own. All codes come before all pixels in the file, so the pixels wait in a spool on disk.

use std::io::{self, Read, Seek, Write};

use super::Bands;
use super::bands::Chunk;
use crate::buffer::Buffer;
use crate::codec::prefix::{self, Bits, Code};
use crate::codec::webp::Planes;
use crate::destination::Destination;
use crate::schedule::{Job, Schedule};
use crate::{OutputError, OutputOptions, Size};

pub const GROUP_ROWS: u32 = 64;

/// What the lossy form holds: the planes of the whole picture, and libwebp's tokens.
pub fn memory(size: Size, options: &OutputOptions) -> u64 {
    options.quality.map_or(0, |_| 8 * size.area())
}

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut Destination,
) -> Result<(), OutputError> {
    let Some(quality) = options.quality else { return write_lossless(bands, job, file) };
    let (mut planes, mut bytes) = (Planes::default(), Buffer::default());
    let keep = |strip, _: &[u8]| {
        planes.append(&strip);
        Ok(())
    };
    bands.run(job, |chunk| Ok(Planes::of(chunk.pixels())?), keep)?;
    let Schedule { region, threads, .. } = job.schedule;
    planes.encode(region.size(), (quality, options.compression.unwrap_or_default()), threads, &mut bytes)?;
    Ok(file.write_all(&bytes)?)
}

fn write_lossless(bands: Bands, job: &mut Job<'_, '_>, file: &mut Destination) -> Result<(), OutputError> {
    let (size, has_alpha) = (job.schedule.region.size(), job.schedule.format.has_alpha());
    let mut spool = file.spool()?;
    let (mut groups, mut lengths, mut above, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), Buffer::default());
    bands.run(
        job,
        |chunk| Ok(encode_group(chunk)),
        |group, rest| {
            // The first row is predicted from the group before, or in the top row from the left.
            if groups.is_empty() {
                above = [&[[0, 0, 0, 255]], &group.first_row[..]].concat();
            }
            let residuals =
                Vec::from_iter(group.first_row.iter().zip(&above).map(|(&pixel, &above)| residual(pixel, above)));
            bytes.clear();
            lengths.extend([group.codes.put_pixels(&residuals, &mut bytes), group.bit_length]);
            spool.write_all(&bytes)?;
            above = group.last_row;
            groups.push(group.codes);
            Ok(spool.write_all(rest)?)
        },
    )?;

    let header_bits = header(size, has_alpha, &groups, &mut bytes);
    let length = (header_bits + lengths.iter().sum::<usize>()).div_ceil(8) as u32;
    let sizes = [12 + length.next_multiple_of(2), length].map(u32::to_le_bytes);
    file.write_all(&[&b"RIFF"[..], &sizes[0], b"WEBPVP8L", &sizes[1]].concat())?;
    let mut joiner = Joiner::default();
    joiner.append(&bytes, header_bits, file)?;
    spool.rewind()?;
    for bit_length in lengths {
        spool.read_exact(bytes.reset(bit_length.div_ceil(8)))?;
        joiner.append(&bytes, bit_length, file)?;
    }
    let (last, padding) = (usize::from(joiner.count > 0), length as usize % 2);
    Ok(file.write_all(&[&[joiner.pending][..last], &[0][..padding]].concat())?)
}

/// Writes strings of bits end to end.
#[derive(Default)]
struct Joiner {
    pending: u8,
    count: u32,
    shifted: Buffer,
}

impl Joiner {
    fn append(&mut self, bytes: &[u8], bit_length: usize, file: &mut Destination) -> io::Result<()> {
        let shifted = self.shifted.reset(bytes.len() + 16);
        let mut bits = Bits::new(shifted);
        bits.put(self.pending.into(), self.count);
        let (words, rest) = bytes.split_at(bit_length / 32 * 4);
        words.as_chunks().0.iter().for_each(|word| bits.put(u32::from_le_bytes(*word).into(), 32));
        bits.put(rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), bit_length as u32 % 32);
        let total = bits.finish();
        (self.pending, self.count) = (shifted[total / 8], total as u32 % 8);
        file.write_all(&shifted[..total / 8])
    }
}

type Pixel = [u8; 4];

/// What is left of a pixel after its prediction, and then of its red and blue after its green.
fn residual(pixel: Pixel, prediction: Pixel) -> Pixel {
    let [red, green, blue, alpha] = std::array::from_fn(|channel| pixel[channel].wrapping_sub(prediction[channel]));
    [red.wrapping_sub(green), green, blue.wrapping_sub(green), alpha]
}

/// All of a group but its first row, whose prediction lies in another.
struct Group {
    codes: Box<Codes>,
    bit_length: usize,
    first_row: Vec<Pixel>,
    last_row: Vec<Pixel>,
}

fn encode_group(chunk: Chunk<'_>) -> Group {
    let (pixels, Chunk { scratch, out, .. }) = (chunk.pixels(), chunk);
    let width = pixels.size.width as usize;
    let mut rgba: &[Pixel] = pixels.bytes.as_chunks().0;
    if !pixels.format.has_alpha() {
        let wide = scratch.resized.reset(4 * pixels.size.area() as usize).as_chunks_mut().0;
        wide.iter_mut()
            .zip(pixels.bytes.as_chunks().0)
            .for_each(|(wide, &[red, green, blue])| *wide = [red, green, blue, 255]);
        rgba = wide;
    }
    let residuals = scratch.filtered.reset(4 * (rgba.len() - width)).as_chunks_mut().0;
    for ((out, &pixel), &above) in residuals.iter_mut().zip(&rgba[width..]).zip(rgba) {
        *out = residual(pixel, above);
    }
    let codes = Box::new(Codes::fit(residuals, pixels.format.has_alpha()));
    let bit_length = codes.put_pixels(residuals, out);
    Group { codes, bit_length, first_row: rgba[..width].to_vec(), last_row: rgba[rgba.len() - width..].to_vec() }
}

enum Token {
    Literal(Pixel),
    /// More of the last pixel: a symbol in green's alphabet, and its extra bits.
    Repeat {
        symbol: usize,
        extra: u64,
        extra_bits: u32,
    },
}

#[inline(always)]
fn tokenise(residuals: &[Pixel], mut emit: impl FnMut(Token)) {
    const LONGEST: usize = 4096;
    for run in residuals.chunk_by(|a, b| a == b) {
        emit(Token::Literal(run[0]));
        for beyond_one in run[1..].chunks(LONGEST).map(|copy| copy.len() - 1) {
            let extra_bits = beyond_one.max(2).ilog2() - 1;
            let symbol = 256 + 2 * extra_bits as usize + (beyond_one >> extra_bits);
            emit(Token::Repeat { symbol, extra: beyond_one as u64 & ((1 << extra_bits) - 1), extra_bits });
        }
    }
}

struct Codes {
    green: [Code; 280],
    /// Red, blue and alpha. An opaque picture's alpha takes no bits.
    others: [[Code; 256]; 3],
}

impl Codes {
    fn fit(residuals: &[Pixel], has_alpha: bool) -> Self {
        // Every symbol gets a code, for the sake of the first row.
        let (mut greens, mut others) = ([1; 280], [[1; 256]; 3]);
        tokenise(residuals, |token| match token {
            Token::Literal([red, green, blue, alpha]) => {
                greens[usize::from(green)] += 1;
                others.iter_mut().zip([red, blue, alpha]).for_each(|(counts, value)| counts[usize::from(value)] += 1);
            }
            Token::Repeat { symbol, .. } => greens[symbol] += 1,
        });
        // Four codes of 14 bits fit one write.
        let mut others = others.map(|counts| prefix::codes(&counts, 14));
        if !has_alpha {
            others[2] = [Code::default(); 256];
        }
        Self { green: prefix::codes(&greens, 14), others }
    }

    /// Appends whole bytes, and returns how many of their bits count.
    fn put_pixels(&self, residuals: &[Pixel], out: &mut Buffer) -> usize {
        let mut bits = Bits::new(out.spare(7 * residuals.len() + 16));
        tokenise(residuals, |token| match token {
            Token::Literal(pixel) => {
                let [red, green, blue, alpha] = pixel.map(usize::from);
                for code in [self.green[green], self.others[0][red], self.others[1][blue], self.others[2][alpha]] {
                    bits.add(code.bits.into(), code.length.into());
                }
                bits.flush();
            }
            Token::Repeat { symbol, extra, extra_bits } => {
                bits.code(self.green[symbol]);
                bits.put(extra, extra_bits);
            }
        });
        let bit_length = bits.finish();
        out.advance(bit_length.div_ceil(8));
        bit_length
    }
}

/// Everything before the pixels. Returns how many bits of `out` count.
fn header(size: Size, has_alpha: bool, groups: &[Box<Codes>], out: &mut Buffer) -> usize {
    const FROM_ABOVE: u64 = 2;
    const TO_THE_LEFT: u64 = 1;
    let put_only = |symbol: u64, bits: &mut Bits<'_>| bits.put(0b101 | symbol << 3, 11);
    let put_code = |codes: &[Code], bits: &mut Bits<'_>| {
        bits.put(0, 1);
        prefix::put_lengths(codes, [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 1, bits);
    };
    let across = size.width.div_ceil(GROUP_ROWS);
    out.clear();
    let mut bits = Bits::new(out.spare(1024 + groups.len() * (1200 + 2 * across as usize)));
    bits.put(0x2f | u64::from(size.width - 1) << 8 | u64::from(size.height - 1) << 22 | u64::from(has_alpha) << 36, 40);

    // The green transform; then the predictor, as an image of 512 px blocks that all say the same.
    bits.put(0b101, 3);
    bits.put(0b111_001, 7);
    [FROM_ABOVE, 0, 0, 0, 0].into_iter().for_each(|symbol| put_only(symbol, &mut bits));

    // No more transforms and no colour cache. Then an image whose green gives each 64 px block its group.
    bits.put(0b100 | u64::from(GROUP_ROWS.ilog2() - 2) << 3, 7);
    let numbers = prefix::codes::<280>(&std::array::from_fn(|group| (group < groups.len().max(2)).into()), 14);
    put_code(&numbers, &mut bits);
    (0..4).for_each(|_| put_only(0, &mut bits));
    numbers[..groups.len()].iter().for_each(|&number| (0..across).for_each(|_| bits.code(number)));

    for group in groups {
        put_code(&group.green, &mut bits);
        group.others[..2].iter().for_each(|codes| put_code(codes, &mut bits));
        if has_alpha {
            put_code(&group.others[2], &mut bits)
        } else {
            put_only(0, &mut bits)
        }
        put_only(TO_THE_LEFT, &mut bits);
    }
    let bit_length = bits.finish();
    out.advance(bit_length.div_ceil(8));
    bit_length
}
