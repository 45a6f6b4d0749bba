//! Turns the visibility buffer into fragments, one for each pixel and triangle, in packets of one material.

mod gentle;
mod packet;
mod sheets;
mod surfaces;
mod tracts;

use gigashot_lanes::{I, Simd, outlined};
pub use packet::{Layout, Packet};
pub use surfaces::Surface;
pub use tracts::{Tract, Tracts};

use self::surfaces::{Met, Seen, UNSEEN};
use crate::{
    grid::{CELLS, STAMPS, Sixteen, set_bits},
    job::{Job, Set},
    material::Table,
    projection::Projection,
    surface::NormalMatrix,
    visibility::{BACKGROUND, Drawn, Row, SPLIT, Visibility},
};

/// The packets of one material: those of its swatches, or the others.
#[derive(Default)]
pub struct Queue {
    /// `None` for the background.
    pub material: Option<usize>,
    pub packets: Vec<Packet>,
    filling: Packet,
}

/// One thread's state for this stage, and its result for the last bin.
pub struct Fragments<'a> {
    set: &'a Set<'a>,
    /// The stamps that have no whole packet.
    pub mixed_stamps: Vec<u8>,
    pub surfaces: Vec<Surface>,
    pub tracts: Tracts,
    /// Each surface's [`crate::surface::Anchored::frame`], packed for lanes to read.
    pub frames: Vec<[f32; 4]>,
    /// For each surface and block, a bit for each stamp in which it shows, sheets apart; empty unless shadows need it.
    pub stamps: Vec<Sixteen<u16>>,
    has_shadows: bool,
    /// Whether some packet is of a sheet that faces a sun.
    pub has_sunlit_sheets: bool,
    /// For each drawn instance.
    pub normal_matrices: Vec<NormalMatrix>,
    /// Likewise, if it may have swatches.
    tables: Vec<Option<&'a Table>>,
    sheets: sheets::Sheets,
    seen: Vec<Seen>,
    met: Vec<Met>,
    /// For the background, and for each material in the order met; then spares.
    queues: Vec<Queue>,
    queue_count: usize,
    /// Each material's queues, or zero.
    queue_of: Vec<[u32; 2]>,
}

impl<'a> Fragments<'a> {
    pub fn new(set: &'a Set<'a>, projection: &Projection, has_shadows: bool) -> Self {
        let (mixed_stamps, surfaces, frames, stamps, normal_matrices, seen) = Default::default();
        let (queues, queue_of) = (vec![Queue::default()], vec![[0; 2]; set.programs.len()]);
        Self {
            set,
            mixed_stamps,
            surfaces,
            tracts: Tracts::default(),
            frames,
            stamps,
            has_shadows,
            has_sunlit_sheets: false,
            normal_matrices,
            tables: Vec::new(),
            sheets: sheets::Sheets::new(projection),
            seen,
            met: Vec::new(),
            queues,
            queue_count: 1,
            queue_of,
        }
    }

    /// For a job's own picture, in which lit meshes may make sheets too.
    pub fn of_job(job: &'a Job<'a>) -> Self {
        let suns = Vec::from_iter(job.hard_suns().iter().map(|sun| sun.direction));
        let mut fragments = Self::new(&job.set, &job.projection, !suns.is_empty());
        fragments.sheets.gentle =
            (job.pattern.count > 1 && !job.traces_from_samples()).then(|| gentle::Gentle::new(suns));
        fragments
    }

    /// The background's packets, and then each material's.
    pub fn queues(&self) -> &[Queue] {
        &self.queues[..self.queue_count]
    }

    pub fn start(&mut self, visibility: &Visibility<'_>) {
        self.tracts.clear();
        self.has_sunlit_sheets = false;
        self.mixed_stamps.clear();
        self.surfaces.clear();
        self.frames.clear();
        self.stamps.clear();
        self.normal_matrices.clear();
        self.normal_matrices
            .extend(visibility.drawn.iter().map(|drawn| NormalMatrix::new(&drawn.placed.transform.matrix3)));
        self.tables.clear();
        self.seen.clear();
        self.seen.resize(visibility.buffer.slots.len(), UNSEEN);
        self.seen[BACKGROUND as usize].surface = i32::MAX;
        self.queues[0].packets.clear();
        self.queue_count = 1;
    }

