use super::*;

fn apply(matrix: Matrix, point: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|row| (0..4).map(|column| matrix[column][row] * point[column]).sum())
}

#[test]
fn any_projection_and_the_hud_land_on_the_same_pixels_as_in_one_pass() {
    let mut random = fastrand::Rng::with_seed(2);
    for (clip_y, down) in [(ClipY::Up, -1.0), (ClipY::Down, 1.0)] {
        let pixel = |[x, y, _, w]: [f64; 4], size: Size| {
            [(1.0 + x / w) / 2.0 * f64::from(size.width), (1.0 + down * y / w) / 2.0 * f64::from(size.height)]
        };
        let close = |a: [f64; 2], b: [f64; 2]| assert!((a[0] - b[0]).abs() + (a[1] - b[1]).abs() < 1e-6, "{a:?} {b:?}");
        let options = CaptureOptions { clip_y, margin: 3, supersample: 2, ..tiles_of(130, 90) };
        let capture = Capture::in_memory(size(301, 123), PixelFormat::Rgb8, &options).unwrap();
        let check = |tile: &Tile, _: &mut [u8]| {
            let in_tile = |[x, y]: [f64; 2]| [x - f64::from(2 * tile.view.x), y - f64::from(2 * tile.view.y)];
            // Perspective, orthographic, off-axis and oblique matrices are all special cases of a random one.
            let whole: Matrix = [(); 4].map(|()| [(); 4].map(|()| random.f64() + 0.1));
            let point = [(); 4].map(|()| random.f64() + 0.1);
            let (before, after) = (apply(whole, point), apply(tile.projection(whole), point));
            assert_eq!(before[2..], after[2..]);
            close(pixel(after, tile.size), in_tile(pixel(before, size(602, 246))));

            let (expected, ScreenTransform { scale, offset }) =
                (in_tile([150.5, 184.5]), tile.screen_transform([800.0, 600.0]));
            close([200.0 * scale[0] + offset[0], 450.0 * scale[1] + offset[1]], expected);
            close(pixel(apply(tile.clip_from_screen([800.0, 600.0]), [200.0, 450.0, 0.0, 1.0]), tile.size), expected);
            Ok(())
        };
        assert!(capture.run(TargetFormat::Rgb8, RowOrder::TopFirst, check).unwrap().tiles > 12);
    }
}
