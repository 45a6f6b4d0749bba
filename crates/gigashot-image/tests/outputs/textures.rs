//! DDS and KTX2, as other people's readers see them.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;

use gigashot_image::*;
use gigashot_lanes::srgb::decode_exact;
use gigashot_testkit::{node, output_of, python, repository};
use serde_json::{Value, json};

use crate::pattern::*;

/// Each format's name, the mean error in colour and in alpha that it may have, and its `VkFormat`.
const FORMATS: [(&str, f64, Option<f64>, u32); 10] = [
    ("bc1", 3.0, Some(128.0), 134),
    ("bc7", 1.5, Some(1.5), 146),
    ("rgba8888", 0.0, Some(0.0), 43),
    ("argb8888", 0.0, Some(0.0), 50),
    ("xrgb8888", 0.0, None, 50),
    ("rgb888", 0.0, None, 36),
    ("rgb565", 2.5, None, 4),
    ("xrgb1555", 3.0, None, 8),
    ("argb1555", 3.0, Some(128.0), 8),
    ("argb4444", 6.0, Some(6.0), 1_000_340_000),
];

fn save(source: &Pattern, path: &Path, settings: Value) -> Vec<u8> {
    source.save(path, &options(settings)).unwrap();
    fs::read(path).unwrap()
}

fn ktx_levels(file: &[u8]) -> Vec<Vec<u8>> {
    ktx2::Reader::new(file).unwrap().levels().map(|level| level.data.to_vec()).collect()
}

#[test]
fn pillow_reads_every_pixel_format() {
    const DECODE: &str =
        "import sys, PIL.Image as I; open(sys.argv[2], 'wb').write(I.open(sys.argv[1]).convert('RGBA').tobytes())";
    // Older versions take any uncompressed file for 24 or 32 bits, and 13.1 takes opaque 32-bit pixels for 24.
    let Some(python) = python("PIL.DdsImagePlugin; assert PIL.__version__[:3] in ('11.', '12.')") else { return };
    let folder = tempfile::tempdir().unwrap();
    let [path, raw] = ["a.dds", "a.raw"].map(|name| folder.path().join(name));
    for (name, colour_error, alpha_error, _) in FORMATS {
        let source = Pattern::new(203, 161, alpha_error.is_some());
        save(&source, &path, json!({ "pixel-format": name }));
        output_of(Command::new(python.get_program()).args(["-c", DECODE]).args([&path, &raw]));
        let (read, expected) =
            (fs::read(&raw).unwrap(), source.expected(Region::whole(source.size), PixelFormat::Rgba8));
        let pairs = || read.chunks(4).zip(expected.chunks(4));
        let errors = Vec::from_iter(pairs().filter(|(_, b)| b[3] >= 128).map(|(a, b)| mean_error(&a[..3], &b[..3])));
        assert!(errors.iter().sum::<f64>() / errors.len() as f64 <= colour_error, "{name}");
        let alpha = pairs().map(|(a, b)| f64::from(a[3].abs_diff(b[3]))).sum::<f64>() / source.size.area() as f64;
        assert!(alpha <= alpha_error.unwrap_or(0.0), "{name}");
        assert!(alpha_error != Some(128.0) || pairs().all(|(a, b)| a[3] == 255 * (b[3] / 128)), "{name}");
    }
}

#[test]
fn both_containers_hold_the_same_full_chain() {
    let folder = tempfile::tempdir().unwrap();
    for (name, ..) in FORMATS {
        for (width, height, count) in [(1, 1, 1), (64, 32, 7), (67, 5, 7), (2, 301, 9)] {
            let (source, settings) = (Pattern::new(width, height, width % 2 == 1), json!({ "pixel-format": name }));
            let [dds, ktx] = ["a.dds", "a.ktx2"].map(|file| save(&source, &folder.path().join(file), settings.clone()));
            let (dds, levels) = (ddsfile::Dds::read(&dds[..]).unwrap(), ktx_levels(&ktx));
            assert_eq!((dds.get_width(), dds.get_height(), dds.get_num_mipmap_levels()), (width, height, count));
            assert!(levels.len() == count as usize && dds.data == levels.concat());
            let format = dds.get_format().unwrap();
            for (level, bytes) in levels.iter().enumerate() {
                let [width, height] = [width, height].map(|side| (side >> level).max(1));
                let rows = height.div_ceil(format.get_pitch_height());
                assert_eq!(bytes.len() as u32, format.get_pitch(width).unwrap() * rows, "{name} {level}");
            }
        }
    }
}

#[test]
fn ktx_parse_finds_srgb_and_aligned_levels() {
    const DESCRIBE: &str = "
import { readFileSync } from 'node:fs';
import { read } from 'ktx-parse';
for (const path of process.argv.slice(1)) {
  const file = read(new Uint8Array(readFileSync(path)));
  const { vkFormat, pixelWidth, pixelHeight, levels, keyValue, dataFormatDescriptor: [dfd] } = file;
  const aligned = levels.every(({ levelData: { byteOffset: at } }) => at % 4 == 0 && at % dfd.bytesPlane[0] == 0);
  const shape = [vkFormat, pixelWidth, pixelHeight, levels.length];
  console.log([...shape, dfd.transferFunction, aligned, keyValue.KTXwriter].join(' '));
}";
    let (Some(mut node), folder) = (node(), tempfile::tempdir().unwrap()) else { return };
    node.current_dir(repository()).args(["--input-type=module", "-e", DESCRIBE]);
    for (name, ..) in FORMATS {
        let path = folder.path().join(format!("{name}.ktx2"));
        save(&Pattern::new(37, 21, true), &path, json!({ "pixel-format": name }));
        node.arg(path);
    }
    assert_eq!(
        output_of(&mut node),
        FORMATS.map(|(.., format)| format!("{format} 37 21 6 2 true gigashot\n")).concat()
    );
}

