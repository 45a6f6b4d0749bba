//! Maps against geometry.

use clap::Parser;
use fastrand::Rng;
use gigashot::{
    Image, MapOptions, PixelFormat, World,
    map::BakedMap,
    no_progress,
    scene::{Material, Mesh, Scene, Transform},
};

use crate::support::{add_box, assert_near, count, flat, white};

pub fn options(flags: &str) -> MapOptions {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        options: MapOptions,
    }
    Flags::try_parse_from(["test"].into_iter().chain(flags.split_whitespace())).unwrap().options
}

pub fn bake(world: &World, flags: &str) -> BakedMap {
    world.map(&options(flags)).unwrap().bake(PixelFormat::Rgba8, &mut no_progress).unwrap()
}

pub fn at(map: &BakedMap, floor: usize, point: [f64; 3]) -> [u8; 4] {
    let [x, y] = map.info.to_pixel(point);
    map.images[floor].pixel(x as u32, y as u32).try_into().unwrap()
}

pub const WALL: [u8; 4] = [0x1b, 0x22, 0x2c, 255];

/// The middle of the red light in a linear image.
pub fn red_centre(image: &Image) -> [f64; 2] {
    let (pixels, width): (Vec<[f32; 4]>, _) = (bytemuck::pod_collect_to_vec(image.bytes()), image.size().width);
    let moment = |weight: &dyn Fn(u32) -> f64| {
        (0..).zip(&pixels).map(|(at, pixel)| f64::from(pixel[0]) * weight(at)).sum::<f64>()
    };
    [moment(&|at| f64::from(at % width) + 0.5), moment(&|at| f64::from(at / width) + 0.5)]
        .map(|sum| sum / moment(&|_| 1.0))
}

#[test]
fn the_transform_says_where_a_point_lands() {
    let rng = &mut Rng::with_seed(1);
    for round in 0..16 {
        let (is_z_up, unit) = (round % 2 == 1, [1e-3, 1.0, 3e4][round % 3]);
        let axes = |[east, south, up]: [f64; 3]| {
            if is_z_up { [east, -south, up] } else { [east, up, south] }.map(|at| at * unit)
        };
        let offset = 1e6 * rng.f64();
        let place = axes([offset + 16.0 * rng.f64() - 8.0, 10.0 * rng.f64() - 5.0, 3.0]);
        let mut scene = Scene::default();
        add_box(&mut scene, "ground", flat([0.0; 3]), axes([offset, 0.0, 0.0]), axes([10.0, 7.0, 1.0]).map(f64::abs));
        add_box(&mut scene, "beacon", flat([1.0, 0.0, 0.0]), place, [0.7 * unit; 3]);
        let frame: [String; 3] =
            ["--size 200".into(), "--size 150x260".into(), format!("--resolution {}", 0.13 * unit)];
        let north = if round < 4 { 0.0 } else { 720.0 * rng.f64() - 360.0 };
        let flags = format!("{} --north {north} --up {}", frame[round / 2 % 3], if is_z_up { "z" } else { "y" });
        let world = World::new(scene);
        let map = world.map(&options(&flags)).unwrap().bake(PixelFormat::LinearRgbaF32, &mut no_progress).unwrap();
        assert_near(red_centre(&map.images[0]), map.info.to_pixel(place), 0.05, &flags);
        let toward_north = axes([libm::sin(north.to_radians()), -libm::cos(north.to_radians()), 0.0]);
        let [from, to] =
            [place, [0, 1, 2].map(|axis| place[axis] + toward_north[axis])].map(|point| map.info.to_pixel(point));
        assert_near([to[0] - from[0], to[1] - from[1]], [0.0, -unit / map.info.resolution()], 1e-4, &flags);
    }
}

