use super::*;
use crate::scene::Scene;

fn poster(gpu: &Gpu, whole: Size, options: &CaptureOptions, format: TextureFormat, samples: u32) -> Report {
    let target = TargetOptions { format, samples, depth: Some(TextureFormat::Depth32Float) };
    let scene = Scene::new(gpu, target);
    capture(gpu, whole, options, target, |tile, target, encoder| scene.draw(gpu, tile, target, encoder))
}

#[test]
fn tiles_equal_a_single_pass_but_for_rounding_at_edges() {
    let Some(gpu) = gpu() else { return };
    for (whole, tile, format, samples, supersample) in [
        (size(1, 200), size(64, 64), TextureFormat::Rgba8UnormSrgb, 1, 1),
        (size(63, 120), size(40, 70), TextureFormat::Bgra8UnormSrgb, 4, 1),
        (size(65, 120), size(128, 128), TextureFormat::Rgba32Float, 1, 2),
        (size(1001, 563), size(400, 300), TextureFormat::Rgba8UnormSrgb, 4, 1),
        (size(1001, 563), size(512, 300), TextureFormat::Rgba16Float, 1, 1),
    ] {
        let one = CaptureOptions { supersample, ..Default::default() };
        let many = CaptureOptions { tile, margin: 2, settle_frames: supersample - 1, ..one.clone() };
        // The single pass is always plain sRGB, so that the other formats are checked against it.
        let (one, many) = (
            poster(gpu, whole, &one, TextureFormat::Rgba8UnormSrgb, samples),
            poster(gpu, whole, &many, format, samples),
        );
        assert!(one.tiles == 1 && many.tiles > 3);
        assert_eq!(many.seams.unwrap().warning(), None);
        let (one, many) = (one.image.unwrap(), many.image.unwrap());
        assert!(differing(one.bytes(), &one.pixel(0, 0).repeat(whole.area() as usize), 9) as u64 > whole.area() / 3);
        let count = differing(one.bytes(), many.bytes(), 2) as u64;
        assert!(count <= 1 + whole.area() / 200, "{whole} {format:?}: {count} pixels differ");
    }
}

#[test]
fn a_renderer_that_ignores_its_tile_is_reported() {
    let Some(gpu) = gpu() else { return };
    let target = TargetOptions { depth: Some(TextureFormat::Depth24PlusStencil8), ..Default::default() };
    let (scene, options) = (Scene::new(gpu, target), CaptureOptions { tile: size(128, 128), ..Default::default() });
    let report = capture(gpu, size(200, 200), &options, target, |tile, target, encoder| {
        scene.draw(gpu, &Tile::whole(tile.size, ClipY::Up), target, encoder);
    });
    assert!(report.seams.unwrap().matrix_ignored);
}

#[test]
fn errors_of_the_callback_and_of_wgpu_leave_no_file() {
    let Some(gpu) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let start = |side, target| {
        let options = CaptureOptions { tile: size(side, 64), ..Default::default() };
        let capture = Capture::start(folder.path().join("a.png"), size(100_000, 200), &options).unwrap();
        GpuCapture::new(&gpu.device, &gpu.queue, capture, target)
    };
    let plain = TargetOptions::default();
    let failed =
        start(64, plain).unwrap().run(|tile, _, _| if tile.index == 7 { Err("no more".into()) } else { Ok(()) });
    assert_eq!(failed.unwrap_err().to_string(), "no more");
    let invalid = start(64, plain).unwrap().run(|_, target, encoder| {
        target.begin_pass(encoder, wgpu::Color::RED, 1.0).draw(0..3, 0..1);
        Ok(())
    });
    assert!(invalid.unwrap_err().to_string().contains("pipeline"));
    assert!(matches!(start(100_000, plain), Err(OutputError::Limit(_))));
    assert!(matches!(start(64, TargetOptions { format: TextureFormat::R8Unorm, ..plain }), Err(OutputError::Usage(_))));
    assert!(start(64, TargetOptions { samples: 3, ..plain }).is_err());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
