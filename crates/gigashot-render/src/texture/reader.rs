//! Filters textures for a run of packets: first finds the texels under every pixel, then reads each map there.

use std::ops::Range;

use gigashot_lanes::{F, I, Mask, Simd};
use gigashot_scene::{Filter, Sampler};

use super::{
    Spot, Texels,
    smooth::{Curve, Patches, are_rough},
    spot::{Probes, nearest_place, wrap},
    store::{Cells, View, Window},
    texels::MASKS,
};
use crate::{pool::Pool, vector::Triple};

/// Where the square of a pixel's extent is less than this many texels, a stamp's cells often fit one window.
const WINDOWED: f32 = 0.45;

/// Four texels of one level for each lane.
#[derive(Clone, Copy)]
struct Cell<S: Simd> {
    site: Site<S>,
    /// Whether only the first texel counts.
    is_nearest: bool,
    weights: [[F<S>; 2]; 2],
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "the lint takes vectors to have no size")]
enum Site<S: Simd> {
    /// All within 4x4 texels.
    Window(Window<S>),
    Scattered(Cells),
}

/// A packet's cells, and its curve if it has one.
struct Footprint {
    cells: Range<usize>,
    curve: Option<usize>,
}

/// The texels under the pixels of some packets. They serve every texture of the same layout and sampler.
pub struct Reader<S: Simd> {
    simd: S,
    footprints: Vec<Footprint>,
    cells: Pool<Cell<S>>,
    /// For each cell, its texels in the texture in hand.
    texels: Vec<[[I<S>; 2]; 2]>,
    curves: Vec<Curve<S>>,
    patches: Patches<S>,
}