/// Two storeys, 4 high, under a roof. The upper floor leaves X > 5 open.
pub fn house() -> World {
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", white(), [0.0, -0.1, 0.0], [10.0, 0.1, 10.0]);
    add_box(&mut scene, "upper", white(), [-2.5, 3.9, 0.0], [7.5, 0.1, 10.0]);
    add_box(&mut scene, "roof", white(), [0.0, 8.0, 0.0], [10.0, 0.1, 10.0]);
    add_box(&mut scene, "wall", white(), [-3.0, 4.0, 0.0], [0.5, 3.9, 9.0]);
    add_box(&mut scene, "block", white(), [1.0, 1.5, -6.0], [2.5, 1.5, 2.5]);
    // Four walls with no thickness and no lid, wound as a solid would be.
    let corners: Vec<_> = [[0.0, 3.0], [0.0, 8.0], [5.0, 8.0], [5.0, 3.0]]
        .iter()
        .flat_map(|&[x, z]| [[x, 0.0, z], [x, 3.0, z]])
        .collect();
    let sides = (0..4).flat_map(|side| [[0, 2, 1], [1, 2, 3]].map(|triangle| triangle.map(|at| (2 * side + at) % 8)));
    let material = scene.add_material(Material { double_sided: true, ..white() }).unwrap();
    let mesh = scene.add_mesh(Mesh::new(corners, sides.collect::<Vec<_>>(), material)).unwrap();
    scene.place("booth", mesh, Transform::at([0.0; 3])).unwrap();
    World::new(scene)
}

#[test]
fn sizes_follow_the_bounds_and_resolution_exactly() {
    let world = house();
    for (flags, size, transform) in [
        ("", [512, 512], [25.6, 256.0, 256.0]),
        ("--bounds -4,-2,6,3 --size 100", [100, 50], [10.0, 40.0, 20.0]),
        ("--bounds 6,3.000001,-4,-2 --resolution 0.1", [100, 50], [10.0, 40.0, 20.0]),
        ("--bounds -4,-2,6,3.01 --resolution 0.1", [100, 51], [10.0, 40.0, 20.0]),
        ("--bounds -4,-2,6,3 --size 100 --pixel-format bc1", [100, 52], [10.0, 40.0, 20.0]),
        ("--size 100x50", [100, 50], [2.5, 50.0, 25.0]),
    ] {
        let (info, [scale, x, y]) = (world.map(&options(flags)).unwrap().info(), transform);
        assert_eq!(
            ([info.width, info.height], info.world_to_pixel),
            (size, [[scale, 0.0, 0.0, x], [0.0, 0.0, scale, y]]),
            "{flags}"
        );
    }
}

#[test]
fn a_cut_shows_walls_solid_and_rooms_open_and_sunlit() {
    let (world, open) = (house(), [8.0, 0.0, 0.0]);
    let (map, unshadowed) = (
        bake(&world, "--cut 2 --size 400 --occlusion off"),
        bake(&world, "--cut 2 --size 400 --occlusion off --shadows off"),
    );
    assert_eq!([at(&map, 0, [-3.0, 0.0, 0.0]), at(&map, 0, [1.0, 0.0, -6.0])], [WALL; 2]);
    assert_eq!(at(&map, 0, [0.01, 0.0, 5.0]), WALL, "a wall with no thickness");
    for point in [open, [2.5, 0.0, 4.0], [-7.0, 0.0, 0.0]] {
        assert_eq!(at(&map, 0, point), at(&unshadowed, 0, open), "{point:?}");
    }
    // At noon the sun is 60 degrees high in the south, so what is left of a wall casts 2 / tan 60 northward.
    let [shadowed, lit] = [1.05, 1.25].map(|north| at(&map, 0, [2.5, 0.0, 3.0 - north]));
    assert!(lit == at(&unshadowed, 0, open) && shadowed[0] < lit[0] - 60);
    assert!(lit[0].abs_diff(lit[2]) < 6, "white is white at noon: {lit:?}");
}

