//! Orthophotos and sections, against geometry and as GDAL reads them.

use std::{path::Path, process::Command};

use fastrand::Rng;
use gigashot::{
    PixelFormat, World,
    map::MapInfo,
    no_progress,
    scene::{self, Material, Mesh, Scene, Texture, Transform, Up},
};
use gigashot_testkit::{output_of, program, require};
use glam::DVec3;
use serde_json::Value;

use crate::{
    maps::{WALL, at, bake, house, options, red_centre},
    support::{Folder, add_box, assert_near, count, decode_png, flat, span, white},
};

const SITE: [f64; 3] = [500_000.0, 5_400_000.0, 300.0];

fn from(origin: [f64; 3], step: [f64; 3]) -> [f64; 3] {
    (DVec3::from(origin) + DVec3::from(step)).into()
}

fn plane(points: [[f64; 3]; 3]) -> String {
    format!("--plane {}", points.map(|[x, y, z]| format!("{x},{y},{z}")).join(":"))
}

/// Z is up. A black floor at `origin`, and a red cube that floats at 1.23, -0.77, 2.
fn site(origin: [f64; 3]) -> World {
    let mut scene = Scene::default();
    add_box(&mut scene, "floor", flat([0.0; 3]), from(origin, [0.0, 0.0, -0.05]), [4.0, 3.0, 0.05]);
    add_box(&mut scene, "floor", flat([0.0; 3]), from(origin, [-3.0, 2.0, 0.0]), [0.2; 3]);
    add_box(&mut scene, "beacon", flat([1.0, 0.0, 0.0]), from(origin, [1.23, -0.77, 2.0]), [0.125; 3]);
    scene.set_convention(Some(Up::Z), None).unwrap();
    World::new(scene)
}

fn save(world: &World, path: &Path, flags: &str) {
    assert_eq!(world.map_for(path, &options(flags)).unwrap().save(path, &mut no_progress).unwrap(), [""; 0]);
}

fn gdalinfo(path: &Path) -> Value {
    serde_json::from_str(&output_of(Command::new("gdalinfo").arg("-json").arg(path))).unwrap()
}

/// Where GDAL finds the middle of the red light, on the ground.
fn red_on_ground(path: &Path) -> [f64; 2] {
    let copy = path.with_file_name("copy.png");
    output_of(Command::new("gdal_translate").args(["-b", "1"]).arg(path).arg(&copy));
    let ((width, _, codes), mut sums) = (decode_png(&std::fs::read(copy).unwrap()), DVec3::ZERO);
    // JPEG rings faintly about edges.
    for (at, code) in codes.into_iter().enumerate().filter(|&(_, code)| code >= 24) {
        let light = gigashot_lanes::srgb::decode_exact(f64::from(code) / 255.0);
        sums += DVec3::new(1.0, (at % width) as f64 + 0.5, (at / width) as f64 + 0.5) * light;
    }
    let terms: [f64; 6] = serde_json::from_value(gdalinfo(path)["geoTransform"].take()).unwrap();
    [0, 3].map(|first| DVec3::from_slice(&terms[first..]).dot(sums / sums.x))
}

fn value_at(path: &Path, [x, y]: [f64; 2]) -> f64 {
    let mut command = Command::new("gdallocationinfo");
    output_of(command.args(["-valonly", "-geoloc"]).arg(path).args([x, y].map(|at| at.to_string())))
        .trim()
        .parse()
        .unwrap()
}

fn assert_cloud_optimised(path: &Path) {
    let validator = || {
        let mut python = Command::new("/usr/bin/python3");
        python.args(["-m", "osgeo_utils.samples.validate_cloud_optimized_geotiff"]);
        python
    };
    let is_there = validator().output().is_ok_and(|run| !String::from_utf8_lossy(&run.stderr).contains("No module"));
    if require("GDAL's Python utilities", is_there.then_some(())).is_some() {
        let verdict = output_of(validator().arg("--full-check=yes").arg(path));
        assert!(verdict.contains("is a valid cloud optimized GeoTIFF") && !verdict.contains("warning"), "{verdict}");
    }
}

