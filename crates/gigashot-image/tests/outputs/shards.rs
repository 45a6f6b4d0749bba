//! Shards merge into the bytes of a single run, and a set that is not whole is refused.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use gigashot_image::*;
use serde_json::{Value, json};

use crate::pattern::{Pattern, files, options, read_png};

fn split(pattern: &Pattern, folder: &Path, count: u32, settings: &Value) -> Vec<PathBuf> {
    let make = |number| {
        let path = folder.join(format!("{number}-of-{count}.shard"));
        pattern.save(&path, &OutputOptions { shard: Shard::new(number, count), ..options(settings.clone()) }).unwrap();
        path
    };
    (1..=count).rev().map(make).collect()
}

/// Returns whether tiles were copied.
fn merge(shards: &[PathBuf], output: &Path, settings: Value) -> Result<bool, OutputError> {
    let shards = Shards::open(shards)?;
    let (merge, mut last) = (shards.plan(output, &options(settings))?, [0, 1]);
    merge.run(&mut |progress| {
        last = [progress.done, progress.total];
        ControlFlow::Continue(())
    })?;
    assert_eq!(last[0], last[1]);
    Ok(merge.copies())
}

/// Merges into `name`, and compares every file with those of a single run.
fn merges_like_one_run(pattern: &Pattern, shards: &[PathBuf], name: &str, merging: Value, single: Value) -> bool {
    let [merged, whole] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let copied = merge(shards, &merged.path().join(name), merging).unwrap();
    pattern.save(&whole.path().join(name), &options(single.clone())).unwrap();
    assert!(files(merged.path()) == files(whole.path()), "{name} of {} with {single}", shards.len());
    copied
}

fn patterns() -> [Pattern; 3] {
    [
        Pattern::new(1100, 700, false).covering("130,70,500,600"),
        Pattern::new(701, 1203, true).covering("300,9,401,500"),
        Pattern::new(50, 9, false),
    ]
}

#[test]
fn lossless_shards_merge_into_every_format() {
    for (pattern, count) in patterns().iter().zip([3, 2, 4]) {
        let folder = tempfile::tempdir().unwrap();
        let settings = json!({ "tile-size": 64, "dpi": 150 });
        let shards = split(pattern, folder.path(), count, &settings);
        assert!(merges_like_one_run(pattern, &shards, "a.tif", json!({}), settings));
        for name in ["a.png", "a.jpg", "a.bmp", "a.dzi", "a.pmtiles", "a/"] {
            assert!(!merges_like_one_run(pattern, &shards, name, json!({}), json!({ "dpi": 150 })));
        }
        for (name, settings) in [
            ("a.png", json!({ "dpi": 72, "region": "7,3,40,5" })),
            ("a.png", json!({ "dpi": 72, "memory": 1, "threads": 3 })),
            ("a.tif", json!({ "dpi": 72, "tile-size": 128 })),
            ("a.dds", json!({ "pixel-format": "rgba8888" })),
        ] {
            assert!(!merges_like_one_run(pattern, &shards, name, settings.clone(), settings));
        }
    }
}

#[test]
fn finished_tiles_are_copied_into_any_pyramid() {
    let settings = [
        json!({ "tile-size": 64, "tile-format": "jpg", "quality": 70 }),
        json!({ "tile-size": 64, "tile-format": "png", "region": "30,20,650,1100" }),
        json!({ "tile-format": "webp" }),
    ];
    for ((pattern, count), mut settings) in patterns().iter().zip([2, 1, 2]).zip(settings) {
        let folder = tempfile::tempdir().unwrap();
        let shards = split(pattern, folder.path(), count, &settings);
        settings.as_object_mut().unwrap().entry("tile-size").or_insert(512.into());
        for name in ["a.dzi", "a.pmtiles", "a/"] {
            assert!(merges_like_one_run(pattern, &shards, name, json!({}), settings.clone()));
        }
        for (name, settings) in [("a.png", json!({})), ("a.dzi", json!({ "tile-size": 128 }))] {
            let error = merge(&shards, &folder.path().join(name), settings).unwrap_err();
            assert!(error.to_string().contains("can only be copied"), "{error}");
        }
    }
}

#[test]
fn sixteen_bits_are_kept_or_rounded() {
    let (pattern, folder) = (Pattern::new(300, 200, true), tempfile::tempdir().unwrap());
    let deep = json!({ "bit-depth": 16 });
    let shards = split(&pattern, folder.path(), 2, &deep);
    assert!(merges_like_one_run(&pattern, &shards, "a.tif", json!({}), deep.clone()));
    assert!(!merges_like_one_run(&pattern, &shards, "a.png", json!({}), deep));
    let path = folder.path().join("a.png");
    merge(&shards, &path, json!({ "bit-depth": 8 })).unwrap();
    let pixels = read_png(&fs::read(path).unwrap()).1;
    let expected = (0..200).flat_map(|y| (0..300).map(move |x| (x, y))).flat_map(|(x, y)| pattern.at(x, y));
    assert!(pixels.into_iter().eq(expected.map(|code| (f64::from(code) / 257.0).round() as u8)));
}

