//! The floors of a level, and which heights each image shows and serves.

use std::collections::BTreeMap;

use super::{
    Floors, MapOptions,
    frame::Frame,
    options::MOST_FLOORS,
    roofs,
    triangles::{survey, upward_area},
};
use crate::subject::Subject;

/// Level area is summed in slices, this many to a head's height.
const SLICES: f64 = 8.0;
/// A storey has at least this share of the largest one's area.
const LEAST_AREA: f64 = 0.1;
/// Storeys are more than this many head heights apart: just room to stand.
const LEAST_GAP: f64 = 0.9;

/// One image of a map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Storey {
    /// The height of its floor, if the map has floors.
    pub floor: Option<f64>,
    /// Where it is cut: a height or, from a side, a coordinate along the line of sight. A plane is cut at 0.
    pub cut: Option<f64>,
    /// The least height that it serves.
    pub min: Option<f64>,
    /// The height at which the next one takes over.
    pub max: Option<f64>,
}

/// At least one, sorted upward.
pub(super) fn storeys(subject: &Subject, frame: &Frame, options: &MapOptions) -> Vec<Storey> {
    let head = options.head();
    let mut floors = match &options.floors {
        None => return vec![Storey { cut: options.cut.or(options.slab.map(|_| 0.0)), ..Storey::default() }],
        Some(Floors::Auto) => find_floors(subject, frame, head),
        Some(Floors::At(heights)) => heights.clone(),
    };
    floors.sort_by(f64::total_cmp);
    floors.dedup();
    let mut min = None;
    let storey = |(index, &floor): (usize, &f64)| {
        let next = floors.get(index + 1);
        let cut = next.map_or(floor + head, |next| (floor + head).min(next - 0.1 * (next - floor)));
        // Whoever jumps stays on their floor; whoever is half a head's height from the next is on that.
        let max = next.map(|next| cut.max(next - head / 2.0));
        Storey { floor: Some(floor), cut: Some(cut), min: std::mem::replace(&mut min, max), max }
    };
    floors.iter().enumerate().map(storey).collect()
}

/// The heights with the most level area, about a head's height or more apart, short of the roofs.
fn find_floors(subject: &Subject, frame: &Frame, head: f64) -> Vec<f64> {
    /// For each slice, its area in pixels, and the area and height of its largest triangle.
    type Slices = BTreeMap<i64, [f64; 3]>;
    let add = |slices: &mut Slices, slice: i64, [area, largest, height]: [f64; 3]| {
        let sum = slices.entry(slice).or_default();
        *sum = if largest > sum[1] { [sum[0] + area, largest, height] } else { [sum[0] + area, sum[1], sum[2]] };
    };
    let runs =
        survey(subject, frame, [f64::NEG_INFINITY, f64::INFINITY], |slices: &mut Slices, triangle @ [a, b, c]| {
            let (area, rise) = (upward_area(triangle) / 2.0, a.z.max(b.z).max(c.z) - a.z.min(b.z).min(c.z));
            if area > 0.0 && rise < 0.2 * area.sqrt() * frame.resolution {
                let height = a.z + ((b.z - a.z) + (c.z - a.z)) / 3.0;
                add(slices, (height * SLICES / head).round() as i64, [area, area, height]);
            }
        });
    let mut slices = Slices::new();
    runs.into_iter().flat_map(|(_, run)| run).for_each(|(slice, sum)| add(&mut slices, slice, sum));

    // A floor may straddle slices, so each counts its neighbours too; of equals, the one with the most itself wins.
    let around = |slice: i64| {
        slices.range(slice.saturating_sub(1)..=slice.saturating_add(1)).map(|(_, sum)| sum[0]).sum::<f64>()
    };
    let mut peaks: Vec<_> = slices.iter().map(|(&slice, &[own, _, height])| (around(slice) + own, height)).collect();
    peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut floors: Vec<(f64, f64)> = Vec::new();
    for &(area, height) in peaks.iter().take_while(|(area, _)| *area >= LEAST_AREA * peaks[0].0) {
        if floors.len() < MOST_FLOORS && floors.iter().all(|floor| (floor.1 - height).abs() > LEAST_GAP * head) {
            floors.push((area, height));
        }
    }
    floors.sort_by(|a, b| a.1.total_cmp(&b.1));
    floors.truncate(roofs::floors_below(subject, frame, &floors, head));
    // To a thousandth of a head's height, so that they read as they were modelled.
    let decimals = (3.0 - libm::log10(head)).ceil().max(0.0) as usize;
    let tidy = |height: f64| format!("{height:.decimals$}").parse().unwrap_or(height) + 0.0;
    if floors.is_empty() {
        vec![frame.heights[0]]
    } else {
        floors.into_iter().map(|(_, height)| tidy(height)).collect()
    }
}
