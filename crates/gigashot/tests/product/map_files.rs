//! The files that `gigashot map` writes and reads.

use gigashot::{map::MapInfo, scene::EmbeddedMap};
use gigashot_testkit::{corpus, node, output_of, program};

use crate::support::{Folder, complaint, decode_png};

fn info(folder: &Folder, name: &str) -> MapInfo {
    String::from_utf8(folder.read(name)).unwrap().parse().unwrap()
}

#[test]
fn images_json_and_the_embedded_copy_agree() {
    let folder = Folder::new();
    folder.run("map yard.gltf -o maps/yard.png --floors -0.5,3 --size 64 --embed shipped.glb");
    let (info, embedded) =
        (info(&folder, "maps/yard.map.json"), EmbeddedMap::read(folder.path("shipped.glb")).unwrap().unwrap());
    assert_eq!(embedded.json.parse(), Ok(info.clone()));
    assert_eq!(Vec::from_iter(info.floors.iter().map(|floor| &floor.image)), ["yard-1.png", "yard-2.png"]);
    for (floor, (name, bytes)) in info.floors.iter().zip(&embedded.images) {
        assert!(floor.image == *name && folder.read(&format!("maps/{name}")) == *bytes && decode_png(bytes).0 == 64);
    }
}

#[test]
fn a_map_is_the_same_for_every_player() {
    let folder = Folder::new();
    let files = gigashot_lanes::Isa::available().into_iter().zip(1..).map(|(isa, threads)| {
        let flags = format!("--style plan --cut 1 --north 33 --markers crate --scale-bar --max-bytes 4KiB --size 200 --threads {threads}");
        let mut command = folder.command(&format!("map yard.gltf -o yard.png {flags}"));
        assert!(command.env("GIGASHOT_SIMD", isa.name()).status().unwrap().success());
        [folder.read("yard.png"), folder.read("yard.map.json")]
    });
    assert!(files.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn a_failure_on_one_floor_leaves_the_older_map_whole() {
    let folder = Folder::new();
    folder.run("map yard.gltf -o yard.png --floors 0,3 --size 64");
    let files = || ["yard-1.png", "yard-2.png", "yard.map.json"].map(|name| folder.read(name));
    let before = files();
    // The upper floor is empty and fits; the lower does not.
    let message = folder.fail(
        1,
        "map yard.gltf -o yard.png --floors 0,90 --below hide --size 300 --grid off --markers crate --max-bytes 160",
    );
    assert!(message.contains("least") && !message.contains(".gigashot"), "{message}");
    assert!(files() == before);
}

#[test]
fn wrong_usage_and_bad_input_are_named() {
    let folder = Folder::new();
    folder.write("points.json", r#"[{"position": [1, 2]}]"#);
    for (status, flags, word) in [
        (2, "-o a.png --size 64 --resolution 1", "--resolution"),
        (2, "-o a.png --resolution 1e-9", "limit"),
        (2, "-o a.png --cut 1 --floors auto", "--floors"),
        (2, "-o a.png --contours 5", "--style height"),
        (2, "-o -", "more than one file"),
        (2, "", "-o OUT"),
        (1, "-o a.png --cut -7", "nothing to draw"),
        (1, "-o a.png --markers points.json", "points.json"),
        (1, "-o a.png --markers nobody --strict", "nobody"),
        (1, "-o a.png --colour nobody=red --strict", "nobody"),
        (1, "-o a.png --bounds 50,50,60,60 --strict", "--bounds"),
    ] {
        let message = folder.fail(status, &format!("map yard.gltf {flags}"));
        assert!(message.contains(word), "{flags}: {message}");
    }
}

const PROJECT: &str = r#"version = 1
[map]
size = 48
style = "clay"

[[level]]
scene = "../yard.gltf"
output = "maps/small.png"

[[level]]
scene = ["../yard.gltf"]
output = "maps/floors/"
resolution = 0.25
bounds = [-4, -2, 4, 2]
floors = [0, 3]
exclude = "crate"
"#;

#[test]
fn a_project_bakes_all_its_maps_and_notices_stale_ones() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("game")).unwrap();
    folder.write("game/gigashot.toml", format!("\u{feff}{}", PROJECT.replace('\n', "\r\n")));
    let check = "map --config game/gigashot.toml --check";
    assert!(folder.fail(1, check).contains("2 of the maps") && !folder.path("game/maps").exists());
    assert!(folder.command("map --threads 1").current_dir(folder.path("game")).status().unwrap().success());
    assert_eq!(
        [info(&folder, "game/maps/small.map.json").width, info(&folder, "game/maps/floors.map.json").height],
        [48, 16]
    );
    let json = String::from_utf8(folder.read("game/maps/small.map.json")).unwrap();
    folder.write("game/maps/small.map.json", json.replace('\n', "\r\n"));
    folder.run(check);
    folder.write_yard("yard.gltf", |yard| yard["nodes"][1]["translation"][0] = 1.into());
    let message = folder.fail(1, check);
    assert!(message.contains("small.png") && message.contains("1 of the maps"), "{message}");
    folder.fail(2, "map --config game/gigashot.toml --size 64");
}

#[test]
fn a_fault_in_a_project_names_its_key() {
    let folder = Folder::new();
    for (from, to, words) in [
        ("resolution", "resolutoin", "did you mean `resolution`"),
        ("style", "time_of_day", "did you mean `time-of-day`"),
        ("[[level]]", "[[levels]]", "did you mean `level`"),
        ("\"clay\"", "\"mud\"", "`style`"),
        ("version = 1", "version = 2", "update"),
        ("floors/", "small.webp", "two levels"),
        ("= 48", "= = 48", "line 3"),
    ] {
        folder.write("gigashot.toml", PROJECT.replace(from, to));
        let message = folder.fail(1, "map");
        assert!(message.contains("gigashot.toml") && message.contains(words), "{message}");
    }
}

#[test]
fn a_web_map_shows_coordinates_markers_and_floors() {
    let (Some(mut node), Some(chromium), folder) = (node(), program("chromium"), Folder::new()) else { return };
    let points = r#"[{"position": [3, 0, -5], "label": "</script><b>{script}"},
        {"position": [-6, 4, 2], "label": "Upstairs", "symbol": "star", "colour": "gold"}]"#;
    folder.write("points.json", points);
    folder.run(
        "map yard.gltf -o world/ --size 1024 --bounds -10,-10,10,10 --north 30 --floors 0,4 --markers points.json",
    );
    output_of(
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/map.js")).arg(chromium).arg(folder.path("")),
    );
}

#[test]
fn real_levels_have_their_floors_found() {
    let Some(corpus) = corpus() else { return };
    let folder = Folder::new();
    let floors = |level: &str| {
        let mut command = folder.command("map -o level.png --floors auto --style plan --size 96 --exclude navmesh");
        let output = command.arg(corpus.join("levels").join(level)).output().unwrap();
        assert!(output.status.success(), "{}", complaint(&output));
        info(&folder, "level.map.json").floors.len()
    };
    assert!(floors("zdm2/zdm2.glb") >= 2 && floors("tower/tower.glb") >= 3);
    assert_eq!(floors("tower/tower-meshopt.glb"), floors("tower/tower.glb"));
    let printed = folder.run("map demo:dungeon -o dungeon.png --floors auto --exclude grounds --dry-run");
    assert!(String::from_utf8(printed).unwrap().contains("found 3 floors: --floors 0,4"));
}
