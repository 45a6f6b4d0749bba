//! The best file within `--max-bytes`.

use std::fs;
use std::process::Command;
use std::sync::atomic::Ordering;

use gigashot_image::*;
use gigashot_testkit::{output_of, python};
use serde_json::json;

use crate::pattern::*;

#[test]
fn more_bytes_give_a_better_picture_until_it_is_lossless() {
    const DECODE: &str =
        "import sys, PIL.Image as I; open(sys.argv[2], 'wb').write(I.open(sys.argv[1]).convert('RGBA').tobytes())";
    let (Some(python), folder) = (python("PIL"), tempfile::tempdir().unwrap()) else { return };
    let raw = folder.path().join("a.raw");
    for (name, alpha) in [("a.png", false), ("a.png", true), ("a.jpg", false), ("a.webp", false), ("a.webp", true)] {
        let (path, source) = (folder.path().join(name), Pattern::new(301, 260, alpha).covering("20,20,270,200"));
        let expected = source.expected(Region::whole(source.size), PixelFormat::Rgba8);
        let errors = [4000, 9000, 1 << 20].map(|most| {
            source.save(&path, &options(json!({ "max-bytes": most }))).unwrap();
            assert_eq!(source.painted.swap(0, Ordering::Relaxed), source.size.area());
            assert!(fs::metadata(&path).unwrap().len() <= most);
            output_of(Command::new(python.get_program()).args(["-c", DECODE]).args([&path, &raw]));
            let mut read = fs::read(&raw).unwrap();
            for (read, expected) in read.chunks_mut(4).zip(expected.chunks(4)) {
                assert!(read[3] == expected[3] || expected[3] % 255 != 0, "clear or opaque stays so");
                if expected[3] == 0 {
                    read.copy_from_slice(expected);
                }
            }
            mean_error(&read, &expected)
        });
        let best = if name == "a.jpg" { 1.0 } else { 0.0 };
        assert!(
            errors[0] < 12.0 && errors[0] > errors[1] && errors[1] > errors[2] && errors[2] <= best,
            "{name} {errors:?}"
        );
    }
}

#[test]
fn too_few_bytes_write_nothing_and_name_a_number_that_will_do() {
    for name in ["a.png", "a.jpg", "a.webp", "a.dds", "a.ktx2"] {
        for source in [Pattern::new(150, 97, true), Pattern::new(1, 1, false)] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("new").join(name);
            let save = |most: u64| source.save(&path, &options(json!({ "max-bytes": most })));
            let message = save(10).unwrap_err().to_string();
            let least = message.split_once(" bytes (").unwrap().0.rsplit(' ').next().unwrap().parse().unwrap();
            assert!(save(least - 1).is_err() && folder.path().read_dir().unwrap().count() == 0, "{name}");
            save(least).unwrap();
            assert!(fs::metadata(&path).unwrap().len() <= least);
        }
    }
}

#[test]
fn a_budget_is_refused_where_it_cannot_be_kept() {
    for (name, width, settings) in [
        ("a.tif", 9, json!({ "max-bytes": 999 })),
        ("a.png", 9, json!({ "max-bytes": 999, "bit-depth": 16 })),
        ("a.png", 16385, json!({ "max-bytes": 999 })),
    ] {
        let error = Output::plan(name, Size { width, height: 9 }, false, &options(settings)).unwrap_err();
        assert!(error.to_string().contains("--max-bytes"));
    }
}
