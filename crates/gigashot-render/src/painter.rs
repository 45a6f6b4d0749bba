//! The way of a pixel through the renderer.

use gigashot_image::{Painter, PixelFormat, PixelsMut, Region, SourceError};
use gigashot_lanes::{Simd, dispatch, prefetch};

use crate::{
    Pass,
    blend::Stack,
    fragments::Fragments,
    grid::BIN,
    job::{Bin, Job, Purpose},
    light::Lighting,
    material::Program,
    resolve::Film,
    shade::{Attributes, Shader, Sink},
    visibility::Visibility,
    wash::{LEAST_STAMPS, Washes},
};

/// One thread's scratch memory for every stage of a bin.
pub struct BinPainter<'a> {
    job: &'a Job<'a>,
    visibility: Visibility<'a>,
    fragments: Fragments<'a>,
    attributes: Attributes,
    lighting: Lighting<'a>,
    shader: Shader<'a>,
    washes: Washes,
    stack: Stack,
    film: Film,
    /// Of a backdrop: the depth of each opaque pixel, row by row.
    pub depths: Vec<f32>,
    may_have_sheets: bool,
    /// The format in which the film holds nothing but the background colour.
    holds_blank: Option<PixelFormat>,
}

/// The rows that a bin will be copied to. They are brought into the cache between its stages, since all at once would
/// mean waiting for them.
struct Targets<'a>(&'a [&'a [u8]]);

impl Targets<'_> {
    #[inline(always)]
    fn warm_some(&mut self) {
        for row in self.0.split_off(..self.0.len().min(8)).unwrap_or_default() {
            (0..row.len() + 63).step_by(64).for_each(|at| prefetch(row, at.min(row.len().saturating_sub(1))));
        }
    }
}

