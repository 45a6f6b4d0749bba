//! Pictures to draw on, and ways to measure what was drawn.

use gigashot_draw::{Colour, Drawing, Overlay, Shape};
use gigashot_image::{MAX_SIDE, Painter, PixelFormat, PixelsMut, Region, Size, Source, SourceError};

#[derive(Clone, Copy)]
pub enum Canvas {
    Clear,
    Noise,
}

impl Source for Canvas {
    fn size(&self) -> Size {
        Size { width: MAX_SIDE, height: MAX_SIDE }
    }

    fn has_alpha(&self) -> bool {
        true
    }

    fn painter(&self) -> Box<dyn Painter + '_> {
        Box::new(*self)
    }

    fn is_blank(&self, _: Region) -> bool {
        matches!(self, Self::Clear)
    }
}

impl Painter for Canvas {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let format = target.format();
        for y in (0..region.height).filter(|_| matches!(self, Self::Noise)) {
            for (x, pixel) in (region.x..).zip(target.row(y as usize).chunks_mut(format.bytes())) {
                let mut random = fastrand::Rng::with_seed(u64::from(x) << 32 | u64::from(region.y + y));
                match format {
                    PixelFormat::LinearRgbaF32 => pixel.as_chunks_mut().0.fill_with(|| random.f32().to_ne_bytes()),
                    _ => random.fill(pixel),
                }
            }
        }
        Ok(())
    }
}

pub fn square(x: u32, y: u32, side: u32) -> Region {
    Region { x, y, width: side, height: side }
}

pub fn paint(source: &dyn Source, region: Region, format: PixelFormat) -> Vec<u8> {
    let mut bytes = vec![0; region.size().area() as usize * format.bytes()];
    let mut target = PixelsMut::new(format, bytes.chunks_mut(region.width as usize * format.bytes()));
    source.painter().paint(region, &mut target).unwrap();
    bytes
}

pub fn drawing_of(shape: Shape) -> Drawing {
    let mut drawing = Drawing::new();
    drawing.add(shape, Colour::WHITE);
    drawing
}

/// Each pixel's centre and premultiplied light.
pub fn light(drawing: &Drawing, region: Region) -> Vec<([f64; 2], [f32; 4])> {
    let bytes = paint(&Overlay::new(&Canvas::Clear, drawing).unwrap(), region, PixelFormat::LinearRgbaF32);
    let centre = |at: u32| [region.x + at % region.width, region.y + at / region.width].map(|at| f64::from(at) + 0.5);
    (0..).map(centre).zip(bytemuck::pod_collect_to_vec(&bytes)).collect()
}

/// Each pixel's centre and covered share.
pub fn cover(shape: Shape, region: Region) -> Vec<([f64; 2], f64)> {
    light(&drawing_of(shape), region).into_iter().map(|(at, light)| (at, light[3].into())).collect()
}

pub fn area(cover: &[([f64; 2], f64)]) -> f64 {
    cover.iter().map(|pixel| pixel.1).sum()
}

pub fn centroid(cover: &[([f64; 2], f64)]) -> [f64; 2] {
    [0, 1].map(|axis| cover.iter().map(|(at, share)| at[axis] * share).sum::<f64>() / area(cover))
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, within: f64) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}
