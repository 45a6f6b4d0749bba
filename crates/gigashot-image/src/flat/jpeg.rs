//! A JPEG file, joined from strips at restart markers.

use std::io::Write;

use super::Bands;
use crate::codec::icc;
use crate::codec::jpeg::{self, Chroma};
use crate::destination::Destination;
use crate::schedule::Job;
use crate::{Dpi, OutputError, OutputOptions, Quality, Size};

/// Whole rows of coding units, with or without subsampled colour.
pub const STRIP_ROWS: u32 = 16;

const SIZE: u8 = 0xc0;
const RESTART: u8 = 0xd0;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;
const JFIF: u8 = 0xe0;
const PROFILE: u8 = 0xe2;

pub fn write(
    bands: Bands,
    job: &mut Job<'_, '_>,
    options: &OutputOptions,
    file: &mut Destination,
) -> Result<(), OutputError> {
    let (size, quality) = (job.schedule.region.size(), options.quality.unwrap_or_default());
    // Halved colour shows on a render's sharp edges, so only a small file is worth it.
    let (chroma, unit) = if quality >= Quality::default() { (Chroma::Yuv444, 8) } else { (Chroma::Yuv420, 16) };
    let units_a_strip = size.width.div_ceil(unit) * (STRIP_ROWS / unit);
    let mut strips = 0_u32;
    bands.run(
        job,
        |chunk| Ok(jpeg::encode(chunk.pixels(), quality, chroma, chunk.scratch, chunk.out)?),
        |(), strip| {
            let (segments, scan) = split(strip);
            match strips {
                0 => file.write_all(&header(&segments, size, units_a_strip as u16, options.dpi))?,
                _ => file.write_all(&[0xff, RESTART + ((strips - 1) % 8) as u8])?,
            }
            strips += 1;
            Ok(file.write_all(scan)?)
        },
    )?;
    Ok(file.write_all(&[0xff, END])?)
}

/// The marker and body of each segment of a whole file, and the coded data that follows them.
fn split(file: &[u8]) -> (Vec<(u8, &[u8])>, &[u8]) {
    let (mut segments, mut rest) = (Vec::new(), &file[2..file.len() - 2]);
    while segments.last().is_none_or(|&(marker, _)| marker != SCAN) {
        let end = 2 + usize::from(u16::from_be_bytes([rest[2], rest[3]]));
        segments.push((rest[1], &rest[4..end]));
        rest = &rest[end..];
    }
    (segments, rest)
}

/// The first strip's header, made to speak for the whole image.
fn header(segments: &[(u8, &[u8])], size: Size, restart_interval: u16, dpi: Option<Dpi>) -> Vec<u8> {
    let mut header = vec![0xff, 0xd8];
    let mut add = |marker: u8, parts: &[&[u8]]| {
        let body = parts.concat();
        header.extend([&[0xff, marker][..], &(body.len() as u16 + 2).to_be_bytes(), &body].concat());
    };
    let density = dpi.map_or(1, |dpi| dpi.get().round() as u16).to_be_bytes();
    add(JFIF, &[b"JFIF\0\x01\x02", &[dpi.is_some().into()], &density, &density, &[0, 0]]);
    add(PROFILE, &[b"ICC_PROFILE\0\x01\x01", &icc::srgb()]);
    for &(marker, body) in segments {
        match marker {
            JFIF => {}
            SIZE => add(SIZE, &[&body[..1], &(size.height as u16).to_be_bytes(), &body[3..]]),
            SCAN => {
                add(RESTART_INTERVAL, &[&restart_interval.to_be_bytes()]);
                add(SCAN, &[body]);
            }
            _ => add(marker, &[body]),
        }
    }
    header
}
