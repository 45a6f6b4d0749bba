use std::fmt::Write;

use gigashot_scene::{AlphaMode, Scene, Up, Wrap};
use glam::DVec3;

use crate::support::*;

const SQUARE: &str = "v 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\nf 1/1/1 2/2/1 3/2/1 4/1/1\n";

#[test]
fn files_as_really_saved_read_like_clean_ones() {
    let expected =
        [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 1.0, 0.0], [0.0, 0.0, 0.0], [1.5, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let odd = [
        SQUARE.replace("2/2/1 ", "2/2/1 \\\r\n"),
        SQUARE.replace('\n', " # a note\n"),
        SQUARE.replace("v 0 1 0", "v +0e0 1. .0 1.0"),
        SQUARE.replace("vn 0 0 1", "vn -1.#IND00 -nan(ind) nan"),
        SQUARE.replace("1/1/1 2/2/1 3/2/1 4/1/1", "-4/-2/-1 -3/-1/-1 -2/-1/-1 -1/-2/-1"),
    ];
    for file in as_saved(SQUARE).into_iter().chain(odd.map(String::into_bytes)) {
        let scene = open("A.OBJ", &file).unwrap();
        assert_eq!(corners(&scene), expected, "{}", String::from_utf8_lossy(&file));
        assert_eq!(uvs(&scene)[..2], [[0.0, 1.0], [1.0, 0.75]]);
        scene.clone().add_mesh(scene.meshes()[0].clone()).unwrap();
    }
}

/// Many pieces' worth of every kind of corner, against a plain record of what was written.
#[test]
fn a_large_untidy_file_keeps_every_corner() {
    let (mut random, mut text) = (fastrand::Rng::with_seed(3), String::new());
    let (mut expected, mut count, mut part) = (vec![Vec::new(); 3], 0_i32, 0);
    let mut order = Vec::new();
    for round in 0..90_000 {
        count += 1;
        writeln!(text, "v {count} {} 0\nvt {count} 1\nvn 0 0 {count}", count % 7).unwrap();
        if round % 5000 == 0 {
            part = random.usize(..3);
            writeln!(text, "usemtl m{part}").unwrap();
            order.extend((!order.contains(&part)).then_some(part));
        }
        text.push('f');
        for _ in 0..3 {
            let position = random.i32(1..=count);
            // The first stretch has one index for all three.
            let [uv, normal] =
                [(); 2].map(|()| if round < 20_000 { position } else { random.i32(-1..=3).min(count).max(0) });
            let mut spell = |index: i32| match index {
                0 => String::new(),
                _ if random.bool() => (index - count - 1).to_string(),
                _ => index.to_string(),
            };
            write!(text, " {}/{}/{}", spell(position), spell(uv), spell(normal)).unwrap();
            expected[part].push([position, uv, normal].map(f64::from));
        }
        text.push('\n');
    }
    let scene = open("a.obj", &text).unwrap();
    let found = at_corners(&scene, |mesh, vertex, place| {
        [place.x, mesh.uvs[0].as_ref().unwrap()[vertex][0].into(), mesh.normals.as_ref().unwrap()[vertex][2].into()]
    });
    let sorted = |corners: Vec<[f64; 3]>| {
        let mut triangles: Vec<_> = corners.chunks(3).map(|triangle| format!("{triangle:?}")).collect();
        triangles.sort();
        triangles
    };
    assert!(sorted(found) == sorted(order.iter().flat_map(|&part| expected[part].clone()).collect()));
    for (part, corners) in expected.iter().enumerate() {
        let worn =
            (0..scene.instances().len()).filter(|&instance| material(&scene, instance).name == format!("m{part}"));
        let count: usize = worn.map(|instance| scene.meshes()[scene.instances()[instance].mesh].corner_count()).sum();
        assert_eq!(count, corners.len());
    }
}

#[test]
fn indices_may_have_any_number_of_digits() {
    for zeros in 0..16 {
        let text = format!("{}v 7 0 0\np {}12\n# room to read past the end", "v 0 0 0\n".repeat(11), "0".repeat(zeros));
        assert_eq!(corners(&open("a.obj", text).unwrap()), [[7.0, 0.0, 0.0]]);
    }
}

#[test]
fn concave_polygons_cover_their_area_once() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..200 {
        let count = random.usize(4..40);
        let star: Vec<[f64; 2]> = (0..count)
            .map(|corner| {
                let (sin, cos) = libm::sincos(std::f64::consts::TAU * corner as f64 / count as f64);
                [cos, sin].map(|way| way * f64::from(1 + (corner * 7 + round) as u32 % 5))
            })
            .collect();
        let area: f64 = (0..count)
            .map(|at| (star[at], star[(at + 1) % count]))
            .map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0)
            .sum();
        let (across, up) =
            DVec3::new(random.f64() - 0.5, random.f64() - 0.5, random.f64() - 0.5).normalize().any_orthonormal_pair();
        let mut text = String::new();
        for [x, y] in &star {
            let DVec3 { x: a, y: b, z: c } = across * *x + up * *y;
            writeln!(text, "v {a} {b} {c}\nvt {x} 0").unwrap();
        }
        text += &(1..=count).fold("vt 9 9\nf".into(), |face: String, corner| {
            format!("{face} {corner}/{}", corner as i64 - count as i64 - 2)
        });
        let scene = open("a.obj", text).unwrap();
        let signed: Vec<f64> = areas(&scene).iter().map(|triangle| triangle.dot(across.cross(up))).collect();
        assert!(
            signed.iter().all(|&part| part > -1e-4) && (signed.iter().sum::<f64>() - area).abs() < 1e-3,
            "round {round}"
        );
        let strays = at_corners(&scene, |mesh, vertex, place| {
            place.dot(across) - f64::from(mesh.uvs[0].as_ref().unwrap()[vertex][0])
        });
        assert!(strays.iter().all(|stray| stray.abs() < 1e-4));
    }
}

