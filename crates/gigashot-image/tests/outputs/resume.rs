//! An interrupted run, resumed, gives the bytes of a clean one.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use gigashot_image::*;
use serde_json::json;

use crate::pattern::*;

const GROUP: u64 = 1024 * 1024;

/// Six groups of tiles, each partly blank.
fn source(alpha: bool) -> Pattern {
    Pattern::new(3000, 1900, alpha).covering("600,800,1800,400")
}

fn scene(bytes: &str) -> Fingerprint {
    Fingerprint::default().add("the scene", bytes).add("the settings", "").clone()
}

fn plan(path: &Path, alpha: bool, resume: bool) -> Output {
    Output::plan(path, source(alpha).size, alpha, &options(json!({ "resume": resume, "threads": 1 }))).unwrap()
}

fn interrupt(path: &Path, alpha: bool) {
    let result = plan(path, alpha, false).save(&source(alpha), &scene("one"), &mut |tile| {
        if tile.done > tile.total / 10 * 9 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(matches!(result, Err(OutputError::Cancelled)));
}

/// Returns how many pixels were painted.
fn finish(output: &Output, alpha: bool, fingerprint: &Fingerprint) -> u64 {
    let (source, mut left) = (source(alpha), u64::MAX);
    let mut watch = |tile: Progress<'_>| {
        left = tile.total - tile.done;
        ControlFlow::Continue(())
    };
    output.save(&source, fingerprint, &mut watch).unwrap();
    assert_eq!(left, 0);
    source.painted.into_inner()
}

#[test]
fn only_what_is_missing_or_damaged_is_redone() {
    for (name, alpha) in [("a.tif", false), ("a.dzi", false), ("a.pmtiles", false), ("a/", true)] {
        let clean = tempfile::tempdir().unwrap();
        let whole = finish(&plan(&clean.path().join(name), alpha, false), alpha, &scene("one"));
        let mut least = 0;
        for damage in ["none", "tile", "journal", "cut journal", "no data"] {
            let folder = tempfile::tempdir().unwrap();
            let (path, partial) = (folder.path().join(name), folder.path().join(name.replace('/', "") + ".partial"));
            interrupt(&path, alpha);
            assert_eq!(
                Vec::from_iter(folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path())),
                [&*partial]
            );
            let state = files(&partial);
            let is_data = |name: &&String| name.starts_with("data");
            let (victim, mut bytes) = match damage {
                "tile" => state
                    .keys()
                    .filter(is_data)
                    .rfind(|name| ["data", "data/12/1_1.jpg", "data/4/2/3.png"].contains(&name.as_str())),
                _ => state.keys().next_back(),
            }
            .map(|name| (partial.join(name), state[name].clone()))
            .unwrap();
            let middle = bytes.len() / 2;
            match damage {
                "tile" | "journal" => bytes[middle] ^= 1,
                "cut journal" => bytes.truncate(bytes.len() - 5),
                "no data" => state.keys().filter(is_data).for_each(|name| fs::remove_file(partial.join(name)).unwrap()),
                _ => {}
            }
            fs::write(victim, bytes).unwrap();

            let output = plan(&path, alpha, true);
            assert!(output.notes(&scene("one")).is_empty());
            let painted = finish(&output, alpha, &scene("one"));
            assert!(files(folder.path()) == files(clean.path()) && !partial.exists(), "{name} {damage}");
            match damage {
                "none" => least = painted,
                "no data" => assert_eq!(painted, whole),
                _ => assert!(least < painted && painted <= least + GROUP && painted < whole, "{name} {damage}"),
            }
            assert!(least < whole / 3);
        }
    }
}

#[test]
fn a_change_starts_afresh_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.pmtiles");
    let output = plan(&path, false, true);
    assert!(output.notes(&scene("one"))[0].contains("no unfinished work"));
    let whole = finish(&output, false, &scene("one"));

    interrupt(&path, false);
    let coarser = Output::plan(&path, source(false).size, false, &options(json!({ "resume": true, "quality": 50 })));
    assert_eq!(coarser.unwrap().notes(&scene("one")), ["starting afresh: the output options changed"]);
    assert_eq!(output.notes(&scene("two")), ["starting afresh: the scene changed"]);
    assert_eq!(finish(&output, false, &scene("two")), whole);
}

#[test]
fn two_runs_cannot_write_one_output() {
    let folder = tempfile::tempdir().unwrap();
    let (path, source) = (folder.path().join("a.tif"), Pattern::new(64, 64, false));
    let first = Output::plan(&path, source.size, false, &OutputOptions::default()).unwrap();
    let mut meddle = |_: Progress<'_>| {
        assert!(source.save(&path, &OutputOptions::default()).unwrap_err().to_string().contains("another gigashot"));
        ControlFlow::Continue(())
    };
    first.save(&source, &scene("one"), &mut meddle).unwrap();
}
