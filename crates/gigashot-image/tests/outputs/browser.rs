//! The pyramids in real viewers.

use std::fs;
use std::path::Path;

use gigashot_image::*;
use gigashot_testkit::{node, output_of, program};
use serde_json::json;

use crate::pattern::*;

fn script(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser").join(name)
}

#[test]
fn openseadragon_leaflet_and_our_page_show_the_picture() {
    let (Some(mut node), Some(chromium)) = (node(), program("chromium")) else { return };
    let (folder, source) = (tempfile::tempdir().unwrap(), Pattern::new(1100, 700, false).covering("0,0,700,500"));
    for (name, tiles) in [("a.dzi", "jpg"), ("a/", "png"), ("a.pmtiles", "webp")] {
        source.save(&folder.path().join(name), &options(json!({ "tile-format": tiles }))).unwrap();
    }
    let sparse = Pattern::new(9000, 5000, true).covering("3900,2100,1000,700");
    sparse.save(&folder.path().join("sparse/"), &OutputOptions::default()).unwrap();
    output_of(node.arg(script("viewers.js")).arg(chromium).arg(folder.path()));
    for (viewer, allowed) in [("openseadragon", 2.0), ("leaflet", 0.0), ("pmtiles", 2.0), ("ours", 0.0)] {
        let (_, shown) = read_png(&fs::read(folder.path().join(format!("{viewer}.png"))).unwrap());
        let error = mean_error(&shown, &source.bytes());
        assert!(error <= allowed, "{viewer} is off by {error}");
    }
}

#[test]
fn the_pmtiles_library_finds_the_tiles_that_a_folder_holds() {
    // The first has too many tiles for the root directory alone.
    for source in [
        Pattern::new(4500, 4000, true).covering("0,0,4400,3900"),
        Pattern::new(1500, 700, false).covering("600,300,99,99"),
    ] {
        let (Some(mut node), folder) = (node(), tempfile::tempdir().unwrap()) else { return };
        for name in ["a.pmtiles", "a/"] {
            source.save(&folder.path().join(name), &options(json!({ "tile-size": 64, "tile-format": "png" }))).unwrap();
        }
        let has_leaves = output_of(node.arg(script("pmtiles.js")).arg(folder.path()));
        assert_eq!(has_leaves.trim(), source.alpha.to_string());
    }
}
