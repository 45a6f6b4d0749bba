//! The public library.

use std::ops::ControlFlow;

use gigashot::{
    Error, Options, PixelFormat, World, no_progress,
    scene::{Scene, Transform},
};

use crate::support::*;

#[test]
fn the_library_and_the_command_give_the_same_picture() {
    let (folder, flags) = (Folder::new(), "--size 150 --orbit 20,30 --background transparent");
    let warnings = gigashot::render([folder.path("yard.gltf")], folder.path("out.png"), &options(flags)).unwrap();
    assert!(warnings.is_empty());
    assert!(folder.read("out.png") == folder.run(&format!("render yard.gltf -o - {flags}")));
    let world = World::open([folder.path("yard.gltf")]).unwrap();
    assert!(decode_png(&folder.read("out.png")).2 == draw(&world, flags).bytes());
}

#[test]
fn defaults_and_values_are_the_same_in_code_flags_and_settings() {
    assert_eq!(options(""), Options::default());
    assert_eq!(serde_json::from_str::<Options>("{}").unwrap(), Options::default());
    let settings = r#"{ "size": 640, "eye": "-1,2,3", "fov": 30, "up": "z", "samples": 8, "environment": 0.3,
        "tone-map": "none", "shadows": "off", "time-of-day": "17:30", "exclude": ["sky*"], "threads": 2 }"#;
    let flags = "--size 640 --eye -1,2,3 --fov 30 --up z --samples 8 --environment 0.3 --tone-map none --shadows off \
        --time-of-day 17:30 --exclude sky* --threads 2";
    assert_eq!(serde_json::from_str::<Options>(settings).unwrap(), options(flags));
}

#[test]
fn the_callback_sees_every_pixel_once_and_can_cancel() {
    let folder = Folder::new();
    let world = World::open([folder.path("yard.gltf")]).unwrap();
    let shot = world.shot(&options("--size 300x200 --tile 64 --threads 3")).unwrap();
    let (mut assembled, mut done) = (vec![0; 300 * 200 * 3], 0);
    let picture = shot.image(PixelFormat::Rgb8, &mut |progress| {
        done += progress.region.size().area();
        assert_eq!((progress.done, progress.total), (done, 300 * 200));
        for (row, y) in progress.pixels.unwrap().rows().zip(progress.region.y..) {
            assembled[(y * 300 + progress.region.x) as usize * 3..][..row.len()].copy_from_slice(row);
        }
        ControlFlow::Continue(())
    });
    assert!(picture.unwrap().image.bytes() == assembled && done == 300 * 200);

    let before = folder.names();
    assert!(matches!(shot.save(folder.path("out.png"), &mut |_| ControlFlow::Break(())), Err(Error::Cancelled)));
    assert_eq!(folder.names(), before);
}

#[test]
fn a_selection_takes_children_along_and_leaves_the_world_whole() {
    let mut scene = Scene::default();
    let (red, green) =
        (add_cube_mesh(&mut scene, flat([1.0, 0.0, 0.0])), add_cube_mesh(&mut scene, flat([0.0, 1.0, 0.0])));
    let props = scene.add_node("props", None, Transform::IDENTITY).unwrap();
    let barrel = scene.add_node("barrel[1]", Some(props), Transform::IDENTITY).unwrap();
    scene.add_instance(barrel, red, Transform::IDENTITY).unwrap();
    scene.place("wall2", green, Transform::at([3.0, 0.0, 0.0])).unwrap();
    let world = World::new(scene);
    for (flags, expected) in [
        ("", [true, true]),
        ("--exclude prop?", [false, true]),
        ("--include props", [true, false]),
        ("--include barrel[1] --include wall[0-9]", [true, true]),
        ("--include * --exclude barrel*", [false, true]),
        ("", [true, true]),
    ] {
        let image = draw(&world, &format!("--size 32 --background black {flags}"));
        assert_eq!([0, 1].map(|channel| count(&image, |pixel| pixel[channel] == 255) > 0), expected, "{flags}");
    }
    let shot = world.shot(&options("--size 8 --exclude roof")).unwrap();
    assert!(shot.image(PixelFormat::Rgb8, &mut no_progress).unwrap().warnings[0].contains("`roof` matches no node"));
}

#[test]
fn values_set_in_code_are_checked_too() {
    let world = World::new(Scene::default());
    let mut options = Options::default();
    assert!(matches!(world.shot(&options), Err(Error::Missing(_))));
    options.look.exposure = Some(gigashot::options::Exposure::Stops(f32::NAN));
    assert!(matches!(world.shot(&options), Err(Error::Usage(_))));
}