#[test]
fn gdal_places_a_marker_to_a_tenth_of_a_pixel() {
    let (Some(_), folder) = (program("gdalinfo"), Folder::new()) else { return };
    let (whole, shifted) = (site(SITE), site([0.0; 3]));
    for (name, world, flags) in [
        ("a.tif", &whole, ""),
        ("b.tif", &shifted, "--offset 500000,5400000,300 --bounds 499999,5399998,500003.01,5400001"),
        ("c.tif", &whole, "--north 31 --region 70,90,190,150"),
        ("d.png", &shifted, "--offset 500000,5400000 --north -100"),
        ("e.jpg", &whole, "--quality 100"),
        ("f.tif", &whole, "--view bottom --exclude floor --bounds 500000,5399998,500002,5400000"),
    ] {
        let path = folder.path(name);
        save(world, &path, &format!("--resolution 0.03 --crs EPSG:32633 --background black {flags}"));
        assert_near(red_on_ground(&path), [500_001.23, 5_399_999.23], 0.003, name);
        assert!(
            gdalinfo(&path)["coordinateSystem"]["wkt"].as_str().unwrap().contains("WGS 84 / UTM zone 33N"),
            "{name}"
        );
    }
    // A wall is measured from its first point, and at true heights.
    let wall = plane([[0.0, 3.0, 1.0], [0.0, -3.0, 0.4], [0.0, 1.0, 4.0]].map(|step| from(SITE, step)));
    save(&whole, &folder.path("wall.tif"), &format!("--resolution 0.03 --background black {wall}"));
    assert_near(red_on_ground(&folder.path("wall.tif")), [3.77, 302.0], 0.003, "a wall");
}

#[test]
fn a_geotiff_is_cloud_optimised_and_clear_where_there_is_nothing() {
    let (Some(_), folder) = (program("gdalinfo"), Folder::new()) else { return };
    let (path, flags) =
        (folder.path("a.tif"), "--bounds 499990,5399990,500006,5400004 --resolution 0.01 --crs EPSG:25832+7837");
    save(&site(SITE), &path, flags);
    assert_cloud_optimised(&path);
    let info = gdalinfo(&path);
    assert_eq!(info["geoTransform"], serde_json::json!([499_990.0, 0.01, 0.0, 5_400_004.0, 0.0, -0.01]));
    assert_eq!(
        [&info["metadata"]["IMAGE_STRUCTURE"]["LAYOUT"], &info["bands"][3]["colorInterpretation"]],
        ["COG", "Alpha"]
    );
    assert!(info["coordinateSystem"]["wkt"].as_str().unwrap().contains("DHHN2016"));
    output_of(Command::new("gdal_translate").arg(&path).arg(folder.path("copy.png")));
    assert!(decode_png(&folder.read("copy.png")).2 == bake(&site(SITE), flags).images[0].bytes());
    save(&site(SITE), &folder.path("b.tif"), &format!("{flags} --threads 3 --tile 64 --memory 2MiB"));
    assert!(folder.read("a.tif") == folder.read("b.tif"));
}

#[test]
fn heights_are_those_of_the_surface_at_each_pixels_middle() {
    let (Some(_), folder) = (program("gdalinfo"), Folder::new()) else { return };
    let mut scene = Scene::default();
    let material = scene.add_material(white()).unwrap();
    // Y is up. It rises by 0.5 eastward and by 0.25 northward.
    let slope = Mesh::new(vec![[0.0; 3], [8.0, 4.0, 0.0], [0.0, 2.0, -8.0]], vec![[0, 1, 2]], material);
    let mesh = scene.add_mesh(slope).unwrap();
    scene.place("slope", mesh, Transform::at([0.0; 3])).unwrap();
    let (world, path) = (World::new(scene), folder.path("dsm.tif"));
    let heights = format!("--resolution 0.01 --heights {}", path.display());
    save(
        &world,
        &folder.path("a.png"),
        &format!("{heights} --offset 500000,5400000,-12 --crs EPSG:32633 --caption Slope"),
    );
    assert_cloud_optimised(&path);
    for [east, north] in [[0.005, 0.005], [3.205, 1.115], [0.505, 7.005]] {
        let found = value_at(&path, [500_000.0 + east, 5_400_000.0 + north]);
        assert!((found - (east / 2.0 + north / 4.0 - 12.0)).abs() < 1e-4, "{found} at {east},{north}");
    }
    let band = &gdalinfo(&path)["bands"][0];
    assert_eq!(band["type"], "Float32");
    assert_eq!(
        [band["noDataValue"].as_f64().unwrap(), value_at(&path, [500_007.0, 5_400_007.0])].map(|value| value as f32),
        [f32::MIN; 2]
    );
    // No-data does not leak into the overviews.
    let overview = output_of(Command::new("gdalinfo").args(["-mm", "-oo", "OVERVIEW_LEVEL=1"]).arg(&path));
    assert!(overview.contains("Computed Min/Max=-11.98"), "{overview}");

    let wall = plane([[0.0, 0.0, 0.0], [0.0, 0.0, -8.0], [0.0, 3.0, 0.0]].map(|step| from([5.0, 0.0, 0.0], step)));
    let world = house();
    save(&world, &folder.path("b.png"), &format!("{heights} {wall} --slab 1 --bounds 5,0,7,2"));
    assert!((value_at(&path, [6.0, 1.0]) + 1.5).abs() < 1e-4, "the block's face is at X = 3.5");
    save(&world, &folder.path("c.png"), &format!("{heights} --view back --bounds 0,0,2,2"));
    assert!((value_at(&path, [-1.0, 1.0]) + 8.5).abs() < 1e-4, "and from the north at Z = -8.5");
}

