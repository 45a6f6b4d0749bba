//! Folders of tiles: what is in them, what blank areas cost, and whose files they touch.

use std::fs;
use std::sync::atomic::Ordering;

use gigashot_image::*;
use serde_json::json;

use crate::pattern::*;

#[test]
fn deep_zoom_has_every_tile_down_to_one_pixel() {
    let (folder, source) = (tempfile::tempdir().unwrap(), Pattern::new(700, 517, true).covering("300,0,100,100"));
    source.save(&folder.path().join("a.b.dzi"), &options(json!({ "tile-size": 128 }))).unwrap();
    let mut files = files(folder.path());
    for z in 0..=10 {
        let [width, height] = [700_u32, 517].map(|side| side.div_ceil(1 << (10 - z)));
        for (x, y) in (0..width).step_by(128).flat_map(|x| (0..height).step_by(128).map(move |y| (x, y))) {
            let region = Region { x, y, width: (width - x).min(128), height: (height - y).min(128) };
            let (size, pixels) =
                read_png(&files.remove(&format!("a.b_files/{z}/{}_{}.png", x / 128, y / 128)).unwrap());
            assert!(size == region.size() && (z < 10 || pixels == source.expected(region, PixelFormat::Rgba8)));
        }
    }
    assert_eq!(Vec::from_iter(files.keys()), ["a.b.dzi", "a.b_files/gigashot.json"]);
}

#[test]
fn time_and_size_follow_the_covered_area() {
    for (name, alpha) in [("a/", true), ("a.pmtiles", true), ("a.pmtiles", false)] {
        let folder = tempfile::tempdir().unwrap();
        let source = Pattern::new(MAX_SIDE, MAX_SIDE, alpha).covering("700000,300000,50,20");
        source.save(&folder.path().join(name), &OutputOptions::default()).unwrap();
        assert!(source.painted.into_inner() <= 256 * 256 + 1);
        assert!(files(folder.path()).values().map(Vec::len).sum::<usize>() < 200_000);
    }
}

#[test]
fn a_new_pyramid_replaces_our_files_and_nobody_elses() {
    for (name, inside, deep) in [("a/", "a", "2/0/"), ("a.dzi", "a_files", "10/0_")] {
        let [used, clean] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (path, inside) = (used.path().join(name), used.path().join(inside));
        Pattern::new(1000, 900, false).save(&path, &OutputOptions::default()).unwrap();
        let theirs = ["notes.txt", &format!("{deep}0.png"), &format!("{deep}99.jpg"), &format!("{deep}00.jpg")]
            .map(|name| inside.join(name));
        theirs.iter().for_each(|file| fs::write(file, "mine").unwrap());

        let smaller = Pattern::new(300, 200, false);
        smaller.save(&path, &OutputOptions::default()).unwrap();
        smaller.save(&clean.path().join(name), &OutputOptions::default()).unwrap();
        let mut ours = files(used.path());
        ours.retain(|_, bytes| bytes != b"mine");
        assert!(ours == files(clean.path()) && theirs.iter().all(|file| file.exists()));

        let (before, colliding) = (files(used.path()), Pattern::new(1000, 900, true));
        let message = colliding.save(&path, &OutputOptions::default()).unwrap_err().to_string();
        assert!(message.contains("0.png is in the way"), "{message}");
        assert!(colliding.painted.load(Ordering::Relaxed) == 0 && files(used.path()) == before);
    }
}

#[test]
fn a_page_or_partial_folder_that_is_not_ours_stops_the_job() {
    for (name, theirs) in
        [("a/", "a/index.html"), ("a/", "a/gigashot.json"), ("a/", "a/0"), ("a.tif", "a.tif.partial/data")]
    {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join(theirs).parent().unwrap()).unwrap();
        fs::write(folder.path().join(theirs), "mine").unwrap();
        let error = Pattern::new(9, 9, false).save(&folder.path().join(name), &OutputOptions::default()).unwrap_err();
        assert!(error.to_string().contains("in the way"));
        assert_eq!(files(folder.path()), [(theirs.into(), b"mine".into())].into());
    }
}
