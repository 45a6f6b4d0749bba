//! The bytes depend on the picture and the format alone.

use std::num::NonZero;
use std::ops::ControlFlow;

use fastrand::Rng;
use gigashot_image::*;
use serde_json::json;

use crate::pattern::*;

fn any_division(random: &mut Rng, options: &OutputOptions) -> OutputOptions {
    OutputOptions {
        threads: NonZero::new(random.usize(1..9)),
        tile: NonZero::new([0, 1, 100, 300, u32::MAX][random.usize(..5)]),
        memory: Some(ByteSize(1 << random.u32(..30))),
        ..options.clone()
    }
}

fn any_region(random: &mut Rng, size: Size) -> Region {
    let (x, y) = (random.u32(..size.width), random.u32(..size.height));
    Region { x, y, width: random.u32(1..=size.width - x), height: random.u32(1..=size.height - y) }
}

#[test]
fn a_png_holds_the_crop_of_the_whole_however_the_work_is_divided() {
    let (mut random, folder) = (Rng::with_seed(1), tempfile::tempdir().unwrap());
    let path = folder.path().join("out.png");
    for (width, height) in [(1, 1), (1, 700), (9000, 70), (64, 64), (333, 517), (700, 300), (200, 900), (513, 129)] {
        let source = Pattern::new(width, height, random.bool());
        let region = if random.bool() { Region::whole(source.size) } else { any_region(&mut random, source.size) };
        let deep = random.bool();
        let options =
            OutputOptions { region: Some(region), bit_depth: deep.then_some(BitDepth::Sixteen), ..Default::default() };
        source.save(&path, &options).unwrap();
        let first = std::fs::read(&path).unwrap();
        let format = [[PixelFormat::Rgb8, PixelFormat::Rgba8], [PixelFormat::Rgb16, PixelFormat::Rgba16]]
            [usize::from(deep)][usize::from(source.alpha)];
        assert!(read_png(&first) == (region.size(), source.expected(region, format)));
        for _ in 0..3 {
            source.save(&path, &any_division(&mut random, &options)).unwrap();
            assert!(std::fs::read(&path).unwrap() == first);
        }
    }
}

#[test]
fn progress_sees_each_pixel_once_and_no_bin_is_painted_twice() {
    let (mut random, source) = (Rng::with_seed(2), Pattern::new(700, 500, true));
    for _ in 0..12 {
        let region = any_region(&mut random, source.size);
        let options = any_division(&mut random, &OutputOptions { region: Some(region), ..Default::default() });
        let (mut seen, mut bins) = (0, std::collections::HashSet::new());
        let image = Image::paint(&source, PixelFormat::Rgba8, &options, &mut |tile| {
            let Region { x, y, width, height } = tile.region;
            seen += tile.region.size().area();
            assert_eq!((tile.done, tile.total), (seen, region.size().area()));
            let pixels = tile.pixels.unwrap().rows().collect::<Vec<_>>().concat();
            assert!(pixels == source.expected(tile.region, PixelFormat::Rgba8));
            for row in y / 64..(y + height).div_ceil(64) {
                assert!((x / 64..(x + width).div_ceil(64)).all(|column| bins.insert((column, row))));
            }
            ControlFlow::Continue(())
        });
        assert!(image.unwrap().bytes() == source.expected(region, PixelFormat::Rgba8));
        assert_eq!(seen, region.size().area());
    }
}

#[test]
fn every_format_gives_the_same_bytes_however_the_work_is_divided() {
    let mut random = Rng::with_seed(4);
    for (name, settings) in [
        ("out.jpg", json!({})),
        ("out.jpg", json!({ "quality": 70 })),
        ("out.bmp", json!({})),
        ("out.webp", json!({})),
        ("out.webp", json!({ "quality": 70 })),
        ("out.exr", json!({})),
        ("out.dds", json!({ "pixel-format": "bc7" })),
        ("out.dds", json!({ "pixel-format": "rgb565", "dither": true })),
        ("out.ktx2", json!({ "pixel-format": "bc1" })),
        ("out.png", json!({ "max-bytes": "8KiB" })),
        ("out.jpg", json!({ "max-bytes": "20KiB" })),
        ("out.png", json!({ "compression": "small" })),
        ("out.tif", json!({ "tile-size": 64 })),
        ("out.tif", json!({ "bit-depth": 16 })),
        ("out.dzi", json!({ "tile-size": 128 })),
        ("out.pmtiles", json!({ "tile-size": 64 })),
        ("out/", json!({ "tile-format": "webp" })),
    ] {
        let source = Pattern::new(random.u32(500..900), random.u32(400..700), random.bool()).covering("130,70,300,300");
        let region =
            random.bool().then(|| Region { x: random.u32(..99), y: random.u32(..99), width: 400, height: 301 });
        let options = OutputOptions { region, ..options(settings) };
        let runs = [(); 4].map(|()| {
            let folder = tempfile::tempdir().unwrap();
            source.save(&folder.path().join(name), &any_division(&mut random, &options)).unwrap();
            files(folder.path())
        });
        assert!(!runs[0].is_empty() && runs.iter().all(|run| *run == runs[0]), "{name}");
    }
}