#[test]
fn a_depth_pass_is_a_float_tiff() {
    let (Some(_), folder) = (program("gdalinfo"), Folder::new()) else { return };
    folder.run("render yard.gltf -o depth.tif --pass depth --size 600x300");
    let at = |column: &str, row: &str| {
        let found = output_of(
            Command::new("gdallocationinfo").arg("-valonly").arg(folder.path("depth.tif")).args([column, row]),
        );
        found.trim().parse::<f32>().unwrap()
    };
    // The camera stands 11 from the crate's front.
    assert!((at("300", "170") - 11.0).abs() < 1e-4 && at("5", "5") == f32::MIN);
}

#[test]
fn the_json_is_right_from_every_side_and_on_any_plane() {
    let (rng, folder, world) = (&mut Rng::with_seed(2), Folder::new(), site(SITE));
    let beacon = from(SITE, [1.23, -0.77, 2.0]);
    let sides = ["top", "bottom", "front", "back", "left", "right", "iso"];
    let views = sides.iter().flat_map(|side| [0, 25].map(|north| format!("--view {side} --north {north}")));
    let planes =
        Vec::from_iter((0..12).map(|_| plane([(); 3].map(|()| from(SITE, [(); 3].map(|()| 8.0 * rng.f64() - 4.0))))));
    for view in views.chain(planes) {
        let options = options(&format!("{view} --resolution 0.02 --exclude floor"));
        let map = world.map(&options).unwrap();
        map.save(folder.path("a.png"), &mut no_progress).unwrap();
        let text = String::from_utf8(folder.read("a.map.json")).unwrap();
        let (info, baked) =
            (text.parse::<MapInfo>().unwrap(), map.bake(PixelFormat::LinearRgbaF32, &mut no_progress).unwrap());
        assert_near(red_centre(&baked.images[0]), info.to_pixel(beacon), 0.05, &view);
        let back = info.to_world(info.to_pixel(beacon), DVec3::from(info.up()).dot(beacon.into()));
        assert!(DVec3::from(back).distance(beacon.into()) < 1e-6, "{view}");
        let (tilt, rise) = (info.up()[2], info.world_to_pixel.map(|row| row[2]));
        assert!(tilt.abs() >= 0.7 || (rise[0].abs() < 1e-9 && rise[1] < 0.0), "{view} is upright");
        if let Some(points) = options.plane {
            let [first, second, _] = points.0.map(|point| info.to_pixel(point));
            assert!(first[0] < second[0] && tilt > -0.7, "{view}");
        }
    }
}

#[test]
fn bounds_and_cuts_from_a_side_are_in_the_scenes_own_axes() {
    let world = house();
    // The block spans X -1.5 to 3.5, Y 0 to 3 and Z -8.5 to -3.5.
    for (flags, columns) in [
        ("--view front --cut -6 --bounds -2,-1,8,4", [5.0, 55.0]),
        ("--view back --cut -6 --bounds -2,-1,8,4", [45.0, 95.0]),
        ("--view left --cut 1 --bounds -10,-1,0,4", [15.0, 65.0]),
        ("--view right --cut 1 --bounds -10,-1,0,4", [35.0, 85.0]),
    ] {
        let map = bake(&world, &format!("{flags} --include block --size 100 --cut-line red"));
        let expected = [[columns[0] - 1.0, columns[1] + 1.0], [9.0, 41.0]];
        assert_eq!(
            (span(&map.images[0], |pixel| pixel[3] > 128), at(&map, 0, [1.0, 1.5, -6.0])),
            (expected, [255, 0, 0, 255]),
            "{flags}"
        );
    }
}