impl<'a> BinPainter<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let (lighting, pens) = (Lighting::new(job), job.pens());
        let is_bare = job.purpose == Purpose::Picture && pens.is_none() && job.set.ground.is_none();
        let mut visibility = Visibility::new(&job.set, &job.projection, job.pattern, job.sight(), pens);
        // The meter's picture has too few bins to share among threads.
        visibility.is_one_block = job.purpose == Purpose::Meter;
        Self {
            job,
            visibility,
            fragments: Fragments::of_job(job),
            attributes: Attributes::default(),
            lighting,
            shader: Shader::default(),
            washes: Washes::default(),
            stack: Stack::default(),
            film: Film::new(job.has_alpha(), job.settings.pass != Pass::Colour),
            depths: Vec::new(),
            may_have_sheets: is_bare && job.set.programs.iter().any(Program::may_fill_bins),
            holds_blank: None,
        }
    }

    /// The bin at `corner`, developed.
    pub fn render(&mut self, corner: [u32; 2], format: PixelFormat) -> &Film {
        self.render_for(corner, format, &[])
    }

    /// The same, for copying into these rows.
    fn render_for(&mut self, corner: [u32; 2], format: PixelFormat, targets: &[&[u8]]) -> &Film {
        dispatch!(self.job.set.isa, simd => self.render_with(simd, corner, format, &mut Targets(targets)));
        &self.film
    }

    fn render_with<S: Simd>(&mut self, simd: S, corner: [u32; 2], format: PixelFormat, targets: &mut Targets<'_>) {
        let job = self.job;
        targets.warm_some();
        let is_sheet = self.may_have_sheets && self.visibility.draw_sheet(simd, corner);
        if !is_sheet {
            self.visibility.draw(simd, corner);
        }
        if job.purpose == Purpose::Backdrop {
            self.visibility.look_through_glass();
            self.visibility.buffer.read_depths(simd, &mut self.depths);
        }
        let is_blank = self.visibility.drawn.is_empty() && job.has_plain_background();
        if std::mem::replace(&mut self.holds_blank, is_blank.then_some(format)) == Some(format) && is_blank {
            return;
        }
        targets.warm_some();
        self.lighting.start_bin();
        let layers = self.visibility.layers.count();
        self.fragments.start(&self.visibility);
        if format.depth() == 1 && job.purpose == Purpose::Picture {
            self.fragments.allow_swatches(&self.visibility);
        }
        if is_sheet {
            self.fragments.pack_sheet(simd, &self.visibility);
        } else if layers == 0 && format.depth() == 1 && Washes::suit(job) {
            self.find_washes(simd, corner);
        }
        targets.warm_some();
        self.shade_buffer(simd, corner, (layers > 0).then_some(true), targets);
        for layer in (0..layers).rev() {
            self.visibility.show_layer(layer);
            self.fragments.start(&self.visibility);
            self.shade_buffer(simd, corner, Some(false), targets);
        }
        if layers > 0 {
            self.stack.resolve(simd, job, &mut self.film);
        }
        targets.warm_some();
        self.film.develop(simd, format);
    }

    /// Lights what the visibility buffer holds. In a bin with layers, `is_bottom` tells whether that is the opaque one.
    fn shade_buffer<S: Simd>(&mut self, simd: S, corner: [u32; 2], is_bottom: Option<bool>, targets: &mut Targets<'_>) {
        // Those that were tried for washes.
        let prepared = self.fragments.surfaces.len();
        self.fragments.pack(simd, &self.visibility);
        let bin = Bin { job: self.job, corner, visibility: &self.visibility, fragments: &self.fragments };
        targets.warm_some();
        self.attributes.prepare(simd, bin, prepared);
        targets.warm_some();
        self.lighting.gather(simd, bin, &self.attributes);
        targets.warm_some();
        let sink = match is_bottom {
            Some(is_bottom) => Sink::Stack(self.stack.open(self.job, is_bottom)),
            None => Sink::Film(self.film.clear(&self.fragments)),
        };
        // A layer has no background.
        let queues = self.fragments.queues()[usize::from(is_bottom == Some(false))..].iter();
        let mut queues = queues.map(|queue| (queue.material, &queue.packets[..]));
        self.shader.shade(simd, (bin, &self.attributes, &self.lighting), &mut queues, sink);
        targets.warm_some();
        if !self.fragments.tracts.claimed.is_empty() {
            self.washes.paint(simd, bin, self.lighting.darkness.first(), &mut self.film);
        }
    }

    /// Claims the tracts that can be washed.
    fn find_washes<S: Simd>(&mut self, simd: S, corner: [u32; 2]) {
        self.fragments.find_tracts(simd, &self.visibility, LEAST_STAMPS, &mut self.washes.waiting);
        if self.washes.waiting.is_empty() {
            return;
        }
        let bin = Bin { job: self.job, corner, visibility: &self.visibility, fragments: &self.fragments };
        self.attributes.prepare(simd, bin, 0);
        self.lighting.gather_ambient(simd, bin, &self.attributes);
        while !self.washes.waiting.is_empty() {
            let bin = Bin { job: self.job, corner, visibility: &self.visibility, fragments: &self.fragments };
            {
                let (mut queues, trials) = self.washes.open_trials(simd, bin, &self.attributes);
                self.shader.shade(simd, (bin, &self.attributes, &self.lighting), &mut queues, Sink::Trials(trials));
            }
            self.washes.judge(simd, &mut self.fragments.tracts);
        }
    }
}

impl Painter for BinPainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let (format, right, bottom) = (target.format(), region.x + region.width, region.y + region.height);
        for top in (region.y / BIN * BIN..bottom).step_by(BIN as usize) {
            for left in (region.x / BIN * BIN..right).step_by(BIN as usize) {
                let (first, end) = (left.max(region.x), (left + BIN).min(right));
                let bytes =
                    |from: u32| (first - from) as usize * format.bytes()..(end - from) as usize * format.bytes();
                let (rows, mut targets) = (top.max(region.y)..(top + BIN).min(bottom), [&[][..]; BIN as usize]);
                for (part, row) in targets.iter_mut().zip(target.rows().skip((rows.start - region.y) as usize)) {
                    *part = &row[bytes(region.x)];
                }
                let (isa, film) = (self.job.set.isa, self.render_for([left, top], format, &targets[..rows.len()]));
                dispatch!(isa, simd => for y in rows {
                    let out = &mut target.row((y - region.y) as usize)[bytes(region.x)];
                    film.copy_row(simd, format, ((y - top) as usize, bytes(left)), out);
                });
            }
        }
        Ok(self.job.set.textures.check()?)
    }
}
