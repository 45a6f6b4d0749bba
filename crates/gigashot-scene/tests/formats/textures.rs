//! TIFF, TGA, BMP and EXR, as other programs write them.

use std::process::Command;

use gigashot_scene::Image;

use crate::support::*;

const SIZE: [usize; 2] = [70, 45];

fn pixel(at: usize) -> [u8; 4] {
    let [x, y] = [at % SIZE[0], at / SIZE[0]];
    [3 * x, 5 * y, x + y, 255 - x].map(|channel| channel as u8)
}

pub fn decode(file: &[u8]) -> Result<Vec<[u8; 4]>, gigashot_scene::Error> {
    let image = Image::from_encoded("test", file)?;
    let mut pixels = vec![[0; 4]; image.size().iter().product::<u32>() as usize];
    image.decode_into(pixels.as_flattened_mut()).map(|()| pixels)
}

pub fn exr(pixel: impl Fn(usize, usize) -> [f32; 4] + Sync) -> Vec<u8> {
    use exr::prelude::*;
    let channels = SpecificChannels::rgba(|Vec2(x, y)| <(f32, f32, f32, f32)>::from(pixel(x, y)));
    let mut file = std::io::Cursor::new(Vec::new());
    exr::image::Image::from_channels((9, 2), channels).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[track_caller]
fn assert_pixels(file: &std::path::Path, has_alpha: bool, tolerance: u8) {
    let found = decode(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(found.len(), SIZE[0] * SIZE[1]);
    for (at, found) in found.iter().enumerate() {
        let mut expected = pixel(at);
        expected[3] |= if has_alpha { 0 } else { 255 };
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance), "{file:?} at {at}: {found:?}");
    }
}

fn source(folder: &std::path::Path) {
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.join("source.png")).unwrap(), 70, 45);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&(0..70 * 45).flat_map(pixel).collect::<Vec<_>>()).unwrap();
}

#[test]
fn pillows_files_decode_exactly() {
    let Some(mut python) = gigashot_testkit::python("PIL") else { return };
    let folder = tempfile::tempdir().unwrap();
    source(folder.path());
    let script = "from PIL import Image
a = Image.open('source.png'); rgb = a.convert('RGB')
a.save('a.tga'); a.save('a-rle.tga', rle=True, orientation=1); rgb.save('rgb.tga'); rgb.save('rgb.bmp')
a.save('a.tif', compression='tiff_lzw'); rgb.save('rgb.tif'); rgb.convert('CMYK').save('cmyk.tif', compression='packbits')";
    assert!(python.args(["-c", script]).current_dir(&folder).status().unwrap().success());
    for name in ["a.tga", "a-rle.tga", "rgb.tga", "rgb.bmp", "a.tif", "rgb.tif", "cmyk.tif"] {
        assert_pixels(&folder.path().join(name), name.starts_with('a'), 0);
    }
}

#[test]
fn gdals_tiffs_decode() {
    if gigashot_testkit::program("gdal_translate").is_none() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    source(folder.path());
    let tiles = "-co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=16";
    let cases = [
        (format!("{tiles} -co COMPRESS=DEFLATE -co PREDICTOR=2 -co BIGTIFF=YES"), 0),
        (format!("{tiles} -co INTERLEAVE=BAND"), 0),
        ("-co INTERLEAVE=BAND -co BLOCKYSIZE=8 -co COMPRESS=LZW".into(), 0),
        ("-ot UInt16 -scale 0 255 0 65535 -co ENDIANNESS=BIG -co PHOTOMETRIC=RGB -co ALPHA=YES".into(), 0),
        (format!("{tiles} -b 1 -b 2 -b 3 -co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co JPEG_QUALITY=100"), 7),
        ("-b 1 -b 2 -b 3 -co COMPRESS=JPEG -co JPEG_QUALITY=100".into(), 3),
    ];
    for (number, (options, tolerance)) in cases.into_iter().enumerate() {
        let (name, mut gdal) = (format!("{number}.tif"), Command::new("gdal_translate"));
        assert!(
            gdal.args(options.split(' '))
                .args(["-q", "source.png", &name])
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        assert_pixels(&folder.path().join(name), tolerance == 0, tolerance);
    }
}

#[test]
fn floats_are_put_on_the_srgb_curve_only_if_they_are_colours() {
    let file = exr(|x, y| if (x, y) == (1, 1) { [0.107, 0.5, f32::NAN, 0.5] } else { [0.214, 0.214, 9.0, 1.0] });
    let mtl = b"newmtl a\nmap_Kd a.exr\nmap_Pr a.exr";
    let scene = open_files(&[("a.obj", TEXTURED.as_bytes()), ("a.mtl", mtl), ("a.exr", &file)]);
    let colours = texels(&scene, material(&scene, 0).base_colour_map);
    assert_eq!([colours[0], colours[10]], [[127, 127, 255, 255], [127, 255, 0, 128]]);
    assert_eq!(texels(&scene, material(&scene, 0).metal_roughness_map)[0][1], 55);
}

#[test]
fn a_bump_map_may_hold_normals_or_heights() {
    let normals = |pixels: &[[u8; 4]]| {
        let scene = open_files(&[
            ("a.obj", TEXTURED.as_bytes()),
            ("a.mtl", b"newmtl a\nbump -bm 2 a.png"),
            ("a.png", &png(pixels)),
        ]);
        assert_eq!(material(&scene, 0).normal_scale, 2.0);
        texels(&scene, material(&scene, 0).normal_map)
    };
    assert_eq!(normals(&[[100, 140, 250, 255]]), [[100, 140, 250, 255]]);
    // A cliff that rises to the right faces left.
    let cliff = normals(&[[[0, 0, 0, 255]; 128], [[255; 4]; 128]].concat());
    assert_eq!([cliff[60], cliff[127]], [[128, 128, 255, 255], [37, 128, 218, 255]]);
}

#[test]
fn many_image_bombs_are_refused_together() {
    let mut header = [0; 18];
    (header[2], header[13], header[15], header[16]) = (10, 128, 128, 24);
    let (root, mut model, mut mtl) = (tempfile::tempdir().unwrap(), TEXTURED.to_owned(), String::new());
    for number in 0..9 {
        write(root.path(), &[(&format!("{number}.tga"), &header)]);
        model += &format!("usemtl {number}\nf 1/1 2/1 3/1\n");
        mtl += &format!("newmtl {number}\nmap_Kd {number}.tga\n");
    }
    write(root.path(), &[("a.obj", model.as_bytes()), ("a.mtl", mtl.as_bytes())]);
    assert_refused(gigashot_scene::Scene::open(root.path().join("a.obj")), "over the limit");
}
