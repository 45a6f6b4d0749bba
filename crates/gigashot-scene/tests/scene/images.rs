//! Every colour type decodes to RGBA, with the same bytes on every CPU.

use gigashot_scene::Image;
use jpeg_encoder::{ColorType as Jpeg, SamplingFactor};
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use crate::support::*;

pub fn pixels(image: &Image) -> Result<Vec<u8>, gigashot_scene::Error> {
    let mut rgba = vec![0xaa; image.size().iter().product::<u32>() as usize * 4];
    let mut rows = Vec::<u8>::new();
    let by_rows = image.decode_rows(&mut |row| rows.extend(row.as_flattened())).map(|()| rows);
    let whole = image.decode_into(&mut rgba).map(|()| rgba);
    assert!(by_rows.as_ref().ok() == whole.as_ref().ok(), "row by row: {:?}", by_rows.err());
    whole
}

fn decode(file: &[u8]) -> Result<Vec<u8>, gigashot_scene::Error> {
    pixels(&Image::from_encoded("test", file)?)
}

fn jpeg(
    size: [u16; 2],
    samples: &[u8],
    colour: Jpeg,
    sampling: SamplingFactor,
    quality: u8,
    progressive: bool,
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(sampling);
    encoder.set_progressive(progressive);
    encoder.encode(samples, size[0], size[1], colour).unwrap();
    file
}

fn webp(width: u32, samples: &[u8], colour: image_webp::ColorType) -> Vec<u8> {
    let mut file = Vec::new();
    image_webp::WebPEncoder::new(&mut file).encode(samples, width, 1, colour).unwrap();
    file
}

#[test]
fn lossless_colour_types_become_rgba() {
    use png::{BitDepth::*, ColorType::*};
    let cases = [
        (png(2, Grayscale, One, &[0x40]), [0, 0, 0, 255, 255, 255, 255, 255]),
        (png(2, GrayscaleAlpha, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4]), [1, 1, 1, 2, 3, 3, 3, 4]),
        (png(2, Indexed, Two, &[0x10]), [10, 20, 30, 7, 40, 50, 60, 255]),
        (png(2, Rgba, Eight, &[1, 2, 3, 4, 5, 6, 7, 8]), [1, 2, 3, 4, 5, 6, 7, 8]),
        (webp(2, &[1, 2, 3, 4, 5, 6], image_webp::ColorType::Rgb8), [1, 2, 3, 255, 4, 5, 6, 255]),
        (webp(2, &[1, 2, 3, 4, 5, 6, 7, 8], image_webp::ColorType::Rgba8), [1, 2, 3, 4, 5, 6, 7, 8]),
    ];
    cases.iter().for_each(|(file, expected)| assert_eq!(decode(file).unwrap(), expected));
    let rgb: Vec<u8> = (0..3 * 2500).map(|at| (at % 251) as u8).collect();
    let expected: Vec<u8> = rgb.chunks(3).flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255]).collect();
    assert_eq!(decode(&png(2500, Rgb, Eight, &rgb)).unwrap(), expected);
}

#[test]
fn jpeg_colour_types_become_rgba() {
    let red = [255, 55, 0, 255];
    let cases = [
        (Jpeg::Luma, &[90][..], [90, 90, 90, 255]),
        (Jpeg::Rgb, &red[..3], red),
        (Jpeg::Cmyk, &[0, 200, 255, 0], red),
        (Jpeg::CmykAsYcck, &[0, 200, 255, 0], red),
    ];
    for (colour, pixel, expected) in cases {
        let rgba = decode(&jpeg([19, 9], &pixel.repeat(19 * 9), colour, SamplingFactor::F_1_1, 100, false)).unwrap();
        assert!(
            rgba.iter().zip(expected.iter().cycle()).all(|(a, b)| a.abs_diff(*b) <= 2),
            "{colour:?}: {:?}",
            &rgba[..4]
        );
    }
}

/// What a CPU without SIMD gets.
pub fn scalar_jpeg(file: &[u8]) -> Vec<u8> {
    let options = DecoderOptions::new_fast().set_use_unsafe(false).jpeg_set_out_colorspace(ColorSpace::RGBA);
    zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(file), options).decode().unwrap()
}

#[test]
fn jpeg_simd_equals_scalar() {
    use SamplingFactor::*;
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..600 {
        let (size, sampling) =
            ([random.u16(1..150), random.u16(1..70)], [F_1_1, F_2_1, F_1_2, F_2_2, F_4_1][round % 5]);
        // Noise, full-contrast noise and ramps reach the dense, overflowing and sparse paths.
        let sample = |at: usize| [random.u8(..), 255 * random.u8(..2), (at / 7) as u8][round % 3];
        let samples: Vec<u8> = (0..usize::from(size[0] * size[1]) * 3).map(sample).collect();
        let file = jpeg(size, &samples, Jpeg::Rgb, sampling, random.u8(1..=100), random.bool());
        assert!(decode(&file).unwrap() == scalar_jpeg(&file), "round {round}: {size:?} {sampling:?}");
    }
}

#[test]
fn damaged_images_are_named_and_never_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let samples: Vec<u8> = (0..40 * 40 * 3).map(|_| random.u8(..)).collect();
    let files = [
        png(1600, png::ColorType::Rgb, png::BitDepth::Eight, &samples),
        jpeg([40, 40], &samples, Jpeg::Rgb, SamplingFactor::F_2_2, 90, false),
        jpeg([40, 40], &samples, Jpeg::Rgb, SamplingFactor::F_1_1, 90, true),
        webp(1600, &samples, image_webp::ColorType::Rgb8),
    ];
    for file in files {
        assert_refused(decode(&file[..file.len() * 3 / 4]), "image \"test\" cannot be decoded");
        for _ in 0..500 {
            let mut file = file.clone();
            file[random.usize(..700)] = random.u8(..);
            let small =
                Image::from_encoded("test", file).ok().filter(|image| image.size().iter().product::<u32>() < 1 << 18);
            small.iter().for_each(|image| _ = pixels(image));
        }
    }
}

#[test]
fn untidy_jpegs_decode_like_clean_ones() {
    let samples: Vec<u8> = (0..24 * 24 * 3).map(|at| at as u8).collect();
    for progressive in [false, true] {
        let clean = jpeg([24, 24], &samples, Jpeg::Rgb, SamplingFactor::F_2_2, 90, progressive);
        let table = clean.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap();
        for untidy in [[&clean[..table], &[0; 9], &clean[table..]].concat(), [&clean[..], b"trailer"].concat()] {
            assert_eq!(decode(&untidy).unwrap(), decode(&clean).unwrap());
        }
    }
}

#[test]
fn an_image_bomb_is_refused_from_its_header() {
    let mut file = jpeg([1, 1], &[0], Jpeg::Luma, SamplingFactor::F_1_1, 90, false);
    let frame = file.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    file[frame + 5..frame + 9].fill(0xf0);
    assert_refused(Image::from_encoded("test", file), "scale the image down");
}
