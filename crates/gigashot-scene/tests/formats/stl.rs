use gigashot_scene::Up;

use crate::support::*;

pub const TEXT: &str = "solid one\nfacet normal nan 0 0\nouter loop\nvertex 0 0 0\nvertex 1.5e0 0 0\nvertex 0 1 0\nendloop\n\
    endfacet\nendsolid one\n";

const CORNERS: [[f64; 3]; 3] = [[0.0; 3], [1.5, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub fn binary(header: &[u8], count: u32, attribute: u16) -> Vec<u8> {
    let mut file = header.to_vec();
    file.resize(80, b' ');
    file.extend(count.to_le_bytes());
    file.extend([f64::NAN; 3].iter().chain(CORNERS.as_flattened()).flat_map(|&number| (number as f32).to_le_bytes()));
    file.extend(attribute.to_le_bytes());
    file
}

#[test]
fn files_as_really_saved_read_like_clean_ones() {
    let binaries = [
        binary(b"", 1, 0),
        binary(b"solid a\n", 1, 0),
        binary(b"", 0, 0),
        [binary(b"solid", 1, 0), vec![9; 7]].concat(),
    ];
    for file in as_saved(TEXT).into_iter().chain(binaries).chain([TEXT.replace("endsolid", "end solid").into()]) {
        let scene = open("A.STL", &file).unwrap();
        assert_eq!((corners(&scene), scene.up(), scene.unit()), (CORNERS.into(), Some(Up::Z), None));
    }
    assert_eq!(open("upload", binary(b"", 1, 0)).unwrap().triangle_count(), 1);
}

#[test]
fn each_solid_is_a_node() {
    let scene = open("a.stl", format!("{TEXT}{}", TEXT.replace("one", "two"))).unwrap();
    let names: Vec<_> = scene.instances().iter().map(|instance| &scene.nodes()[instance.node].name).collect();
    assert_eq!(names, ["one", "two"]);
}

#[test]
fn both_kinds_of_colour_are_read() {
    let colour = |header: &[u8], attribute: u16| colours(&open("a.stl", binary(header, 1, attribute)).unwrap())[0];
    assert_eq!(colour(b"", 0x801f), [0, 0, 255, 255]);
    assert_eq!(colour(b"", 0x2020), [255; 4]);
    assert_eq!(colour(b"COLOR=\x01\x02\x03\xff", 0x001f), [255, 0, 0, 255]);
    assert_eq!(colour(b"COLOR=\x01\x02\x03\xff", 0x8000), [1, 2, 3, 255]);
}

#[test]
fn faults_are_named() {
    assert_refused(open("a.stl", &binary(b"", 1, 0)[..82]), "ends in its header");
    assert_refused(open("a.stl", binary(b"solid", u32::MAX, 0)), "promises 4294967295 triangles");
    assert_refused(open("a.stl", TEXT.replace("endsolid one", "")), "without `endsolid`");
    assert_refused(open("a.stl", TEXT.replace("vertex 0 1 0\n", "")), "three vertices");
}
