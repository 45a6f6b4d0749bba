//! The DDS container: Microsoft's `DDS_HEADER`, then the levels from the largest down, without gaps.

use super::{Contents, Texture, TextureFormat};
use crate::Size;

pub(super) fn contents(texture: &Texture) -> Contents {
    const CAPS_SIZE_FORMAT_AND_MIPS: u32 = 0x2_1007;
    const HAS_PITCH: u32 = 0x8;
    const HAS_LINEAR_SIZE: u32 = 0x8_0000;
    const COMPLEX_TEXTURE_WITH_MIPS: u32 = 0x40_1008;
    let Texture { format, size, .. } = *texture;
    let (measure, length) = match format.packed() {
        Some(_) => (HAS_PITCH, format.length(Size { height: 1, ..size })),
        None => (HAS_LINEAR_SIZE, format.length(size)),
    };
    let (description, extension) = describe(texture);
    let fields = [
        &[u32::from_le_bytes(*b"DDS "), 124, CAPS_SIZE_FORMAT_AND_MIPS | measure][..],
        &[size.height, size.width, length as u32, 0, texture.sizes().count() as u32],
        &[0; 11],
        &description,
        &[COMPLEX_TEXTURE_WITH_MIPS, 0, 0, 0, 0],
        &extension,
    ];
    let header = Vec::from_iter(fields.concat().into_iter().flat_map(u32::to_le_bytes));
    let places = texture.sizes().scan(header.len() as u64, |end, size| {
        let start = std::mem::replace(end, *end + format.length(size));
        Some(start..*end)
    });
    Contents { places: places.collect(), header }
}

/// `DDS_PIXELFORMAT`, and `DDS_HEADER_DXT10` if there is one. Only the latter can say sRGB, but many readers take
/// Direct3D 9's formats only without it.
fn describe(texture: &Texture) -> ([u32; 8], Vec<u32>) {
    const ALPHA: u32 = 0x1;
    const NAMED: u32 = 0x4;
    const RGB: u32 = 0x40;
    const R8G8B8A8_UNORM_SRGB: u32 = 29;
    const BC7_UNORM_SRGB: u32 = 99;
    const TEXTURE_2D: u32 = 3;
    const STRAIGHT_ALPHA: u32 = 1;
    let named = |name: &[u8; 4]| [32, NAMED, u32::from_le_bytes(*name), 0, 0, 0, 0, 0];
    let extended = |format| (named(b"DX10"), vec![format, TEXTURE_2D, 0, 1, STRAIGHT_ALPHA]);
    match (texture.format, texture.format.packed()) {
        (TextureFormat::Bc7, _) => extended(BC7_UNORM_SRGB),
        (TextureFormat::Rgba8888, _) => extended(R8G8B8A8_UNORM_SRGB),
        (_, None) => (named(b"DXT1"), Vec::new()),
        (_, Some(packed)) => {
            let ([red, green, blue, alpha], bits) = (packed.masks(), 8 * packed.bytes() as u32);
            ([32, if alpha == 0 { RGB } else { RGB | ALPHA }, 0, bits, red, green, blue, alpha], Vec::new())
        }
    }
}