#[test]
fn floors_are_found_and_share_one_transform() {
    let world = house();
    let found = world.map(&options("--floors auto")).unwrap();
    assert_eq!(
        Vec::from_iter(found.storeys().iter().map(|storey| [storey.floor, storey.cut])),
        [[Some(0.0), Some(2.0)], [Some(4.0), Some(6.0)]]
    );
    assert_eq!(
        Vec::from_iter(found.info().floors.iter().map(|floor| [floor.min, floor.max])),
        [[None, Some(3.0)], [Some(3.0), None]]
    );
    let (upstairs, downstairs) = ([-7.0, 4.0, 0.0], [8.0, 0.0, 0.0]);
    for (below, expected) in [("dim", [129, 129, 129, 255]), ("hide", [0; 4]), ("show", [255; 4])] {
        let map = bake(&world, &format!("--floors 4,0 --below {below} --style unlit --size 100"));
        assert_eq!(
            [at(&map, 1, upstairs), at(&map, 0, downstairs), at(&map, 1, downstairs)],
            [[255; 4], [255; 4], expected]
        );
    }
}

#[test]
fn a_plan_tints_by_height_and_outlines_drops_at_any_size() {
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", white(), [0.0, -0.1, 0.0], [10.0, 0.1, 10.0]);
    add_box(&mut scene, "stage", white(), [0.0, 1.0, 0.0], [3.0, 1.0, 3.0]);
    add_box(&mut scene, "hidden", white(), [0.0, 0.5, 0.0], [1.0, 0.5, 1.0]);
    add_box(&mut scene, "rug", white(), [6.0, 0.0, 0.0], [1.0, 0.05, 1.0]);
    let world = World::new(scene);
    for size in [1200, 2400] {
        let map = bake(&world, &format!("--style plan --bounds -12,-12,12,12 --size {size} --colour rug=red"));
        assert_eq!(
            [[3.0, 0.0, 0.7], [0.3, 0.0, -3.0], [-10.0, 0.0, 4.0]].map(|edge| at(&map, 0, edge)),
            [WALL, WALL, [0xee, 0xf2, 0xf5, 255]]
        );
        let (low, high) = (at(&map, 0, [3.1, 0.0, 0.7]), at(&map, 0, [2.9, 0.0, 0.7]));
        assert!(high[0] > low[0] + 100 && [[1.0, 0.0, 0.0], [0.0; 3]].iter().all(|&inner| at(&map, 0, inner) == high));
        assert_eq!([at(&map, 0, [6.99, 0.0, 0.0]), at(&map, 0, [11.0, 0.0, 0.0])], [[255, 0, 0, 255], [0; 4]]);
    }
}

#[test]
fn contours_lie_at_round_heights() {
    let mut scene = Scene::default();
    let material = scene.add_material(white()).unwrap();
    let ramp = vec![[0.0, 0.25, 0.0], [0.0, 0.25, 10.0], [100.0, 10.25, 0.0], [100.0, 10.25, 10.0]];
    let mesh = scene.add_mesh(Mesh::new(ramp, vec![[0, 1, 2], [2, 1, 3]], material)).unwrap();
    scene.place("slope", mesh, Transform::at([0.0; 3])).unwrap();
    let world = World::new(scene);
    let [lined, plain] =
        ["2", "off"].map(|contours| bake(&world, &format!("--style height --contours {contours} --size 500")));
    let darkened = (0..500).filter(|&x| lined.images[0].pixel(x, 20)[1] + 20 < plain.images[0].pixel(x, 20)[1]);
    assert_eq!(Vec::from_iter(darkened), [87, 187, 287, 387, 487]);
}

#[test]
fn a_wire_far_thinner_than_a_pixel_shows_all_along() {
    let mut scene = Scene::default();
    add_box(&mut scene, "ground", flat([0.0; 3]), [0.0; 3], [256.0, 1.0, 20.0]);
    add_box(&mut scene, "wire", flat([1.0; 3]), [0.0, 5.0, 0.27], [256.0, 0.04, 0.04]);
    assert_eq!(count(&bake(&World::new(scene), "").images[0], |pixel| pixel[0] > 40), 512);
}

