//! The local page, through its server and in a real browser.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
};

use gigashot_testkit::{node, output_of, program};
use serde_json::{Value, json};

use crate::support::*;

/// A `gigashot view` that this test started, until it is dropped.
struct Page {
    process: Child,
    url: String,
}

impl Page {
    fn open(command: &mut Command) -> Self {
        let (mut process, mut url) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { process, url: url.trim().into() }
    }

    /// The host with its port, and the page's path.
    fn place(&self) -> (&str, &str) {
        let address = &self.url["http://".len()..];
        address.split_at(address.find('/').unwrap())
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut reply) = (TcpStream::connect(self.place().0).unwrap(), Vec::new());
        let length = body.len();
        write!(stream, "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let end = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
        (String::from_utf8_lossy(&reply[9..12]).parse().unwrap(), reply[end + 4..].into())
    }

    fn get(&self, path: &str) -> (u16, Vec<u8>) {
        let (host, root) = self.place();
        self.send(&format!("GET {root}{path}"), &format!("Host: {host}\r\n"), "")
    }

    fn try_post(&self, path: &str, order: &Value) -> (u16, Vec<u8>) {
        let (host, root) = self.place();
        self.send(
            &format!("POST {root}{path}"),
            &format!("Host: {host}\r\nOrigin: http://{host}\r\n"),
            &order.to_string(),
        )
    }

    #[track_caller]
    fn post(&self, path: &str, order: Value) -> (Value, Vec<u8>) {
        let (status, body) = self.try_post(path, &order);
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        captioned(&body)
    }

