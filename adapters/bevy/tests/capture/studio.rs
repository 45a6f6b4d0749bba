//! One headless app that all tests take turns with, since compiling its shaders is most of their time.

use std::fs::File;
use std::io::BufReader;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

use bevy::app::{PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::asset::UnapprovedPathMode;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::DirectionalLightShadowMap;
use bevy::prelude::*;
use bevy::tasks::block_on;
use bevy::window::ExitCondition;
use gigashot_bevy::{CaptureCamera, CaptureEnded, CaptureError, CaptureProgress, GigashotPlugin, Report, Size};
use tempfile::TempDir;

/// The size of the primary window, which is never opened.
pub const WINDOW: UVec2 = UVec2::new(200, 100);

pub fn vulkan() -> Option<()> {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let backends = wgpu::Backends::VULKAN;
        let settings = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        block_on(wgpu::Instance::new(settings).request_adapter(&default())).is_ok()
    });
    gigashot_testkit::require("Vulkan", FOUND.then_some(()))
}

pub struct Studio {
    pub app: App,
    pub folder: TempDir,
    spawned: Vec<Entity>,
}

/// Moves with time, as things in a game do.
#[derive(Component)]
pub struct Spinning;

/// Moves in every frame whatever the time, as under a mouse.
#[derive(Component)]
pub struct Drifting;

/// Where everything stood in the first frame of a capture.
#[derive(Resource)]
pub struct FrozenAt(pub Vec<(Entity, Transform)>);

#[derive(Resource, Default)]
struct Ended(Vec<Result<Report, CaptureError>>);

pub fn with_studio(test: impl FnOnce(&mut Studio) + Send + 'static) {
    type Turn = Box<dyn FnOnce(&mut Studio) + Send>;
    static TURNS: LazyLock<mpsc::Sender<Turn>> = LazyLock::new(|| {
        let (turns, queue) = mpsc::channel::<Turn>();
        let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(|| {
            let mut studio = Studio::new();
            for turn in queue {
                turn(&mut studio);
                studio.clear();
            }
        });
        thread.map(|_| turns).unwrap()
    });
    let Some(()) = vulkan() else { return };
    let (answer, outcome) = mpsc::channel();
    let turn = move |studio: &mut Studio| drop(answer.send(catch_unwind(AssertUnwindSafe(|| test(studio)))));
    TURNS.send(Box::new(turn)).unwrap();
    outcome.recv().unwrap().unwrap_or_else(|panic| resume_unwind(panic));
}

