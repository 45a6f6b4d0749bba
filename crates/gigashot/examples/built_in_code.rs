//! Builds a ring of pyramids in code and draws it at three times of day:
//! `cargo run --release --example built_in_code`.

use std::ops::ControlFlow;

use gigashot::{
    Options, World,
    scene::{Material, Mesh, Scene, Transform},
};

fn main() -> Result<(), gigashot::Error> {
    let mut scene = Scene::default();
    let sand = scene.add_material(Material::matte([0.7, 0.6, 0.45]))?;
    let brick = scene.add_material(Material::matte([0.6, 0.2, 0.1]))?;
    let corners = vec![[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0], [0.0, 2.0, 0.0]];
    let ground = scene.add_mesh(Mesh::new(corners.clone(), vec![[0, 1, 2], [0, 2, 3]], sand))?;
    let pyramid = scene.add_mesh(Mesh::new(corners, vec![[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]], brick))?;
    scene.place("ground", ground, Transform::IDENTITY.scaled([10.0; 3]))?;
    for step in 0..9 {
        let spoke = Transform::IDENTITY.turned([0.0, 1.0, 0.0], f64::from(step) * 40.0);
        let node = scene.add_node(format!("pyramid {step}"), None, spoke)?;
        scene.add_instance(node, pyramid, Transform::at([6.0, 0.0, 0.0]))?;
    }

    let world = World::new(scene);
    let mut options = Options::default();
    for (time, file) in [("07:00", "morning.png"), ("12:00", "noon.png"), ("17:30", "evening.png")] {
        options.look.time_of_day = Some(time.parse()?);
        world.shot(&options)?.save(file, &mut |progress| {
            eprint!("\r{file}: {}%", 100 * progress.done / progress.total);
            ControlFlow::Continue(())
        })?;
        eprintln!();
    }
    Ok(())
}
