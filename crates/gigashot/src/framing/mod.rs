//! Turns the camera options into a view: from the file, by hand, or fitted to the scene.

mod bounds;
mod fit;
mod hand;
mod hull;
mod sight;
mod turntable;

pub(crate) use bounds::Bounds;
use fit::{Fit, Projection};
use gigashot_image::Size;
use gigashot_render::View;
use gigashot_scene::{Camera, Lens, Scene};
use glam::{DAffine3, DMat3, DVec3};
pub(crate) use hand::ByHand;
pub(crate) use hull::Hull;
pub(crate) use sight::has_surface;
pub(crate) use turntable::turntable;

use crate::{
    Error,
    options::{Angles, CameraOptions, Side},
    subject::Subject,
};

/// The default view: the front, some of the right side and some of the top.
const THREE_QUARTER: Angles = Angles { azimuth: 32.0, elevation: 24.0 };

/// Land and levels, whose interest lies on top, are seen from higher up.
const OVERLOOK: f64 = 42.0;

/// The shape of an image whose camera suggests none.
const WIDESCREEN: f64 = 16.0 / 9.0;

/// The vertical field of view of a camera placed by hand, in degrees.
const HAND_FOV: f64 = 45.0;

/// A view, and what follows from it.
#[derive(Clone)]
pub(crate) struct Framing {
    pub view: View,
    /// The camera's axes as the built-in sun should follow them.
    pub key_axes: DMat3,
    pub warning: Option<String>,
    /// The point that the picture is about, where the options or the fit say.
    pub focus: Option<DVec3>,
}

/// `size_for` gives the image's size for a picture of a given width over height.
pub(crate) fn frame(
    subject: &Subject,
    options: &CameraOptions,
    mut size_for: impl FnMut(f64) -> Result<Size, Error>,
) -> Result<Framing, Error> {
    let (scene, compass) = (subject.scene(), subject.compass(options.up));
    let orbit = options.orbit.or(options.view.map(Side::orbit));
    let (world_from_camera, lens, aspect) = if let Some(eye) = options.eye {
        let (world_from_camera, lens) = by_hand(subject, eye.0.into(), options)?;
        (world_from_camera, lens, WIDESCREEN)
    } else if orbit.is_some() || options.fov.is_some() || options.ortho {
        return fitted(subject, orbit, options, &[DMat3::IDENTITY], size_for);
    } else if let Some(camera) = file_camera(subject, options.camera.as_deref())? {
        (camera.world_from_camera, camera.lens, camera.aspect.unwrap_or(WIDESCREEN))
    } else {
        return fitted(subject, None, options, &[DMat3::IDENTITY], size_for);
    };
    let view = View { world_from_camera, lens, size: size_for(aspect)? };
    let is_blank = sight::is_out_of_view(scene, &view, || subject.hull());
    let warn = |words: &str| Some(format!("{}: {words}", subject.name()));
    // Exports often carry a camera that nobody ever aimed.
    if is_blank && options.eye.is_none() && options.camera.is_none() {
        let warning = warn("the file's camera sees none of the scene, so a fitted one is used");
        return Ok(Framing { warning, ..fitted(subject, None, options, &[DMat3::IDENTITY], size_for)? });
    }
    let warning = if is_blank { warn("the camera sees none of the scene; `--view iso` fits one to it") } else { None };
    // A camera that stands in the scene and looks up must not tip the sun below the horizon.
    let back = world_from_camera.matrix3.z_axis;
    let key_axes = match back.dot(compass.up) < 0.0 {
        true => compass.upright(back.reject_from(compass.up).normalize_or(-compass.north)),
        false => world_from_camera.matrix3,
    };
    Ok(Framing { view, key_axes, warning, focus: options.target.map(|target| target.0.into()) })
}