impl Studio {
    fn new() -> Self {
        let window = Window { resolution: WINDOW.into(), ..default() };
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() })
            .disable::<TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, GigashotPlugin))
            .insert_resource(DirectionalLightShadowMap { size: 256 })
            .insert_resource(ClearColor(Color::srgb_u8(0, 0, 255)))
            .init_resource::<Ended>()
            .add_systems(Update, (spin, drift))
            .add_systems(Last, note_places.run_if(resource_added::<CaptureProgress>))
            .add_systems(Last, |mut messages: ResMut<Messages<CaptureEnded>>, mut ended: ResMut<Ended>| {
                ended.0.extend(messages.drain().map(|message| message.result));
            });
        while app.plugins_state() == PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
        app.update();
        Self { app, folder: TempDir::new().unwrap(), spawned: Vec::new() }
    }

    fn clear(&mut self) {
        for entity in std::mem::take(&mut self.spawned) {
            self.world().get_entity_mut(entity).map(EntityWorldMut::despawn).ok();
        }
        self.world().resource_mut::<Time<Virtual>>().unpause();
        self.app.update();
        self.world().resource_mut::<Ended>().0.clear();
        self.folder = TempDir::new().unwrap();
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world().spawn(bundle).id();
        self.spawned.push(entity);
        entity
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world().resource_mut::<Assets<A>>().add(asset)
    }

    pub fn solid(&mut self, shape: impl Into<Mesh>, material: impl Into<StandardMaterial>, place: Vec3) -> Entity {
        let parts = (Mesh3d(self.add(shape)), MeshMaterial3d::<StandardMaterial>(self.add(material)));
        self.spawn((parts, Transform::from_translation(place)))
    }

    /// A camera on the window. It has no dither, which follows the target's pixels and not the image's.
    pub fn camera(&mut self, projection: impl Into<Projection>, place: Transform) -> Entity {
        let camera =
            self.spawn((Camera3d::default(), projection.into(), place, Tonemapping::None, DebandDither::Disabled));
        self.app.update();
        camera
    }

    /// Boxes and balls on a floor, under a sun with shadows, a lamp and a spotlight.
    pub fn yard(&mut self) {
        self.solid(Cuboid::new(30.0, 0.2, 30.0), Color::srgb(0.6, 0.6, 0.5), Vec3::NEG_Y * 0.1);
        for index in 0..12 {
            let place = Vec3::new((index % 4) as f32 * 2.6 - 4.0, 0.8, (index / 4) as f32 * -3.5 + 2.0);
            let shape = if index % 3 == 0 { Mesh::from(Sphere::new(0.8)) } else { Cuboid::new(0.9, 1.6, 0.9).into() };
            let solid = self.solid(shape, Color::hsl(index as f32 * 30.0, 0.7, 0.5), place);
            self.world().entity_mut(solid).insert(Spinning);
        }
        let from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Y);
        self.spawn((
            DirectionalLight { illuminance: 1500.0, shadow_maps_enabled: true, ..default() },
            from(-3., 3., 1.),
        ));
        self.spawn((PointLight { intensity: 60_000.0, range: 4.0, ..default() }, from(-2.7, 1.0, 3.5)));
        self.spawn((SpotLight { intensity: 600_000.0, range: 9.0, outer_angle: 0.3, ..default() }, from(4., 4., 4.)));
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("picture.png")
    }

    pub fn request(&self, camera: Entity, [width, height]: [u32; 2], tile: u32) -> CaptureCamera {
        let mut request = CaptureCamera::new(camera, self.path(), width, height);
        request.options.tile = Size { width: tile, height: tile };
        request
    }

    pub fn update_until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !is_done(self.world()) {
            assert!(start.elapsed() < Duration::from_secs(600), "the app got stuck");
            self.app.update();
            assert_eq!(self.app.should_exit(), None);
        }
    }

    pub fn outcome(&mut self) -> Result<Report, CaptureError> {
        self.update_until(|world| !world.resource::<Ended>().0.is_empty());
        self.world().resource_mut::<Ended>().0.remove(0)
    }

    pub fn run(&mut self, request: CaptureCamera) -> Result<Report, CaptureError> {
        self.world().write_message(request);
        self.outcome()
    }

    pub fn shoot(&mut self, request: CaptureCamera) -> Picture {
        let report = self.run(request).unwrap();
        assert_eq!(report.seams.unwrap().warning(), None);
        Picture::read(&self.path())
    }
}

fn note_places(mut commands: Commands, things: Query<(Entity, &Transform)>) {
    commands.insert_resource(FrozenAt(things.iter().map(|(entity, place)| (entity, *place)).collect()));
}

fn spin(time: Res<Time>, mut things: Query<&mut Transform, With<Spinning>>) {
    things.iter_mut().for_each(|mut thing| thing.rotate_y(5.0 * time.delta_secs()));
}

fn drift(mut things: Query<&mut Transform, With<Drifting>>) {
    things.iter_mut().for_each(|mut thing| thing.translation.x += 0.25);
}

pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path).unwrap()));
        decoder.set_transformations(png::Transformations::STRIP_16);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(frame.color_type, png::ColorType::Rgb);
        Self { size: [frame.width, frame.height], pixels: bytes.as_chunks().0.to_vec() }
    }

    /// The smallest rectangle around the pixels of this colour, and how many they are.
    pub fn find(&self, colour: [u8; 3]) -> (URect, usize) {
        let width = self.size[0];
        let found = (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel == colour);
        found.fold((URect::EMPTY, 0), |(around, count), (index, _)| {
            let corner = UVec2::new(index % width, index / width);
            (around.union_point(corner).union_point(corner + 1), count + 1)
        })
    }

    /// Allows for rounding: 2 of 255 anywhere, and more at one pixel in 200, where a sample crosses an edge.
    #[track_caller]
    pub fn assert_matches(&self, other: &Self) {
        assert_eq!(self.size, other.size);
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 2);
        let count = self.pixels.iter().zip(&other.pixels).filter(differs).count();
        assert!(count <= self.pixels.len().div_ceil(200), "{count} pixels of {:?} differ", self.size);
    }
}