#[test]
fn each_level_is_the_mean_light_of_the_area_that_it_covers() {
    let folder = tempfile::tempdir().unwrap();
    for (width, height) in [(301, 190), (128, 64), (1, 77)] {
        let source = Pattern::new(width, height, true).covering("0,9,150,150");
        let levels = ktx_levels(&save(&source, &folder.path().join("a.ktx2"), json!({ "pixel-format": "rgba8888" })));
        for (level, pair) in levels.windows(2).enumerate() {
            let [large, small] =
                [level, level + 1].map(|level| [width, height].map(|side| (side as usize >> level).max(1)));
            let shares = |axis: usize, at: usize| {
                let [from, to] = [at, at + 1].map(|at| (at * large[axis]) as f64 / small[axis] as f64);
                let share = move |at: usize| (to.min(at as f64 + 1.0) - from.max(at as f64)) / (to - from);
                (from as usize..to.ceil() as usize).map(move |at| (at, share(at)))
            };
            for (at, pixel) in pair[1].chunks(4).enumerate() {
                let (mut light, mut cover) = ([0.0; 3], 0.0);
                for (y, down) in shares(1, at / small[0]) {
                    for (x, across) in shares(0, at % small[0]) {
                        let above = &pair[0][4 * (y * large[0] + x)..];
                        let weight = across * down * f64::from(above[3]);
                        cover += weight;
                        (0..3).for_each(|c| light[c] += weight * decode_exact(f64::from(above[c]) / 255.0));
                    }
                }
                assert!((f64::from(pixel[3]) - cover).abs() < 0.51);
                for channel in (0..3).filter(|_| pixel[3] > 0) {
                    let [low, high] = [-1.0, 1.0].map(|off| decode_exact((f64::from(pixel[channel]) + off) / 255.0));
                    assert!((low..=high).contains(&(light[channel] / cover)), "level {level}, pixel {at}");
                }
            }
        }
    }
}

#[test]
fn unseen_pixels_are_never_darker_than_the_picture() {
    let (source, folder) = (Pattern::new(200, 150, true).covering("61,50,70,41"), tempfile::tempdir().unwrap());
    let levels = ktx_levels(&save(&source, &folder.path().join("a.ktx2"), json!({ "pixel-format": "rgba8888" })));
    assert!(levels.concat().chunks(4).all(|pixel| pixel[2] >= 0x50));
    let pixel = |x: usize, y: usize| &levels[0][4 * (200 * y + x)..][..4];
    assert_eq!((&pixel(60, 70)[..3], pixel(60, 70)[3]), (&pixel(61, 70)[..3], 0));
}

#[test]
fn the_format_is_one_that_loads_and_fits() {
    let plan = |width, settings| Output::plan("a.dds", Size { width, height: 256 }, false, &options(settings));
    for (width, settings, expected) in [
        (256, json!({}), "bc7"),
        (255, json!({}), "rgba8888"),
        (256, json!({ "max-bytes": "1MiB" }), "rgba8888"),
        (256, json!({ "max-bytes": "100KiB" }), "bc7"),
        (256, json!({ "max-bytes": 43832 }), "bc1, 9 mip levels, 43832 bytes"),
    ] {
        let output = plan(width, settings).unwrap();
        assert!(output.to_string().contains(expected) && output.notes(&Fingerprint::default()).is_empty(), "{output}");
    }
    assert!(
        plan(255, json!({ "pixel-format": "bc1" })).unwrap().notes(&Fingerprint::default())[0]
            .contains("multiples of 4")
    );
    for (width, settings, expected) in [
        (256, json!({ "max-bytes": 43831 }), "43832 bytes"),
        (256, json!({ "max-bytes": "100KiB", "pixel-format": "rgb565" }), "in rgb565"),
        (256, json!({ "dither": true }), "16 bits"),
        (256, json!({ "quality": 50 }), "--quality"),
        (16385, json!({}), "16,384"),
    ] {
        assert!(plan(width, settings).unwrap_err().to_string().contains(expected), "{expected}");
    }
}

#[test]
fn encoding_can_be_cancelled_after_the_last_tile() {
    let (source, folder) = (Pattern::new(256, 256, false), tempfile::tempdir().unwrap());
    for (name, settings) in [("a.dds", json!({})), ("a.webp", json!({ "max-bytes": 9000 }))] {
        let output = Output::plan(folder.path().join(name), source.size, false, &options(settings)).unwrap();
        let outcome = output.save(&source, &Fingerprint::default(), &mut |tile| match tile.pixels {
            None if tile.done == tile.total => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        assert!(matches!(outcome, Err(OutputError::Cancelled)) && files(folder.path()).is_empty());
    }
}
