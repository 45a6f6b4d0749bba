use fastrand::Rng;
use gigashot_draw::{Cap, Colour, Drawing, Overlay, Shape};
use gigashot_image::PixelFormat::{self, *};
use gigashot_image::Region;
use gigashot_lanes::Isa;
use gigashot_lanes::srgb::decode_exact;

use crate::canvas::*;

const FORMATS: [PixelFormat; 5] = [Rgb8, Rgba8, Rgb16, Rgba16, LinearRgbaF32];

fn scribble(random: &mut Rng) -> Drawing {
    let mut drawing = drawing_of(Shape::new().polyline([[70.3, 9.4], [70.3, 180.6]], 5.1, Cap::Round));
    for _ in 0..6 {
        let mut point = || [(); 2].map(|()| 260.0 * random.f64() - 30.0);
        let shape = Shape::new().polygon([point(), point(), point(), point()]).circle(point(), 9.0);
        let shape = shape.polyline([point(), point(), point()], 1.7, Cap::Butt);
        drawing.add(shape, Colour::hex(random.u32(..1 << 24)).with_alpha(2.0 * random.f32()));
    }
    drawing
}

#[test]
fn a_region_equals_the_crop_of_the_whole_on_every_instruction_set() {
    let mut random = Rng::with_seed(5);
    for format in FORMATS {
        let drawing = scribble(&mut random);
        let whole = paint(&Overlay::new(&Canvas::Noise, &drawing).unwrap(), square(0, 0, 200), format);
        for isa in Isa::available().repeat(6) {
            let (x, y) = (random.u32(..200), random.u32(..200));
            let region = Region { x, y, width: random.u32(1..=200 - x), height: random.u32(1..=200 - y) };
            let rows = whole.chunks(200 * format.bytes()).skip(y as usize).take(region.height as usize);
            let crop =
                rows.flat_map(|row| &row[x as usize * format.bytes()..][..region.width as usize * format.bytes()]);
            assert!(paint(&Overlay::with_isa(&Canvas::Noise, &drawing, isa), region, format).iter().eq(crop));
        }
    }
}

fn premultiplied(pixel: &[u8], format: PixelFormat) -> [f64; 4] {
    let mut values = [1.0; 4];
    for (value, bytes) in values.iter_mut().zip(pixel.chunks(format.depth())) {
        *value = match *bytes {
            [code] => f64::from(code) / 255.0,
            [a, b] => f64::from(u16::from_ne_bytes([a, b])) / 65535.0,
            _ => f32::from_ne_bytes(bytes.try_into().unwrap()).into(),
        };
    }
    std::array::from_fn(
        |i| if i == 3 || format == LinearRgbaF32 { values[i] } else { decode_exact(values[i]) * values[3] },
    )
}

#[test]
fn blending_is_in_linear_light_and_leaves_other_pixels_alone() {
    let (drawing, region) = (scribble(&mut Rng::with_seed(6)), square(3, 5, 190));
    let coat = light(&drawing, region);
    for format in FORMATS {
        let before = paint(&Canvas::Noise, region, format);
        let after = paint(&Overlay::new(&Canvas::Noise, &drawing).unwrap(), region, format);
        for ((before, after), (_, coat)) in before.chunks(format.bytes()).zip(after.chunks(format.bytes())).zip(&coat) {
            assert!(coat[3] > 0.0 || before == after);
            let (before, after) = (premultiplied(before, format), premultiplied(after, format));
            for channel in 0..4 {
                let wanted = f64::from(coat[channel]) + before[channel] * f64::from(1.0 - coat[3]);
                assert_near(after[channel], wanted, if format.depth() == 1 { 0.008 } else { 5e-5 });
            }
        }
    }
}

#[test]
fn later_shapes_lie_on_top_and_opaque_colours_are_written_exactly() {
    let mut drawing = Drawing::new();
    for code in 0..256 {
        let circle = Shape::new().circle([-1000.0, 0.5], 1256.0 - f64::from(code));
        drawing.add(circle, Colour::hex(code * 0x010101));
    }
    let row = paint(&Overlay::new(&Canvas::Noise, &drawing).unwrap(), Region { height: 1, ..square(0, 0, 256) }, Rgba8);
    assert!(row.chunks(4).rev().zip(0..=255).all(|(pixel, code)| pixel == [code, code, code, 255]));
}