#[test]
fn a_slab_keeps_and_frames_what_is_near_the_plane() {
    let mut scene = Scene::default();
    for (name, colour, centre) in [
        ("near", [1.0, 0.0, 0.0], [-4.0, 0.0, 3.0]),
        ("cut", [1.0; 3], [0.0; 3]),
        ("far", [0.0, 0.0, 1.0], [4.0, 0.0, -3.0]),
    ] {
        add_box(&mut scene, name, flat(colour), centre, [1.0; 3]);
    }
    let (world, wall) = (World::new(scene), "--plane 0,0,0:1,0,0:0,1,0 --resolution 0.05");
    for (slab, expected, width) in [
        ("", [true, true], 200),
        ("--slab 0", [false, true], 122),
        ("--slab 5,1.5", [true, false], 122),
        ("--slab 1.5,1.5", [false; 2], 41),
    ] {
        let map = bake(&world, &format!("{wall} {slab}"));
        let shows =
            [[255, 0, 0, 255], [0, 0, 255, 255]].map(|colour| count(&map.images[0], |pixel| pixel == colour) > 0);
        assert_eq!((shows, map.info.width), (expected, width), "{slab}");
        assert_eq!(at(&map, 0, [0.0; 3]), if slab == "--slab 0" { WALL } else { [255; 4] }, "{slab}");
        assert_eq!(
            count(&map.images[0], |pixel| pixel[0].max(pixel[2]) < 160 && pixel[3] > 128) > 0,
            !slab.is_empty(),
            "{slab}"
        );
    }
    let face = bake(&world, "--plane 0,0,1:1,0,1:0,1,1 --slab 0,0.1");
    assert_eq!(
        (at(&face, 0, [0.0, 0.0, 1.0]), count(&face.images[0], |pixel| pixel == WALL)),
        ([255; 4], 0),
        "a wall in the plane is whole"
    );
    let nothing = world.map(&options("--view front --cut 9 --slab 1,1")).err().unwrap().to_string();
    assert!(nothing.contains("from -4 to 4"), "{nothing}");
}

#[test]
fn a_scale_is_true_on_paper_in_any_unit() {
    let mut scene = Scene::default();
    add_box(&mut scene, "", white(), [0.0; 3], [12.7, 1.0, 2.54]);
    for (unit, flags, size) in [
        (None, "--scale 1:200 --dpi 100", [500, 100]),
        (None, "--scale 1:200", [1500, 300]),
        (Some(0.01), "--scale 1:2 --dpi 100", [500, 100]),
        (Some(1.0), "--scale 5:1 --dpi 100 --unit mm", [500, 100]),
    ] {
        scene.set_convention(None, unit).unwrap();
        let found = World::new(scene.clone()).map(&options(flags)).unwrap().size();
        assert_eq!([found.width, found.height], size, "{flags}");
    }
    let folder = Folder::new();
    folder.run("map yard.gltf -o a.png --scale 1:500");
    let header = png::Decoder::new(std::io::Cursor::new(folder.read("a.png"))).read_info().unwrap().info().pixel_dims;
    assert_eq!(header.unwrap().xppu, 11811);
}

