//! Renders a glTF file at any size on the GPU, with no window.

use std::path::{Path, PathBuf};

use bevy::app::ScheduleRunnerPlugin;
use bevy::asset::{AssetMetaCheck, AssetPath, RecursiveDependencyLoadState};
use bevy::camera::ScalingMode;
use bevy::camera::primitives::Aabb;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::gltf::GltfLoaderSettings;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use bevy::window::ExitCondition;
use clap::Parser;
use gigashot_bevy::{CaptureCamera, CaptureEnded, GigashotPlugin, OutputOptions, Size};
use gigashot_image::{ImageSize, Output};

/// The radius to which every scene is scaled, since Bevy's shadow biases are in world units.
const RADIUS: f32 = 10.0;

/// Renders a glTF file at any size with Bevy
#[derive(Parser, Resource)]
struct Arguments {
    /// A .gltf or .glb file
    scene: PathBuf,
    /// The image to write; its extension picks the format
    #[arg(short, long)]
    output: PathBuf,
    /// The image's size, such as 16384x9216 or A2
    #[arg(short, long, default_value = "3840x2160")]
    size: ImageSize,
    /// Look straight down, without perspective
    #[arg(long)]
    top: bool,
    /// Drawn pixels across each image pixel
    #[arg(long, default_value_t = 1)]
    supersample: u32,
    /// Text for the bottom-left corner
    #[arg(long)]
    caption: Option<String>,
    #[command(flatten)]
    options: OutputOptions,
}

#[derive(Resource)]
struct Shot {
    file: Handle<Gltf>,
    size: Size,
}

fn main() -> AppExit {
    match app(Arguments::parse()) {
        Ok(mut app) => app.run(),
        Err(error) => {
            eprintln!("error: {error}");
            AppExit::error()
        }
    }
}

fn app(mut arguments: Arguments) -> Result<App, Box<dyn std::error::Error>> {
    let size = arguments.size.resolve(16.0 / 9.0, &mut arguments.options)?;
    Output::check(&arguments.output, &arguments.options)?;
    let scene = std::path::absolute(&arguments.scene)?;
    let (folder, name) = scene.parent().and_then(Path::to_str).zip(scene.file_name()).ok_or("name a glTF file")?;

    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin { file_path: folder.into(), meta_check: AssetMetaCheck::Never, ..default() }),
        ScheduleRunnerPlugin::default(),
        GigashotPlugin,
    ));
    let file = (app.world().resource::<AssetServer>().load_builder())
        .with_settings(|settings: &mut GltfLoaderSettings| settings.load_cameras = false)
        .load(AssetPath::from_path_buf(name.into()));
    app.insert_resource(Shot { file, size })
        .insert_resource(arguments)
        .insert_resource(ClearColor(Color::srgb(0.86, 0.89, 0.93)))
        .insert_resource(DirectionalLightShadowMap { size: 4096 })
        .add_systems(
            Update,
            (
                spawn_scene.run_if(not(any_with_component::<WorldAssetRoot>)),
                shoot.run_if(any_with_component::<Aabb>.and_then(not(any_with_component::<Camera>))),
                exit_when_ended,
            ),
        );
    Ok(app)
}

fn spawn_scene(
    mut commands: Commands,
    shot: Res<Shot>,
    server: Res<AssetServer>,
    (files, scenes): (Res<Assets<Gltf>>, Res<Assets<WorldAsset>>),
    mut exit: MessageWriter<AppExit>,
) {
    let has_meshes = |scene: &&Handle<WorldAsset>| {
        scenes.get(*scene).is_some_and(|scene| scene.world.iter_entities().any(|entity| entity.contains::<Aabb>()))
    };
    let fault = match (server.recursive_dependency_load_state(&shot.file), files.get(&shot.file)) {
        (RecursiveDependencyLoadState::Failed(error), _) => error.to_string(),
        (RecursiveDependencyLoadState::Loaded, Some(file)) => {
            if let Some(scene) = file.default_scene.as_ref().or(file.scenes.first()).filter(has_meshes) {
                commands.spawn(WorldAssetRoot(scene.clone()));
                return;
            }
            "the file's scene has nothing to draw".into()
        }
        _ => return,
    };
    eprintln!("error: {fault}");
    exit.write(AppExit::error());
}

