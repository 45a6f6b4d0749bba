//! Turns curves into short straight edges.

use glam::{DAffine2, DVec2};
use ttf_parser::OutlineBuilder;

use crate::Point;

pub struct Pen {
    to_pixel: DAffine2,
    at: DVec2,
    pub loops: Vec<Vec<Point>>,
    /// In all the loops.
    pub corners: usize,
}

impl Pen {
    /// How many pixels an edge may stray from its curve.
    const TOLERANCE: f64 = 0.02;

    pub fn new(to_pixel: DAffine2) -> Self {
        Self { to_pixel, at: to_pixel.translation, loops: Vec::new(), corners: 0 }
    }

    fn place(&self, x: f32, y: f32) -> DVec2 {
        self.to_pixel.transform_point2(DVec2::new(x.into(), y.into()))
    }

    fn draw_to(&mut self, point: DVec2) {
        (self.at, self.corners) = (point, self.corners + 1);
        self.loops.last_mut().expect("an outline starts with a move").push(point.into());
    }

    /// Draws the Bézier curve with these control points, the first of which is where the pen is.
    fn bend<const N: usize>(&mut self, controls: [DVec2; N]) {
        // A curve strays from its chord by at most an eighth of its second derivative, and by 1/n² of that in n steps.
        let bend = controls.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).length()).fold(0.0, f64::max);
        let steps = (bend * ((N - 1) * (N - 2)) as f64 / (8.0 * Self::TOLERANCE)).sqrt().ceil().min(4096.0);
        for step in 1..steps as u32 {
            let mut points = controls;
            for at in (1..N).rev().flat_map(|count| 0..count) {
                points[at] = points[at].lerp(points[at + 1], f64::from(step) / steps);
            }
            self.draw_to(points[0]);
        }
        self.draw_to(controls[N - 1]);
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.loops.push(Vec::new());
        self.line_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.draw_to(self.place(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.bend([self.at, self.place(control_x, control_y), self.place(x, y)]);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.bend([self.at, self.place(first_x, first_y), self.place(second_x, second_y), self.place(x, y)]);
    }

    fn close(&mut self) {}
}
