//! Overlays and captions, against a browser and against geometry.

use std::process::Command;

use gigashot::{Image, Options, PixelFormat, World, no_progress};
use gigashot_testkit::{output_of, program};

use crate::support::{Folder, complaint, count, decode_png, options, span};

const SAMPLER: &str = include_str!("overlay.svg");
/// The yard is behind this camera.
const AWAY: &str = "--eye 0,0,50 --target 0,0,99";

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 50">{body}</svg>"#)
}

/// An overlay alone, and the warnings about it.
fn over(folder: &Folder, file: &str, flags: &str, format: PixelFormat) -> (Image, Vec<String>) {
    folder.write("art.svg", file);
    let mut options: Options = options(&format!("{AWAY} --background transparent {flags}"));
    options.overlay.overlay = Some(folder.path("art.svg"));
    let world = World::open([folder.path("yard.gltf")]).unwrap();
    let picture = world.shot(&options).unwrap().image(format, &mut no_progress).unwrap();
    (picture.image, picture.warnings.into_iter().filter(|warning| warning.contains("art.svg")).collect())
}

fn png(width: u32, rgba: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, rgba.len() as u32 / 4 / width);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(rgba).unwrap();
    file
}

#[test]
fn an_overlay_looks_as_it_does_in_a_browser() {
    let (Some(chromium), folder) = (program("chromium"), Folder::new()) else { return };
    folder.write("art.svg", SAMPLER);
    folder
        .write("page.html", r#"<body style="margin:0;background:#9ab"><img src="art.svg" width="1000" height="440">"#);
    let mut browser = Command::new(chromium);
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--window-size=1000,800"]);
    browser.args(["--disable-background-networking", "--user-data-dir=profile", "--screenshot=theirs.png"]);
    output_of(browser.arg(folder.path("page.html")).current_dir(folder.path("")));
    folder
        .command(&format!("render yard.gltf -o ours.png --size 1000x440 {AWAY} --background #9ab --overlay art.svg"))
        .output()
        .unwrap();
    let [(_, _, ours), (_, channels, theirs)] = ["ours.png", "theirs.png"].map(|name| decode_png(&folder.read(name)));
    let gap = |(ours, theirs): (&[u8], &[u8])| (0..3).map(|at| u32::from(ours[at].abs_diff(theirs[at]))).max().unwrap();
    let gaps = Vec::from_iter(ours.chunks(3).zip(theirs.chunks(channels)).map(gap));
    let (mean, far) = (f64::from(gaps.iter().sum::<u32>()) / 440e3, gaps.iter().filter(|&&gap| gap > 64).count());
    assert!(mean < 0.8 && far < 900, "a mean gap of {mean}, and {far} pixels far off");
}

#[test]
fn an_edge_is_one_pixel_wide_and_in_place_a_million_pixels_along() {
    let (folder, size) = (Folder::new(), "--size 1000000x500000");
    let file = svg(
        r#"<path d="M99.5 0h1v50h-1zM0 0H80L0 40z"/><circle cx="75" cy="30" r="9" fill="none" stroke="red" stroke-width="2"/>"#,
    );
    for (x, y, inked) in [(994_968, 499_000, 32), (399_968, 200_000, 31), (849_968, 300_000, 32)] {
        let (image, _) = over(&folder, &file, &format!("{size} --region {x},{y},64,1"), PixelFormat::Rgba8);
        let ink = image.bytes().chunks(4).map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>();
        assert!((ink - f64::from(inked)).abs() < 0.15, "{ink} at {x}");
        assert!(count(&image, |pixel| (8..248).contains(&pixel[3])) <= 2);
    }
}

#[test]
fn a_region_equals_the_crop_in_every_format() {
    let (folder, flags) = (Folder::new(), "--size 333x201 --caption Dig-7");
    for format in [PixelFormat::Rgba8, PixelFormat::Rgba16, PixelFormat::LinearRgbaF32] {
        let (whole, warnings) = over(&folder, SAMPLER, &format!("{flags} --threads 1"), format);
        let (part, _) =
            over(&folder, SAMPLER, &format!("{flags} --region 37,30,250,171 --tile 64 --threads 3"), format);
        assert!((0..171).all(|y| part.row(y) == &whole.row(y + 30)[37 * format.bytes()..287 * format.bytes()]));
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn ink_keeps_its_colour_and_alpha_on_a_clear_picture() {
    let (folder, file) = (Folder::new(), svg(r##"<rect width="50" height="50" fill="#bc4000" opacity=".4"/>"##));
    let draw = |format| over(&folder, &file, "--size 40x20", format).0;
    assert_eq!(
        [draw(PixelFormat::Rgba8).pixel(5, 5), draw(PixelFormat::Rgba8).pixel(25, 5)],
        [[0xbc, 0x40, 0, 102], [0; 4]]
    );
    assert_eq!(
        bytemuck::pod_read_unaligned::<[u16; 4]>(draw(PixelFormat::Rgba16).pixel(5, 5)),
        [0xbcbc, 0x4040, 0, 26214]
    );
    let light: [f32; 4] = bytemuck::pod_read_unaligned(draw(PixelFormat::LinearRgbaF32).pixel(5, 5));
    assert!(light.iter().zip([0.5029, 0.0513, 0.0, 1.0]).all(|(found, linear)| (found - 0.4 * linear).abs() < 1e-4));
}

#[test]
fn the_page_is_fitted_as_it_says() {
    let folder = Folder::new();
    for (root, expected) in [
        (r#"viewBox="0 0 10 10""#, [[30.0, 70.0], [0.0, 40.0]]),
        (r#"viewBox="0 0 10 10" preserveAspectRatio="xMaxYMax""#, [[60.0, 100.0], [0.0, 40.0]]),
        (r#"viewBox="0 0 10 20" preserveAspectRatio="none""#, [[0.0, 100.0], [0.0, 20.0]]),
        (r#"width="20" height="20""#, [[30.0, 50.0], [0.0, 20.0]]),
        ("", [[0.0, 10.0], [0.0, 10.0]]),
    ] {
        let file =
            format!("\u{feff}<svg xmlns='http://www.w3.org/2000/svg' {root}>\r\n<rect width='10' height='10'/></svg>");
        assert_eq!(
            span(&over(&folder, &file, "--size 100x40", PixelFormat::Rgba8).0, |pixel| pixel[3] > 0),
            expected,
            "{root}"
        );
    }
}

#[test]
fn text_is_set_in_the_embedded_font_and_what_is_lost_is_named() {
    let folder = Folder::new();
    let (image, warnings) =
        over(&folder, &svg(r#"<text x="10" y="40" font-size="20">H</text>"#), "--size 1000x500", PixelFormat::Rgba8);
    // Noto Sans's capitals are 0.714 em tall.
    assert_eq!((span(&image, |pixel| pixel[3] > 127)[1], warnings), ([257.0, 400.0], vec![]));
    let lossy = r#"<filter id="f"><feGaussianBlur stdDeviation="1"/></filter><foreignObject/>
        <text y="30" font-family="Papyrus" filter="url(#f)">a漢</text>"#;
    let warnings = over(&folder, &svg(lossy), "--size 100x50", PixelFormat::Rgba8).1.concat();
    assert!(["filters", "Papyrus", "漢", "foreignObject"].iter().all(|word| warnings.contains(word)), "{warnings}");
}

#[test]
fn a_caption_is_plain_text_that_fits_any_picture() {
    let folder = Folder::new();
    let world = World::open([folder.path("yard.gltf")]).unwrap();
    let inked = |size: &str, caption: &str| {
        let mut options = options(&format!("{AWAY} --background transparent --size {size}"));
        options.overlay.caption = Some(caption.into());
        span(&world.shot(&options).unwrap().image(PixelFormat::Rgba8, &mut no_progress).unwrap().image, |pixel| {
            pixel[3] > 128
        })
    };
    assert!(inked("800x400", "<b>&amp;</b>")[0][0] < inked("800x400", "&&&&&&")[0][0], "markup is written out");
    for (size, [width, height]) in [("800x400", [800.0, 400.0]), ("4000x60", [4000.0, 60.0]), ("90x700", [90.0, 700.0])]
    {
        let [[left, right], [top, bottom]] = inked(size, &"The east wall, as found. ".repeat(40));
        assert!(left > 0.0 && (left + right - width).abs() <= 1.0 && top > 0.55 * height && bottom < height, "{size}");
    }
}

#[test]
fn images_come_only_from_the_overlays_own_folder() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("art/my logos")).unwrap();
    folder.write("art/my logos/a.png", png(2, &[0, 255, 0, 255, 0, 0, 255, 255]));
    folder.write("secret.png", png(1, &[255, 0, 0, 255]));
    let mut outside = vec![
        "../secret.png".into(),
        folder.path("secret.png").display().to_string(),
        "https://example.invalid/a.png".into(),
    ];
    outside.push(format!("file://{}", outside[1]));
    #[cfg(unix)]
    outside
        .extend(std::os::unix::fs::symlink("../secret.png", folder.path("art/link.png")).map(|()| "link.png".into()));
    let images = ["my%20logos/a.png"].into_iter().chain(outside.iter().map(String::as_str));
    folder.write(
        "art/o.svg",
        svg(&String::from_iter(images.map(|name| format!(r#"<image href="{name}" width="100" height="50"/>"#)))),
    );
    let command = "map yard.gltf --size 100x50 --overlay art/o.svg";
    let message = complaint(&folder.command(&format!("{command} -o out.png")).output().unwrap());
    assert!(outside.iter().all(|name| message.contains(&format!("{name:?} is left out"))), "{message}");
    let (_, _, pixels) = decode_png(&folder.read("out.png"));
    assert_eq!([&pixels[4 * 2510..][..4], &pixels[4 * 2590..][..4]], [[0, 255, 0, 255], [0, 0, 255, 255]]);
    folder.fail(1, &format!("{command} -o other.png --strict"));
    folder.write("art/b.png", png(1, &[9; 4]));
    folder.write("art/o.svg", svg(r#"<image href="b.png"/>"#));
    assert!(folder.fail(2, "render yard.gltf --overlay art/o.svg -o art/b.png").contains("part of the overlay"));
}

#[test]
fn bombs_and_damage_are_refused() {
    let folder = Folder::new();
    let chain = |link: &dyn Fn(u32, u32) -> String| String::from_iter((1..14).map(|at| link(at, at - 1)));
    let zigzag = format!("M0 0{}", "l1 1 1-1".repeat(20));
    let entities = chain(&|at, last| format!(r#"<!ENTITY e{at} "{}">"#, format!("&e{last};").repeat(9)));
    let mut huge = png(1, &[0; 4]);
    huge[16..24].copy_from_slice(&[0, 0, 0x70, 0, 0, 0, 0x70, 0]);
    folder.write("huge.png", huge);
    for (file, reason) in [
        (
            svg(&format!(
                r#"<defs><rect id="u0"/>{}</defs>"#,
                chain(&|at, last| format!(r#"<g id="u{at}">{}</g>"#, format!(r##"<use href="#u{last}"/>"##).repeat(9)))
            )),
            "every reference",
        ),
        (
            svg(&chain(&|at, last| {
                format!(r#"<marker id="m{at}"><path d="{zigzag}" marker-mid="url(#m{last})"/></marker>"#)
            })),
            "every reference",
        ),
        (
            svg(&chain(&|at, last| {
                format!(
                    r#"<style>.c{at} {{ marker: url(#m{last}) }}</style><g class="c{at}"><marker id="m{at}"><path d="{zigzag}"/></marker></g>"#
                )
            })),
            "every reference",
        ),
        (format!(r#"<!DOCTYPE svg [<!ENTITY e0 "ha">{entities}]>{}"#, svg("<text>&e13;</text>")), "entities"),
        (
            format!(r#"<!DOCTYPE svg [<!ENTITY e "{}">]>{}"#, "a".repeat(99_999), svg(&"&e;".repeat(99_999))),
            "every reference",
        ),
        (svg(&format!("{}{}", "<g>".repeat(50_000), "</g>".repeat(50_000))), "128 deep"),
        (
            svg(&format!(
                "<style>x {} {{ fill: red }}</style>{}{}",
                "g ".repeat(30),
                "<g>".repeat(99),
                "</g>".repeat(99)
            )),
            "style sheet",
        ),
        (svg(&r#"<rect width="100" height="50" opacity=".5"/>"#.repeat(2000)), "1024 times"),
        (
            svg(
                r#"<pattern id="p" width="1e-5" height="1e-5"><rect width="1" height="1"/></pattern><rect width="99" height="50" fill="url(#p)"/>"#,
            ),
            "edges",
        ),
        (svg(r#"<image href="art.svg" width="9" height="9"/>"#), "4 deep"),
        (svg(r#"<image href="huge.png" width="9" height="9"/>"#), "million pixels"),
        (SAMPLER[..500].into(), "not valid SVG"),
    ] {
        folder.write("art.svg", &file);
        let message = folder.fail(1, "render yard.gltf -o out.png --size 200x100 --overlay art.svg");
        assert!(message.contains("art.svg") && message.contains(reason), "{reason}: {message}");
    }
    assert!(folder.fail(1, "render missing.glb -o out.png --overlay none.svg").contains("none.svg"));
}

#[test]
fn no_number_in_an_overlay_causes_a_panic() {
    let (folder, rng) = (Folder::new(), &mut fastrand::Rng::with_seed(5));
    let world = World::open([folder.path("yard.gltf")]).unwrap();
    let mut options = options(&format!("{AWAY} --size 96x48"));
    options.overlay.overlay = Some(folder.path("art.svg"));
    let digits = Vec::from_iter(
        SAMPLER.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at).filter(|&at| at > 82),
    );
    let drawn = (0..150).filter(|_| {
        let (at, number) = (digits[rng.usize(..digits.len())], ["0", "-1", "9e37", "1e-38", "99999"][rng.usize(..5)]);
        folder.write("art.svg", [&SAMPLER[..at], number, &SAMPLER[at + 1..]].concat());
        world.shot(&options).and_then(|shot| shot.image(PixelFormat::Rgba8, &mut no_progress)).is_ok()
    });
    assert!(drawn.count() > 100);
}