#[test]
fn each_pixel_is_painted_by_one_shard_and_shares_are_even() {
    let (pattern, folder) = (Pattern::new(1280, 640, false), tempfile::tempdir().unwrap());
    for number in 1..=5 {
        let settings = json!({ "tile-size": 64, "shard": format!("{number}/5") });
        pattern.save(&folder.path().join("a.shard"), &options(settings)).unwrap();
        assert_eq!(pattern.painted.swap(0, Ordering::Relaxed), 1280 * 640 / 5);
    }
}

#[test]
fn more_shards_than_open_files_or_tiles_merge() {
    let (pattern, folder) = (Pattern::new(640, 512, false), tempfile::tempdir().unwrap());
    split(&pattern, folder.path(), 100, &json!({ "tile-size": 64 }));
    merges_like_one_run(&pattern, &[folder.path().into()], "a.png", json!({}), json!({}));
}

#[test]
fn a_cancelled_shard_resumes() {
    let (pattern, folder) = (Pattern::new(1500, 1100, true).covering("0,0,1200,1000"), tempfile::tempdir().unwrap());
    let settings = json!({ "tile-size": 64, "tile-format": "png", "shard": "2/2", "resume": true });
    let [whole, resumed] = ["whole.shard", "resumed.shard"].map(|name| folder.path().join(name));
    pattern.save(&whole, &options(settings.clone())).unwrap();
    let all = pattern.painted.load(Ordering::Relaxed);
    let output = Output::plan(&resumed, pattern.size, true, &options(settings.clone())).unwrap();
    let mut stop = |progress: Progress<'_>| match 3 * progress.done > 2 * progress.total {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    assert!(output.save(&pattern, &Fingerprint::default(), &mut stop).is_err());
    pattern.painted.store(0, Ordering::Relaxed);
    pattern.save(&resumed, &options(settings)).unwrap();
    assert!(pattern.painted.load(Ordering::Relaxed) < all * 2 / 3);
    assert!(fs::read(whole).unwrap() == fs::read(resumed).unwrap());
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused() {
    let (pattern, folder) = (Pattern::new(300, 200, false), tempfile::tempdir().unwrap());
    let [three, two, one] = split(&pattern, folder.path(), 3, &json!({})).try_into().unwrap();
    let other = |name: &str, settings: Value, fingerprint: &Fingerprint| {
        let output = Output::plan(folder.path().join(name), pattern.size, false, &options(settings)).unwrap();
        output.save(&pattern, fingerprint, &mut no_progress).unwrap();
        vec![one.clone(), two.clone(), folder.path().join(name)]
    };
    let same = Fingerprint::default();
    for (shards, message) in [
        (vec![one.clone(), three.clone()], "shard 2/3 is missing"),
        (vec![two.clone()], "2 of 3 shards are missing: 1,3"),
        (vec![one.clone(), two.clone(), three, two.clone()], "shard 2/3 is repeated"),
        (other("a.shard", json!({ "shard": "3/4" }), &same), "one of 4"),
        (other("b.shard", json!({ "shard": "3/3", "region": "0,0,99,99" }), &same), "differ in the region"),
        (other("c.shard", json!({ "shard": "3/3", "tile-format": "jpg" }), &same), "output options"),
        (other("d.shard", json!({ "shard": "3/3" }), same.clone().add("the sun", "low")), "differ in the sun"),
    ] {
        let error = merge(&shards, &folder.path().join("out.png"), json!({})).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    for (name, settings) in [("a.png", json!({ "shard": "1/2" })), ("a.shard", json!({}))] {
        assert!(matches!(pattern.save(&folder.path().join(name), &options(settings)), Err(OutputError::Usage(_))));
    }
}

#[test]
fn damage_anywhere_is_refused_and_leaves_nothing() {
    let (pattern, folder) = (Pattern::new(520, 520, false).covering("0,0,200,200"), tempfile::tempdir().unwrap());
    let (shards, out) = (split(&pattern, folder.path(), 1, &json!({ "tile-size": 64 })), tempfile::tempdir().unwrap());
    let (sound, mut random) = (fs::read(&shards[0]).unwrap(), fastrand::Rng::with_seed(8));
    let places =
        (0..24).chain((24..sound.len()).step_by(sound.len() / 40)).chain((sound.len() - 900..sound.len()).step_by(67));
    for (round, at) in places.enumerate() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << random.u8(..8);
        for bytes in [&flipped[..], &sound[..at], &[&sound[..], &sound[at..=at]].concat()] {
            fs::write(&shards[0], bytes).unwrap();
            let error = merge(&shards, &out.path().join(["a.png", "a.tif"][round % 2]), json!({})).unwrap_err();
            assert!(
                error.to_string().contains("1-of-1.shard: it is") && error.to_string().contains("damaged"),
                "{error}"
            );
            assert_eq!(out.path().read_dir().unwrap().count(), 0);
        }
    }
}

#[test]
fn a_stored_shard_of_version_1_still_merges() {
    let (pattern, folder) = (Pattern::new(150, 70, true).covering("60,50,20,10"), tempfile::tempdir().unwrap());
    let (stored, output) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1.shard"), folder.path().join("a.png"));
    merge(&[stored], &output, json!({})).unwrap();
    assert!(read_png(&fs::read(output).unwrap()).1 == pattern.bytes());
}
