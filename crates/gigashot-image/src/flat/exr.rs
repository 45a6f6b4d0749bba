//! An OpenEXR file: scan lines of linear half floats, premultiplied, with ZIP compression.

use std::io::{Seek, SeekFrom, Write};

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::Bands;
use super::bands::Chunk;
use crate::destination::Destination;
use crate::schedule::Job;
use crate::{Compression, Dpi, OutputError, OutputOptions, Size};

/// Set by the compression method.
pub const BLOCK_ROWS: u32 = 16;

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut Destination,
) -> Result<(), OutputError> {
    let (size, effort) = (job.schedule.region.size(), options.compression.unwrap_or_default());
    // Stored in the order of their names: A, B, G, R.
    let channels = &[3, 2, 1, 0][usize::from(!job.source.has_alpha())..];
    let header = header(size, channels, options.dpi);
    let (mut table, mut y) = (Vec::new(), 0_u32);
    let mut offset = header.len() as u64 + 8 * u64::from(size.height.div_ceil(BLOCK_ROWS));
    file.write_all(&header)?;
    file.seek(SeekFrom::Start(offset))?;
    bands.run(
        job,
        |chunk| {
            encode_block(chunk, channels, effort);
            Ok(())
        },
        |(), block| {
            table.extend(offset.to_le_bytes());
            file.write_all([y, block.len() as u32].map(u32::to_le_bytes).as_flattened())?;
            (offset, y) = (offset + 8 + block.len() as u64, y + BLOCK_ROWS);
            Ok(file.write_all(block)?)
        },
    )?;
    file.seek(SeekFrom::Start(header.len() as u64))?;
    Ok(file.write_all(&table)?)
}

fn header(size: Size, channels: &[usize], dpi: Option<Dpi>) -> Vec<u8> {
    const HALF: u32 = 1;
    const ZIP: u8 = 3;
    const REC_709: [f32; 8] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let floats = |floats: &[f32]| words(bytemuck::cast_slice(floats));
    let list = channels.iter().flat_map(|&channel| [vec![b"RGBA"[channel], 0], words(&[HALF, 0, 1, 1])].concat());
    let window = words(&[0, 0, size.width - 1, size.height - 1]);
    let attributes = [
        ("channels", "chlist", list.chain([0]).collect()),
        ("chromaticities", "chromaticities", floats(&REC_709)),
        ("compression", "compression", vec![ZIP]),
        ("dataWindow", "box2i", window.clone()),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", vec![0]),
        ("pixelAspectRatio", "float", floats(&[1.0])),
        ("screenWindowCenter", "v2f", floats(&[0.0, 0.0])),
        ("screenWindowWidth", "float", floats(&[1.0])),
    ];
    let mut header = words(&[20_000_630, 2]);
    for (name, kind, value) in
        attributes.into_iter().chain(dpi.map(|dpi| ("xDensity", "float", floats(&[dpi.get() as f32]))))
    {
        header.extend([format!("{name}\0{kind}\0").into_bytes(), words(&[value.len() as u32]), value].concat());
    }
    header.push(0);
    header
}

fn encode_block(chunk: Chunk<'_>, channels: &[usize], effort: Compression) {
    let (pixels, Chunk { scratch, out, .. }) = (chunk.pixels(), chunk);
    let width = pixels.size.width as usize;
    let count = width * pixels.size.height as usize * channels.len();
    let (mut floats, mut halves) = (vec![0.0; width], vec![f16::ZERO; width]);

    // All low bytes, then all high bytes.
    let (low, high) = scratch.resized.reset(2 * count).split_at_mut(count);
    let lines = (0..pixels.size.height).flat_map(|y| channels.iter().map(move |&channel| (y, channel)));
    for ((y, channel), (low, high)) in lines.zip(low.chunks_exact_mut(width).zip(high.chunks_exact_mut(width))) {
        for (float, pixel) in floats.iter_mut().zip(pixels.row(y).as_chunks::<4>().0.as_chunks::<4>().0) {
            let value = f32::from_ne_bytes(pixel[channel]);
            // An infinity or NaN would spread through every filter in a compositor.
            *float = if value.is_nan() { 0.0 } else { value.clamp(-65504.0, 65504.0) };
        }
        halves.convert_from_f32_slice(&floats);
        for ((half, low), high) in halves.iter().zip(low).zip(high) {
            [*low, *high] = half.to_le_bytes();
        }
    }

    let (split, filtered) = (&scratch.resized, scratch.filtered.reset(2 * count));
    filtered[0] = split[0];
    for ((out, next), last) in filtered[1..].iter_mut().zip(&split[1..]).zip(&split[..]) {
        *out = next.wrapping_sub(*last) ^ 128;
    }
    scratch.deflater.zlib(filtered, effort, out);
    // Readers take a block that is no shorter than its pixels to be uncompressed.
    if out.len() >= 2 * count {
        for (at, pair) in out.reset(2 * count).as_chunks_mut().0.iter_mut().enumerate() {
            *pair = [split[at], split[count + at]];
        }
    }
}