#[test]
fn objects_and_groups_become_nodes() {
    let scene =
        open("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\ng loose\nf 1 2 3\no house\nf 1 2 3\ng roof\nl 1 2 3\np 1\ng empty\n")
            .unwrap();
    let nodes: Vec<_> = scene.nodes().iter().map(|node| (&node.name[..], node.parent)).collect();
    assert_eq!(nodes, [("loose", None), ("house", None), ("roof", Some(1))]);
    assert_eq!((scene.triangle_count(), scene.line_count(), scene.point_count()), (2, 2, 1));
    assert_eq!(scene.instances().iter().map(|instance| instance.node).collect::<Vec<_>>(), [0, 1, 2, 2]);
}

#[test]
fn vertices_alone_are_a_cloud_with_colours_on_either_scale() {
    for text in ["v 0 0 0 1 0.2 0\nv 1 0 0\n", "v 0 0 0 255 51 0\nv 1 0 0\n"] {
        let scene = open("a.obj", text).unwrap();
        assert_eq!((scene.point_count(), colours(&scene)), (2, vec![[255, 51, 0, 255], [255; 4]]));
        assert_eq!(material(&scene, 0).base_colour, [1.0; 4]);
    }
}

#[test]
fn smoothing_groups_make_normals() {
    let normals = |first: &str, second: &str| {
        let text = format!("v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\ns {first}\nf 1 3 2\ns {second}\nf 1 2 4\n");
        at_corners(&open("a.obj", text).unwrap(), |mesh, vertex, _| {
            mesh.normals.as_ref().map(|normals| normals[vertex])
        })[0]
    };
    assert!(glam::Vec3::from(normals("1", "1").unwrap()).abs_diff_eq(glam::vec3(1.0, 0.0, 1.0).normalize(), 1e-6));
    assert_eq!(
        [normals("1", "2"), normals("off", "1"), normals("0", "off")],
        [Some([0.0, 0.0, 1.0]), Some([0.0; 3]), None]
    );
}

fn wearing(mtl: &str) -> Scene {
    let (colour, grey) = (png(&[[200, 100, 50, 255], [10, 20, 30, 255]]), png(&[[70, 70, 70, 255]]));
    let model = TEXTURED.replace("v 0 0 0", "v 0 0 0 0.5 0.5 0.5");
    open_files(&[("a.obj", model.as_bytes()), ("a.mtl", mtl.as_bytes()), ("my map.png", &colour), ("grey.png", &grey)])
}