#[test]
fn what_makes_the_level_a_speck_is_named() {
    for (name, has_stray_vertex) in [("sky", false), ("level", true)] {
        let mut scene = Scene::default();
        let material = scene.add_material(white()).unwrap();
        let mut positions: Vec<_> = (0..60).map(|at| [(at % 7) as f32, 0.0, (at * at % 11) as f32]).collect();
        positions[7][0] = if has_stray_vertex { 5000.0 } else { 1.0 };
        let triangles: Vec<_> = (0..20).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
        let mesh = scene.add_mesh(Mesh::new(positions, triangles, material)).unwrap();
        scene.place("level", mesh, Transform::at([0.0; 3])).unwrap();
        if !has_stray_vertex {
            add_box(&mut scene, "sky", white(), [0.0; 3], [900.0; 3]);
        }
        let world = World::new(scene);
        assert!(world.map(&options("")).unwrap().warnings()[0].contains(&format!("node `{name}`")));
        assert!(world.map(&options("--bounds 0,0,9,9")).unwrap().warnings().is_empty());
    }
    assert!(house().map(&options("")).unwrap().warnings().is_empty());
}

#[test]
fn a_region_of_a_furnished_map_equals_the_crop_on_any_threads() {
    let (world, flags) = (
        house(),
        "--floors auto --style plan --markers b* --grid auto --scale-bar --north-arrow --north 20 --size 300",
    );
    let (whole, part) = (
        bake(&world, &format!("{flags} --threads 1")),
        bake(&world, &format!("{flags} --region 37,70,200,190 --threads 3 --tile 64")),
    );
    for (whole, part) in whole.images.iter().zip(&part.images) {
        assert!((0..190).all(|y| part.row(y) == &whole.row(y + 70)[4 * 37..4 * 237]));
    }
    let [x, y] = whole.info.to_pixel([1.0, 0.0, -6.0]);
    assert_near(part.info.to_pixel([1.0, 0.0, -6.0]), [x - 37.0, y - 70.0], 1e-9, "a region's transform");
    assert_eq!(
        (at(&whole, 0, [1.0, 0.0, -6.0]), at(&whole, 1, [1.0, 0.0, -6.0])[0] < 200),
        ([0xff, 0xa5, 0x14, 255], true)
    );
}

#[test]
fn winding_does_not_decide_what_is_solid_in_a_double_sided_mesh_nor_hide_rooms_in_rock() {
    let walls = |half: f32, flipped: &[u32], double_sided| {
        let corners =
            [[-half, -half], [-half, half], [half, half], [half, -half]].map(|[x, z]| [[x, 0.0, z], [x, 3.0, z]]);
        let sides = (0..4).flat_map(|side| {
            let triangles = if flipped.contains(&side) { [[0, 1, 2], [1, 3, 2]] } else { [[0, 2, 1], [1, 2, 3]] };
            triangles.map(|triangle| triangle.map(|at| (2 * side + at) % 8))
        });
        (corners.concat(), sides.collect::<Vec<_>>(), double_sided)
    };
    let is_solid = |point, parts: Vec<(Vec<_>, Vec<_>, _)>| {
        let mut scene = Scene::default();
        add_box(&mut scene, "ground", white(), [0.0, -0.1, 0.0], [30.0, 0.1, 30.0]);
        let node = scene.add_node("walls", None, Transform::at([0.0; 3])).unwrap();
        for (corners, triangles, double_sided) in parts {
            let material = scene.add_material(Material { double_sided, ..white() }).unwrap();
            let mesh = scene.add_mesh(Mesh::new(corners, triangles, material)).unwrap();
            scene.add_instance(node, mesh, Transform::at([0.0; 3])).unwrap();
        }
        at(&bake(&World::new(scene), "--cut 2"), 0, point) == WALL
    };
    assert!([&[0, 3][..], &[0, 1, 2, 3]].iter().all(|flipped| is_solid([0.0; 3], vec![walls(0.6, flipped, true)])));
    assert!(!is_solid([0.0; 3], vec![walls(4.0, &[0, 3], true)]));
    let room = || walls(4.0, &[0, 1, 2, 3], false);
    assert_eq!([0.0, 5.0].map(|x| is_solid([x, 0.0, 0.0], vec![walls(6.0, &[], false), room()])), [false, true]);
    assert_eq!([0.0, 5.0].map(|x| is_solid([x, 0.0, 0.0], vec![walls(25.0, &[], false), room()])), [false, false]);
}

