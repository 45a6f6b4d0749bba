//! Times the opening of scenes and the decoding of their images: `cargo run --release --example load -- SCENE...`

use std::time::Instant;

use gigashot_scene::{Error, Scene};

fn main() {
    for path in std::env::args().skip(1) {
        if let Err(error) = load(&path) {
            eprintln!("error: {error}");
        }
    }
}

fn load(path: &str) -> Result<(), Error> {
    let start = Instant::now();
    let scene = Scene::open(path)?;
    let opened = start.elapsed();
    for image in scene.images() {
        let [width, height] = image.size();
        image.decode_into(&mut vec![0; width as usize * height as usize * 4])?;
    }
    let decoded = start.elapsed() - opened;
    let (instances, triangles) = (scene.instances().len(), scene.triangle_count());
    println!("{path}: {instances} instances, {triangles} triangles in {opened:.1?}; images in {decoded:.1?}");
    scene.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}
