use super::*;

fn seams(margin: u32, shade: impl Fn(&Tile, u32, u32) -> [u8; 4]) -> Seams {
    let options = CaptureOptions { margin, ..tiles_of(128, 128) };
    run(Capture::in_memory(size(400, 300), PixelFormat::Rgb8, &options).unwrap(), shade).unwrap().seams.unwrap()
}

#[test]
fn an_effect_that_reaches_past_the_margin_is_a_seam() {
    let smear = |tile: &Tile, x: u32, _| [(x.saturating_sub(6).max(tile.view.x) % 16 * 10) as u8; 4];
    assert_eq!(seams(7, smear), Seams::default());
    assert!(seams(2, smear).warning().unwrap().contains("margin"));
}

#[test]
fn the_worst_seam_is_beside_the_tile_that_differs() {
    let found =
        seams(0, |tile, x, y| [(x / 8 + y / 8 + if tile.index == 0 { 30 } else { tile.index as u32 % 2 }) as u8; 4]);
    let Seam { region, difference } = found.worst.unwrap();
    assert!(difference == 30 && region.x < 100 && region.y < 100 && !found.matrix_ignored, "{found:?}");
}

#[test]
fn a_renderer_that_ignores_the_matrix_is_caught_and_a_plain_picture_is_not() {
    let spot = |tile: &Tile, x: u32, y: u32| {
        [u8::from((x - tile.view.x).abs_diff(50) + (y - tile.view.y).abs_diff(50) < 20) * 200; 4]
    };
    assert!(seams(0, spot).warning().unwrap().contains("matrix"));
    assert_eq!(seams(0, |_, _, _| [77; 4]).warning(), None);
}
