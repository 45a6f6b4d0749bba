//! Builds trees top-down with the binned surface-area heuristic (Wald 2007).

use std::ops::Range;

use rayon::prelude::*;

use super::{Bounds, Leaf, Node, partition::partition};

/// Something to be found by its box.
#[derive(Clone, Copy)]
pub struct Item {
    pub bounds: Bounds,
    pub id: u32,
}

/// Below this many items, a task costs more than it saves.
const PARALLEL: usize = 2048;
/// A split is chosen from at most about this many items.
const SAMPLED: usize = 24;
const BUCKETS: usize = 8;

/// How splits are chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// In the middle, which suits items of about one size.
    Quick,
    ByArea,
}

impl Node {
    /// Reorders `items` so that each leaf is a run of at most `capacity` of them. `leaf` turns a run, and its place
    /// among all items, into what the tree stores.
    pub fn build(
        items: &mut [Item],
        (capacity, care): (usize, Care),
        leaf: &(impl Fn(usize, &[Item]) -> Leaf + Sync),
    ) -> (Self, Bounds) {
        let (node, bounds) = build((0, items), (capacity, care), leaf, &mut Vec::new());
        (*node, bounds)
    }
}

fn build(
    (offset, items): (usize, &mut [Item]),
    (capacity, care): (usize, Care),
    leaf: &(impl Fn(usize, &[Item]) -> Leaf + Sync),
    spare: &mut Vec<u32>,
) -> (Box<Node>, Bounds) {
    let parallel = items.len() > PARALLEL;
    let mut rest = items;
    let mut groups = Vec::with_capacity(16);
    for range in divide(rest, (capacity, care), spare) {
        let group;
        (group, rest) = rest.split_at_mut(range.len());
        groups.push((offset + range.start, group));
    }
    let finish = |spare: &mut Vec<u32>, (offset, group): (usize, &mut [Item])| match group {
        [item] => (item.bounds, Err(leaf(offset, std::slice::from_ref(item)))),
        _ if group.len() <= capacity => {
            group.sort_by_cached_key(|item| largest_first(&item.bounds));
            (group.iter().fold(Bounds::EMPTY, |all, item| all.join(item.bounds)), Err(leaf(offset, group)))
        }
        _ => {
            let (node, bounds) = build((offset, group), (capacity, care), leaf, spare);
            (bounds, Ok(node))
        }
    };
    let children: Vec<_> = if parallel {
        *spare = Vec::new();
        groups.into_par_iter().with_max_len(1).map_init(Vec::new, finish).collect()
    } else {
        groups.into_iter().map(|group| finish(spare, group)).collect()
    };
    // Large things first, here and within each leaf: what they shadow need not meet the small ones.
    let mut keys = [i32::MAX; 16];
    for ((key, child), index) in keys.iter_mut().zip(&children).zip(0..) {
        *key = (largest_first(&child.0) >> 1) as i32 & !15 | index;
    }
    let (mut node, mut all) = (Box::<Node>::default(), Bounds::EMPTY);
    for ((bounds, child), key) in children.into_iter().zip(keys) {
        let index = keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize % 16;
        let (centre, half) = (bounds.centre(), bounds.safe_half());
        for axis in 0..3 {
            (node.centre[axis][index], node.half[axis][index]) = (centre[axis], half[axis]);
        }
        match child {
            Ok(inner) => {
                node.first[index] = node.inner.len() as u32;
                node.inner.push(inner);
            }
            Err(leaf) => (node.first[index], node.count[index]) = (leaf.first, leaf.count as u8),
        }
        node.children |= 1 << index;
        all = all.join(bounds);
    }
    (node, all)
}

/// The bits of floats that are not negative are in their order.
fn largest_first(bounds: &Bounds) -> u32 {
    !bounds.area().to_bits()
}

/// Cuts the items into at most 16 runs, in order.
fn divide(items: &mut [Item], (capacity, care): (usize, Care), spare: &mut Vec<u32>) -> Vec<Range<usize>> {
    if capacity == 1 && items.len() <= 16 {
        return (0..items.len()).map(|index| index..index + 1).collect();
    }
    // A run that fills one node is kept whole, or the bottom of the tree would be many near-empty nodes.
    let one_node = if capacity == 1 { 16 } else { 11 * capacity };
    let small_enough = if items.len() <= one_node { capacity } else { one_node };
    let mut runs = Vec::with_capacity(16);
    runs.extend((!items.is_empty()).then_some(0..items.len()));
    while runs.len() < 16 {
        let largest = (0..runs.len()).max_by_key(|&index| runs[index].len());
        let Some(index) = largest.filter(|&index| runs[index].len() > small_enough) else { break };
        let run = runs[index].clone();
        let middle = run.start + split(&mut items[run.clone()], care, spare);
        runs[index].end = middle;
        runs.insert(index + 1, middle..run.end);
    }
    runs
}

/// Reorders two or more items into two and gives the length of the first.
fn split(items: &mut [Item], care: Care, spare: &mut Vec<u32>) -> usize {
    // An odd stride does not fall into step with the rows of a grid.
    let sample = items.iter().step_by((items.len() / SAMPLED) | 1);
    let centres = sample.clone().fold(Bounds::EMPTY, |all, item| all.join(Bounds::point(item.bounds.centre())));
    let sides = each!(axis in 3 => centres.high[axis] - centres.low[axis]);
    let axis = (1..3).fold(0, |longest, axis| if sides[axis] > sides[longest] { axis } else { longest }) % 4;
    let share = if care == Care::Quick { 0.5 } else { best_share(sample, axis, centres) };
    let cut = 2.0 * (centres.low[axis] + share * sides[axis]);
    let mut first = partition(items, spare, |item| item.bounds.low[axis] + item.bounds.high[axis] < cut);
    // A very lopsided split would make the tree deep and its building quadratic.
    if first.min(items.len() - first) <= items.len() / 64 {
        first = items.len() / 2;
        items.select_nth_unstable_by(first, |a, b| {
            a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]).then(a.id.cmp(&b.id))
        });
    }
    first
}

/// How far along an axis of the box around their `centres` it costs least to cut some items apart.
#[inline(always)]
fn best_share<'a>(items: impl Iterator<Item = &'a Item>, axis: usize, centres: Bounds) -> f32 {
    let scale = BUCKETS as f32 / (centres.high[axis] - centres.low[axis]);
    let mut buckets = [(Bounds::EMPTY, 0.0); BUCKETS];
    for item in items {
        let place = (0.5 * (item.bounds.low[axis] + item.bounds.high[axis]) - centres.low[axis]) * scale;
        let bucket = &mut buckets[(place as usize).min(BUCKETS - 1)];
        *bucket = (bucket.0.join(item.bounds), bucket.1 + 1.0);
    }
    let add = |a: (Bounds, f32), b: (Bounds, f32)| (a.0.join(b.0), a.1 + b.1);
    let mut above = buckets;
    for index in (1..BUCKETS - 1).rev() {
        above[index] = add(above[index], above[index + 1]);
    }
    let (mut below, mut best) = (buckets[0], (f32::INFINITY, BUCKETS / 2));
    for index in 1..BUCKETS {
        let cost = below.0.area() * below.1 + above[index].0.area() * above[index].1;
        if cost < best.0 {
            best = (cost, index);
        }
        below = add(below, buckets[index]);
    }
    best.1 as f32 / BUCKETS as f32
}
