use gigashot_draw::{Anchor, Text, Weight};

use crate::canvas::*;

#[test]
fn three_scripts_are_there_and_what_is_not_is_reported() {
    for weight in [Weight::Regular, Weight::Bold] {
        let text = Text::new("Größe Łódź Đà Nẵng\r\nΕλλάδα\tЇжак Щит \u{2212}5° 城", 12.0, weight);
        assert_eq!(String::from_iter(text.missing()), "城");
    }
}

#[test]
fn pairs_are_kerned_and_loose_accents_are_joined() {
    let width = |text| Text::new(text, 100.0, Weight::Regular).extent()[0];
    assert!(width("AV") < width("A") + width("V") - 1.0);
    assert!(width("To") < width("T") + width("o") - 2.0);
    let drawn = |text| cover(Text::new(text, 30.0, Weight::Bold).shape([20.0; 2], Anchor::CENTRE), square(0, 0, 40));
    assert!(drawn("E\u{301}") == drawn("É"));
}

#[test]
fn anchors_place_the_capitals() {
    let text = Text::new("H", 100.0, Weight::Bold);
    let [width, height] = text.extent();
    for anchor @ Anchor([across, down]) in [Anchor::CENTRE, Anchor::TOP_LEFT, Anchor::BASELINE] {
        let cover = cover(text.shape([1_000_100.0; 2], anchor), square(1_000_000, 1_000_000, 200));
        assert_near(centroid(&cover)[0], 1_000_100.0 + (0.5 - across) * width, 0.2);
        let mut rows = cover.iter().filter(|pixel| pixel.1 > 0.5).map(|pixel| pixel.0[1]);
        assert_near(rows.next().unwrap() - 0.5, 1_000_100.0 - down * height, 0.51);
        assert_near(rows.next_back().unwrap() + 0.5, 1_000_100.0 + (1.0 - down) * height, 0.51);
    }
}