#[test]
fn a_map_replaces_its_factor_and_the_vertex_colours() {
    let scene = wearing(
        "newmtl a\nKd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 0.25 -clamp on my map.png\nmap_d grey.png\nmap_Pr grey.png\n",
    );
    let (worn, mesh) = (material(&scene, 0), &scene.meshes()[0]);
    assert_eq!(
        (worn.base_colour, worn.alpha, worn.roughness, mesh.has_colours()),
        ([1.0; 4], AlphaMode::Blend, 1.0, false)
    );
    assert_eq!(texels(&scene, worn.base_colour_map), [[200, 100, 50, 70], [10, 20, 30, 70]]);
    assert_eq!(texels(&scene, worn.metal_roughness_map)[0][1], 70);
    let map = worn.base_colour_map.unwrap();
    assert_eq!((map.transform, map.sampler.wrap), ([[2.0, 0.0, 0.5], [0.0, 4.0, -3.25]], [Wrap::Clamp; 2]));
}

#[test]
fn opacity_is_read_either_way_round() {
    for (statements, expected) in [("Tr 1", 1.0), ("d 0", 1.0), ("Tr 0.25", 0.75), ("d 0.5\nTr 1", 0.5), ("Tr 0", 1.0)]
    {
        let scene = wearing(&format!("newmtl a\n{statements}\nmap_Kd my map.png"));
        let worn = material(&scene, 0);
        assert_eq!((worn.base_colour[3], worn.alpha == AlphaMode::Opaque), (expected, expected == 1.0), "{statements}");
    }
    let model = format!("{TEXTURED}usemtl b\nf 1 2 3");
    let mixed = open_files(&[("a.obj", model.as_bytes()), ("a.mtl", b"newmtl a\nTr 1\nnewmtl b\nTr 0")]);
    assert_eq!([0, 1].map(|instance| material(&mixed, instance).base_colour[3]), [0.0, 1.0]);
}

#[test]
fn colours_are_srgb_unless_blender_wrote_them() {
    let red = |mtl: &[u8]| material(&open_files(&[("a.obj", TEXTURED.as_bytes()), ("a.mtl", mtl)]), 0).base_colour[0];
    assert_eq!(red(b"# Blender 4.0 MTL File\nnewmtl a\nKd 0.5 0 0"), 0.5);
    for mtl in as_saved("newmtl b\nKd 1 1 1\nnewmtl a\nKd 0.5 0 0\n") {
        assert!((red(&mtl) - 0.214).abs() < 1e-3, "{}", String::from_utf8_lossy(&mtl));
    }
}

#[test]
fn what_is_missing_is_named() {
    assert!(wearing("newmtl a\nmap_Kd gone.png").warnings()[0].contains("\"gone.png\""));
    assert!(wearing("newmtl b").warnings()[0].contains("material \"a\""));
    assert!(open_files(&[("b.obj", TEXTURED.as_bytes())]).warnings()[0].contains("\"a.mtl\""));
    assert_eq!(open_files(&[("b.obj", TEXTURED.as_bytes()), ("b.mtl", b"newmtl a")]).warnings(), [""; 0]);
    assert_eq!(open("a.obj", format!("{SQUARE}surf 0 1 0 1 1 2 3 4")).unwrap().unsupported().len(), 1);
}

#[test]
fn faults_are_named() {
    assert_refused(open("a.obj", "v 0 0 0\r\nv 1 x 0\r\n"), "line 2 has \"x\" where a number should be");
    assert_refused(open("a.obj", "v 0 0 0\nv 1 0"), "line 2 has nothing");
    assert_refused(open("a.obj", "v 0 0 0\nf 0 1 1"), "from 1");
    assert_refused(open("a.obj", "v 1e300 0 0\np 1"), "1e18");
    for face in ["f 1 1 2", "f 1 1 -2", "f 1 1 99999999999", "f 1/2 1/1 1/1", "l 1 2"] {
        assert_refused(open("a.obj", format!("v 0 0 0\nvt 0 0\n{face}")), "not among the 1");
    }
    assert_refused(open("a.obj", "version https://git-lfs.github.com/spec/v1"), "git lfs pull");
    assert_refused(open("a.blend", "BLENDER"), ".obj");
}

#[test]
fn axes_and_units_are_known_only_where_the_file_tells() {
    let convention = |text: &str| open("a.obj", text).map(|scene| (scene.up(), scene.unit())).unwrap();
    assert_eq!(convention(SQUARE), (None, None));
    assert_eq!(convention(&format!("# File units = inches\n{SQUARE}")), (None, Some(0.0254)));
    assert_eq!(convention("v 500000 5400000 80\nv 500001 5400001 81").0, Some(Up::Z));
    assert_eq!(convention("v 500000 80 -5400000\nv 500001 81 -5400001").0, None);
}
