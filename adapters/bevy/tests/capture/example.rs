//! The `gltf` example, which `cargo test` builds beside the tests.

use std::env;
use std::process::Command;

use gigashot_testkit::output_of;

use crate::studio::{Picture, vulkan};

fn example() -> Command {
    let profile = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    Command::new(profile.join("examples").join(format!("gltf{}", env::consts::EXE_SUFFIX)))
}

#[test]
fn renders_a_gltf_file_and_names_a_missing_one() {
    let (Some(()), Some(corpus)) = (vulkan(), gigashot_testkit::corpus()) else { return };
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("box.png");
    output_of(example().arg(corpus.join("gltf/Box/Box.glb")).args(["--top", "--size", "200x104", "-o"]).arg(&output));
    // The red cube's top fills the height but for a border of 2 %.
    let picture = Picture::read(&output);
    let red = picture.pixels.iter().filter(|[r, g, _]| *r > 100 && *g < r / 2).count();
    assert_eq!((picture.size, red), ([200, 104], 100 * 100));

    let run = example().arg(folder.path().join("missing.glb")).arg("-o").arg(&output).output().unwrap();
    assert!(!run.status.success() && String::from_utf8_lossy(&run.stderr).contains("missing.glb"));
}
