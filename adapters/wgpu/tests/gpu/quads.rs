use gigashot_wgpu::surface::{PackedFormat, Surface};

use super::*;

/// Two texels in the corner of a white texture, drawn eight pixels wide over blue.
fn shown(gpu: &Gpu, texels: [[u8; 4]; 2], packed: PackedFormat, format: TextureFormat, style: QuadStyle) -> Vec<u8> {
    let mut bytes = [255; 4 * 19];
    let mut surface = Surface::new(&mut bytes, 19, size(4, 4), packed).unwrap().corner(size(2, 1)).unwrap();
    surface.pack(texels.as_flattened()).unwrap();
    if packed == PackedFormat::X8R8G8B8 {
        (bytes[3], bytes[7]) = (0, 9);
    }
    let target = TargetOptions { format, ..Default::default() };
    let mut quad = SurfaceQuad::new(&gpu.device, target);
    quad.upload(&gpu.queue, &Surface::new(&mut bytes, 19, size(4, 4), packed).unwrap().corner(size(2, 1)).unwrap())
        .unwrap();
    let report = capture(gpu, size(8, 5), &CaptureOptions::default(), target, |_, target, encoder| {
        quad.draw(&mut target.begin_pass(encoder, wgpu::Color::BLUE, 1.0), &style);
    });
    report.image.unwrap().row(4).to_vec()
}

const RED_GREEN: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 255, 0, 255]];

#[test]
fn every_format_is_filtered_and_the_unused_part_never_bleeds() {
    let Some(gpu) = gpu() else { return };
    let ramp = [0, 0, 32, 96, 159, 223, 255, 255].map(|green| [255 - green, green, 0]);
    for packed in PackedFormat::ALL {
        let row = |filter| {
            shown(gpu, RED_GREEN, packed, TextureFormat::Bgra8Unorm, QuadStyle { filter, ..Default::default() })
        };
        assert_eq!(differing(&row(Filter::Bilinear), ramp.as_flattened(), 1), 0, "{packed:?}");
        assert_eq!(
            row(Filter::Point),
            [[[255, 0, 0]; 4], [[0, 255, 0]; 4]].as_flattened().as_flattened(),
            "{packed:?}"
        );
    }
}

#[test]
fn tint_opacity_window_and_alpha_act_in_linear_light() {
    let Some(gpu) = gpu() else { return };
    let row = |texels, style| shown(gpu, texels, PackedFormat::Rgba8, TextureFormat::Rgba8UnormSrgb, style);
    let style = QuadStyle { filter: Filter::Point, tint: [1.0, 0.5, 1.0], opacity: 0.5, window: [0.5, 0.0, 0.5, 1.0] };
    assert_eq!(differing(&row(RED_GREEN, style), &[0, 137, 188].repeat(8), 1), 0);
    let fading = row([[100, 0, 0, 255], [0, 255, 0, 0]], QuadStyle::default());
    assert!(fading.chunks(3).all(|pixel| pixel[1] == 0));
    assert_eq!(differing(&[&fading[..3], &fading[21..]].concat(), &[100, 0, 0, 0, 0, 255], 1), 0);
}
