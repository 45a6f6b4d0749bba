//! The way of a pixel through the renderer.

use gigashot_image::{Painter, PixelFormat, PixelsMut, Region, SourceError};
use gigashot_lanes::{Simd, dispatch};

use crate::{
    Pass,
    backdrop::Viewer,
    blend::Stack,
    fragments::Fragments,
    grid::BIN,
    job::{Bin, Job, Purpose},
    light::Lighting,
    resolve::Film,
    shade::{Attributes, Sink, shade},
    visibility::Visibility,
};

/// One thread's scratch memory for every stage of a bin.
pub struct BinPainter<'a> {
    job: &'a Job<'a>,
    visibility: Visibility<'a>,
    fragments: Fragments<'a>,
    attributes: Attributes,
    lighting: Lighting<'a>,
    viewer: Viewer<'a>,
    stack: Stack,
    film: Film,
    /// Of a backdrop: the depth of each opaque pixel, row by row.
    pub depths: Vec<f32>,
    /// The format in which the film holds nothing but the background colour.
    holds_blank: Option<PixelFormat>,
}

impl<'a> BinPainter<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let lighting = Lighting::new(job);
        Self {
            job,
            visibility: Visibility::new(&job.set, &job.projection, job.pattern, job.sight(), job.pens()),
            fragments: Fragments::new(&job.set.programs, lighting.has_exact_shadows()),
            attributes: Attributes::default(),
            lighting,
            viewer: Viewer::default(),
            stack: Stack::default(),
            film: Film::new(job.has_alpha(), job.settings.pass != Pass::Colour),
            depths: Vec::new(),
            holds_blank: None,
        }
    }

    /// The bin at `corner`, developed.
    pub fn render(&mut self, corner: [u32; 2], format: PixelFormat) -> &Film {
        dispatch!(self.job.set.isa, simd => self.render_with(simd, corner, format));
        &self.film
    }

    fn render_with<S: Simd>(&mut self, simd: S, corner: [u32; 2], format: PixelFormat) {
        let job = self.job;
        self.visibility.draw(simd, corner);
        if job.purpose == Purpose::Backdrop {
            self.visibility.look_through_glass();
            self.visibility.buffer.read_depths(simd, &mut self.depths);
        }
        let is_blank = self.visibility.drawn.is_empty() && job.has_plain_background();
        if std::mem::replace(&mut self.holds_blank, is_blank.then_some(format)) == Some(format) && is_blank {
            return;
        }
        self.lighting.start_bin();
        let layers = self.visibility.layers.count();
        self.shade_buffer(simd, corner, (layers > 0).then_some(true));
        for layer in (0..layers).rev() {
            self.visibility.show_layer(layer);
            self.shade_buffer(simd, corner, Some(false));
        }
        if layers > 0 {
            self.stack.resolve(simd, job, &mut self.film);
        }
        self.film.develop(simd, format);
    }

    /// Lights what the visibility buffer holds. In a bin with layers, `is_bottom` tells whether that is the opaque one.
    fn shade_buffer<S: Simd>(&mut self, simd: S, corner: [u32; 2], is_bottom: Option<bool>) {
        self.fragments.collect(simd, &self.visibility);
        let bin = Bin { job: self.job, corner, visibility: &self.visibility, fragments: &self.fragments };
        self.attributes.prepare(simd, bin);
        self.lighting.gather(simd, bin, &self.attributes);
        let sink = match is_bottom {
            Some(is_bottom) => Sink::Stack(self.stack.open(self.job, is_bottom)),
            None => Sink::Film(self.film.clear(&self.fragments)),
        };
        shade(simd, bin, &self.attributes, &self.lighting, &mut self.viewer, sink);
    }
}

impl Painter for BinPainter<'_> {
    fn paint(&mut self, region: Region, target: &mut PixelsMut<'_>) -> Result<(), SourceError> {
        let (format, right, bottom) = (target.format(), region.x + region.width, region.y + region.height);
        for top in (region.y / BIN * BIN..bottom).step_by(BIN as usize) {
            for left in (region.x / BIN * BIN..right).step_by(BIN as usize) {
                let film = self.render([left, top], format);
                let (first, end) = (left.max(region.x), (left + BIN).min(right));
                let bytes =
                    |from: u32| (first - from) as usize * format.bytes()..(end - from) as usize * format.bytes();
                for y in top.max(region.y)..(top + BIN).min(bottom) {
                    let row = &film.row((y - top) as usize)[bytes(left)];
                    target.row((y - region.y) as usize)[bytes(region.x)].copy_from_slice(row);
                }
            }
        }
        Ok(self.job.set.textures.check()?)
    }
}
