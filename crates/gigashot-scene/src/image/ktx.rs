//! KTX2: Basis Universal's ETC1S and UASTC, and plain 8-bit pixels. Only the largest level is read.

use std::{borrow::Cow, io::Read};

use basisu::{DecodeFlags, TargetFormat, Transcoder, uastc::unpack::unpack_uastc};
use ktx2::{Format, Header, LevelIndex, SupercompressionScheme};

use super::codec::Fault;

const DAMAGED: &str = "its KTX2 data is damaged";

/// Colour models in the data format descriptor.
const ETC1S: u8 = 163;
const UASTC: u8 = 166;

#[derive(Clone, Copy)]
enum Layout {
    Etc1s,
    Uastc,
    Rgb,
    Rgba,
}

struct File<'a> {
    header: Header,
    layout: Layout,
    /// The largest level, as it is stored.
    level: &'a [u8],
}

pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2], Fault> {
    Ok(File::open(bytes)?.size())
}

pub(super) fn decode(bytes: &[u8], rgba: &mut [u8]) -> Result<(), Fault> {
    let file = File::open(bytes)?;
    let [width, height] = file.size().map(|side| side as usize);
    match file.layout {
        Layout::Etc1s => {
            // The transcoder needs none of the metadata, and runs off the end of any that is damaged.
            let index = ktx2::Index { kvd_byte_length: 0, ..file.header.index };
            let bytes = [&Header { index, ..file.header }.as_bytes(), &bytes[Header::LENGTH..]].concat();
            let transcoder = Transcoder::new(&bytes).map_err(|_| DAMAGED)?;
            transcoder.transcode_into(0, TargetFormat::Rgba32, DecodeFlags::NONE, rgba).map_err(|_| DAMAGED)?;
        }
        Layout::Uastc => {
            let blocks = file.unpacked(width.div_ceil(4) * height.div_ceil(4) * 16)?;
            let mut rows =
                rgba.as_chunks_mut().0.chunks_mut(width * 4).zip(blocks.as_chunks().0.chunks(width.div_ceil(4)));
            rows.try_for_each(|(pixels, blocks)| unpack_row(blocks, pixels, width)).ok_or(DAMAGED)?;
        }
        Layout::Rgba => rgba.copy_from_slice(&file.unpacked(rgba.len())?),
        Layout::Rgb => {
            let pixels = file.unpacked(width * height * 3)?;
            for (to, &[red, green, blue]) in rgba.as_chunks_mut().0.iter_mut().zip(pixels.as_chunks().0) {
                *to = [red, green, blue, u8::MAX];
            }
        }
    }
    Ok(())
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        let part = |start: u64, length: u64| {
            let rest = usize::try_from(start).ok().and_then(|start| bytes.get(start..));
            rest.and_then(|rest| rest.get(..usize::try_from(length).ok()?)).ok_or("it is cut off")
        };
        let header = Header::from_bytes(part(0, Header::LENGTH as u64)?.try_into()?)?;
        let level = LevelIndex::from_bytes(part(Header::LENGTH as u64, LevelIndex::LENGTH as u64)?.try_into()?);
        part(header.index.sgd_byte_offset, header.index.sgd_byte_length)?;
        if header.pixel_depth > 1 || header.layer_count > 1 || header.face_count > 1 {
            return Err("it is a cube map, an array or a volume".into());
        }
        let layout = match (header.format, part(header.index.dfd_byte_offset.into(), 16)?[12]) {
            (None, ETC1S) => Layout::Etc1s,
            (None, UASTC) => Layout::Uastc,
            (Some(Format::R8G8B8_UNORM | Format::R8G8B8_SRGB), _) => Layout::Rgb,
            (Some(Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB), _) => Layout::Rgba,
            _ => return Err("KTX2 is read only as ETC1S, UASTC, RGB8 or RGBA8".into()),
        };
        Ok(Self { header, layout, level: part(level.byte_offset, level.byte_length)? })
    }

    fn size(&self) -> [u32; 2] {
        [self.header.pixel_width, self.header.pixel_height.max(1)]
    }

    /// The level's first `length` bytes. The image's size gives that number, whatever the level claims.
    fn unpacked(&self, length: usize) -> Result<Cow<'a, [u8]>, Fault> {
        match self.header.supercompression_scheme {
            None => Ok(self.level.get(..length).ok_or("it is cut off")?.into()),
            Some(SupercompressionScheme::Zstandard) => {
                let mut unpacked = vec![0; length];
                ruzstd::decoding::StreamingDecoder::new(self.level)?.read_exact(&mut unpacked)?;
                Ok(unpacked.into())
            }
            Some(_) => Err("of KTX2's supercompressions, only BasisLZ and Zstandard are read".into()),
        }
    }
}

/// Writes up to four rows of pixels.
fn unpack_row(blocks: &[[u8; 16]], pixels: &mut [[u8; 4]], width: usize) -> Option<()> {
    for (left, block) in (0..).step_by(4).zip(blocks) {
        let texels = unpack_uastc(block, false)?.map(|texel| [texel.r(), texel.g(), texel.b(), texel.a()]);
        for (row, texels) in pixels.chunks_exact_mut(width).zip(texels.as_chunks::<4>().0) {
            row[left..].iter_mut().zip(texels).for_each(|(to, from)| *to = *from);
        }
    }
    Some(())
}
