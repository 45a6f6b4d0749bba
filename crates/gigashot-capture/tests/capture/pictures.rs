use std::fs::{self, File};
use std::io::BufReader;
use std::num::NonZero;

use half::f16;

use super::*;

fn truth(region: Region, channels: usize) -> Vec<u8> {
    let places = (region.y..)
        .take(region.height as usize)
        .flat_map(|y| (region.x..region.x + region.width).map(move |x| (x, y)));
    places.flat_map(|(x, y)| pattern(x, y).into_iter().take(channels)).collect()
}

#[test]
fn tiles_that_come_back_late_shuffled_padded_and_upside_down_make_the_picture() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..60 {
        let whole = size([1, 63, 65, 1001][round % 4], random.u32(1..300));
        let mut options = CaptureOptions {
            margin: random.u32(0..9),
            settle_frames: random.u32(0..2),
            check_seams: random.bool(),
            alpha: [Alpha::Opaque, Alpha::Straight][round / 4 % 2],
            ..tiles_of(random.u32(30..300), random.u32(30..100))
        };
        let (x, y) = (random.u32(0..whole.width), random.u32(0..whole.height));
        let part = Region { x, y, width: random.u32(1..=whole.width - x), height: random.u32(1..=whole.height - y) };
        options.output.region = (round % 3 == 0).then_some(part);
        options.output.threads = NonZero::new(random.usize(1..5));
        options.output.memory = random.bool().then_some(ByteSize(1000));
        let format = [PixelFormat::Rgb8, PixelFormat::Rgba8][round / 4 % 2];
        let mut capture = Capture::in_memory(whole, format, &options).unwrap();
        let (mut out, mut draws) = (Vec::new(), 0);
        loop {
            match capture.wait_for_tile() {
                Step::Draw(tile) => {
                    assert!(tile.size.width <= options.tile.width && tile.size.height <= options.tile.height);
                    assert_eq!(tile.frame, draws % (options.settle_frames + 1));
                    draws += 1;
                    out.extend(tile.is_final.then_some(tile));
                }
                Step::Wait => {
                    let tile = out.swap_remove(random.usize(..out.len()));
                    let mut bgra = vec![0; 4 * tile.size.area() as usize];
                    draw(&tile, &mut bgra, |x, y| [2, 1, 0, 3].map(|channel| pattern(x, y)[channel]));
                    let row = 4 * tile.size.width as usize;
                    let bytes = &Vec::from_iter(bgra.chunks(row).rev()).join(&[7; 5][..]);
                    let pixels =
                        Pixels { bytes, stride: row + 5, format: TargetFormat::Bgra8, order: RowOrder::BottomFirst };
                    capture.submit(&tile, pixels).unwrap();
                }
                Step::Done => break,
            }
        }
        let report = capture.finish().unwrap();
        let expected = truth(options.output.region.unwrap_or(Region::whole(whole)), format.bytes());
        assert!(report.image.unwrap().bytes() == expected, "{whole} {options:?}");
        assert_eq!(report.seams, options.check_seams.then(Seams::default));
    }
}

#[test]
fn every_output_is_the_same_file_from_one_tile_or_many() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), size(1001, 700));
    for extension in ["png", "jpg", "tif", "bmp", "webp", "exr", "dds", "pmtiles"] {
        let path = folder.path().join("picture").with_extension(extension);
        let [one, many] = [tiles_of(2048, 2048), tiles_of(150, 100)].map(|options| {
            run(Capture::start(&path, whole, &options).unwrap(), |_, x, y| pattern(x, y)).unwrap();
            fs::read(&path).unwrap()
        });
        assert!(one == many, "{extension}");
    }
    let (file, mut bytes) = (File::open(folder.path().join("picture.png")).unwrap(), vec![0; 3 * 1001 * 700]);
    png::Decoder::new(BufReader::new(file)).read_info().unwrap().next_frame(&mut bytes).unwrap();
    assert!(bytes == truth(Region::whole(whole), 3));
}

#[test]
fn few_tiles_are_handed_out_until_some_come_back() {
    let folder = tempfile::tempdir().unwrap();
    for (name, most) in [("wide.png", 2 * 33), ("deep.dzi", 16)] {
        let mut options = tiles_of(514, 514);
        options.output.threads = NonZero::new(4);
        let mut capture = Capture::start(folder.path().join(name), size(16384, 100_000), &options).unwrap();
        let handed = std::iter::from_fn(|| matches!(capture.wait_for_tile(), Step::Draw(_)).then_some(())).count();
        assert!((2..=most).contains(&handed), "{name}: {handed}");
    }
}

/// The one pixel that a 2x2 target of these pixels gives.
fn resolved<const N: usize>(format: TargetFormat, pixels: [[u8; N]; 2], alpha: Alpha, to: PixelFormat) -> Vec<u8> {
    let options = CaptureOptions { supersample: 2, alpha, ..Default::default() };
    let report = Capture::in_memory(size(1, 1), to, &options).unwrap().run(format, RowOrder::TopFirst, |tile, out| {
        draw(tile, out, |x, y| pixels[(x ^ y) as usize]);
        Ok(())
    });
    report.unwrap().image.unwrap().into_bytes()
}

#[test]
fn samples_are_mixed_as_premultiplied_light() {
    use {PixelFormat as To, TargetFormat as From};
    assert_eq!(resolved(From::Bgr8, [[255, 0, 9], [0, 0, 9]], Alpha::Opaque, To::Rgb8), [9, 0, 188]);
    assert_eq!(resolved(From::Rgba8, [[200, 0, 0, 255], [0, 255, 0, 0]], Alpha::Straight, To::Rgba8), [200, 0, 0, 128]);
    assert_eq!(resolved(From::Rgba8, [[255, 0, 0, 255], [0; 4]], Alpha::Premultiplied, To::Rgba8), [255, 0, 0, 128]);
    let light = [[8.0_f32, 0.25, 0.0, 0.0], [2.0, 0.75, 0.0, 0.0]];
    let halves: [[u8; 8]; 2] = bytemuck::cast(light.map(|pixel| pixel.map(|value| f16::from_f32(value).to_bits())));
    let floats = resolved(From::Rgba16Float, halves, Alpha::Opaque, To::LinearRgbaF32);
    assert_eq!(floats, bytemuck::bytes_of(&[5.0_f32, 0.5, 0.0, 1.0]));
    let words = resolved::<16>(From::Rgba32Float, bytemuck::cast(light), Alpha::Opaque, To::Rgb16);
    // Half of white is 48191.6.
    assert!(matches!(bytemuck::pod_read_unaligned::<[u16; 3]>(&words), [65535, 48191 | 48192, 0]));
}