impl<S: Simd> Reader<S> {
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            footprints: Vec::new(),
            cells: Pool::new(Cell {
                site: Site::Window(Window::zero(simd)),
                is_nearest: false,
                weights: [[F::splat(simd, 0.0); 2]; 2],
            }),
            texels: Vec::new(),
            curves: Vec::new(),
            patches: Patches::new(),
        }
    }

    /// Forgets the packets.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.footprints.clear();
        self.cells.clear();
        self.curves.clear();
    }

    /// Adds packets, and touches their texels, so that the waits for memory overlap with other work.
    #[inline(always)]
    pub fn locate<'s>(&mut self, texels: &Texels, sampler: &Sampler, spots: impl Iterator<Item = &'s Spot<S>>) {
        let store = texels.store.view();
        for spot in spots {
            let first = self.cells.len();
            self.add(texels, sampler, spot);
            self.cells[first..].iter().for_each(|cell| cell.prefetch(&store));
        }
    }

    #[inline(always)]
    fn add(&mut self, texels: &Texels, sampler: &Sampler, spot: &Spot<S>) {
        let (simd, first) = (self.simd, self.cells.len());
        let nearest = match (sampler.magnify, sampler.minify) {
            (Filter::Linear, Filter::Linear) => None,
            (Filter::Linear, Filter::Nearest) => Some(spot.span.gt(1.01)),
            (Filter::Nearest, Filter::Linear) => Some(spot.span.le(1.01)),
            (Filter::Nearest, Filter::Nearest) => Some(Mask::from_bits(simd, u32::MAX)),
        };
        let mut curve = None;
        if sampler.magnify == Filter::Linear && texels.finest == 0 && Curve::shows(spot.span) {
            curve = Some(self.curves.len());
            self.curves.push(Curve::new(texels, spot.wrapped, spot.span));
        }
        match (&spot.probes, curve) {
            (Some(probes), _) => self.add_probes(texels, sampler, probes, nearest),
            (None, Some(curve)) if self.curves[curve].is_one_patch() => {}
            _ => {
                let (level, is_magnified) = (Level::one(simd, texels, 0), spot.span.lt(WINDOWED).all());
                level.add_cell(texels, spot.wrapped, nearest, (F::splat(simd, 1.0), is_magnified), &mut self.cells);
            }
        }
        self.footprints.push(Footprint { cells: first..self.cells.len(), curve });
    }

    #[inline(always)]
    fn add_probes(
        &mut self,
        texels: &Texels,
        sampler: &Sampler,
        &Probes { uv, detail, count, step }: &Probes<S>,
        nearest: Option<Mask<S>>,
    ) {
        let last = texels.store.layout.starts.len() as i32 - 1;
        let detail = if sampler.mip == Some(Filter::Nearest) { (detail + 127) & !255 } else { detail };
        let detail = detail.clamp((texels.finest as i32) << 8, last << 8);
        let (fine, fraction) = (Level::each(texels, detail >> 8), detail & 255);
        let blends = fraction.gt(0).any();
        let coarse = if blends { Level::each(texels, ((detail >> 8) + 1).min(last)) } else { fine };
        for probe in 0..count {
            let along = probe as f32 - 0.5 * (count - 1) as f32;
            let uv = each!(axis in 2 => wrap(step[axis].mul_add(along, uv[axis]), sampler.wrap[axis]));
            let (mut level, mut share) = (fine, F::splat(self.simd, 1.0 / count as f32));
            if blends && count == 1 {
                share = fraction.to_float() * (1.0 / 256.0);
                fine.add_cell(texels, uv, nearest, (-share + 1.0, false), &mut self.cells);
                level = coarse;
            } else if blends {
                // Several probes blend the levels by sharing them out, the outer ones taking the coarser first.
                let rank = (2 * probe).min(2 * (count - probe) - 1);
                level = coarse.or(fine, (fraction * count).gt(256 * rank + 128));
            }
            level.add_cell(texels, uv, nearest, (share, false), &mut self.cells);
        }
    }

    /// Loads a texture's texels for all packets. Apart from the arithmetic, many more loads are under way at once.
    #[inline(always)]
    pub fn fetch(&mut self, texels: &Texels) {
        let (simd, store) = (self.simd, texels.store.view());
        self.texels.resize(self.texels.len().max(self.cells.len()), [[I::splat(simd, 0); 2]; 2]);
        for (cell, found) in self.cells.iter().zip(&mut self.texels) {
            match &cell.site {
                Site::Window(window) => *found = store.cells_in(window),
                Site::Scattered(places) if cell.is_nearest => found[0][0] = store.gather(I::new(simd, places.indices)),
                Site::Scattered(places) => *found = store.cells(simd, places),
            }
        }
    }

    /// Gives each packet its filtered red, green and blue, from 0 to 1, in the texture that was fetched. Meanwhile
    /// touches the texels of the `next`.
    #[inline(always)]
    pub fn read<'t>(
        &mut self,
        texels: &Texels,
        next: Option<&Texels>,
        targets: impl Iterator<Item = &'t mut Triple<S>>,
    ) {
        let next = next.map(|next| next.store.view());
        if texels.content.is_colour() {
            self.read_as((texels, true), next, targets);
        } else {
            self.read_as((texels, false), next, targets);
        }
    }

    #[inline(always)]
    fn read_as<'t>(
        &mut self,
        (texels, is_colour): (&Texels, bool),
        next: Option<View<'_>>,
        targets: impl Iterator<Item = &'t mut Triple<S>>,
    ) {
        let units = texels.content.units();
        for (footprint, target) in self.footprints.iter().zip(targets) {
            let (cells, found) = (&self.cells[footprint.cells.clone()], &self.texels[footprint.cells.clone()]);
            let mut sums = [F::splat(self.simd, 0.0); 3];
            for (cell, found) in cells.iter().zip(found) {
                next.iter().for_each(|next| cell.prefetch(next));
                if cell.is_nearest {
                    add(found[0][0], cell.weights[0][0], is_colour, &mut sums);
                } else {
                    cell.add(found, is_colour, &mut sums);
                }
            }
            *target = each!(channel in 3 => sums[channel] * units[channel]);
            if let Some(curve) = footprint.curve {
                let rough = match cells.first() {
                    Some(cell) if is_colour && !cell.is_nearest => are_rough(found[0]).bits(),
                    _ => u32::MAX,
                };
                self.patches.blend(&self.curves[curve], rough, texels, target);
            }
        }
    }
}

