//! Other people's readers get back the pixels that went in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gigashot_image::*;
use gigashot_testkit::{output_of, program, python};
use serde_json::json;

use crate::pattern::*;

/// Writes awkward pictures in each format, and compares them with the raw pixels that `decode` puts in a file.
fn round_trip(formats: &[(&str, u32)], decode: impl Fn(&Path, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let raw = folder.path().join("pixels.raw");
    for (source, region) in [
        (Pattern::new(701, 533, false).covering("0,0,500,240"), "0,0,701,533"),
        (Pattern::new(701, 633, true).covering("290,200,400,400"), "3,21,603,577"),
        (Pattern::new(9001, 3, false).covering("0,0,50,3"), "0,0,9001,3"),
        (Pattern::new(1, 65, false), "0,0,1,65"),
    ] {
        for &(extension, bits) in formats.iter().filter(|format| !(format.0 == "opaque.bmp" && source.alpha)) {
            let path = folder.path().join(format!("out.{extension}"));
            let options = options(json!({ "region": region, "bit-depth": bits }));
            source.save(&path, &options).unwrap();
            decode(&path, &raw);
            let format = [[PixelFormat::Rgb8, PixelFormat::Rgba8], [PixelFormat::Rgb16, PixelFormat::Rgba16]]
                [usize::from(bits == 16)][usize::from(source.alpha)];
            let (read, expected) = (fs::read(&raw).unwrap(), source.expected(options.region.unwrap(), format));
            match extension {
                "jpg" if source.alpha => assert_eq!((read.len() * 4, &read[..3]), (expected.len() * 3, &[255; 3][..])),
                "jpg" => assert!(mean_error(&read, &expected) < 2.0),
                _ => assert!(read == expected, "{extension} {bits} {region}"),
            }
        }
    }
}

#[test]
fn libvips_reads_them() {
    let Some(vips) = program("vips") else { return };
    round_trip(&[("png", 8), ("png", 16), ("tif", 8), ("tif", 16), ("webp", 8), ("jpg", 8)], |path, raw| {
        output_of(Command::new(&vips).arg("rawsave").args([path, raw]));
    });
}

#[test]
fn gdal_reads_them() {
    let Some(gdal) = program("gdal_translate") else { return };
    round_trip(&[("png", 16), ("tif", 8), ("tif", 16), ("webp", 8), ("jpg", 8), ("opaque.bmp", 8)], |path, raw| {
        output_of(Command::new(&gdal).args(["-of", "ENVI", "-co", "INTERLEAVE=BIP"]).args([path, raw]));
    });
}

#[test]
fn pillow_reads_them() {
    const DECODE: &str = "import sys, PIL.Image as I; open(sys.argv[2], 'wb').write(I.open(sys.argv[1]).tobytes())";
    let Some(python) = python("PIL") else { return };
    round_trip(&[("png", 8), ("tif", 8), ("webp", 8), ("jpg", 8), ("bmp", 8)], |path, raw| {
        output_of(Command::new(python.get_program()).args(["-c", DECODE]).args([path, raw]));
    });
}

#[test]
fn files_say_their_dpi_and_that_they_are_srgb() {
    const DESCRIBE: &str = "
import io, sys
from PIL import Image, ImageCms
for path in sys.argv[1:]:
    image = Image.open(path)
    if 'icc_profile' in image.info:
        ours, theirs = io.BytesIO(image.info['icc_profile']), ImageCms.createProfile('sRGB')
        moved = ImageCms.profileToProfile(image, ours, theirs).tobytes()
        is_srgb = max(abs(a - b) for a, b in zip(moved, image.tobytes())) <= 1
    else:
        is_srgb = 'srgb' in image.info or open(path, 'rb').read()[70:74] == b'BGRs'
    print([round(float(each)) for each in image.info['dpi']], is_srgb)
";
    let Some(mut python) = python("PIL.ImageCms") else { return };
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.png", "a.tif", "a.jpg", "a.bmp"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| {
        Pattern::new(300, 300, path.ends_with("a.bmp")).save(path, &options(json!({ "dpi": 350 }))).unwrap()
    });
    assert_eq!(output_of(python.args(["-c", DESCRIBE]).args(paths)), "[350, 350] True\n".repeat(4));
}

