//! Textures are found where people really keep them, and nowhere else.

use std::path::Path;

use gigashot_scene::{Loading, Scene};

use crate::support::*;

/// The red of the texture that `models/a.obj` finds under this name, or the warning.
fn found(root: &Path, name: &[u8], allowed: &[&str]) -> Result<u8, String> {
    write(root, &[("models/a.obj", TEXTURED.as_bytes()), ("models/A.MTL", &[b"newmtl a\nmap_Kd ", name].concat())]);
    let loading = Loading { allow: allowed.iter().map(|folder| root.join(folder)).collect(), ..Loading::default() };
    let scene = Scene::open_all([root.join("models/a.obj")], &loading).map_err(|error| error.to_string())?;
    match scene.warnings() {
        [] => Ok(texels(&scene, material(&scene, 0).base_colour_map)[0][0]),
        warnings => Err(warnings.concat()),
    }
}

fn folder(files: &[(&str, u8)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    files.iter().for_each(|&(name, red)| write(root.path(), &[(name, &png(&[[red; 4]]))]));
    root
}

#[test]
fn names_from_other_machines_are_looked_for() {
    let root = folder(&[
        ("models/Wall.PNG", 1),
        ("models/old/wall.png", 2),
        ("models/maps/deep/my floor.png", 3),
        ("Textures/roof.png", 4),
        ("models/Gru\u{308}nfla\u{308}che.png", 5),
        ("models/x/same.png", 6),
        ("models/y/same.png", 6),
    ]);
    let cases: [(&[u8], u8); 9] = [
        (b"wall.png", 1),
        (b"C:\\Users\\me\\WALL.png", 1),
        (b"\\\\server\\share\\Old\\wall.png", 2),
        (b"/home/me/my floor.png", 3),
        (b"\"my floor.png\"", 3),
        (b"..\\..\\art\\roof.png", 4),
        ("Grünfläche.png".as_bytes(), 5),
        (b"Gr\xfcnfl\xe4che.png", 5),
        (b"same.png", 6),
    ];
    for (name, red) in cases {
        assert_eq!(found(root.path(), name, &[]), Ok(red), "{}", String::from_utf8_lossy(name));
    }
}

#[test]
fn two_different_files_of_one_name_are_not_guessed_between() {
    let root = folder(&[("models/day/sky.png", 1), ("models/night/sky.png", 2)]);
    assert!(found(root.path(), b"D:/sky.png", &[]).unwrap_err().contains("could be"));
    assert_eq!(found(root.path(), b"D:/night/sky.png", &[]), Ok(2));
}

#[test]
fn other_folders_need_to_be_allowed() {
    let root = folder(&[("private/a.png", 1), ("models/keep", 0)]);
    let absolute = root.path().join("private/a.png").display().to_string();
    let linked = ["link.png", "C:/link.png", "linked/a.png", "../textures/a.png"].into_iter().filter(|_| cfg!(unix));
    let names = Vec::from_iter(["../private/a.png", "a.png", &absolute].into_iter().chain(linked));
    #[cfg(unix)]
    {
        let link = |target: &str, name: &str| std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
        link("../private/a.png", "models/link.png");
        link("../private", "models/linked");
        link("private", "textures");
    }
    for name in names {
        assert!(found(root.path(), name.as_bytes(), &[]).unwrap_err().contains("--allow"), "{name}");
        assert_eq!(found(root.path(), name.as_bytes(), &["private"]), Ok(1), "{name}");
    }
    assert!(found(root.path(), b"a.png", &["absent"]).unwrap_err().contains("no such folder"));
}

#[test]
fn another_models_materials_are_no_stand_in() {
    let scene = open_files(&[("a.obj", TEXTURED.as_bytes()), ("other/a.mtl", b"newmtl a")]);
    assert!(scene.warnings()[0].contains("cannot be found"));
}
