//! The promise: the bytes do not depend on how the work is done, and a region equals the crop of the whole.

use gigashot_lanes::Isa;

use crate::support::*;

/// A random picture: its scene and options, and its size.
fn random_shot(random: &mut fastrand::Rng, case: usize) -> (String, [usize; 2]) {
    let mut pick = |choices: &[&str]| choices[random.usize(..choices.len())].to_owned();
    let look = [
        pick(&["", "--view top --ortho", "--orbit -120,15", "--eye -3,6,5 --target 0,2,0 --fov 70"]),
        pick(&["", "--sun 250,5", "--time-of-day 17:00", "--shadows off"]),
        pick(&["", "--background transparent", "--background teal --tone-map none --environment 0.3"]),
    ];
    let (scene, samples) = (["demo:forest", "yard.gltf"][case % 2], [4, 16, 1, 8][case % 4]);
    let size = [random.usize(130..260), random.usize(70..150)];
    (format!("render {scene} {} --samples {samples} --size {}x{}", look.join(" "), size[0], size[1]), size)
}

#[test]
fn bytes_do_not_depend_on_tile_threads_memory_or_instruction_set() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for (case, extension) in ["png", "tif", "exr", "jpg", "pmtiles", "webp"].into_iter().enumerate() {
        let (mut shot, _) = random_shot(&mut random, case);
        if extension == "jpg" {
            shot += " --background white";
        }
        folder.run(&format!("{shot} -o first.{extension}"));
        for isa in Isa::available() {
            let (tile, threads, memory) = (random.u32(1..300), random.u32(1..6), 1 << random.u32(0..16));
            let again = format!("{shot} -o again.{extension} --tile {tile} --threads {threads} --memory {memory}KiB");
            let output = folder.command(&again).env("GIGASHOT_SIMD", isa.name()).output().unwrap();
            assert!(output.status.success(), "{again}: {}", complaint(&output));
            let [first, second] = ["first", "again"].map(|stem| folder.read(&format!("{stem}.{extension}")));
            assert!(first == second, "{again} on {}", isa.name());
        }
    }
}

#[test]
fn a_region_equals_the_crop_of_the_whole() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(2));
    for case in 0..6 {
        let (shot, [width, height]) = random_shot(&mut random, case);
        let (_, channels, whole) = decode_png(&folder.run(&format!("{shot} -o -")));
        let (x, y) = (random.usize(..width / 2), random.usize(..height / 2));
        let (across, down) = (random.usize(1..=width - x), random.usize(1..=height - y));
        let (_, _, region) = decode_png(&folder.run(&format!("{shot} -o - --region {x},{y},{across},{down}")));
        let rows = whole.chunks(width * channels).skip(y).take(down);
        let crop: Vec<u8> = rows.flat_map(|row| &row[x * channels..][..across * channels]).copied().collect();
        assert!(region == crop, "{shot} --region {x},{y},{across},{down}");
    }
}

#[test]
fn regions_of_the_largest_image_agree_where_they_overlap() {
    let folder = Folder::new();
    let shot = "render demo:forest --size 1048576x1048576 --view top --ortho -o - --region";
    let (_, channels, wide) = decode_png(&folder.run(&format!("{shot} 900001,700003,150,1")));
    let (_, _, narrow) = decode_png(&folder.run(&format!("{shot} 900071,700003,80,1")));
    assert_eq!(wide[70 * channels..], narrow);
}
