//! Surfaces and pixel functions, against plain arithmetic.

use std::fs::File;
use std::io::BufReader;
use std::num::NonZero;

use gigashot_image::{BitDepth, Image, PixelFormat};
use gigashot_surface::*;

struct Ramps<const ALPHA: bool>;

impl<const ALPHA: bool> PixelFunction for Ramps<ALPHA> {
    const HAS_ALPHA: bool = ALPHA;

    #[inline(always)]
    fn colour<S: Simd>(&self, u: F<S>, v: F<S>) -> [F<S>; 4] {
        [u, v, u * 3.0 - 1.0, -v + 1.0]
    }
}

fn ramps(size: Size, x: usize, y: usize) -> [f64; 4] {
    let (u, v) = ((x as f64 + 0.5) / f64::from(size.width), (y as f64 + 0.5) / f64::from(size.height));
    [u, v, (u * 3.0 - 1.0).clamp(0.0, 1.0), 1.0 - v]
}

fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

#[test]
fn a_function_fills_its_corner_and_nothing_else_in_every_format() {
    for (format, width) in
        PackedFormat::ALL.into_iter().flat_map(|format| [1, 63, 65, 1001].map(|width| (format, width)))
    {
        let (used, pitch) = (size(width, 70), 1024 * format.bytes() + 7);
        let mut bytes = vec![0xa5; pitch * 127 + 1024 * format.bytes()];
        let mut surface = Surface::new(&mut bytes, pitch, size(1024, 128), format).unwrap().corner(used).unwrap();
        assert_eq!(surface.uv_scale(), [width as f32 / 1024.0, 70.0 / 128.0]);
        assert_eq!(surface.uv_bounds(), [[0.5 / 1024.0, 0.5 / 128.0], [(width as f32 - 0.5) / 1024.0, 69.5 / 128.0]]);
        if format.has_alpha() { surface.draw(&Ramps::<true>) } else { surface.draw(&Ramps::<false>) }.unwrap();
        for (y, row) in bytes.chunks(pitch).enumerate() {
            let (pixels, rest) = row.split_at(if y < 70 { width as usize * format.bytes() } else { 0 });
            assert!(rest.iter().all(|&byte| byte == 0xa5));
            for (x, pixel) in pixels.chunks(format.bytes()).enumerate() {
                let word = pixel.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
                for (mask, truth) in format.masks().into_iter().zip(ramps(used, x, y)).filter(|(mask, _)| *mask != 0) {
                    let step = 1.0 / f64::from(mask >> mask.trailing_zeros());
                    let error = (f64::from(word & mask) / f64::from(mask) - truth).abs();
                    assert!(error <= step / 2.0 + if step > 0.01 { 0.5 / 255.0 } else { 1e-6 }, "{format:?} {x},{y}");
                }
            }
        }
    }
}

#[test]
fn a_dithered_region_equals_the_crop_of_the_whole_on_any_threads() {
    let source = Procedural::new(&Ramps::<false>, size(300, 200)).unwrap();
    let fill = |region: Region, threads, dither| {
        let mut bytes = vec![0; 2 * region.size().area() as usize];
        let options = OutputOptions { region: Some(region), threads: NonZero::new(threads), ..Default::default() };
        let surface = Surface::new(&mut bytes, 2 * region.width as usize, region.size(), PackedFormat::R5G6B5);
        surface.unwrap().dither(dither).fill(&source, &options, &mut no_progress).unwrap();
        bytes
    };
    let whole = fill(Region::whole(size(300, 200)), 1, true);
    assert_ne!(whole, fill(Region::whole(size(300, 200)), 1, false));
    let crop = whole.chunks(600).skip(61).take(131).flat_map(|row| &row[2 * 37..2 * 138]);
    assert!(fill(Region { x: 37, y: 61, width: 101, height: 131 }, 3, true).iter().eq(crop));
}

#[test]
fn every_16_bit_value_survives_a_surface() {
    for format in [PackedFormat::R5G6B5, PackedFormat::A1R5G5B5, PackedFormat::A4R4G4B4] {
        let (mut all, mut rgba) = (Vec::from_iter((0..=u16::MAX).flat_map(u16::to_le_bytes)), vec![0; 4 << 16]);
        Surface::new(&mut all, 512, size(256, 256), format).unwrap().unpack(&mut rgba).unwrap();
        assert_eq!(rgba.last_chunk(), Some(&[255; 4]));
        let mut again = vec![0; 2 << 16];
        Surface::new(&mut again, 512, size(256, 256), format).unwrap().pack(&rgba).unwrap();
        assert!(again == all);
    }
}

#[test]
fn a_function_is_saved_in_8_and_16_bits_and_painted_as_light() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), size(131, 67));
    let source = Procedural::new(&Ramps::<true>, whole).unwrap();
    for (depth, bit_depth) in [(1, None), (2, Some(BitDepth::Sixteen))] {
        let path = folder.path().join("ramps.png");
        source.save(&path, &OutputOptions { bit_depth, ..Default::default() }, &mut no_progress).unwrap();
        let mut bytes = vec![0; 131 * 67 * 4 * depth];
        png::Decoder::new(BufReader::new(File::open(path).unwrap()))
            .read_info()
            .unwrap()
            .next_frame(&mut bytes)
            .unwrap();
        for (at, code) in bytes.chunks(depth).enumerate() {
            let code = code.iter().fold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte));
            let truth = ramps(whole, at / 4 % 131, at / 4 / 131)[at % 4] * f64::from((1 << (8 * depth)) - 1);
            assert!((code - truth).abs() < 0.53, "{depth} bytes, at {at}");
        }
    }
    let light = Image::paint(&source, PixelFormat::LinearRgbaF32, &OutputOptions::default(), &mut no_progress).unwrap();
    let red = f32::from_ne_bytes(light.pixel(65, 33).as_chunks().0[0]);
    assert!((red - 0.214_04 * 0.5).abs() < 1e-4);
}

#[test]
fn memory_that_is_too_small_and_pictures_that_do_not_fit_are_errors() {
    let mut bytes = [0; 100];
    let mut fault =
        |pitch, texture| Surface::new(&mut bytes, pitch, texture, PackedFormat::R8G8B8).err().map(|e| e.to_string());
    assert!(fault(29, size(10, 2)).unwrap().contains("pitch is 29"));
    assert!(fault(36, size(10, 3)).unwrap().contains("102 bytes"));
    assert!(fault(usize::MAX, size(10, 3)).is_some() && fault(30, size(10, 0)).is_some());
    assert_eq!(fault(35, size(10, 3)), None);
    let mut surface = Surface::new(&mut bytes, 35, size(10, 3), PackedFormat::R8G8B8).unwrap();
    surface.draw(&Ramps::<false>).unwrap();
    assert!(surface.draw(&Ramps::<true>).unwrap_err().to_string().contains("no alpha"));
    let other = Procedural::new(&Ramps::<false>, size(9, 3)).unwrap();
    assert!(surface.fill(&other, &OutputOptions::default(), &mut no_progress).unwrap_err().to_string().contains("9x3"));
    assert!(surface.pack(&[0; 119]).is_err() && surface.corner(size(11, 3)).is_err());
}