fn fitted(
    subject: &Subject,
    orbit: Option<Angles>,
    options: &CameraOptions,
    turns: &[DMat3],
    size_for: impl FnOnce(f64) -> Result<Size, Error>,
) -> Result<Framing, Error> {
    let compass = subject.compass(options.up);
    // A view that is asked for shows everything. The default one looks for what the scene is about.
    let detail = (orbit.is_none() && !options.ortho).then(|| subject.hull().without_backdrop(compass.up)).flatten();
    let hull = detail.as_ref().unwrap_or(subject.hull());
    let bounds = hull.bounds().with_extent();
    let axes = compass.orbit(orbit.unwrap_or_else(|| {
        let extent = bounds.max - bounds.min;
        let is_low = extent.dot(compass.up) < 0.4 * extent.x.min(extent.dot(compass.north.abs()));
        let usual = if is_low { Angles { elevation: OVERLOOK, ..THREE_QUARTER } } else { THREE_QUARTER };
        match sight::faces_away(subject.scene(), compass.orbit(usual).z_axis) {
            true => Angles { azimuth: usual.azimuth + 180.0, elevation: -usual.elevation },
            false => usual,
        }
    }));
    let projection = if options.ortho { Projection::Orthographic } else { Projection::Perspective(options.fov) };
    let fit = Fit::new(hull, bounds, axes, projection, turns);
    let size = size_for(fit.aspect())?;
    let (world_from_camera, lens) = fit.camera(f64::from(size.width) / f64::from(size.height));
    Ok(Framing {
        view: View { world_from_camera, lens, size },
        key_axes: axes,
        warning: None,
        focus: Some(bounds.centre()),
    })
}

fn by_hand(subject: &Subject, eye: DVec3, options: &CameraOptions) -> Result<(DAffine3, Lens), Error> {
    let hull = subject.hull();
    let bounds = hull.bounds();
    let target = options.target.map_or(bounds.centre(), |target| target.0.into());
    let back = (eye - target)
        .try_normalize()
        .ok_or_else(|| Error::Usage("--eye is at the very point that it looks at; give another --target".into()))?;
    let (distance, fov) = (eye.distance(target), options.fov.unwrap_or(HAND_FOV));
    // Negative where the whole scene lies ahead of the eye.
    let behind = hull.reach(back, eye).0;
    let (eye, lens) = if options.ortho {
        // Sliding a parallel camera along its axis changes nothing, except that depth is finest close to it.
        let lens = Lens::Orthographic { half_height: distance * fit::slope(fov), near: 0.0, far: f64::INFINITY };
        (eye + back * (behind + bounds.diagonal() / 16.0), lens)
    } else {
        let near = (-behind / 2.0).max(distance.min(bounds.diagonal()) * 1e-7);
        (eye, Lens::Perspective { y_fov: fov.to_radians(), near, far: f64::INFINITY })
    };
    Ok((DAffine3::from_mat3_translation(subject.compass(options.up).upright(back), eye), lens))
}

/// The camera of this name, or without a name the first.
fn file_camera<'a>(subject: &'a Subject, name: Option<&str>) -> Result<Option<&'a Camera>, Error> {
    let (scene, cameras) = (subject.scene(), subject.scene().cameras());
    let Some(name) = name else { return Ok(cameras.first()) };
    let node = |camera: &Camera| &scene.nodes()[camera.node];
    // Exporters often put the camera in a child of the node that the artist named.
    let parent = |camera: &Camera| node(camera).parent.map(|parent| scene.nodes()[parent].name.as_str());
    let found = (cameras.iter().find(|camera| camera.name == name))
        .or_else(|| cameras.iter().find(|camera| node(camera).name == name))
        .or_else(|| cameras.get(name.parse::<usize>().ok()?))
        .or_else(|| cameras.iter().find(|camera| parent(camera) == Some(name)));
    found.map(Some).ok_or_else(|| {
        Error::Missing(format!("{}: no camera is named `{name}`; {}", subject.name(), offer_cameras(scene)))
    })
}

fn offer_cameras(scene: &Scene) -> String {
    const MOST: usize = 12;
    let names = scene.cameras().iter().enumerate().take(MOST).map(|(number, camera)| {
        let names = [&scene.nodes()[camera.node].name, &camera.name];
        names.into_iter().find(|name| !name.is_empty()).map_or(format!("`{number}`"), |name| format!("`{name}`"))
    });
    let names = names.collect::<Vec<_>>().join(", ");
    match scene.cameras().len() {
        0 => "it has no cameras, so leave out --camera".into(),
        1..=MOST => format!("choose from {names}"),
        _ => format!("choose from {names}, or the rest in `gigashot info`"),
    }
}