#[test]
fn blocks_that_share_walls_are_solid_but_not_the_gap_or_room_that_they_ring() {
    // A ring of eight blocks. Each wall is there once, and faces out of one of its blocks.
    let is_block = |x: i32, z: i32| (0..3).contains(&x) && (0..3).contains(&z) && (x, z) != (1, 1);
    for (side, is_solid) in [(1.0, true), (5.0, false)] {
        let (mut scene, mut corners) = (Scene::default(), Vec::new());
        for (x, z) in (0..9).map(|at| (at % 3, at / 3)).filter(|&(x, z)| is_block(x, z)) {
            let walls =
                [([-1, 0], [0, 0, 0, 1]), ([0, 1], [0, 1, 1, 1]), ([1, 0], [1, 1, 1, 0]), ([0, -1], [1, 0, 0, 0])];
            for (_, [x0, z0, x1, z1]) in
                walls.into_iter().filter(|([dx, dz], _)| dx + dz > 0 || !is_block(x + dx, z + dz))
            {
                let [a, b] = [[x + x0, z + z0], [x + x1, z + z1]]
                    .map(|[x, z]| [0.0, 3.0].map(|y| [side * x as f32, y, side * z as f32]));
                corners.extend([a[0], b[0], a[1], a[1], b[0], b[1]]);
            }
        }
        let triangles = Vec::from_iter((0..corners.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]));
        let material = scene.add_material(Material { double_sided: true, ..white() }).unwrap();
        let mesh = scene.add_mesh(Mesh::new(corners, triangles, material)).unwrap();
        scene.place("blocks", mesh, Transform::at([0.0; 3])).unwrap();
        let map = bake(&World::new(scene), "--cut 2");
        for (x, z) in (0..9).map(|at| (at % 3, at / 3)) {
            let middle = [f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5].map(|at| at * f64::from(side));
            assert_eq!(at(&map, 0, middle) == WALL, is_solid && is_block(x, z), "{side}: {x},{z}");
        }
    }
}

#[test]
fn an_open_top_is_a_floor_only_if_stairs_lead_there_or_walls_ring_it() {
    let floors = |extra: &dyn Fn(&mut Scene)| {
        let mut scene = Scene::default();
        add_box(&mut scene, "ground", white(), [0.0, -0.1, 0.0], [10.0, 0.1, 10.0]);
        add_box(&mut scene, "top", white(), [0.0, 1.9, 0.0], [10.0, 0.1, 10.0]);
        add_box(&mut scene, "tower", white(), [0.0, 4.0, 0.0], [0.5, 4.0, 8.0]);
        extra(&mut scene);
        Vec::from_iter(
            World::new(scene).map(&options("--floors auto")).unwrap().storeys().iter().flat_map(|storey| storey.floor),
        )
    };
    assert_eq!(floors(&|_| {}), [0.0]);
    let step = |scene: &mut Scene, at: f64| add_box(scene, "", white(), [10.5, 0.2 * at, 0.3 * at], [0.5, 0.01, 0.15]);
    assert_eq!(floors(&|scene| (0..=10).for_each(|at| step(scene, at.into()))), [0.0, 2.0]);
    let parapets = |scene: &mut Scene| {
        for sign in [-10.0, 10.0] {
            add_box(scene, "", white(), [sign, 2.5, 0.0], [0.05, 0.5, 10.0]);
            add_box(scene, "", white(), [0.0, 2.5, sign], [10.0, 0.5, 0.05]);
        }
    };
    assert_eq!(floors(&parapets), [0.0, 2.0]);
}

#[test]
fn the_floors_of_real_levels_are_found() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    for (level, expected) in
        [("tower/tower.glb", &[1.0, 3.0, 5.0, 7.0, 9.0, 11.0][..]), ("zdm2/zdm2.glb", &[-7.0, -4.0, 0.0])]
    {
        let world = World::open([corpus.join("levels").join(level)]).unwrap();
        let map = world.map(&options("--floors auto")).unwrap();
        assert_eq!(Vec::from_iter(map.storeys().iter().flat_map(|storey| storey.floor.map(f64::round))), expected);
    }
}