fn raw_pixels(vips: &Path, file: &Path, choice: &str) -> Vec<u8> {
    let raw = file.with_extension("raw");
    output_of(Command::new(vips).arg("rawsave").arg(format!("{}{choice}", file.display())).arg(&raw));
    fs::read(raw).unwrap()
}

#[test]
fn openexr_reads_linear_light_past_one() {
    let (Some(vips), folder) = (program("vips"), tempfile::tempdir().unwrap()) else { return };
    let path = folder.path().join("out.exr");
    for (alpha, region) in [(true, "0,0,333,100"), (true, "7,9,1,1"), (false, "5,3,300,83")] {
        let (source, options) = (Pattern::new(333, 100, alpha), options(json!({ "region": region })));
        source.save(&path, &options).unwrap();
        let expected = source.expected(options.region.unwrap(), PixelFormat::LinearRgbaF32);
        let read = raw_pixels(&vips, &path, "");
        let float = |bytes: &[u8]| f32::from_ne_bytes(bytes.try_into().unwrap());
        assert_eq!(read.len(), expected.len());
        for (read, expected) in read.chunks(16).zip(expected.chunks(16)) {
            // libvips scales alpha to 255.
            let cover = if alpha { float(&expected[12..]) } else { 1.0 };
            assert!(read[..12] == expected[..12] && float(&read[12..]) == 255.0 * cover);
        }
    }
}

#[test]
fn lossy_files_are_smaller_and_close() {
    let (Some(vips), folder) = (program("vips"), tempfile::tempdir().unwrap()) else { return };
    let source = Pattern::new(517, 301, false);
    for name in ["a.jpg", "a.webp"] {
        let path: PathBuf = folder.path().join(name);
        let [low, high] = [50, 95].map(|quality| {
            source.save(&path, &options(json!({ "quality": quality }))).unwrap();
            (fs::metadata(&path).unwrap().len(), mean_error(&raw_pixels(&vips, &path, ""), &source.bytes()))
        });
        assert!(low.0 < high.0 && high.1 < low.1 && low.1 < 5.0, "{name}: {low:?} {high:?}");
    }
}

#[test]
fn jpeg_is_as_faithful_and_as_small_as_libjpegs() {
    let (Some(vips), folder) = (program("vips"), tempfile::tempdir().unwrap()) else { return };
    let [png, ours, theirs] = ["a.png", "ours.jpg", "theirs.jpg"].map(|name| folder.path().join(name));
    let source = Pattern::new(1001, 603, false).covering("37,21,900,555");
    source.save(&png, &OutputOptions::default()).unwrap();
    for quality in [5, 75, 90, 100] {
        source.save(&ours, &options(json!({ "quality": quality }))).unwrap();
        output_of(Command::new(&vips).arg("jpegsave").args([&png, &theirs]).arg(format!("--Q={quality}")));
        let [ours, theirs] = [&ours, &theirs]
            .map(|path| (fs::metadata(path).unwrap().len(), mean_error(&raw_pixels(&vips, path, ""), &source.bytes())));
        assert!(ours.0 < theirs.0 / 50 * 51 + 1000 && ours.1 < theirs.1 * 1.03, "{quality}: {ours:?} {theirs:?}");
    }
}

#[test]
fn overviews_are_what_libvips_gets_by_shrinking_in_linear_light() {
    let (Some(vips), folder) = (program("vips"), tempfile::tempdir().unwrap()) else { return };
    let [tiff, linear, small, reference] =
        ["a.tif", "linear.v", "small.v", "reference.v"].map(|name| folder.path().join(name));
    Pattern::new(1200, 808, false).covering("0,0,1100,500").save(&tiff, &OutputOptions::default()).unwrap();
    output_of(Command::new(&vips).arg("colourspace").args([&tiff, &linear]).arg("scrgb"));
    for level in 1..=3 {
        output_of(
            Command::new(&vips).arg("shrink").args([&linear, &small]).args([1 << level; 2].map(|by| by.to_string())),
        );
        output_of(Command::new(&vips).arg("colourspace").args([&small, &reference]).arg("srgb"));
        let (ours, theirs) = (raw_pixels(&vips, &tiff, &format!("[page={level}]")), raw_pixels(&vips, &reference, ""));
        assert!(mean_error(&ours, &theirs) < 0.3 && ours.iter().zip(theirs).all(|(a, b)| a.abs_diff(b) <= 2));
    }
}
