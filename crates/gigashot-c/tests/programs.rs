//! Builds C programs against the header and the shared library, and runs them.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gigashot_testkit::{output_of, program};

fn build(compiler: &str, source: &str, flags: &str, folder: &Path) -> Option<PathBuf> {
    let (root, built) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.join("program"));
    let libraries = std::env::current_exe().unwrap().parent().unwrap().display().to_string();
    let (language, linking) = flags.split_once(';').unwrap();
    let mut command = Command::new(program(compiler)?);
    command.args(["-Wall", "-Wextra", "-Werror", "-pedantic"]).args(language.split_whitespace());
    command.arg("-I").arg(root.join("include")).arg(root.join(source)).arg("-o").arg(&built);
    command.args([format!("-L{libraries}"), format!("-Wl,-rpath,{libraries}"), "-lgigashot_c".into()]);
    output_of(command.args(linking.split_whitespace()));
    Some(built)
}

fn read_rgb(path: &Path) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![[0; 3]; reader.output_buffer_size().unwrap() / 3];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

#[test]
fn every_function_works_from_c_and_cpp() {
    for (compiler, flags) in [("cc", "-std=c99;"), ("c++", "-x c++ -std=c++11;")] {
        let [folder, outputs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let Some(checks) = build(compiler, "tests/abi.c", flags, folder.path()) else { return };
        output_of(Command::new(checks).current_dir(&outputs));
        assert_eq!(outputs.path().read_dir().unwrap().count(), 1);
        let ramp = (0..200).flat_map(|y| (0..250).map(move |x| [x, y, 0]));
        assert!(read_rgb(&outputs.path().join("ramp.png")).into_iter().eq(ramp));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_opengl_example_tiles_without_seams() {
    let headers = ["EGL/egl.h", "GL/gl.h"].iter().all(|name| Path::new("/usr/include").join(name).exists());
    let Some(()) = gigashot_testkit::require("the headers of EGL and OpenGL, and Mesa", headers.then_some(())) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let Some(example) = build("cc", "examples/opengl.c", "-std=c99;-lEGL -lGL", folder.path()) else { return };
    let [whole, tiled] = ["--viewport=2048", "--viewport=300x200"].map(|viewport| {
        let mut command = Command::new(&example);
        command.args(["a.png", "1280", "720", viewport]).current_dir(&folder).env("LIBGL_ALWAYS_SOFTWARE", "1");
        let run = command.output().unwrap();
        let complaint = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success() && !complaint.lines().any(|line| line.starts_with("warning")), "{complaint}");
        read_rgb(&folder.path().join("a.png"))
    });
    // OpenGL snaps each tile's vertices anew, which moves a few pixels on edges.
    assert!(whole.iter().zip(&tiled).filter(|(whole, tiled)| whole != tiled).count() < whole.len() / 1000);
    assert!(tiled.iter().filter(|&&pixel| pixel != tiled[0]).count() > whole.len() / 4);
    let bar = (0..).zip(&tiled).filter(|(_, pixel)| **pixel == [255, 0, 0]).map(|(at, _)| (at % 1280, at / 1280));
    assert!(bar.eq((40..60).flat_map(|y| (40..440).map(move |x| (x, y)))));
}