    /// Lets the surfaces that are met from now on be swatches.
    pub fn allow_swatches(&mut self, visibility: &Visibility<'_>) {
        let Set { swatches, stage, .. } = self.set;
        let table = |drawn: &Drawn<'_>| swatches.of(stage.scene(), &drawn.placed).filter(|_| drawn.stroke.is_none());
        self.tables.extend(visibility.drawn.iter().map(table));
        if self.tables.iter().any(Option::is_some) {
            for slot in &visibility.buffer.slots[1..] {
                self.tables[slot.drawn as usize].iter().for_each(|table| table.prefetch(slot.source.1, slot.fourth));
            }
        }
    }

    /// Packs all but the claimed tracts.
    #[inline(never)]
    pub fn pack<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>) {
        outlined!(simd, {
            if self.tracts.filled == [u16::MAX; 16] {
                return;
            }
            self.sheets.find(visibility, &self.set.programs);
            for block in 0..16 {
                for stamp in set_bits((!self.tracts.filled[block]).into()).map(|cell| 16 * block + cell) {
                    match visibility.buffer.owners[stamp] {
                        SPLIT => with_samples!(count = visibility.buffer.pattern.count => {
                            self.add_split(simd, visibility, stamp, &visibility.buffer.rows(stamp)[..count]);
                        }),
                        owner => self.add_whole(visibility, stamp, owner),
                    }
                }
            }
        });
        self.solve(simd, visibility);
        for Queue { material, packets, filling } in &mut self.queues[..self.queue_count] {
            if let Some(material) = *material {
                self.queue_of[material] = [0; 2];
            }
            let count = usize::from(std::mem::take(&mut filling.count));
            for lane in count..16 {
                (filling.surfaces[lane], filling.pixels[lane], filling.coverage[lane]) =
                    (filling.surfaces[0], filling.pixels[0], 0);
            }
            packets.extend((count > 0).then_some(*filling));
        }
    }

    /// Packs a bin that was drawn as a sheet, which leaves [`Self::pack`] no stamps.
    #[inline(never)]
    pub fn pack_sheet<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>) {
        let (queue, all) =
            (self.queue(visibility.drawn[0].placed.mesh.material, false), [visibility.buffer.pattern.all(); 16]);
        let sheet = &visibility.sheet;
        self.met.extend(sheet.triangles.iter().map(|&(triangle, anchor)| Met {
            slot: BACKGROUND,
            drawn: 0,
            triangle,
            fourth: None,
            swatch: None,
            anchor,
        }));
        self.stamps.resize(if self.has_shadows { self.met.len() } else { 0 }, [0; 16]);
        self.tracts.filled = [u16::MAX; 16];
        outlined!(
            simd,
            for stamp in 0..STAMPS {
                let packet = Packet::of_stamp(stamp, Layout::Whole, sheet.indices(simd, stamp), all);
                self.queues[queue as usize].packets.push(packet);
            }
        )
    }

    #[inline(always)]
    fn add_whole(&mut self, visibility: &Visibility<'_>, stamp: usize, slot: i32) {
        let seen = self.see(visibility, slot, stamp, || [2.0; 2]);
        let packet = Packet::of_surface(stamp, Layout::Whole, seen.surface, [visibility.buffer.pattern.all(); 16]);
        self.queues[seen.queue as usize].packets.push(packet);
    }

    #[inline(always)]
    fn add_split<S: Simd>(&mut self, simd: S, visibility: &Visibility<'_>, stamp: usize, rows: &[Row]) {
        let pattern = &visibility.buffer.pattern;
        let (mut left, taken) = (I::splat(simd, pattern.all()), self.tracts.taken(simd, stamp));
        if let Some(taken) = taken {
            left = left ^ taken;
            if !left.gt(0).any() {
                return self.mixed_stamps.push(stamp as u8);
            }
        }
        if taken.is_none()
            && let Some(takes_shadows) = self.sheets.fill(simd, stamp, rows)
        {
            let (surfaces, [queue, _]) = self.see_first_samples(simd, visibility, stamp, false);
            let mut packet = Packet::of_stamp(stamp, Layout::Whole, surfaces, [pattern.all(); 16]);
            (packet.is_sunlit_sheet, self.has_sunlit_sheets) = (takes_shadows, self.has_sunlit_sheets | takes_shadows);
            return self.queues[queue as usize].packets.push(packet);
        }
        for (sample, row) in rows.iter().enumerate() {
            // Each pixel's triangle at this sample, if it is new, with all its later samples.
            let (slots, mut same) = (I::new(simd, row.slots), I::splat(simd, 1 << sample));
            for (later, other) in rows.iter().enumerate().skip(sample + 1) {
                same = same | slots.eq(I::new(simd, other.slots)).keep(I::splat(simd, 1 << later));
            }
            let (coverage, mut fresh) = (same.array(), (left & (1 << sample)).gt(0).bits());
            left = left & (same ^ -1);
            let unfinished = left.gt(0).any();
            let is_first = sample == 0 && taken.is_none();
            if is_first && !unfinished && slots.eq(row.slots[0]).all() {
                return self.add_whole(visibility, stamp, row.slots[0]);
            }
            let anchor = |cell: usize| each!(axis in 2 => CELLS[axis][cell] as f32 + pattern.offsets[axis][sample]);
            if is_first {
                // Every pixel has a first fragment. If those are of one material they make a packet as they lie.
                let (surfaces, queues) = self.see_first_samples(simd, visibility, stamp, true);
                if queues[0] == queues[1] {
                    let packet = Packet::of_stamp(stamp, Layout::Stamp, surfaces, coverage);
                    self.queues[queues[0] as usize].packets.push(packet);
                    fresh = 0;
                }
            }
            for cell in set_bits(fresh) {
                let seen = self.see(visibility, row.slots[cell], stamp, || anchor(cell));
                let Queue { packets, filling: packet, .. } = &mut self.queues[seen.queue as usize];
                let lane = usize::from(packet.count & 15);
                (packet.surfaces[lane], packet.pixels[lane]) = (seen.surface, (16 * stamp + cell) as i32);
                packet.coverage[lane] = coverage[cell];
                packet.count += 1;
                if lane == 15 {
                    packets.push(*packet);
                    packet.count = 0;
                }
            }
            if !unfinished {
                break;
            }
        }
        self.mixed_stamps.push(stamp as u8);
    }

    /// The surface at the first sample of each pixel of a split stamp, and the least and greatest of their queues.
    /// Unless it `is_noted`, the stamp is not among those of these surfaces.
    #[inline(always)]
    fn see_first_samples<S: Simd>(
        &mut self,
        simd: S,
        visibility: &Visibility<'_>,
        stamp: usize,
        is_noted: bool,
    ) -> (I<S>, [u32; 2]) {
        let (row, offsets) = (&visibility.buffer.rows(stamp)[0], &visibility.buffer.pattern.offsets);
        let slots = I::new(simd, row.slots);
        let (mut surfaces, mut queues, mut unseen) = (slots, [u32::MAX, 0], 0xFFFF);
        while let Some(cell) = set_bits(unseen).next() {
            let anchor = || each!(axis in 2 => CELLS[axis][cell] as f32 + offsets[axis][0]);
            let (seen, same) = (self.find(visibility, row.slots[cell], stamp, anchor), slots.eq(row.slots[cell]));
            if is_noted {
                self.note(seen, stamp);
            }
            (surfaces, unseen) = (same.select(I::splat(simd, seen.surface), surfaces), unseen & !same.bits());
            queues = [queues[0].min(seen.queue), queues[1].max(seen.queue)];
        }
        (surfaces, queues)
    }
}
