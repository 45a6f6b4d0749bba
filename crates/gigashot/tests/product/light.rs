//! Suns, exposure and backgrounds against geometry and arithmetic.

use std::f32::consts::PI;

use gigashot::{
    PixelFormat, World, no_progress,
    options::Environment,
    scene::{Lamp, Scene, Transform},
};

use crate::support::*;

/// Where the shadow of a speck one unit above the origin falls: east and north of it.
fn shadow_of_speck(up: &str, light: &str) -> [f64; 2] {
    let turn = |[x, y, z]: [f64; 3]| if up == "z" { [x, z, y] } else { [x, y, z] };
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", white(), turn([0.0, -1.0, 0.0]), turn([4.6, 1.0, 4.6]));
    add_box(&mut scene, "speck", flat([1.0; 3]), turn([0.0, 1.0, 0.0]), [0.06; 3]);
    let flags = format!("{light} --up {up} --view top --ortho --size 400 --environment 0 --background white");
    let [x, y] = centroid(&draw(&World::new(scene), &flags), |pixel| pixel[0] < 40);
    [(x - 200.0) / 40.0, (200.0 - y) / 40.0]
}

#[test]
fn shadows_fall_away_from_the_sun() {
    let root = 3.0_f64.sqrt();
    let cases = [
        ("--sun 0,45", [0.0, -1.0]),
        ("--sun 90,45", [-1.0, 0.0]),
        ("--sun -90,30", [root, 0.0]),
        ("--sun 210,45", [0.5, root / 2.0]),
        ("--time-of-day 12:00", [0.0, 1.0 / root]),
        // From the hour-angle formulas: elevation 40.2°, bearing 114.3°.
        ("--time-of-day 09:00", [-1.079, 0.487]),
        ("--time-of-day 15:00", [1.079, 0.487]),
        // The built-in sun stands north-west of a map.
        ("", [0.765, -0.765]),
    ];
    for up in ["y", "z"] {
        for (light, expected) in cases {
            assert_near(shadow_of_speck(up, light), expected, 0.03, light);
        }
    }
}

/// White ground under a sun of this intensity straight overhead.
fn ground_under(intensity: f32) -> World {
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", white(), [0.0; 3], [1.0; 3]);
    scene.add_sun("", [0.0, 1.0, 0.0], [intensity; 3]).unwrap();
    World::new(scene)
}

fn light_on(world: &World, flags: &str) -> f32 {
    let shot = world.shot(&options(&format!("--view top --size 8x8 {flags}"))).unwrap();
    let image = shot.image(PixelFormat::LinearRgbaF32, &mut no_progress).unwrap().image;
    f32::from_ne_bytes(image.pixel(4, 4)[4..8].try_into().unwrap())
}

#[test]
fn light_follows_the_arithmetic() {
    let cases = [
        (2.0, "--environment 0", 2.0 / PI),
        (2.0, "--environment 0 --exposure -1", 1.0 / PI),
        (2.0, "--environment 0.3 --sun off", 0.3),
        (2.0, "--environment 0 --sun 0,30", 1.5 / PI),
        (0.0, "--environment 0.5 --sun scene", 0.5),
        (1e5, "--environment 0", 1e5 / PI),
        (1e5, "--environment 0 --tone-map none", 1.0),
        (1024.0, "--environment 0 --tone-map none --exposure -10", 1.0 / PI),
    ];
    for (intensity, flags, expected) in cases {
        let found = light_on(&ground_under(intensity), flags);
        assert!((found / expected - 1.0).abs() < 0.06, "{intensity} {flags}: {found}, not {expected}");
    }
}

#[test]
fn exr_holds_plain_light_unless_a_tone_map_is_named() {
    let folder = Folder::new();
    // Past white, only plain light tells one exposure from the next.
    let differs = |flags: &str| {
        let [bright, brighter] = [4, 5].map(|stops| {
            folder.run(&format!("render yard.gltf -o out.exr --size 32 --environment 1 --exposure {stops} {flags}"));
            folder.read("out.exr")
        });
        bright != brighter
    };
    assert!(differs("") && !differs("--tone-map none"));
}

#[test]
fn lights_in_real_units_are_neither_white_nor_black() {
    let grey = |world: &World, flags: &str| {
        draw(world, &format!("--view top --size 8x8 --environment 0 {flags}")).pixel(4, 4)[1]
    };
    for lux in [1e-3, 683.0, 1e5] {
        for flags in ["", "--tone-map aces", "--tone-map agx", "--exposure auto"] {
            assert!((190..250).contains(&grey(&ground_under(lux), flags)), "{lux} {flags}");
        }
    }
    assert_eq!([1e-4, 1e5].map(|lux| grey(&ground_under(lux), "--exposure 0")), [0, 255]);
}

#[test]
fn lamps_shine_with_the_files_suns_and_at_night() {
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", white(), [0.0; 3], [1.0; 3]);
    scene
        .add_lamp(Lamp {
            name: String::new(),
            position: [0.0, 101.0, 0.0],
            intensity: [0.0, 2e4, 0.0],
            range: f64::INFINITY,
            cone: None,
        })
        .unwrap();
    let world = World::new(scene);
    for (flags, shines) in [
        ("", true),
        ("--sun scene", true),
        ("--sun off", false),
        ("--sun off --lamps on", true),
        ("--sun scene --lamps off", false),
    ] {
        let found = light_on(&world, &format!("--environment 0 {flags}"));
        assert!((found - if shines { 2.0 / PI } else { 0.0 }).abs() < 0.03, "{flags}: {found}");
    }
    assert!(light_on(&world, "--time-of-day 01:00") > light_on(&world, "--time-of-day 01:00 --lamps off") + 0.5);
}

