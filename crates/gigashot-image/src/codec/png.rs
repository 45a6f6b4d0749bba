//! PNG, encoded in independent runs of rows that join into one zlib stream.

use std::io::{self, Write};
use std::ops::Range;

use super::deflate::{Adler, ZLIB_HEADER};
use super::{Scratch, subtract};
use crate::buffer::Buffer;
use crate::pixels::Pixels;
use crate::{Compression, Dpi, PixelFormat, Size};

/// What comes before and after the rows.
pub struct Stream(Adler);

impl Stream {
    pub fn begin(size: Size, format: PixelFormat, dpi: Option<Dpi>, out: &mut impl Write) -> io::Result<Self> {
        Self::start(size, [8 * format.depth() as u8, if format.has_alpha() { 6 } else { 2 }], &[], dpi, out)
    }

    /// For rows from [`encode_indices`].
    pub fn begin_indexed(size: Size, palette: &[[u8; 4]], dpi: Option<Dpi>, out: &mut impl Write) -> io::Result<Self> {
        Self::start(size, [index_bits(palette.len()) as u8, 3], palette, dpi, out)
    }

    fn start(
        size: Size,
        [bits, kind]: [u8; 2],
        palette: &[[u8; 4]],
        dpi: Option<Dpi>,
        out: &mut impl Write,
    ) -> io::Result<Self> {
        out.write_all(b"\x89PNG\r\n\x1a\n")?;
        let kind = [bits, kind, 0, 0, 0];
        write_chunk(b"IHDR", &[&size.width.to_be_bytes()[..], &size.height.to_be_bytes(), &kind].concat(), out)?;
        write_chunk(b"sRGB", &[0], out)?;
        if let Some(per_metre) = dpi.map(|dpi| dpi.per_metre().to_be_bytes()) {
            write_chunk(b"pHYs", &[&per_metre[..], &per_metre, &[1]].concat(), out)?;
        }
        if !palette.is_empty() {
            write_chunk(
                b"PLTE",
                &Vec::from_iter(palette.iter().flat_map(|&[red, green, blue, _]| [red, green, blue])),
                out,
            )?;
        }
        if let Some(last) = palette.iter().rposition(|entry| entry[3] < 255) {
            write_chunk(b"tRNS", &Vec::from_iter(palette[..=last].iter().map(|entry| entry[3])), out)?;
        }
        write_chunk(b"IDAT", &ZLIB_HEADER, out)?;
        Ok(Self(Adler::of(&[])))
    }

    /// Counts in the next result of [`encode_rows`].
    pub fn add(&mut self, sum: Adler) {
        self.0.append(sum);
    }

    pub fn end(self, out: &mut impl Write) -> io::Result<()> {
        write_chunk(b"IDAT", &self.0.trailer(), out)?;
        write_chunk(b"IEND", &[], out)
    }
}

fn write_chunk(kind: &[u8; 4], data: &[u8], out: &mut impl Write) -> io::Result<()> {
    let body = [kind, data].concat();
    out.write_all(&[&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat())
}

/// Appends a whole file.
pub fn encode(pixels: Pixels<'_>, effort: Compression, scratch: &mut Scratch, out: &mut Buffer) -> io::Result<()> {
    let mut stream = Stream::begin(pixels.size, pixels.format, None, out)?;
    stream.add(encode_rows(pixels, 0..pixels.size.height, effort, scratch, out));
    stream.end(out)
}

/// Appends some rows of `band` as one IDAT chunk.
pub fn encode_rows(
    band: Pixels<'_>,
    rows: Range<u32>,
    effort: Compression,
    scratch: &mut Scratch,
    out: &mut Buffer,
) -> Adler {
    let filtered = scratch.filtered.reset(rows.len() * (band.stride() + 1));
    for (y, line) in rows.zip(filtered.chunks_exact_mut(band.stride() + 1)) {
        filter(band.row(y), y.checked_sub(1).map(|above| band.row(above)), band.format, line);
    }
    deflate_lines(effort, scratch, out)
}

fn index_bits(entries: usize) -> usize {
    (entries.max(2).next_power_of_two().ilog2() as usize).next_power_of_two()
}

/// Appends rows of indices into a palette of so many `entries` as one IDAT chunk, unfiltered.
pub fn encode_indices(
    indices: &[u8],
    width: u32,
    entries: usize,
    effort: Compression,
    scratch: &mut Scratch,
    out: &mut Buffer,
) -> Adler {
    let bits = index_bits(entries);
    scratch.filtered.clear();
    for row in indices.chunks_exact(width as usize) {
        let line = scratch.filtered.grow(1 + (row.len() * bits).div_ceil(8));
        line[0] = 0;
        for (byte, indices) in line[1..].iter_mut().zip(row.chunks(8 / bits)) {
            *byte = indices.iter().zip(1..).fold(0, |byte, (index, place)| byte | index << (8 - bits * place));
        }
    }
    deflate_lines(effort, scratch, out)
}

/// Appends the lines in `scratch` as one IDAT chunk.
fn deflate_lines(effort: Compression, scratch: &mut Scratch, out: &mut Buffer) -> Adler {
    let (filtered, start) = (&*scratch.filtered, out.len());
    out.push(b"\0\0\0\0IDAT");
    scratch.deflater.piece(filtered, effort, out);
    let length = (out.len() - start - 8) as u32;
    out[start..start + 4].copy_from_slice(&length.to_be_bytes());
    let crc = crc32fast::hash(&out[start + 4..]);
    out.push(&crc.to_be_bytes());
    Adler::of(filtered)
}

/// Predicts from above; but from the left in a band's first row, so that no band waits for another.
fn filter(row: &[u8], above: Option<&[u8]>, format: PixelFormat, line: &mut [u8]) {
    const SUB: u8 = 1;
    const UP: u8 = 2;
    let (kind, line) = line.split_first_mut().expect("a line starts with its filter");
    if let Some(above) = above {
        *kind = UP;
        subtract(row, above, line);
    } else {
        *kind = SUB;
        let step = format.bytes();
        line[..step].copy_from_slice(&row[..step]);
        subtract(&row[step..], row, &mut line[step..]);
    }
    // Filters work byte by byte, so the order of bytes can be put right afterwards.
    if format.depth() == 2 {
        for pair in line.as_chunks_mut().0 {
            *pair = u16::from_ne_bytes(*pair).to_be_bytes();
        }
    }
}
