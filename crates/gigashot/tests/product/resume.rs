//! A resumed job keeps what an interrupted one drew, but only if nothing that decides pixels has changed.

use std::ops::ControlFlow;

use gigashot::{Error, World, no_progress, scene::Scene};

use crate::support::*;

const SHOT: &str = "--size 4096x128 --samples 1";

/// Stops a job near its end, then resumes it with more flags. Returns the notes, and the share that was drawn again.
fn resume(folder: &Folder, flags: &str, between: impl FnOnce()) -> (Vec<String>, f64) {
    resume_with(folder, "", flags, between)
}

/// The same, with flags for both runs.
fn resume_with(folder: &Folder, both: &str, flags: &str, between: impl FnOnce()) -> (Vec<String>, f64) {
    let (open, output) = (|| World::open([folder.path("yard.gltf")]).unwrap(), folder.path("out.tif"));
    let stopped =
        open().shot(&options(&format!("{SHOT} {both} --threads 1"))).unwrap().save(&output, &mut |progress| {
            if progress.done > progress.total * 3 / 4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    assert!(matches!(stopped, Err(Error::Cancelled)) && !output.exists());
    between();

    let world = open();
    let shot = world.shot(&options(&format!("{SHOT} {both} {flags} --resume"))).unwrap();
    let job = shot.job(&output).unwrap();
    let (notes, mut drawn) = (job.notes(), 0.0);
    job.run(&mut |progress| {
        drawn += progress.pixels.map_or(0.0, |_| progress.region.size().area() as f64 / progress.total as f64);
        ControlFlow::Continue(())
    })
    .unwrap();
    folder.run(&format!("render yard.gltf -o clean.tif {SHOT} {both} {flags}"));
    assert!(folder.read("out.tif") == folder.read("clean.tif"), "{flags}");
    (notes, drawn)
}

#[test]
fn other_threads_and_tiles_carry_on() {
    let (notes, drawn) = resume(&Folder::new(), "--threads 3 --tile 128", || {});
    assert!(notes.is_empty() && drawn < 0.9, "{notes:?} {drawn}");
}

#[test]
fn any_change_to_the_picture_starts_afresh_and_says_why() {
    for (flags, cause) in [
        ("--exposure 1", "light"),
        ("--view top", "camera"),
        ("--exclude crate", "what is drawn"),
        ("--caption Yard", "caption"),
    ] {
        let (notes, _) = resume(&Folder::new(), flags, || {});
        assert!(notes[0].contains(cause), "{notes:?}");
    }
    let folder = Folder::new();
    let (notes, _) = resume(&folder, "", || {
        let mut vertices = folder.read("yard.bin");
        vertices[2] ^= 0x40;
        folder.write("yard.bin", vertices);
    });
    assert!(notes[0].contains("the scene"), "{notes:?}");
}

#[test]
fn an_edited_overlay_starts_afresh() {
    let folder = Folder::new();
    let write = |width: u32| folder.write("art.svg", format!("<svg><rect width='{width}' height='9'/></svg>"));
    write(500);
    let overlay = format!("--overlay {}", folder.path("art.svg").display());
    assert!(resume_with(&folder, &overlay, "", || write(600)).0[0].contains("the overlay changed"));
}

#[test]
fn a_scene_built_in_code_cannot_be_resumed() {
    let (folder, mut scene) = (Folder::new(), Scene::default());
    add_box(&mut scene, "", white(), [0.0; 3], [1.0; 3]);
    let world = World::new(scene);
    let save = |flags: &str| world.shot(&options(flags)).unwrap().save(folder.path("out.tif"), &mut no_progress);
    assert!(matches!(save("--size 64 --resume"), Err(Error::Usage(_))) && save("--size 64").is_ok());
}
