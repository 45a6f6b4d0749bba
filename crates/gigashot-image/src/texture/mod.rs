//! Game textures: a full chain of mip levels in a DDS or KTX2 file.

mod bleed;
mod dds;
mod format;
mod ktx;

use std::io::Write;
use std::ops::Range;
use std::{fmt, iter};

pub use format::TextureFormat;

use crate::buffer::Buffer;
use crate::codec::{Scratch, bc1, bc7};
use crate::flat::Bands;
use crate::light::{self, mip};
use crate::pixels::Pixels;
use crate::schedule::Job;
use crate::{Format, OutputError, OutputOptions, Packer, Size, budget, held};

/// All that decides a texture file's layout, and so its length.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    container: Format,
    format: TextureFormat,
    size: Size,
    is_transparent: bool,
    dither: bool,
}

/// The start of a file, and where each level lies after it.
struct Contents {
    header: Vec<u8>,
    /// From the largest level to the smallest.
    places: Vec<Range<u64>>,
}

impl Texture {
    /// Chooses the pixel format: the one that was asked for, or else the best that fits.
    pub fn plan(container: Format, size: Size, has_alpha: bool, options: &OutputOptions) -> Result<Self, OutputError> {
        use TextureFormat::{Bc1, Bc7, Rgba8888};
        let formats = match options.pixel_format {
            Some(format) => &[format][..],
            None if options.max_bytes.is_none() && has_whole_blocks(size) => &[Bc7],
            // BC7 is about as faithful as 16 bits a pixel in half the room, and few GPUs take 24.
            None => &[Rgba8888, Bc7, Bc1],
        };
        let texture = |format| Self { container, format, size, is_transparent: has_alpha, dither: options.dither };
        let Some(most) = options.max_bytes else { return Ok(texture(formats[0])) };
        let textures = formats.iter().copied().map(texture);
        textures.clone().find(|texture| texture.length() <= most.0).ok_or_else(|| {
            let least = textures.min_by_key(Self::length).expect("there is a format");
            budget::too_large(most, least.length(), format_args!("{container} in {}", least.format))
        })
    }

    /// What holding every level takes.
    pub fn memory(&self) -> u64 {
        self.sizes().map(|size| 4 * size.area()).sum()
    }

    /// Who will not load the file.
    pub fn note(&self) -> Option<String> {
        (self.format.packed().is_none() && !has_whole_blocks(self.size)).then(|| {
            let Self { format, size, .. } = self;
            format!("Direct3D 11 and WebGPU load {format} only if both sides are multiples of 4, and this is {size}")
        })
    }

    fn sizes(&self) -> impl Iterator<Item = Size> {
        iter::successors(Some(self.size), |&size| (size.area() > 1).then(|| mip::next_size(size)))
    }

    fn contents(&self) -> Contents {
        if self.container == Format::Dds { dds::contents(self) } else { ktx::contents(self) }
    }

    fn length(&self) -> u64 {
        self.contents().places.iter().map(|place| place.end).max().expect("there is a level")
    }

    pub fn write(
        &self,
        bands: Bands,
        job: &mut Job<'_, '_>,
        file: &mut (impl Write + Send),
    ) -> Result<(), OutputError> {
        held::with_picture(bands, job, |picture, job| {
            let smaller = self.reduce(picture, job)?;
            let levels = iter::once(picture.bytes).chain(smaller.iter().map(Vec::as_slice)).zip(self.sizes());
            let levels = Vec::from_iter(levels.map(|(bytes, size)| Pixels { bytes, size, ..picture }));
            let mean =
                levels.iter().rev().find_map(|level| level.bytes.as_chunks().0.iter().find(|pixel| pixel[3] > 0));
            let mean = mean.copied().unwrap_or_default();

            let Contents { header, places } = self.contents();
            let mut levels = Vec::from_iter(places.into_iter().zip(levels));
            levels.sort_by_key(|(place, _)| place.start);
            file.write_all(&header)?;
            let mut written = header.len() as u64;
            for (place, level) in levels {
                file.write_all(&vec![0; (place.start - written) as usize])?;
                written = place.end;
                let encode = |rows, scratch: &mut Scratch, out: &mut Buffer| {
                    self.encode(level, rows, mean, scratch, out);
                    Ok(())
                };
                let write = |(), bytes: &[u8]| Ok(file.write_all(bytes)?);
                held::for_strips(job, level.size.height, strip_rows(level.size), encode, write)?;
            }
            Ok(())
        })
    }