fn shoot(
    mut commands: Commands,
    (arguments, shot): (Res<Arguments>, Res<Shot>),
    meshes: Query<(&Aabb, &GlobalTransform), With<Mesh3d>>,
    mut root: Single<&mut Transform, With<WorldAssetRoot>>,
    mut images: ResMut<Assets<Image>>,
    mut captures: MessageWriter<CaptureCamera>,
) {
    let (low, high) = (meshes.iter())
        .flat_map(|(bounds, place)| corners(bounds.min().into(), bounds.max().into()).map(|corner| *place * corner))
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| (low.min(corner), high.max(corner)));
    let scale = RADIUS / (low.distance(high) / 2.0).max(f32::MIN_POSITIVE);
    **root = Transform::from_translation(-low.midpoint(high) * scale).with_scale(Vec3::splat(scale));

    let aspect = shot.size.width as f32 / shot.size.height as f32;
    let (place, projection) = frame((high - low) * scale / 2.0, aspect, arguments.top);
    let distance = place.translation.length();
    let sky = EnvironmentMapLight::hemispherical_gradient(
        &mut images,
        Color::srgb(0.75, 0.85, 1.0),
        Color::WHITE,
        Color::srgb(0.35, 0.33, 0.3),
    );
    let sky = EnvironmentMapLight { intensity: 450.0, ..sky };
    let camera = commands.spawn((Camera3d::default(), place, projection, Tonemapping::KhronosPbrNeutral, sky)).id();
    commands.spawn((
        DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y),
        CascadeShadowConfigBuilder {
            num_cascades: 1,
            minimum_distance: (distance - RADIUS).max(0.1),
            maximum_distance: distance + RADIUS,
            ..default()
        }
        .build(),
    ));
    if let Some(caption) = &arguments.caption {
        let unit = shot.size.width.min(shot.size.height) as f32 / 100.0;
        commands.spawn((
            Text::new(caption),
            TextFont { font_size: FontSize::Px(4.0 * unit), ..default() },
            TextColor(Color::BLACK),
            Node { position_type: PositionType::Absolute, left: vmin(3), bottom: vmin(3), ..default() },
            UiTargetCamera(camera),
        ));
    }

    let mut capture = CaptureCamera::new(camera, &arguments.output, shot.size.width, shot.size.height);
    capture.options.supersample = arguments.supersample;
    capture.options.output = arguments.options.clone();
    captures.write(capture);
}

/// A camera that just sees a box around the origin.
fn frame(half_size: Vec3, aspect: f32, top: bool) -> (Transform, Projection) {
    let half_size = half_size * 1.04;
    if top {
        let scaling_mode = ScalingMode::AutoMin { min_width: 2.0 * half_size.x, min_height: 2.0 * half_size.z };
        let place = Transform::from_xyz(0.0, 2.0 * RADIUS, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
        return (place, OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into());
    }
    let lens = PerspectiveProjection::default();
    let turned = Transform::IDENTITY.looking_to(Vec3::new(-0.6, -0.5, -1.0), Vec3::Y);
    let slope = ops::tan(lens.fov / 2.0) * Vec2::new(aspect, 1.0);
    let distance = corners(-half_size, half_size)
        .map(|corner| turned.rotation.inverse() * corner)
        .map(|corner| corner.z + (corner.xy().abs() / slope).max_element())
        .fold(RADIUS, f32::max);
    (turned.with_translation(turned.back() * distance), lens.into())
}

fn corners(low: Vec3, high: Vec3) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |bits| Vec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), high, low))
}

fn exit_when_ended(mut ended: MessageReader<CaptureEnded>, mut exit: MessageWriter<AppExit>) {
    for CaptureEnded { path, result, .. } in ended.read() {
        // The plugin logs errors.
        if let Ok(report) = result {
            println!("wrote {} from {} tiles", path.display(), report.tiles);
        }
        exit.write(if result.is_ok() { AppExit::Success } else { AppExit::error() });
    }
}
