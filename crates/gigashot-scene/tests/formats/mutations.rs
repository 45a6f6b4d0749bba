//! Damaged files are refused or valid, and real ones open whole.

use std::path::Path;

use gigashot_scene::{EXTENSIONS, Image, Scene};

use crate::{fbx, ply, stl, support::*, textures};

const OBJ: &str = "mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 2000 0 0\nv 1 1 0\nv 0 3 0\nv 0 3.001 0\nvt 0 0\nvt 1 1\nvn 0 0 1\ns 1\nusemtl a\n\
    f 1/1 2/2 3/1 4/2\ng b\nf -1/1 -2/2 -1/2\nusemtl b\nl 1 2 3\np 4\n";

const MTL: &str = "newmtl a\nKd 1 0.5 0\nKs 1 1 1\nNs 10\nKe 1 2 3\nd 0.5\nPc 1\nmap_Kd -s 1 2 -o 3 4 a.png\nbump -bm 2 a.png\nnewmtl b\nTr 1\n";

fn mutated(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    const WORDS: [&str; 14] =
        ["0", "-1", "4", "99999999999", "4294967295", "1e38", "1e300", "1e-300", "nan", "\n", "/", "\\\n", " ", "#"];
    let mut file = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..file.len());
        let end = file.len().min(at + random.usize(..12));
        match random.u8(..5) {
            0 => file[at] = random.u8(..),
            1 => file[at..end].fill(random.choice([0, 0x7f, 0xff]).unwrap()),
            2 => {
                _ = file.splice(
                    at + 1..end.max(at + 1),
                    original.iter().skip(random.usize(..original.len())).take(20).copied(),
                )
            }
            _ => {
                let digit = (at..file.len()).find(|&at| file[at].is_ascii_digit()).unwrap_or(at);
                file.splice(digit..=digit, random.choice(WORDS).unwrap().bytes());
            }
        }
    }
    file
}

/// Adding each part again runs the checks that scenes built in code get.
fn assert_valid(scene: &Scene) {
    let mut copy = scene.clone();
    scene.meshes().iter().for_each(|mesh| _ = copy.add_mesh(mesh.clone()).unwrap());
    scene.materials().iter().for_each(|material| _ = copy.add_material(material.clone()).unwrap());
    assert!(scene.instances().iter().all(|instance| instance.world_from_mesh.is_finite()));
    assert!(scene.cameras().iter().all(|camera| camera.world_from_camera.is_finite()));
}

#[test]
fn mutated_scenes_are_refused_or_valid() {
    let originals = [
        ("a.obj", OBJ.into()),
        ("a.ply", ply::text().into_bytes()),
        ("a.ply", ply::binary(false, "\n")),
        ("a.stl", stl::TEXT.into()),
        ("a.stl", stl::binary(b"COLOR=", 1, 7)),
        ("a.fbx", fbx::TEXT.into()),
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for (name, original) in originals {
        (0..original.len()).filter_map(|end| open(name, &original[..end]).ok()).for_each(|scene| assert_valid(&scene));
        let scenes = (0..2000).filter_map(|_| open(name, mutated(&original, &mut random)).ok());
        let opened = scenes.inspect(assert_valid).count();
        assert!((20..2000).contains(&opened), "{opened} of {name} opened");
    }
}

#[test]
fn mutated_materials_are_refused_or_valid() {
    let (root, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    write(root.path(), &[("a.obj", OBJ.as_bytes()), ("a.png", &png(&[[9; 4]]))]);
    let scenes = (0..1000).filter_map(|_| {
        write(root.path(), &[("a.mtl", &mutated(MTL.as_bytes(), &mut random))]);
        Scene::open(root.path().join("a.obj")).ok()
    });
    assert!(scenes.inspect(assert_valid).count() > 900);
}

#[test]
fn mutated_images_never_panic() {
    let (mut random, pixels) = (fastrand::Rng::with_seed(9), [77; 9 * 4 * 4]);
    let (mut bmp, mut tga, mut tiff) = (Vec::new(), Vec::new(), std::io::Cursor::new(Vec::new()));
    image::codecs::bmp::BmpEncoder::new(&mut bmp).encode(&pixels, 9, 4, image::ExtendedColorType::Rgba8).unwrap();
    image::codecs::tga::TgaEncoder::new(&mut tga).encode(&pixels, 9, 4, image::ExtendedColorType::Rgba8).unwrap();
    let mut encoder =
        tiff::encoder::TiffEncoder::new(&mut tiff).unwrap().with_compression(tiff::encoder::Compression::Lzw);
    encoder.write_image::<tiff::encoder::colortype::RGBA8>(9, 4, &pixels).unwrap();
    for original in [bmp, tga, tiff.into_inner(), textures::exr(|_, _| [0.5; 4])] {
        assert_eq!(textures::decode(&original).unwrap().len() % 18, 0);
        assert_refused(textures::decode(&original[..original.len() * 3 / 4]), "image \"test\"");
        for _ in 0..2000 {
            let mut file = original.clone();
            (0..2).for_each(|_| file[random.usize(..original.len())] = random.u8(..) >> random.u8(..8));
            if Image::from_encoded("test", &file[..]).is_ok_and(|image| image.size().iter().product::<u32>() < 1 << 18)
            {
                _ = textures::decode(&file);
            }
        }
    }
}

fn open_all_under(folder: &Path) -> usize {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let counts = paths.map(|path| {
        if !EXTENSIONS.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known))) {
            return if path.is_dir() { open_all_under(&path) } else { 0 };
        }
        let scene = Scene::open(&path).unwrap();
        assert_valid(&scene);
        assert!(scene.bounds().is_some(), "{path:?}");
        scene
            .materials()
            .iter()
            .filter(|worn| worn.base_colour_map.is_some())
            .for_each(|worn| _ = texels(&scene, worn.base_colour_map));
        1
    });
    counts.sum()
}

#[test]
fn every_real_file_opens() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    assert!(open_all_under(&corpus.join("formats")) > 40);
}