    /// The pixels of every level but the first.
    fn reduce(&self, picture: Pixels<'_>, job: &mut Job<'_, '_>) -> Result<Vec<Vec<u8>>, OutputError> {
        let mut levels: Vec<Vec<u8>> = Vec::new();
        for (size, next) in self.sizes().zip(self.sizes().skip(1)) {
            let level = Pixels { size, bytes: levels.last().map_or(picture.bytes, Vec::as_slice), ..picture };
            let mut bytes = Vec::with_capacity(4 * next.area() as usize);
            let reduce = |rows, scratch: &mut Scratch, out: &mut Buffer| {
                mip::next_rows(scratch.isa, level, rows, out);
                Ok(())
            };
            held::for_strips(job, next.height, strip_rows(next), reduce, |(), rows| Ok(bytes.write_all(rows)?))?;
            levels.push(bytes);
        }
        Ok(levels)
    }

    fn encode(&self, level: Pixels<'_>, rows: Range<u32>, mean: [u8; 4], scratch: &mut Scratch, out: &mut Buffer) {
        let (top, mut strip) = (rows.start, level.slice(rows.clone()));
        if self.is_transparent {
            let shown = scratch.resized.reset(strip.bytes.len());
            match self.format.packed() {
                Some(format) if !format.has_alpha() => {
                    let over_white = light::flatten(strip, &mut scratch.filtered).bytes.as_chunks().0;
                    for (out, &[red, green, blue]) in shown.as_chunks_mut().0.iter_mut().zip(over_white) {
                        *out = [red, green, blue, 255];
                    }
                }
                _ => bleed::copy_rows(level, rows, mean, shown.as_chunks_mut().0),
            }
            strip.bytes = shown;
        }
        let out = out.grow(self.format.length(strip.size) as usize);
        if let Some(format) = self.format.packed() {
            let packer = Packer { format, dither: self.dither, isa: scratch.isa };
            for (y, out) in (0..).zip(out.chunks_exact_mut(strip.size.width as usize * format.bytes())) {
                packer.pack(strip.row(y), [0, top + y], out);
            }
        } else if self.format == TextureFormat::Bc1 {
            bc1::encode(scratch.isa, &blocks(strip), out);
        } else {
            bc7::encode(&blocks(strip), out);
        }
    }
}

impl fmt::Display for Texture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {} mip levels, {} bytes", self.format, self.sizes().count(), self.length())
    }
}

fn has_whole_blocks(size: Size) -> bool {
    size.width.is_multiple_of(4) && size.height.is_multiple_of(4)
}

/// Whole rows of blocks, few enough that the threads share a small level evenly.
fn strip_rows(size: Size) -> u32 {
    (1_u32 << 13).div_ceil(size.width).next_multiple_of(4)
}

/// Cuts pixels into blocks. The last row and column fill what lies past the edge.
fn blocks(pixels: Pixels<'_>) -> Vec<bc1::Texels> {
    let Size { width, height } = pixels.size;
    let across = width.div_ceil(4) as usize;
    let mut blocks = vec![[[0; 4]; 16]; across * height.div_ceil(4) as usize];
    for y in 0..height.next_multiple_of(4) {
        let (runs, rest) = pixels.row(y.min(height - 1)).as_chunks::<4>().0.as_chunks::<4>();
        let last = rest.last().map(|last| std::array::from_fn(|x| *rest.get(x).unwrap_or(last)));
        for (block, run) in blocks[y as usize / 4 * across..].iter_mut().zip(runs.iter().chain(&last)) {
            block.as_chunks_mut().0[y as usize % 4] = *run;
        }
    }
    blocks
}
