//! KTX2 textures.

use gigashot_scene::Image;
use serde_json::json;

use crate::{images::pixels, support::*};

/// Each with the most that a channel may be off.
const PACKED: [(&[u8], u8); 3] = [
    (include_bytes!("../data/etc1s.ktx2"), 20),
    (include_bytes!("../data/uastc.ktx2"), 10),
    (include_bytes!("../data/uastc-zstd.ktx2"), 10),
];

fn pattern() -> Vec<u8> {
    (0..13).flat_map(|y| (0..22).flat_map(move |x| [40 + 6 * x, 60 + 8 * y, 200 - 3 * x, 255 - 5 * y])).collect()
}

/// One level of 22 x 13 pixels in a Vulkan format, after the header of another file.
fn plain(format: u32, data: &[u8]) -> Vec<u8> {
    let mut file = PACKED[1].0.to_vec();
    let level = [file.len(), data.len(), data.len()].map(|number| number as u64);
    file[12..16].copy_from_slice(&format.to_le_bytes());
    file[80..104].copy_from_slice(bytemuck::cast_slice(&level));
    [&file, data].concat()
}

fn decode(file: &[u8]) -> Result<Vec<u8>, gigashot_scene::Error> {
    pixels(&Image::from_encoded("test", file)?)
}

#[test]
fn basis_textures_are_close_to_their_source() {
    for (file, most) in PACKED {
        assert_eq!(Image::from_encoded("", file).unwrap().size(), [22, 13]);
        let worst = decode(file).unwrap().iter().zip(pattern()).map(|(a, b)| a.abs_diff(b)).max().unwrap();
        assert!(worst <= most, "{worst}");
    }
    assert_eq!(decode(PACKED[1].0).unwrap(), decode(PACKED[2].0).unwrap());
}

#[test]
fn plain_pixels_are_exact_and_other_formats_are_named() {
    assert_eq!(decode(&plain(43, &pattern())).unwrap(), pattern());
    assert_eq!(decode(&plain(23, &[7, 8, 9].repeat(22 * 13))).unwrap(), [7, 8, 9, 255].repeat(22 * 13));
    assert_refused(decode(&plain(43, &[0; 9])), "cut off");
    assert_refused(decode(&plain(145, &pattern())), "only as ETC1S, UASTC");
}

#[test]
fn the_extension_names_the_image() {
    let mut gltf = Gltf::textured(json!({"bufferView": 1}));
    gltf.view(PACKED[0].0);
    gltf.json["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    gltf.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    assert_eq!(gltf.open().unwrap().images()[0].size(), [22, 13]);
}

#[test]
fn damaged_files_give_an_error_or_pixels() {
    for (file, _) in PACKED {
        let images = damaged(file, 12, 20_000).filter_map(|file| Image::from_encoded("", file).ok());
        let small = images.filter(|image| image.size().iter().all(|&side| side < 300));
        let decoded = small.filter(|image| pixels(image).is_ok()).count();
        assert!((100..19_500).contains(&decoded), "{decoded}");
    }
}
