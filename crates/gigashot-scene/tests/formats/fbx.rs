use gigashot_scene::{Lens, Scene, Up};
use glam::DVec3;

use crate::support::*;

/// Two instances of a square, one hidden, with a camera that looks at it and a sun from above.
pub const TEXT: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
    P: "UpAxis", "int", "", "",2
    P: "UpAxisSign", "int", "", "",1
    P: "FrontAxis", "int", "", "",1
    P: "FrontAxisSign", "int", "", "",-1
    P: "CoordAxis", "int", "", "",0
    P: "CoordAxisSign", "int", "", "",1
    P: "UnitScaleFactor", "double", "", "",2.54
} }
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *12 { a: 500000,5400000,0,500000.01,5400000,0,500000.01,5400000.01,0,500000,5400000.01,0 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
    }
    Model: 2, "Model::shown", "Mesh" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,0,7 } }
    Model: 3, "Model::hidden", "Mesh" { Properties70: { P: "Visibility", "Visibility", "", "A",0 } }
    Model: 4, "Model::eye", "Camera" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,-5,7 } }
    NodeAttribute: 5, "NodeAttribute::", "Camera" { Properties70: {
        P: "ApertureMode", "enum", "", "",2
        P: "FieldOfView", "FieldOfView", "", "A",30
        P: "FilmWidth", "double", "", "",1
        P: "FilmHeight", "double", "", "",1
    } }
    Model: 6, "Model::sun", "Light" { Properties70: { P: "Lcl Rotation", "Lcl Rotation", "", "A",90,0,0 } }
    NodeAttribute: 7, "NodeAttribute::", "Light" { Properties70: {
        P: "LightType", "enum", "", "",1
        P: "Color", "Color", "", "A",1,1,1
        P: "Intensity", "Number", "", "A",100
    } }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",4,0
    C: "OO",6,0
    C: "OO",1,2
    C: "OO",1,3
    C: "OO",5,4
    C: "OO",7,6
    C: "OP",2,4,"LookAtProperty"
}
"#;

#[test]
fn a_scene_keeps_its_own_coordinates_and_has_its_rig() {
    for text in [TEXT.into(), TEXT.replace('\n', "\r\n"), TEXT.replace('\n', "\r"), format!("\u{feff}{TEXT}")] {
        let scene = open("a.fbx", text).unwrap();
        assert_eq!((scene.up(), scene.unit_name(), scene.triangle_count()), (Some(Up::Z), Some("in"), 2));
        assert!(DVec3::from(corners(&scene)[2]).abs_diff_eq(DVec3::new(500_000.01, 5_400_000.01, 7.0), 1e-8));
        let camera = &scene.cameras()[0];
        assert!(
            camera.world_from_camera.matrix3.abs_diff_eq(glam::DMat3::from_cols(DVec3::X, DVec3::Z, -DVec3::Y), 1e-9)
        );
        assert!(matches!(camera.lens, Lens::Perspective { y_fov, .. } if (y_fov.to_degrees() - 30.0).abs() < 1e-6));
        assert!(DVec3::from(scene.suns()[0].toward).abs_diff_eq(DVec3::Z, 1e-9));
    }
}

#[test]
fn other_axes_are_turned_upright() {
    let upside_down = TEXT.replace("UpAxisSign\", \"int\", \"\", \"\",1", "UpAxisSign\", \"int\", \"\", \"\",-1");
    let scene = open("a.fbx", upside_down).unwrap();
    assert!(scene.up() == Some(Up::Y) && (corners(&scene)[0][1] + 7.0).abs() < 1e-6);
}

#[test]
fn faults_are_refused() {
    assert_refused(open("a.fbx", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "cannot be read as FBX");
    assert_refused(open("a.fbx", TEXT.replace("2,0\n", "2,3\n").replace("3,0\n", "3,2\n")), "a.fbx");
}

/// The OBJs were exported by the same programs from the same scenes.
#[test]
fn geometry_matches_the_obj_twins() {
    let Some(corpus) = gigashot_testkit::corpus() else { return };
    // With the axis and the unit that each OBJ really has.
    let twins = [
        ("blender_282_suzanne", "7400_binary", Up::Y, 1.0),
        ("blender_340_y_up", "7400_binary", Up::Z, 1.0),
        ("blender_340_z_up", "7400_binary", Up::Y, 1.0),
        ("max_geometry_transform_instances", "7700_binary", Up::Z, 0.0254),
        ("maya_pivots", "7500_ascii", Up::Y, 0.01),
        ("revit_wall_square", "7700_binary", Up::Y, 0.01),
    ];
    for (stem, kind, up, unit) in twins {
        let names = [format!("{stem}_{kind}.fbx"), format!("{stem}.obj")];
        let [mut source, obj] = names.map(|name| Scene::open(corpus.join("formats/fbx/ufbx").join(name)).unwrap());
        // This OBJ has only the cube.
        let cones = source.nodes_under(|node| node.name == "Cone" && stem == "blender_340_z_up");
        source.retain_instances(|instance| !cones[instance.node]);
        let mut fbx = Scene::default();
        fbx.set_convention(Some(up), Some(unit)).unwrap();
        fbx.merge(source).unwrap();
        let places = [&fbx, &obj].map(|scene| at_corners(scene, |_, _, place| place));
        let size = obj.bounds().map(|[low, high]| DVec3::from(low).distance(high.into())).unwrap();
        for [from, to] in [[&places[0], &places[1]], [&places[1], &places[0]]] {
            let stray = from.iter().find(|place| to.iter().all(|other| other.distance(**place) > 1e-5 * size));
            assert_eq!(stray, None, "{stem}: {:?} and {:?}", fbx.bounds(), obj.bounds());
        }
        let [found, expected] = [&fbx, &obj].map(|scene| areas(scene).iter().map(|area| area.length()).sum::<f64>());
        assert!((found / expected - 1.0).abs() < 1e-3, "{stem}");
    }
}
