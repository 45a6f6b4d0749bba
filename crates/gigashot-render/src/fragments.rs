//! Turns the visibility buffer into fragments, one for each pixel and triangle, in packets of one material.

use gigashot_lanes::{F, I, Simd, outlined};
use gigashot_scene::Material;
use glam::Vec3;

use crate::{
    grid::{CELLS, Pattern, SAMPLE_STEPS, STAMPS, Sixteen, parts, set_bits, stamp_corner},
    surface::{Anchored, NormalMatrix},
    visibility::{BACKGROUND, SPLIT, Visibility},
};

/// Sixteen fragments of one material. Spare lanes repeat the first and cover nothing.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Packet {
    /// Index into the bin's surfaces.
    pub surfaces: Sixteen<i32>,
    /// Sixteen times the stamp, plus the cell within it.
    pub pixels: Sixteen<i32>,
    /// A bit for each sample.
    pub coverage: Sixteen<i32>,
    /// `None` for the background.
    pub material: Option<u32>,
    /// Whether this is all of one stamp, wholly covered by one surface.
    pub is_whole: bool,
    count: u8,
}

impl Packet {
    /// The top-left corner of each lane's pixel.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, at: usize) -> [F<S>; 2] {
        if self.is_whole {
            let corner = stamp_corner(self.stamp());
            return each!(axis in 2 => (I::load(simd, &CELLS[axis], at) + corner[axis]).to_float());
        }
        let pixels = I::load(simd, &self.pixels, at);
        each!(axis in 2 => {
            let bits = pixels >> (2 * axis as u32);
            ((bits & 3) | (bits >> 2 & 12) | (bits >> 4 & 48)).to_float()
        })
    }

    /// The middle of each lane's samples, and how many they are.
    #[inline(always)]
    pub fn centroids<S: Simd>(&self, simd: S, at: usize, pattern: &Pattern) -> ([F<S>; 2], F<S>) {
        let corners = self.corners(simd, at);
        if self.is_whole {
            return (each!(axis in 2 => corners[axis] + 0.5), F::splat(simd, pattern.count as f32));
        }
        // X, Y and the count are summed side by side in one word.
        let (coverage, mut sums) = (I::load(simd, &self.coverage, at), I::splat(simd, 0));
        for sample in 0..pattern.count {
            let terms = pattern.steps[0][sample] | pattern.steps[1][sample] << 10 | 1 << 20;
            sums = sums + (coverage & (1 << sample)).gt(0).keep(I::splat(simd, terms));
        }
        let count = (sums >> 20).to_float();
        let scale = (count.max(1.0) * SAMPLE_STEPS as f32).recip();
        (each!(axis in 2 => (sums >> (10 * axis as u32) & 1023).to_float().mul_add(scale, corners[axis])), count)
    }

    /// The stamp of a whole packet.
    #[inline(always)]
    pub fn stamp(&self) -> usize {
        (self.pixels[0] as usize >> 4) & (STAMPS - 1)
    }
}

/// A triangle that shows in the bin.
pub struct Surface {
    /// Index into the drawn instances.
    pub drawn: usize,
    pub triangle: u32,
    pub anchored: Anchored,
    /// At its corners, in the world; `None` if it is unlit.
    pub normals: Option<[Vec3; 3]>,
}

/// What a slot turned out to be.
#[derive(Clone, Copy)]
struct Seen {
    surface: i32,
    /// Index into the queues.
    queue: u32,
}

const UNSEEN: Seen = Seen { surface: -1, queue: 0 };

/// One thread's state for this stage, and its result for the last bin.
pub struct Fragments<'a> {
    materials: &'a [Material],
    /// In an order that depends only on the buffer's contents.
    pub packets: Vec<Packet>,
    /// The stamps that have no whole packet.
    pub mixed_stamps: Vec<u8>,
    pub surfaces: Vec<Surface>,
    /// Each surface's [`Anchored::frame`], packed for lanes to read.
    pub frames: Vec<[f32; 4]>,
    /// For each drawn instance.
    pub normal_matrices: Vec<NormalMatrix>,
    seen: Vec<Seen>,
    /// The packet being filled for the background, and for each material met in this bin.
    queues: Vec<Packet>,
    /// Each material's queue, or zero.
    queue_of: Vec<u32>,
}

impl<'a> Fragments<'a> {
    pub fn new(materials: &'a [Material]) -> Self {
        let (packets, surfaces, normal_matrices, seen, queues) = Default::default();
        Self {
            materials,
            packets,
            surfaces,
            normal_matrices,
            mixed_stamps: Vec::new(),
            frames: Vec::new(),
            seen,
            queues,
            queue_of: vec![0; materials.len()],
        }
    }