#[test]
fn unlit_at_a_texel_a_pixel_is_the_texture() {
    let (rng, [width, height]) = (&mut Rng::with_seed(3), [1300, 900]);
    let texels = Vec::from_iter((0..width * height).flat_map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]));
    // A centimetre a texel, on many triangles whose edges cross the pixels anywhere.
    for (origin, cells) in [([0.0; 3], 1), (SITE, 1), (SITE, 37)] {
        let mut scene = Scene::default();
        let image = scene.add_image(scene::Image::from_rgba(width, height, texels.clone()).unwrap());
        let material = scene.add_material(Material { base_colour_map: Some(Texture::new(image)), ..white() }).unwrap();
        let uvs = Vec::from_iter(
            (0..=cells).flat_map(|row| (0..=cells).map(move |column| [column, row].map(|at| at as f32 / cells as f32))),
        );
        let positions = Vec::from_iter(
            uvs.iter().map(|[u, v]| [13.0 * u, -9.0 * v, if cells > 1 { rng.f32() * 0.2 } else { 0.0 }]),
        );
        let corners = (0..cells).flat_map(|row| (0..cells).map(move |column| row * (cells + 1) + column));
        let triangles = Vec::from_iter(
            corners.flat_map(|at| [[at, at + cells + 1, at + 1], [at + 1, at + cells + 1, at + cells + 2]]),
        );
        let mesh = scene
            .add_mesh(Mesh { uvs: [Some(uvs.into()), None], ..Mesh::new(positions, triangles, material) })
            .unwrap();
        scene.place("", mesh, Transform::at(origin)).unwrap();
        let world = World::new(scene);
        for samples in ["", "--samples 1", "--samples 16"] {
            let map = bake(&world, &format!("--up z --style unlit --resolution 0.01 {samples}"));
            let gaps = map.images[0].bytes().iter().zip(&texels).map(|(found, texel)| found.abs_diff(*texel));
            let gaps = Vec::from_iter(gaps.filter(|&gap| gap > 0));
            assert!(
                gaps.is_empty(),
                "{origin:?} {cells} {samples}: {} differ, by up to {:?}",
                gaps.len(),
                gaps.iter().max()
            );
        }
    }
}

#[test]
fn shards_merge_into_the_same_georeferenced_files() {
    let (folder, map) = (Folder::new(), "map yard.gltf --resolution 0.01 --offset 500000,5400000,0 --crs EPSG:32633");
    (1..=2).for_each(|shard| _ = folder.run(&format!("{map} --shard {shard}/2 -o {shard}.shard")));
    for files in [&["a.tif"][..], &["a.png", "a.pgw", "a.png.aux.xml", "a.map.json"]] {
        folder.run(&format!("{map} -o whole/{}", files[0]));
        folder.run(&format!("merge 1.shard 2.shard -o {}", files[0]));
        assert!(files.iter().all(|name| folder.read(name) == folder.read(&format!("whole/{name}"))), "{files:?}");
    }
}

#[test]
fn a_world_file_is_never_left_stale_and_is_checked() {
    let folder = Folder::new();
    folder.run("map yard.gltf -o a.png --size 16");
    assert!(!folder.path("a.pgw").exists());
    folder.run("map yard.gltf -o a.png --resolution 2 --heights deep/h.tif");
    assert_eq!(folder.read("a.pgw"), b"2\n0\n0\n-2\n-3\n3\n");
    folder.run("map yard.gltf -o a.png --resolution 2 --heights deep/h.tif --check");
    assert!(folder.fail(1, "map yard.gltf -o a.png --resolution 2 --heights other.tif --check").contains("other.tif"));
    folder.run("map yard.gltf -o a.png --size 16");
    assert_eq!(folder.read("a.pgw"), b"0.5\n0\n0\n-0.5\n-3.75\n3.75\n");
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let folder = Folder::new();
    for (flags, reason) in [
        ("--crs EPSG:4326", "not a projection"),
        ("--crs UTM33", "EPSG code"),
        ("--crs EPSG:32633 --view front", "wall or a section"),
        ("--crs EPSG:32633 -o a.webp", "cannot be given a --crs"),
        ("--plane 0,0,0:1,1,1:2,2,2", "not in a line"),
        ("--plane 0,0,0:1,1,1", "three points"),
        ("--plane 0,0,0:1,0,0:0,1,0 --cut 1", "--slab 0"),
        ("--slab 1", "--plane or --cut"),
        ("--cut 1 --slab -1", "0 or more"),
        ("--view left --floors auto", "from above"),
        ("--scale 1:200 --size 100", "only one"),
        ("--scale 1:0", "ratio"),
        ("--scale 1:200 --unit cubit", "one of"),
        ("--cut-line red", "where there is a cut"),
        ("--heights h.png", ".tif"),
        ("--heights ./a.tif", "same file"),
        ("--offset 1,nan", "finite"),
    ] {
        let message = folder.fail(2, &format!("map yard.gltf -o a.tif {flags}"));
        assert!(message.contains(reason), "{flags}: {message}");
    }
}
