//! The examples' windows, on a display of their own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gigashot_testkit::{output_of, program};

use super::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    example: Running,
    display: String,
    _server: Running,
}

impl Desktop {
    fn open(name: &str, arguments: &[&str], folder: &Path) -> Option<Self> {
        let (_, _, server) = (gpu()?, program("xdotool")?, program("Xvfb")?);
        let screen = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "960x540x24"];
        let mut server = Running(Command::new(server).args(screen).stdout(Stdio::piped()).spawn().unwrap());
        let display = format!(":{}", BufReader::new(server.0.stdout.as_mut()?).lines().next().unwrap().unwrap());
        let example = std::env::current_exe().unwrap().parent()?.with_file_name("examples").join(name);
        let example = gigashot_testkit::require(
            "the examples, which plain `cargo test` builds",
            example.exists().then_some(example),
        )?;
        let example = Running(
            Command::new(example).args(arguments).env("DISPLAY", &display).current_dir(folder).spawn().unwrap(),
        );
        let desktop = Self { example, display, _server: server };
        output_of(desktop.xdotool().args(["windowfocus", "--sync", &desktop.titled(name)]));
        Some(desktop)
    }

    fn xdotool(&self) -> Command {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.display);
        command
    }

    /// Waits for a title, and returns its window.
    fn titled(&self, pattern: &str) -> String {
        let search = || self.xdotool().args(["search", "--name", pattern]).output().unwrap();
        String::from_utf8(eventually(pattern, || Some(search()).filter(|run| run.status.success())).stdout).unwrap()
    }

    fn press(&self, keys: &str) {
        output_of(self.xdotool().arg("key").args(keys.split(' ')));
    }

    fn quit(mut self) {
        self.press("q");
        assert!(eventually("the end", || self.example.0.try_wait().unwrap()).success());
    }
}

fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(start.elapsed().as_secs() < 120, "gave up waiting for {what}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn saved_size(path: &Path) -> (u32, u32) {
    let file = eventually("the poster", || File::open(path).ok());
    png::Decoder::new(BufReader::new(file)).read_info().unwrap().info().size()
}

#[test]
fn the_poster_is_saved_and_the_view_returns() {
    let folder = tempfile::tempdir().unwrap();
    let Some(desktop) = Desktop::open("poster", &["--size", "2400"], folder.path()) else { return };
    desktop.press("p");
    assert_eq!(saved_size(&folder.path().join("poster.png")), (2400, 1350));
    desktop.titled("P saves");
    desktop.quit();
}

#[test]
fn a_cancelled_poster_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let Some(desktop) = Desktop::open("poster", &[], folder.path()) else { return };
    desktop.press("p");
    desktop.titled("tile [1-9]");
    desktop.press("Escape");
    desktop.titled("P saves");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    desktop.quit();
}

#[test]
fn julia_follows_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let Some(desktop) = Desktop::open("julia", &["--size", "999"], folder.path()) else { return };
    desktop.press("f f f f b d Down p");
    desktop.titled("R5G6B5.*Point.*dither on.*opacity 0.9");
    assert_eq!(saved_size(&folder.path().join("julia.png")), (999, 999));
    desktop.quit();
}