#[test]
fn a_panorama_lights_alike_from_either_format_and_turns_clockwise() {
    let folder = Folder::new();
    // Bright around +X, which is east.
    let panorama =
        image::Rgb32FImage::from_fn(64, 32, |x, _| image::Rgb([if (24..40).contains(&x) { 2.0 } else { 0.125 }; 3]));
    let mut scene = Scene::default();
    add_box(&mut scene, "block", white(), [0.0; 3], [1.0; 3]);
    let world = World::new(scene);
    for name in ["room.hdr", "room.EXR"] {
        panorama.save(folder.path(name)).unwrap();
        let lit = |view: &str, turn: i32| {
            let mut options = options(&format!(
                "--view {view} --ortho --size 8x8 --tone-map none --environment-strength 0.5 --environment studio --environment-rotation {turn}"
            ));
            options.look.environment = Some(Environment::File(folder.path(name)));
            world.shot(&options).unwrap().image(PixelFormat::Rgb8, &mut no_progress).unwrap().image.pixel(4, 4)[0]
        };
        assert!(lit("right", 0) > 210 && lit("left", 0) < 80 && lit("front", 90) > 210 && lit("back", 90) < 80);
    }
    folder.write("cut.hdr", &folder.read("room.hdr")[..90]);
    folder.write("huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n");
    for name in ["cut.hdr", "huge.hdr", "absent.exr"] {
        assert!(folder.fail(1, &format!("render yard.gltf -o out.png --environment {name}")).contains(name));
    }
    folder.fail(2, "render yard.gltf -o room.EXR --environment room.EXR");
}

#[test]
fn passes_hold_plain_numbers() {
    let mut scene = Scene::default();
    add_box(&mut scene, "low", white(), [-1.0, 0.0, 0.0], [1.0; 3]);
    add_box(&mut scene, "high", white(), [1.0, 1.0, 0.0], [1.0, 2.0, 1.0]);
    let world = World::new(scene);
    let pair = |pass: &str| {
        let image = draw(&world, &format!("--view top --ortho --size 40x20 --pass {pass}"));
        assert_eq!(image.pixel(0, 0)[3], 0);
        [10, 30].map(|x| <[u8; 3]>::try_from(&image.pixel(x, 10)[..3]).unwrap())
    };
    assert_eq!(pair("depth"), [[128; 3], [0; 3]]);
    assert_eq!(pair("normal"), [[128, 255, 128]; 2]);
    assert_eq!(pair("id"), [0, 1].map(|node| world.info().nodes[node].id_colour));
    for lens in ["", "--ortho"] {
        let options = options(&format!("--eye 1,9,0 --target 1,0,0 --size 8x8 --pass depth {lens}"));
        let image = world.shot(&options).unwrap().image(PixelFormat::LinearRgbaF32, &mut no_progress).unwrap().image;
        assert_eq!(image.pixel(4, 4)[..4], 6.0_f32.to_ne_bytes());
    }
    assert!(world.shot(&options("--pass id --ground")).is_err());
}

#[test]
fn a_shadow_on_the_ground_reaches_towards_any_camera() {
    let mut scene = Scene::default();
    add_box(&mut scene, "post", white(), [0.0, 1.0, 0.0], [0.2, 1.0, 0.2]);
    let world = World::new(scene);
    for lens in ["", "--ortho"] {
        let image = draw(
            &world,
            &format!("--eye 0,3,6 --target 0,0,3 --size 64x64 --ground --sun 0,16 --background transparent {lens}"),
        );
        assert!(image.pixel(32, 60)[3] > 60 && image.pixel(2, 60)[3] == 0, "{lens}");
    }
}

#[test]
fn evening_is_warm_and_night_is_dark_but_not_black() {
    let world = ground_under(3.0);
    let west_wall = |flags: &str| draw(&world, &format!("--view left --size 8x8 {flags}")).pixel(4, 4).to_vec();
    let evening = west_wall("--time-of-day 18:00 --environment 0");
    assert!(evening[0] > evening[2] + 40, "{evening:?}");
    let night = west_wall("--time-of-day 03:00");
    assert!((20..150).contains(&night[2]) && night[2] > night[0], "{night:?}");
}

#[test]
fn the_built_in_sun_stays_up_when_the_camera_looks_up() {
    let mut scene = Scene::default();
    let cube = add_cube_mesh(&mut scene, white());
    scene.place("ground", cube, Transform::at([0.0, -1.0, 0.0]).scaled([100.0, 1.0, 100.0])).unwrap();
    scene.place("tower", cube, Transform::IDENTITY.scaled([2.0, 50.0, 2.0])).unwrap();
    let image = draw(&World::new(scene), "--eye 0,1,6 --target 0,30,2 --size 16x16 --environment 0");
    assert!(image.pixel(8, 8)[0] > 150);
}

#[test]
fn a_background_colour_is_written_exactly() {
    let world = ground_under(3.0);
    for (colour, rgba) in [("#1e90ff", [30, 144, 255, 255]), ("white", [255; 4]), ("#ff000080", [255, 0, 0, 128])] {
        assert_eq!(draw(&world, &format!("--size 32 --exposure 2 --background {colour}")).pixel(0, 0), rgba);
    }
    assert_eq!(draw(&world, "--size 32 --background transparent").pixel(0, 0)[3], 0);
}