    #[inline(never)]
    pub fn collect<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>) {
        outlined!(simd, {
            self.packets.clear();
            self.mixed_stamps.clear();
            self.surfaces.clear();
            self.frames.clear();
            self.normal_matrices.clear();
            self.normal_matrices
                .extend(visibility.drawn.iter().map(|drawn| NormalMatrix::new(&drawn.placed.transform.matrix3)));
            self.seen.clear();
            self.seen.resize(visibility.buffer.slots.len(), UNSEEN);
            self.seen[BACKGROUND as usize].surface = 0;
            self.queues.push(Packet::default());
            for stamp in 0..STAMPS {
                match visibility.buffer.owners[stamp] {
                    SPLIT => self.add_split(simd, visibility, stamp),
                    owner => self.add_whole(simd, visibility, stamp, owner),
                }
            }
            for mut packet in self.queues.drain(..) {
                if let Some(material) = packet.material {
                    self.queue_of[material as usize] = 0;
                }
                for lane in usize::from(packet.count)..16 {
                    (packet.surfaces[lane], packet.pixels[lane]) = (packet.surfaces[0], packet.pixels[0]);
                    packet.coverage[lane] = 0;
                }
                self.packets.extend((packet.count > 0).then_some(packet));
            }
        })
    }

    #[inline(always)]
    fn add_whole<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>, stamp: usize, slot: i32) {
        let mut seen = self.seen[slot as usize];
        if seen.surface < 0 {
            seen = self.meet(simd, visibility, slot, stamp_corner(stamp).map(|pixel| pixel as f32 + 2.0));
        }
        self.packets.push(Packet {
            surfaces: [seen.surface; 16],
            pixels: std::array::from_fn(|cell| (16 * stamp + cell) as i32),
            coverage: [visibility.buffer.pattern.all(); 16],
            material: self.queues[seen.queue as usize].material,
            is_whole: true,
            count: 16,
        });
    }

    #[inline(always)]
    fn add_split<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>, stamp: usize) {
        let (rows, pattern) = (visibility.buffer.rows(stamp), &visibility.buffer.pattern);
        let mut left = [pattern.all(); 16];
        for (sample, row) in rows.iter().enumerate() {
            // Each pixel's triangle at this sample, if it is new, with all its later samples.
            let (mut coverage, mut fresh, mut unfinished, mut alike) = ([0; 16], 0, false, true);
            for at in parts::<S>() {
                let (slots, mut same) = (I::load(simd, &row.slots, at), I::splat(simd, 1 << sample));
                for (later, other) in rows.iter().enumerate().skip(sample + 1) {
                    same = same | slots.eq(I::load(simd, &other.slots, at)).keep(I::splat(simd, 1 << later));
                }
                let before = I::load(simd, &left, at);
                let after = before & (same ^ -1);
                same.store(&mut coverage, at);
                after.store(&mut left, at);
                fresh |= (before & (1 << sample)).gt(0).bits() << at;
                unfinished |= after.gt(0).any();
                alike &= slots.eq(row.slots[0]).all();
            }
            if sample == 0 && alike && !unfinished {
                return self.add_whole(simd, visibility, stamp, row.slots[0]);
            }
            for cell in set_bits(fresh) {
                let mut seen = self.seen[row.slots[cell] as usize];
                if seen.surface < 0 {
                    let corner = stamp_corner(stamp);
                    let anchor =
                        each!(axis in 2 => (corner[axis] + CELLS[axis][cell]) as f32 + pattern.offsets[axis][sample]);
                    seen = self.meet(simd, visibility, row.slots[cell], anchor);
                }
                let packet = &mut self.queues[seen.queue as usize];
                let lane = usize::from(packet.count & 15);
                (packet.surfaces[lane], packet.pixels[lane]) = (seen.surface, (16 * stamp + cell) as i32);
                packet.coverage[lane] = coverage[cell];
                packet.count += 1;
                if lane == 15 {
                    self.packets.push(*packet);
                    packet.count = 0;
                }
            }
            if !unfinished {
                break;
            }
        }
        self.mixed_stamps.push(stamp as u8);
    }

    /// Makes a surface of a slot, anchored at a point that it covers.
    #[inline(never)]
    fn meet<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>, slot: i32, anchor: [f32; 2]) -> Seen {
        outlined!(simd, {
            let stored = &visibility.buffer.slots[slot as usize];
            let (drawn, triangle) = (&visibility.drawn[stored.drawn as usize], stored.source.1);
            let material = drawn.placed.mesh.material;
            if self.queue_of[material] == 0 {
                self.queue_of[material] = self.queues.len() as u32;
                self.queues.push(Packet { material: Some(material as u32), ..Packet::default() });
            }
            let seen = Seen { surface: self.surfaces.len() as i32, queue: self.queue_of[material] };
            let anchored = drawn.anchor(triangle, anchor).covering(&drawn.window.w);
            let matrix = &self.normal_matrices[stored.drawn as usize];
            let normals =
                if self.materials[material].unlit { None } else { Some(anchored.normals(drawn.placed.mesh, matrix)) };
            self.frames.push(anchored.frame);
            self.surfaces.push(Surface { drawn: stored.drawn as usize, triangle, anchored, normals });
            self.seen[slot as usize] = seen;
            seen
        })
    }
}
