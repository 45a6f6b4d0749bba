use std::fs;

use super::*;

#[test]
fn an_error_or_a_cancel_leaves_only_the_older_file() {
    for name in ["old.png", "old.tif", "old.pmtiles"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "older").unwrap();
        let start = || Capture::start(&path, size(3000, 3000), &tiles_of(258, 258)).unwrap();
        let failed = start().run(TargetFormat::Rgb8, RowOrder::TopFirst, |tile, _| match tile.index {
            100 => Err("the device was lost".into()),
            _ => Ok(()),
        });
        assert_eq!(failed.unwrap_err().to_string(), "the device was lost");
        start().cancel();
        assert!(start().finish().unwrap_err().to_string().contains("144 of 144 tiles"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{name}");
        assert_eq!(fs::read(&path).unwrap(), b"older");
    }
}

#[test]
#[cfg(unix)]
fn an_output_that_fails_ends_the_capture_early() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let capture = Capture::start(&pipe, size(1000, 1_000_000), &tiles_of(256, 256)).unwrap();
    drop(fs::File::open(&pipe).unwrap());
    let failure = run(capture, |tile, x, y| if tile.index < 1000 { pattern(x, y) } else { panic!("still drawing") });
    assert!(matches!(failure, Err(OutputError::Write { .. })));
}

#[test]
fn wrong_options_and_wrong_pixels_are_errors() {
    let fault = |whole, options| Capture::in_memory(whole, PixelFormat::Rgb8, &options).err().unwrap().to_string();
    assert!(fault(size(500, 500), CaptureOptions { margin: 50, ..tiles_of(100, 100) }).contains("margin"));
    assert!(fault(size(500, 500), CaptureOptions { margin: u32::MAX, ..tiles_of(100, 100) }).contains("margin"));
    assert!(fault(size(500, 500), CaptureOptions { supersample: 0, ..tiles_of(100, 100) }).contains("supersample"));
    assert!(fault(size(0, 500), tiles_of(100, 100)).contains("each side"));
    assert!(fault(size(1 << 20, 1 << 20), tiles_of(8, 8)).contains("too many"));

    let options = CaptureOptions { settle_frames: 1, ..Default::default() };
    let mut capture = Capture::in_memory(size(4, 2), PixelFormat::Rgb8, &options).unwrap();
    let (Step::Draw(early), Step::Draw(last)) = (capture.next_tile(), capture.next_tile()) else { panic!() };
    let mut submit = |tile, length, stride| {
        capture.submit(tile, Pixels::new(&[9; 64][..length], stride, TargetFormat::Rgb8)).map_err(|e| e.to_string())
    };
    assert!(submit(&early, 24, 12).unwrap_err().contains("settle"));
    assert!(submit(&last, 64, 11).unwrap_err().contains("stride is 11"));
    assert!(submit(&last, 27, 16).unwrap_err().contains("28 bytes"));
    submit(&last, 28, 16).unwrap();
    assert!(submit(&last, 28, 16).unwrap_err().contains("before"));
    assert_eq!(capture.finish().unwrap().image.unwrap().bytes(), [9; 24]);
}
