//! From the world to pixels, in `f64`: the largest image needs 28 bits, and `f32` has 24.
//!
//! Positions here and in every later stage are relative to the eye, so that distance from the origin costs nothing.

use gigashot_scene::Lens;
use glam::{DAffine3, DVec3};

use crate::{HalfSpace, View, geometry::Form};

#[derive(Clone)]
pub struct Projection {
    /// Of the image, in pixels.
    pub size: [u32; 2],
    pub eye: DVec3,
    pub is_perspective: bool,
    /// The direction of view, which is also the slope of distance.
    pub forward: DVec3,
    /// A step of one pixel across and down, where `w` is 1.
    pub pixel_steps: [DVec3; 2],
    /// The length of such a step.
    pub pixel_size: f64,
    /// Where the line of sight meets the image, in pixels.
    centre: [f64; 2],
    w: Form,
    z: Form,
    /// The planes that cut the scene for light as well as for the eye.
    pub cuts: Vec<Form>,
    /// Those, and the near and far planes where they touch the scene.
    pub limits: Vec<Form>,
}

/// Homogeneous coordinates: `x / w` and `y / w` are pixels from some corner, and `z / w` is depth, which is positive,
/// linear over the image and greater for nearer things.
#[derive(Clone, Copy)]
pub struct Window {
    pub x: Form,
    pub y: Form,
    pub w: Form,
    pub z: Form,
}

impl Projection {
    /// `extent` is the centre and half sides of the scene's box.
    pub fn new(view: &View, extent: [DVec3; 2], keep: &[HalfSpace]) -> Self {
        let (axes, eye) = (view.world_from_camera.matrix3, view.world_from_camera.translation);
        let (forward, extent) = (-axes.z_axis, [extent[0] - eye, extent[1]]);
        let (distance, one) = (Form::new(forward, 0.0), Form::new(DVec3::ZERO, 1.0));
        let (half_height, near, far, w, z) = match view.lens {
            Lens::Perspective { y_fov, near, far } => (libm::tan(y_fov / 2.0), near, far, distance, one),
            Lens::Orthographic { half_height, near, far } => {
                // Depth runs from 1 to 2 over what can be seen, where floats are evenly spaced.
                let [first, last] = distance.range(extent);
                let (first, last) = (first.max(near), last.min(far));
                let span = (last - first).max(1e-6 * half_height);
                (half_height, near, far, one, Form::new(-forward / span, 1.0 + last / span))
            }
        };
        let touches = |plane: &Form| plane.range(extent)[0] < 0.0;
        let cut = |half: &HalfSpace| Form::new(half.inward, half.inward.dot(eye - half.point));
        let cuts: Vec<_> = keep.iter().map(cut).filter(touches).collect();
        let ends = [Form::new(forward, -near), Form::new(-forward, far)];
        let pixel_size = 2.0 * half_height / f64::from(view.size.height);
        Self {
            size: [view.size.width, view.size.height],
            eye,
            is_perspective: matches!(view.lens, Lens::Perspective { .. }),
            forward,
            pixel_steps: [axes.x_axis * pixel_size, -axes.y_axis * pixel_size],
            pixel_size,
            centre: [view.size.width, view.size.height].map(|side| f64::from(side) / 2.0),
            w,
            z,
            limits: ends.into_iter().filter(touches).chain(cuts.iter().copied()).collect(),
            cuts,
        }
    }

    /// The same view in pixels this many times as large, with so many of those added to the top and left.
    pub fn coarser(&self, factor: f64, margin: f64) -> Self {
        Self {
            size: self.size.map(|side| (f64::from(side) / factor + margin).ceil() as u32),
            pixel_steps: self.pixel_steps.map(|step| step * factor),
            pixel_size: self.pixel_size * factor,
            centre: self.centre.map(|middle| middle / factor + margin),
            ..self.clone()
        }
    }

    /// Coordinates that count pixels from `corner`.
    pub fn window(&self, corner: [u32; 2]) -> Window {
        let [x, y] = each!(axis in 2 => {
            let slope = self.pixel_steps[axis] / self.pixel_size / self.pixel_size;
            Form::new(slope, 0.0).plus(self.centre[axis] - f64::from(corner[axis]), &self.w)
        });
        Window { x, y, w: self.w, z: self.z }
    }

    /// The direction of view at a pixel's corner, and its change with each pixel across and down. A step along it
    /// adds one to distance.
    pub fn rays(&self, corner: [u32; 2]) -> [DVec3; 3] {
        let [across, down] = if self.is_perspective { self.pixel_steps } else { [DVec3::ZERO; 2] };
        let [x, y] = each!(axis in 2 => f64::from(corner[axis]) - self.centre[axis]);
        [self.forward + x * across + y * down, across, down]
    }

    /// Where the line of sight through a pixel's corner has this distance, and the change with each pixel across and down.
    pub fn points(&self, corner: [u32; 2], distance: f64) -> [DVec3; 3] {
        let [across, down] = self.pixel_steps.map(|step| step * self.w.at(self.forward * distance));
        let [x, y] = each!(axis in 2 => f64::from(corner[axis]) - self.centre[axis]);
        [self.forward * distance + x * across + y * down, across, down]
    }

    /// The depth of a point.
    pub fn depth(&self, point: DVec3) -> f32 {
        (self.z.at(point) / self.w.at(point)) as f32
    }

    /// The distance of what has this depth.
    pub fn distance(&self, depth: f32) -> f64 {
        let depth = f64::from(depth);
        if self.is_perspective { 1.0 / depth } else { (depth - self.z.offset) / self.z.slope.dot(self.forward) }
    }

    /// Coming one pixel nearer adds this share of a depth, and this much more.
    pub fn depth_a_pixel(&self) -> [f64; 2] {
        [self.w.slope.length() * self.pixel_size, self.z.slope.length() * self.pixel_size]
    }

    /// The greatest change in distance for one step of `f32` depth, where `w` is 1.
    pub fn depth_step(&self) -> f64 {
        f64::from(f32::EPSILON) * if self.is_perspective { 1.0 } else { self.z.slope.length_recip() }
    }
}

impl Window {
    /// The same coordinates, of points in the space that `transform` starts from.
    #[inline(always)]
    pub fn after(&self, transform: &DAffine3) -> Self {
        let [x, y, w, z] =
            [self.x.after(transform), self.y.after(transform), self.w.after(transform), self.z.after(transform)];
        Self { x, y, w, z }
    }

    /// The four planes `room` pixels outside a rectangle of this size at the window's corner.
    #[inline(always)]
    pub fn sides(&self, [width, height]: [u32; 2], room: f64) -> [Form; 4] {
        [
            self.x.plus(room, &self.w),
            self.y.plus(room, &self.w),
            self.w.scaled(f64::from(width) + room).plus(-1.0, &self.x),
            self.w.scaled(f64::from(height) + room).plus(-1.0, &self.y),
        ]
    }
}