/// A level for each lane.
#[derive(Clone, Copy)]
struct Level<S: Simd> {
    is_one: bool,
    start: I<S>,
    width: I<S>,
    size: [F<S>; 2],
}

impl<S: Simd> Level<S> {
    #[inline(always)]
    fn one(simd: S, texels: &Texels, level: i32) -> Self {
        let size = texels.size.map(|side| (side >> level).max(1));
        Self {
            is_one: true,
            start: I::splat(simd, texels.store.layout.starts[level as usize]),
            width: I::splat(simd, size[0]),
            size: each!(axis in 2 => F::splat(simd, size[axis] as f32)),
        }
    }

    #[inline(always)]
    fn each(texels: &Texels, level: I<S>) -> Self {
        let (simd, first) = (level.simd(), level.array()[0]);
        if level.eq(first).all() {
            return Self::one(simd, texels, first);
        }
        let size = each!(axis in 2 => (I::splat(simd, texels.size[axis]) >> level).max(1));
        let start = level.gather(&texels.store.layout.starts);
        Self { is_one: false, start, width: size[0], size: each!(axis in 2 => size[axis].to_float()) }
    }

    /// This level in the true lanes, and the other in the rest.
    #[inline(always)]
    fn or(self, other: Self, lanes: Mask<S>) -> Self {
        Self {
            is_one: false,
            start: lanes.select(self.start, other.start),
            width: lanes.select(self.width, other.width),
            size: each!(axis in 2 => lanes.select(self.size[axis], other.size[axis])),
        }
    }

    #[inline(always)]
    fn add_cell(
        &self,
        texels: &Texels,
        uv: [F<S>; 2],
        nearest: Option<Mask<S>>,
        (share, is_magnified): (F<S>, bool),
        cells: &mut Pool<Cell<S>>,
    ) {
        let cell = cells.add();
        // From here on floats step by 1/128. Rounding to that also drops the error in UV, so that a pixel on a texel's
        // centre shows that texel alone, however large the texture.
        const ORIGIN: f32 = 65536.0;
        let [x, y] = each!(axis in 2 => {
            let mut place = uv[axis].mul_add(self.size[axis], ORIGIN + 0.5);
            if let Some(nearest) = nearest {
                place = nearest.select(nearest_place(uv[axis], self.size[axis]) + ORIGIN, place);
            }
            place.to_bits() - ORIGIN.to_bits() as i32
        });
        let layout = &texels.store.layout;
        let [right, below] = each!(axis in 2 => ([x, y][axis] & 127).to_float() * (1.0 / 128.0));
        let lower = share * below;
        let upper = share - lower;
        let (upper_right, lower_right) = (upper * right, lower * right);
        cell.weights = [[upper - upper_right, upper_right], [lower - lower_right, lower_right]];
        cell.is_nearest = nearest.is_some_and(Mask::all);
        if is_magnified && let Some(window) = Window::around(layout, [x >> 7, y >> 7]) {
            cell.site = Site::Window(window);
        } else {
            let first = layout.index(self.start, self.width, [x >> 7, y >> 7]);
            cell.site = Site::Scattered(Cells::new(layout, first, (self.width, self.is_one), texels.end));
        }
    }
}

impl<S: Simd> Cell<S> {
    #[inline(always)]
    fn prefetch(&self, store: &View<'_>) {
        match &self.site {
            Site::Window(window) => store.prefetch_window(window),
            Site::Scattered(places) => store.prefetch(places),
        }
    }

    #[inline(always)]
    fn add(&self, texels: &[[I<S>; 2]; 2], is_colour: bool, sums: &mut Triple<S>) {
        each!(at in 4 => add(texels[at / 2][at % 2], self.weights[at / 2][at % 2], is_colour, sums));
    }
}

#[inline(always)]
fn add<S: Simd>(texel: I<S>, weight: F<S>, is_colour: bool, sums: &mut Triple<S>) {
    *sums = each!(channel in 3 => {
        let value = (texel & MASKS[channel]).to_float();
        weight.mul_add(if is_colour { value * value } else { value }, sums[channel])
    });
}
