//! The KTX 2.0 container: header, level index, format descriptor, keys, then the levels from the smallest up.

use ktx2::dfd::{Basic, Block};
use ktx2::{Format, Header, Index, LevelIndex, TransferFunction};

use super::{Contents, Texture, TextureFormat};
use crate::Size;

/// The one key: its length, name and value, and padding to four bytes.
const KEYS: &[u8; 24] = b"\x13\0\0\0KTXwriter\0gigashot\0\0";

pub(super) fn contents(texture: &Texture) -> Contents {
    let format = vulkan_format(texture);
    // BC1's holes are black. The 16-bit formats have no sRGB twin, so their descriptor alone says that they are.
    let is_premultiplied = format == Format::BC1_RGBA_SRGB_BLOCK;
    let (basic, type_size) =
        Basic::from_format_with(format, is_premultiplied, Some(TransferFunction::SRGB), None, None)
            .expect("each format may be sRGB");
    let block = Block::Basic(basic).to_vec();
    let descriptor = [&(4 + block.len() as u32).to_le_bytes()[..], &block].concat();

    let sizes = Vec::from_iter(texture.sizes());
    let descriptor_at = Header::LENGTH + sizes.len() * LevelIndex::LENGTH;
    let keys_at = descriptor_at + descriptor.len();
    let unit = texture.format.length(Size { width: 1, height: 1 });
    let alignment =
        (1..).map(|times| times * unit).find(|length| length.is_multiple_of(4)).expect("four units will do");
    let (mut places, mut end) = (Vec::new(), (keys_at + KEYS.len()) as u64);
    for &size in sizes.iter().rev() {
        let start = end.next_multiple_of(alignment);
        end = start + texture.format.length(size);
        places.insert(0, start..end);
    }

    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: texture.size.width,
        pixel_height: texture.size.height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: sizes.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: descriptor_at as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: keys_at as u32,
            kvd_byte_length: KEYS.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let index = places.iter().flat_map(|place| {
        let length = place.end - place.start;
        LevelIndex { byte_offset: place.start, byte_length: length, uncompressed_byte_length: length }.as_bytes()
    });
    Contents { header: header.as_bytes().into_iter().chain(index).chain(descriptor).chain(*KEYS).collect(), places }
}

/// Vulkan has no formats with unused bits. Ours are ones, so they pass for opaque alpha.
fn vulkan_format(texture: &Texture) -> Format {
    match texture.format {
        TextureFormat::Bc1 if texture.is_transparent => Format::BC1_RGBA_SRGB_BLOCK,
        TextureFormat::Bc1 => Format::BC1_RGB_SRGB_BLOCK,
        TextureFormat::Bc7 => Format::BC7_SRGB_BLOCK,
        TextureFormat::Rgba8888 => Format::R8G8B8A8_SRGB,
        TextureFormat::Argb8888 | TextureFormat::Xrgb8888 => Format::B8G8R8A8_SRGB,
        TextureFormat::Rgb888 => Format::B8G8R8_SRGB,
        TextureFormat::Rgb565 => Format::R5G6B5_UNORM_PACK16,
        TextureFormat::Argb1555 | TextureFormat::Xrgb1555 => Format::A1R5G5B5_UNORM_PACK16,
        TextureFormat::Argb4444 => Format::A4R4G4B4_UNORM_PACK16,
    }
}