    fn wait_for_render(&self) -> Value {
        loop {
            let (progress, _) = captioned(&self.get("progress").1);
            if progress["state"] != "running" {
                return progress;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn captioned(body: &[u8]) -> (Value, Vec<u8>) {
    let mut parts = body.splitn(2, |&byte| byte == b'\n');
    (serde_json::from_slice(parts.next().unwrap()).unwrap(), parts.next().unwrap_or_default().into())
}

#[test]
fn only_its_own_page_is_answered_and_no_other_file_is_served() {
    let folder = Folder::new();
    let page = Page::open(&mut folder.command("view yard.gltf"));
    let ((host, root), before) = (page.place(), folder.names());
    let render = json!({ "format": "png", "flags": [["size", "8"]] }).to_string();
    for headers in [
        "Host: example.com\r\n".into(),
        "Host: localhost.example.com\r\n".into(),
        String::new(),
        format!("Host: {host}\r\nOrigin: http://example.com\r\n"),
        format!("Host: {host}\r\nOrigin: http://127.0.0.1:1\r\n"),
        format!("Host: {host}\r\nOrigin: null\r\n"),
    ] {
        assert_eq!(page.send(&format!("GET {root}"), &headers, "").0, 403, "{headers}");
        assert_eq!(page.send(&format!("POST {root}render"), &headers, &render).0, 403, "{headers}");
    }
    for path in ["/", "/about", "//about", "/0/about"] {
        assert_eq!(page.send(&format!("GET {path}"), &format!("Host: {host}\r\n"), "").0, 403, "{path}");
    }
    assert_eq!(page.send(&format!("GET {root}"), "Host: localhost:8000\r\n", "").0, 200);
    for path in ["yard.gltf", "../yard.gltf", "gigashot/viewer/view/../../Cargo.toml", "render", "tiles/0/0/0/0"] {
        assert_eq!(page.get(path).0, 404, "{path}");
    }
    for order in [
        json!({ "format": "png", "flags": [["environment", "yard.bin"]] }),
        json!({ "format": "png", "flags": [["ortho", "--strict"]] }),
        json!({ "format": "png", "flags": [["size", null], ["cut", "1"]] }),
        json!({ "format": "png/../other.png" }),
        json!([7]),
    ] {
        assert_eq!(page.try_post("render", &order).0, 400, "{order}");
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn previews_and_zoom_tiles_are_the_commands_own_pixels() {
    let folder = Folder::new();
    let page = Page::open(&mut folder.command("view yard.gltf --samples 8"));
    let flags = |size: &str| json!([["size", size], ["orbit", "-20,30"], ["sun", "200,40"], ["cut", "1.5"]]);
    let rendered = |more: &str| {
        decode_png(
            &folder.run(&format!("render yard.gltf -o - --samples 8 --orbit -20,30 --sun 200,40 --cut 1.5 {more}")),
        )
    };
    let (caption, preview) =
        page.post("preview", json!({ "flags": flags("300x200"), "format": "png", "within": [900, 900] }));
    assert!(decode_png(&preview) == rendered("--size 300x200"));

    // The camera that the page would take over is the same one.
    let point = |name: &str| caption["camera"][name].to_string().replace(['[', ']'], "");
    let by_hand = json!([
        ["size", "300x200"],
        ["eye", point("eye")],
        ["target", point("target")],
        ["fov", caption["camera"]["fov"].to_string()]
    ]);
    let (picked, _) = page.post("pick", json!({ "flags": by_hand, "at": [0.5, 0.75] }));
    let (fitted, _) = page.post("pick", json!({ "flags": flags("300x200"), "at": [0.5, 0.75] }));
    let apart = |axis: usize| (picked["point"][axis].as_f64().unwrap() - fitted["point"][axis].as_f64().unwrap()).abs();
    assert!((0..3).all(|axis| apart(axis) < 1e-3), "{picked} {fitted}");
    let (top, _) = page.post("pick", json!({ "flags": [["view", "top"]], "at": [0.5, 0.5] }));
    assert!((top["point"][1].as_f64().unwrap() - 2.0).abs() < 1e-3, "{top}");

    let (zoom, _) = page.post("zoom", json!({ "flags": flags("1000000x600000") }));
    assert_eq!(zoom["pyramid"]["max_zoom"], 12);
    for (tile, region) in [("1900/1200", "486400,307200,256,256"), ("3906/2343", "999936,599808,64,192")] {
        let (_, file) = page.get(&format!("tiles/{}/12/{tile}", zoom["number"]));
        assert!(decode_png(&file) == rendered(&format!("--size 1000000x600000 --region {region}")), "{tile}");
    }
    assert_eq!(page.get(&format!("tiles/{}/12/3907/0", zoom["number"])).0, 404);
}

#[test]
fn a_render_writes_only_a_new_file_or_the_named_one_and_a_cancelled_one_nothing() {
    let folder = Folder::new();
    folder.write("yard.png", "precious");
    let (page, before) = (Page::open(&mut folder.command("view yard.gltf")), folder.names());
    page.post("render", json!({ "format": "tif", "flags": [["size", "200000"]] }));
    assert_eq!(page.try_post("render", &json!({ "format": "png" })).0, 400);
    page.post("cancel", json!({}));
    assert_eq!((page.wait_for_render()["state"].as_str(), folder.names()), (Some("cancelled"), before));

    let order = json!({ "format": "png", "flags": [["size", "200"]] });
    page.post("render", order.clone());
    assert_eq!(page.wait_for_render()["file"], "yard-2.png");
    let expected = folder.run("render yard.gltf -o - --size 200");
    assert!(folder.read("yard.png") == b"precious" && folder.read("yard-2.png") == expected);
    assert!(
        captioned(&page.get("progress").1).1.chunks(4).map(|pixel| &pixel[..3]).eq(decode_png(&expected).2.chunks(3))
    );

    let named = Page::open(&mut folder.command("view yard.gltf -o out/named.png"));
    named.post("render", order);
    named.wait_for_render();
    assert!(folder.read("out/named.png") == expected);
}

#[cfg(unix)]
#[test]
fn a_signal_during_a_render_leaves_nothing() {
    let folder = Folder::new();
    let (before, mut page) = (folder.names(), Page::open(&mut folder.command("view yard.gltf")));
    page.post("render", json!({ "format": "png", "flags": [["size", "60000"]] }));
    while folder.names() == before {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    output_of(Command::new("sh").args(["-c", &format!("kill -TERM {}", page.process.id())]));
    assert_eq!((page.process.wait().unwrap().code(), folder.names()), (None, before));
}

#[cfg(unix)]
#[test]
fn the_command_survives_a_shell_whatever_the_names() {
    let Some(bash) = program("bash") else { return };
    let (folder, file, part) = (Folder::new(), "-a'$(touch x) `b`\\.gltf", "-[c]'; touch y\n\u{1b}\u{202e}\"!é");
    folder.write_yard(file, |yard| yard["nodes"][1]["name"] = part.into());
    let page = Page::open(folder.command("view --samples 1 --strict --").arg(file));
    let about: Value = serde_json::from_slice(&page.get("about").1).unwrap();
    let flags = json!([["size", "64"], ["exclude", about["scene"]["parts"][1]["pattern"]], ["background", "#123456"]]);
    let (caption, _) = page.post("describe", json!({ "flags": flags, "format": "png" }));
    let (command, before) = (caption["command"].as_str().unwrap(), folder.names().len());
    assert!(!command.contains(char::is_control), "{command}");
    let script = format!("gigashot() {{ \"$0\" \"$@\"; }}; {command}");
    output_of(Command::new(bash).args(["-c", &script, env!("CARGO_BIN_EXE_gigashot")]).current_dir(folder.path("")));
    assert_eq!(folder.names().len(), before + 1);
    let expected = folder.run("render yard.gltf -o - --samples 1 --size 64 --exclude crate --background #123456");
    assert!(folder.read(caption["output"].as_str().unwrap()) == expected);
}

#[test]
fn baked_pyramids_serve_their_tiles_and_nothing_else() {
    let folder = Folder::new();
    // Enough tiles that the archive has leaf directories.
    for output in ["site/", "a.pmtiles", "a.dzi"] {
        folder.run(&format!("render yard.gltf -o {output} --size 4200x4200 --tile-size 64 --tile-format png --samples 1 --style unlit --view top"));
    }
    folder.write("site/notes.txt", "private");
    for (pyramid, z, stored) in [
        ("site", 7, "site/7/{x}/{y}.png"),
        ("a.pmtiles", 7, "site/7/{x}/{y}.png"),
        ("a.dzi", 13, "a_files/13/{x}_{y}.png"),
    ] {
        let page = Page::open(&mut folder.command(&format!("view {pyramid}")));
        assert!(String::from_utf8(page.get("").1).unwrap().contains(&format!("\"max_zoom\":{z}")), "{pyramid}");
        for [x, y] in [[0, 0], [2, 2], [24, 30], [63, 2], [65, 65]] {
            let stored = stored.replace("{x}", &x.to_string()).replace("{y}", &y.to_string());
            assert!(page.get(&format!("{z}/{x}/{y}.png")).1 == folder.read(&stored), "{pyramid} {x} {y}");
        }
        for path in ["notes.txt", "../yard.gltf", "0/0/../../notes.txt", "floor-2/0/0/0.png"] {
            assert_eq!(page.get(path).0, 404, "{pyramid} {path}");
        }
    }
    #[cfg(unix)]
    {
        fs::remove_file(folder.path("site/0/0/0.png")).unwrap();
        std::os::unix::fs::symlink(folder.path("yard.gltf"), folder.path("site/0/0/0.png")).unwrap();
        assert!(Page::open(&mut folder.command("view site")).get("0/0/0.png").1 != folder.read("yard.gltf"));
    }
    fs::write(folder.path("a.pmtiles"), &folder.read("a.pmtiles")[..20_000]).unwrap();
    assert!(
        ["a.pmtiles", "."].iter().all(|path| folder.fail(1, &format!("view {path}")).contains("not a whole pyramid"))
    );
    folder.fail(2, "view site --size 100");
}

#[test]
fn the_page_works_in_a_browser() {
    let (Some(mut node), Some(chromium)) = (node(), program("chromium")) else { return };
    let folder = Folder::new();
    folder.write_yard("yard.gltf", |yard| {
        yard["nodes"][1]["name"] = "<img src=x onerror=alert(1)>".into();
        yard["nodes"][2]["name"] = "</option><b>eye".into();
    });
    folder.run("map yard.gltf -o world/ --size 600 --floors 0,1");
    let [page, map] = ["view yard.gltf", "view world"].map(|command| Page::open(&mut folder.command(command)));
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser/view.js");
    let command = output_of(node.arg(script).arg(chromium).args([&page.url, &map.url]));
    // The command that was copied just before the page's own render.
    let words = command.replace('\'', "").replace("-o yard.png", "-o -");
    assert!(folder.run(words.strip_prefix("gigashot ").unwrap()) == folder.read("yard.png"), "{command}");
}

#[test]
fn even_the_roughest_preview_looks_like_the_picture() {
    let folder = Folder::new();
    let page = Page::open(&mut folder.command("view demo:city"));
    let flags = json!([["size", "640x360"], ["background", "transparent"], ["shadows", "off"], ["occlusion", "off"]]);
    let blocks = |haste: Value| {
        let (_, file) =
            page.post("preview", json!({ "flags": flags, "format": "png", "within": [640, 360], "haste": haste }));
        let mut means = [0.0; 8 * 4 * 4];
        for (at, byte) in decode_png(&file).2.into_iter().enumerate() {
            means[(at / 4 / 640 / 90 * 8 + at / 4 % 640 / 80) * 4 + at % 4] += f64::from(byte) / (80.0 * 90.0);
        }
        means
    };
    let (rough, sharp) = (blocks(9.into()), blocks(Value::Null));
    let error = rough.iter().zip(sharp).map(|(a, b)| (a - b).abs()).sum::<f64>() / rough.len() as f64;
    assert!(error > 0.5 && error < 16.0, "{error}");
}
