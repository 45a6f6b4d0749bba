//! Captures of a renderer simple enough to be its own truth.

mod matrices;
mod pictures;
mod seams;
mod stopping;

use gigashot_capture::*;

fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

fn tiles_of(width: u32, height: u32) -> CaptureOptions {
    CaptureOptions { tile: size(width, height), ..Default::default() }
}

/// Never the same in two nearby places.
fn pattern(x: u32, y: u32) -> [u8; 4] {
    [x as u8, y as u8, (x / 256 * 16 + y / 256 + x * y) as u8, (x + 3 * y) as u8]
}

/// Shades each target pixel by its place in the whole viewport, which it finds from the tile's matrix alone.
fn draw<const N: usize>(tile: &Tile, out: &mut [u8], shade: impl Fn(u32, u32) -> [u8; N]) {
    let (matrix, Size { width, height }, full) = (tile.tile_from_clip(), tile.size, tile.full_size());
    for (at, pixel) in (0..).zip(out.as_chunks_mut::<N>().0) {
        let x = ((f64::from(at % width) + 0.5) / f64::from(width) * 2.0 - 1.0 - matrix[3][0]) / matrix[0][0];
        let y = (1.0 - (f64::from(at / width) + 0.5) / f64::from(height) * 2.0 - matrix[3][1]) / matrix[1][1];
        *pixel =
            shade(((1.0 + x) / 2.0 * f64::from(full.width)) as u32, ((1.0 - y) / 2.0 * f64::from(full.height)) as u32);
    }
}

fn run(capture: Capture, shade: impl Fn(&Tile, u32, u32) -> [u8; 4]) -> Result<Report, OutputError> {
    capture.run(TargetFormat::Rgba8, RowOrder::TopFirst, |tile, out| {
        draw(tile, out, |x, y| shade(tile, x, y));
        Ok(())
    })
}
