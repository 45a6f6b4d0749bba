use crate::support::*;

pub const HEADER: &str = "element vertex 4\nproperty double x\nproperty float y\nproperty short z\nproperty list uchar int extra\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\nelement unknown 1\nproperty int value\nelement face 1\n\
    property list uchar uint vertex_indices\nelement edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n";

const PLACES: [[f64; 3]; 4] = [[0.0, 0.0, -1.0], [1.5, 0.0, -1.0], [1.5, 1.0, -1.0], [0.0, 1.0, -1.0]];

pub fn text() -> String {
    let vertices: String = PLACES.iter().map(|[x, y, z]| format!("{x} {y} {z} 1 7 10 13 32\n")).collect();
    format!("ply\nformat ascii 1.0\ncomment made by hand\n{HEADER}{vertices}5\n4 0 1 2 3\n0 2\n")
}

pub fn binary(is_big: bool, line_end: &str) -> Vec<u8> {
    let order = if is_big { "big" } else { "little" };
    let mut file = format!("ply\nformat binary_{order}_endian 1.0\n{HEADER}").replace('\n', line_end).into_bytes();
    let mut put =
        |bytes: &[u8]| file.extend((0..bytes.len()).map(|at| bytes[if is_big { bytes.len() - 1 - at } else { at }]));
    for [x, y, z] in PLACES {
        let (x, y, z) = (x.to_le_bytes(), (y as f32).to_le_bytes(), (z as i16).to_le_bytes());
        [&x[..], &y, &z, &[1], &[7, 0, 0, 0], &[10], &[13], &[32]].into_iter().for_each(&mut put);
    }
    put(&[5, 0, 0, 0]);
    put(&[4]);
    [0_u32, 1, 2, 3, 0, 2].iter().for_each(|index| put(&index.to_le_bytes()));
    file
}

#[test]
fn every_encoding_gives_the_same_shapes() {
    for file in as_saved(&text()).into_iter().chain([binary(false, "\n"), binary(true, "\n"), binary(false, "\r\n")]) {
        let scene = open("a.ply", &file).unwrap();
        assert_eq!(
            corners(&scene),
            [0, 1, 2, 0, 2, 3, 0, 2].map(|vertex| PLACES[vertex]),
            "{}",
            String::from_utf8_lossy(&file)
        );
        assert_eq!((colours(&scene), scene.line_count()), (vec![[10, 13, 32, 255]; 8], 1));
    }
}

#[test]
fn elements_end_where_their_counts_say_in_files_of_many_pieces() {
    let count = 70_001_u32;
    let header = |format: &str| {
        let vertices = "property float x\nproperty float y\nproperty float z";
        format!(
            "ply\nformat {format} 1.0\nelement vertex {count}\n{vertices}\nelement face {count}\nproperty list uchar int vertex_index\nend_header\n"
        )
    };
    let (mut text, mut bytes) = (header("ascii"), header("binary_little_endian").into_bytes());
    for vertex in 0..count {
        text += &format!("{vertex} 3 1\n");
        bytes.extend([vertex as f32, 3.0, 1.0].map(f32::to_le_bytes).as_flattened());
    }
    let faces: Vec<[u32; 3]> = (0..count).map(|face| [face, face * 7 % count, face * 11 % count]).collect();
    for face @ [a, b, c] in &faces {
        text += &format!("3 {a} {b} {c}\n");
        bytes.push(3);
        bytes.extend(face.map(u32::to_le_bytes).as_flattened());
    }
    for file in [text.as_bytes(), &bytes] {
        let mut found: Vec<u32> =
            corners(&open("a.ply", file).unwrap()).iter().map(|corner| corner[0] as u32).collect();
        found.as_chunks_mut::<3>().0.sort();
        assert!(found == faces.as_flattened());
        assert_refused(open("a.ply", &file[..file.len() - 40]), "damaged");
    }
}

fn triangles(comments: &str, face_properties: &str, faces: &str) -> String {
    let vertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\nelement face 2";
    let body = format!("0 0 0\n1 0 0\n1 1 0\n0 1 0\n{faces}");
    format!(
        "ply\nformat ascii 1.0\n{comments}{vertices}\nproperty list uchar int vertex_indices\n{face_properties}end_header\n{body}"
    )
}

#[test]
fn faces_have_colours_of_their_own_in_any_type() {
    for (kind, full, fifth) in
        [("uchar", "255", "51"), ("ushort", "65535", "13107"), ("float", "1", "0.2"), ("float", "255", "51")]
    {
        let properties = ["red", "green", "blue"].map(|channel| format!("property {kind} {channel}\n")).concat();
        let scene =
            open("a.ply", triangles("", &properties, &format!("3 0 1 2 {full} 0 0\n3 0 2 3 0 {fifth} 0"))).unwrap();
        assert_eq!(colours(&scene), [[[255, 0, 0, 255]; 3], [[0, 51, 0, 255]; 3]].concat(), "{kind}");
    }
}

#[test]
fn faces_have_uvs_and_textures_of_their_own() {
    let file = triangles(
        "comment TextureFile one.png\ncomment TextureFile  two words.png \n",
        "property list uchar float texcoord\nproperty int texnumber\n",
        "3 0 1 2 6 0 0 1 0 1 1 1\n3 0 2 3 6 0.5 0 1 1 0 1 0",
    );
    let scene =
        open_files(&[("a.ply", file.as_bytes()), ("one.png", &png(&[[1; 4]])), ("two words.png", &png(&[[2; 4]]))]);
    assert_eq!(uvs(&scene), [[0.5, 1.0], [1.0, 0.0], [0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]);
    assert_eq!([0, 1].map(|instance| texels(&scene, material(&scene, instance).base_colour_map)[0][0]), [1, 2]);
}

#[test]
fn strips_keep_their_winding() {
    let file = triangles("", "", "9 0 1 3 2 -1 0 1 2 -1").replace("face 2", "tristrips 1");
    assert_eq!(areas(&open("a.ply", file).unwrap()), [glam::DVec3::Z / 2.0; 3]);
}

#[test]
fn a_cloud_passes_over_rays_that_met_nothing() {
    let file = triangles("", "", "").replace("face 2", "face 0").replace("1 0 0", "nan nan nan");
    let scene = open("a.ply", file).unwrap();
    assert_eq!((corners(&scene), scene.warnings()), (vec![[0.0; 3], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]], &[][..]));
}

#[test]
fn faults_are_named() {
    assert_refused(open("a.ply", text().replace("vertex 4", "vertex 4000000000000")), "promises 4000000000000");
    assert_refused(open("a.ply", text().replace("edge 1", "edge 2")), "promises 2");
    assert_refused(open("a.ply", text().replace("4 0 1 2 3", "4000000000000 0 1 2 3")), "line 25 has nothing");
    assert_refused(open("a.ply", text().replace("4 0 1 2 3", "4 0 1 2 4")), "not among the 4");
    assert_refused(open("a.ply", text().replace("double x", "double w")), "lacks x and y");
    assert_refused(open("a.ply", text().replace("end_header", "")), "no `end_header`");
}
