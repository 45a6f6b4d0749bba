//! Which rectangle of the ground a map shows, and how large.

use gigashot_image::{ImageSize, MAX_SIDE, OutputOptions, Size};
use gigashot_render::View;
use gigashot_scene::Lens;
use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::{MapOptions, Rectangle, slab::Slab, vantage::Vantage};
use crate::{Error, compass::Compass, framing::Hull, subject::Subject};

/// A side this close to a whole number of pixels is taken for it.
const ROUNDING: f64 = 1e-4;

/// Square pixels over a rectangle of the ground.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub vantage: Vantage,
    /// The top-left corner, east and south of the world's origin.
    corner: DVec2,
    /// World units a pixel.
    pub resolution: f64,
    pub size: Size,
    /// The least and the greatest height in the level, where up is toward the eye.
    pub heights: [f64; 2],
}

impl Frame {
    /// Sides that the options leave open grow to a multiple of `block`.
    pub fn new(subject: &Subject, options: &MapOptions, output: &mut OutputOptions, block: u32) -> Result<Self, Error> {
        let vantage = Vantage::new(options);
        let (compass, name, heights) = (vantage.sheet, subject.name(), subject.heights(vantage.sheet.up));
        let slab = options.slab.map(|_| Slab::new(subject, &vantage, options, options.cut.unwrap_or(0.0)));
        let contents = slab.filter(|_| options.bounds.is_none()).map(|slab| slab.contents(subject, compass));
        if contents.is_some_and(|contents| !contents.min.is_finite()) {
            let (first, last) = vantage.span(heights);
            let remedy = format!("across the plane, the scene runs from {first} to {last}");
            return Err(Error::Missing(format!("{name}: nothing lies within the --slab; {remedy}")));
        }
        let reach = |direction: DVec3| match (options.bounds, contents) {
            (Some(Rectangle([a0, b0, a1, b1])), _) => {
                let corners =
                    [[a0, b0], [a0, b1], [a1, b0], [a1, b1]].map(|[a, b]| vantage.point(DVec3::new(a, b, 0.0)));
                corners.map(|corner| direction.dot(corner)).into_iter().fold(f64::NEG_INFINITY, f64::max)
            }
            (_, Some(contents)) => contents.reach(DVec3::new(
                direction.dot(compass.east).round(),
                direction.dot(compass.north).round(),
                0.0,
            )),
            _ => subject.hull().reach(direction, DVec3::ZERO).0,
        };
        let mut corner = -DVec2::new(reach(-compass.east), reach(compass.north));
        let extent = DVec2::new(reach(compass.east), reach(-compass.north)) - corner;
        if extent.max_element() <= 0.0 {
            return Err(Error::Missing(format!("{name}: seen from there it has no extent; try the other --up")));
        }
        let is_open = options.image_size().needs_aspect();
        let (resolution, sides) = match options.resolution {
            Some(resolution) => (resolution, extent / resolution),
            None => {
                let Size { width, height } = options.image_size().resolve(1.0, output)?;
                let given = DVec2::new(width.into(), height.into());
                let resolution = (extent / given).max_element();
                (resolution, if is_open { extent / resolution } else { given })
            }
        };
        let block = if is_open { f64::from(block) } else { 1.0 };
        let sides = ((sides - ROUNDING).ceil().max(DVec2::ONE) / block).ceil() * block;
        if sides.max_element() > MAX_SIDE.into() {
            let (width, height, least) = (sides.x, sides.y, extent.max_element() / f64::from(MAX_SIDE));
            let fault = format!("the map would be {width}x{height} pixels, over the limit of {MAX_SIDE} a side");
            return Err(Error::Usage(format!("{fault}; give a --resolution above {least:e}")));
        }
        if !is_open && options.bounds.is_none() {
            corner -= (sides * resolution - extent) / 2.0;
        }
        let size = ImageSize::Pixels(Size { width: sides.x as u32, height: sides.y as u32 }).resolve(1.0, output)?;
        Ok(Self { vantage, corner, resolution, size, heights })
    }

    /// From the world to column, row and height.
    pub fn transform(&self) -> DAffine3 {
        let Compass { east, north, up } = self.vantage.sheet;
        let rows = DMat3::from_cols(east / self.resolution, -north / self.resolution, up);
        DAffine3::from_mat3_translation(rows.transpose(), (-self.corner / self.resolution).extend(0.0))
    }

    pub fn world_to_pixel(&self) -> [[f64; 4]; 2] {
        let transform = self.transform();
        // Adding zero turns -0 into 0.
        [0, 1]
            .map(|row| transform.matrix3.row(row).extend(transform.translation[row]).to_array().map(|term| term + 0.0))
    }

    /// How far along a direction in the sheet a place lies, plus `offset`, as `a column + b row + c`.
    pub fn measured_along(&self, direction: DVec3, offset: f64) -> [f64; 3] {
        let Compass { east, north, .. } = self.vantage.sheet;
        let along = DVec2::new(direction.dot(east), -direction.dot(north));
        // A sheet's own axes are square to each other, whatever rounding says.
        let along = along.map(|share| if (share - share.round()).abs() < 1e-14 { share.round() } else { share });
        (along * self.resolution).extend(along.dot(self.corner) + offset).to_array().map(|term| term + 0.0)
    }

    /// Whether any of the box around a level is in the frame.
    pub fn shows(&self, hull: &Hull) -> bool {
        let transform = self.transform();
        [self.size.width, self.size.height].into_iter().enumerate().all(|(row, side)| {
            let [first, last] =
                [-1.0, 1.0].map(|sign| sign * hull.reach(sign * transform.matrix3.row(row), DVec3::ZERO).0);
            last + transform.translation[row] >= 0.0 && first + transform.translation[row] <= side.into()
        })
    }

    /// Whether it is seen straight down or straight up.
    pub fn is_level(&self, options: &MapOptions) -> bool {
        self.vantage.sheet.up.cross(options.compass().up).length() < 1e-12
    }

    pub fn longer_side(&self) -> f64 {
        self.size.width.max(self.size.height).into()
    }

    /// The same ground with `factor` times as many pixels along each side.
    pub fn scaled(&self, factor: f64) -> Self {
        let [width, height] = [self.size.width, self.size.height].map(|side| (f64::from(side) * factor).ceil() as u32);
        Self { resolution: self.resolution / factor, size: Size { width, height }, ..*self }
    }

    pub fn view(&self) -> View {
        let (Compass { east, north, up }, [_, top]) = (self.vantage.sheet, self.heights);
        let half = DVec2::new(self.size.width.into(), self.size.height.into()) * self.resolution / 2.0;
        let eye = east * (self.corner.x + half.x) - north * (self.corner.y + half.y) + up * top;
        View {
            world_from_camera: DAffine3::from_mat3_translation(DMat3::from_cols(east, north, up), eye),
            lens: Lens::Orthographic { half_height: half.y, near: f64::NEG_INFINITY, far: f64::INFINITY },
            size: self.size,
        }
    }
}
