//! Help, completions, manual pages and `--json` results.

use clap::Args;
use serde_json::{Value, json};

use crate::support::Folder;

#[test]
fn completions_and_pages_name_every_option() {
    let (folder, options) = (Folder::new(), gigashot::Options::augment_args(clap::Command::new("render")));
    folder.run("man -o pages");
    assert_eq!(folder.read("pages/gigashot.1"), folder.run("man"));
    assert_eq!(folder.read("pages/gigashot-render.1"), folder.run("man render"));
    for command in ["man render", "completions bash", "completions zsh", "completions fish", "completions powershell"] {
        let text = String::from_utf8(folder.run(command)).unwrap().replace("\\-", "-");
        for name in options.get_arguments().filter_map(clap::Arg::get_long) {
            assert!(text.contains(name), "{command} lacks {name}");
        }
    }
    folder.fail(2, "man paint");
}

#[test]
fn every_command_has_examples() {
    let folder = Folder::new();
    let help = String::from_utf8(folder.run("--help")).unwrap();
    let lines =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands = Vec::from_iter(lines.filter(|name| *name != "help"));
    assert!(commands.contains(&"merge"));
    for name in commands {
        let help = String::from_utf8(folder.run(&format!("{name} --help"))).unwrap();
        assert!(
            help.split_once("Examples:").is_some_and(|(_, rest)| rest.contains(&format!("gigashot {name}"))),
            "{name}"
        );
    }
}

#[test]
fn json_results_name_what_was_written() {
    let folder = Folder::new();
    let results = |command| serde_json::from_slice::<Value>(&folder.run(command)).unwrap()["results"].take();
    assert_eq!(
        results("render yard.gltf --size 80x60 --region 0,0,8,6 -o a.png --json"),
        json!([{ "outputs": ["a.png"], "width": 8, "height": 6, "warnings": [] }])
    );
    let map = results("map yard.gltf --size 64x64 --floors 0,1 -o m.png --json");
    assert_eq!(map[0]["outputs"], json!(["m-1.png", "m-2.png", "m.map.json"]));
    assert_eq!(results("map yard.gltf --size 64x64 --floors 0,1 -o m.png --json --check")[0]["stale"], json!([]));
    folder.fail(2, "render yard.gltf -o - --json");
}
