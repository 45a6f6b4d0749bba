//! Options as people write them.

use gigashot_image::*;
use serde_json::json;

use crate::pattern::options;

fn pixels(text: &str, aspect: f64, dpi: Option<f64>) -> Result<String, String> {
    let mut options = OutputOptions { dpi: dpi.and_then(Dpi::new), ..Default::default() };
    let size = text.parse::<ImageSize>()?.resolve(aspect, &mut options).map_err(|error| error.to_string())?;
    Ok(format!("{size}{}", options.dpi.map_or(String::new(), |dpi| format!(" at {}", dpi.get()))))
}

#[test]
fn sizes_resolve_to_pixels() {
    for (text, aspect, dpi, expected) in [
        ("1920X1080", 1.0, None, "1920x1080"),
        ("512", 2.0, None, "512x256"),
        ("512px", 1e-9, None, "1x512"),
        ("A0", 2.0, Some(300.0), "9933x14043 at 300"),
        ("a4-landscape", 1.0, None, "3508x2480 at 300"),
        ("2000x1400mm", 1.0, Some(254.0), "20000x14000 at 254"),
        ("24in x 36in", 1.0, Some(150.0), "3600x5400 at 150"),
        ("2m", 4.0, Some(25.4), "2000x500 at 25.4"),
    ] {
        assert_eq!(pixels(text, aspect, dpi).as_deref(), Ok(expected));
    }
    for text in ["", "0", "5x0", "1048577x1", "-4x4", "1x2x3", "A11", "nanxnanmm", "1e30x1in", "3mmx4in", "é"] {
        assert!(pixels(text, 1.0, None).is_err(), "{text}");
    }
}

#[test]
fn amounts_of_memory_take_the_usual_units() {
    for (text, bytes) in [("512MiB", 512 << 20), ("1.5 gib", 3 << 29), ("2GB", 2_000_000_000), ("64k", 65536), ("7", 7)]
    {
        assert_eq!(text.parse(), Ok(ByteSize(bytes)));
    }
    assert!(["", "MiB", "-1GiB", "5 apples"].iter().all(|text| text.parse::<ByteSize>().is_err()));
}

#[test]
fn a_region_must_lie_in_the_image() {
    for region in ["0,0,0,5", "90,0,11,5", "4294967295,0,2,2"] {
        let options = options(json!({ "region": region }));
        let error = Output::plan("out.png", Size { width: 100, height: 100 }, false, &options).unwrap_err();
        assert!(error.to_string().contains(region));
    }
}

#[test]
fn a_size_past_the_format_names_the_limit_and_a_way_out() {
    let plan = |name, (width, height)| Output::plan(name, Size { width, height }, false, &OutputOptions::default());
    for (name, fits, too_large, limit) in [
        ("a.webp", (16383, 16383), (1, 16384), "16,383"),
        ("a.jpg", (65500, 65500), (65501, 1), "65,500"),
        ("a.bmp", (37836, 37838), (37836, 37839), "4 GiB"),
    ] {
        plan(name, fits).unwrap();
        let message = plan(name, too_large).unwrap_err().to_string();
        assert!(message.contains(limit) && message.contains(".tif"), "{message}");
    }
    for name in ["a.tif", "a.dzi", "a.pmtiles", "a/"] {
        assert!(plan(name, (MAX_SIDE, MAX_SIDE)).unwrap().memory().0 < 2 << 30);
    }
    assert!(plan("a.dzi", (1024, 600)).unwrap().to_string().contains("14 of 512x512 (jpg) in 11 levels"));
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    for (name, settings) in [
        ("a.png", json!({ "quality": 80 })),
        ("a.png", json!({ "resume": true })),
        ("a.jpg", json!({ "bit-depth": 16 })),
        ("a.bmp", json!({ "compression": "small" })),
        ("a.tif", json!({ "tile-format": "jpg" })),
        ("a.dzi", json!({ "tile-format": "png", "quality": 80 })),
    ] {
        assert!(matches!(Output::check(name, &options(settings)), Err(OutputError::Usage(_))), "{name}");
    }
}
