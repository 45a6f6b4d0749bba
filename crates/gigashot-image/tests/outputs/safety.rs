//! Failures leave no half file and never harm an older one.

use std::fs;
use std::ops::ControlFlow;

use gigashot_image::*;
use serde_json::json;

use crate::pattern::*;

/// Paints until it reaches row 300.
struct Failing(Pattern, fn() -> SourceError);

impl Source for Failing {
    fn size(&self) -> Size {
        self.0.size
    }

    fn has_alpha(&self) -> bool {
        false
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(self)
    }
}

impl Painter for &Failing {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        if region.y + region.height > 300 { Err(self.1()) } else { (&self.0).paint(region, target) }
    }
}

#[test]
fn an_error_a_panic_or_a_cancel_leaves_only_the_older_file() {
    for (name, threads) in [("out.png", 1), ("out.png", 5), ("out.webp", 3), ("out.tif", 3), ("out.dzi", 3)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "older").unwrap();
        let source = || Pattern::new(600, 600, false);
        let output = Output::plan(&path, source().size, false, &options(json!({ "threads": threads }))).unwrap();
        for fail in [|| "out of paint".into(), || panic!("out of paint")] {
            let error = output.save(&Failing(source(), fail), &Fingerprint::default(), &mut no_progress).unwrap_err();
            assert!(error.to_string().contains("out of paint"));
        }
        for stop_at in [1, 600 * 600] {
            let result = output.save(&source(), &Fingerprint::default(), &mut |tile| {
                if tile.done >= stop_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            assert!(matches!(result, Err(OutputError::Cancelled)));
        }
        assert_eq!(files(folder.path()), [(name.into(), b"older".into())].into());
    }
}

#[test]
fn an_unwritable_place_is_found_early_and_missing_folders_are_made_late() {
    let (folder, options) = (tempfile::tempdir().unwrap(), OutputOptions::default());
    fs::write(folder.path().join("file"), "").unwrap();
    fs::create_dir(folder.path().join("folder.png")).unwrap();
    for name in ["file/out.png", "folder.png", "out.gif"] {
        assert!(Output::check(folder.path().join(name), &options).unwrap_err().to_string().contains(name));
    }
    let path = folder.path().join("a/b/out.PNG");
    Output::check(&path, &options).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    Pattern::new(9, 9, false).save(&path, &options).unwrap();
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(path), permissions(folder.path().join("file")));
}

#[cfg(unix)]
#[test]
fn pipes_and_links_are_written_through_not_replaced() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let (folder, source) = (tempfile::tempdir().unwrap(), Pattern::new(300, 300, false));
    let [pipe, link, real] = ["pipe", "link.png", "real.png"].map(|name| folder.path().join(name));
    symlink("real.png", &link).unwrap();
    source.save(&link, &OutputOptions::default()).unwrap();
    assert!(link.is_symlink());

    gigashot_testkit::output_of(std::process::Command::new("mkfifo").arg(&pipe));
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| fs::read(&pipe).unwrap());
        source.save(&pipe, &OutputOptions::default()).unwrap();
        assert!(reader.join().unwrap() == fs::read(&real).unwrap());
    });
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());

    // A reader that leaves is a write that fails, as on a full disk.
    std::thread::scope(|scope| {
        scope.spawn(|| drop(fs::File::open(&pipe)));
        let result = Pattern::new(2000, 2000, false).save(&pipe, &OutputOptions::default());
        assert!(matches!(result, Err(OutputError::Write { path, .. }) if path == pipe));
    });
}
