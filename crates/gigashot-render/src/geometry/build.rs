//! Builds trees top-down with the binned surface-area heuristic (Wald 2007).

use std::ops::Range;

use rayon::prelude::*;

use super::{Bounds, Leaf, Node};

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

impl Node {
    /// Reorders `items` so that each leaf is a run of at most `capacity` of them. `leaf` turns a run, and its place
    /// among all items, into what the tree stores.
    pub fn build(
        items: &mut [Item],
        capacity: usize,
        leaf: &(impl Fn(usize, &[Item]) -> Leaf + Sync),
    ) -> (Self, Bounds) {
        build(items, 0, capacity, leaf)
    }
}

fn build(
    items: &mut [Item],
    offset: usize,
    capacity: usize,
    leaf: &(impl Fn(usize, &[Item]) -> Leaf + Sync),
) -> (Node, Bounds) {
    let parallel = items.len() > PARALLEL;
    let mut rest = items;
    let mut groups = Vec::with_capacity(16);
    for range in divide(rest, capacity) {
        let group;
        (group, rest) = rest.split_at_mut(range.len());
        groups.push((offset + range.start, group));
    }
    let finish = |(offset, group): (usize, &mut [Item])| {
        if group.len() <= capacity {
            group.sort_by_cached_key(|item| largest_first(&item.bounds));
            (Err(leaf(offset, group)), group.iter().fold(Bounds::EMPTY, |all, item| all.join(item.bounds)))
        } else {
            let (node, bounds) = build(group, offset, capacity, leaf);
            (Ok(Box::new(node)), bounds)
        }
    };
    let mut children: Vec<_> =
        if parallel { groups.into_par_iter().map(finish).collect() } else { groups.into_iter().map(finish).collect() };
    // Large things first, here and within each leaf: what they shadow need not meet the small ones.
    children.sort_by_cached_key(|child| largest_first(&child.1));
    let (mut node, mut all) = (Node::default(), Bounds::EMPTY);
    for (index, (child, bounds)) in children.into_iter().enumerate() {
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
fn divide(items: &mut [Item], capacity: usize) -> Vec<Range<usize>> {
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
        let middle = run.start + split(&mut items[run.clone()]);
        runs[index].end = middle;
        runs.insert(index + 1, middle..run.end);
    }
    runs
}

/// Reorders two or more items into two and gives the length of the first.
fn split(items: &mut [Item]) -> usize {
    // An odd stride does not fall into step with the rows of a grid.
    let sample = || items.iter().step_by((items.len() / SAMPLED) | 1);
    let centres = sample().fold(Bounds::EMPTY, |all, item| all.join(Bounds::point(item.bounds.centre())));
    let sides = each!(axis in 3 => centres.high[axis] - centres.low[axis]);
    let axis = (1..3).fold(0, |longest, axis| if sides[axis] > sides[longest] { axis } else { longest });
    let scale = BUCKETS as f32 / sides[axis];
    let place = |item: &Item| (0.5 * (item.bounds.low[axis] + item.bounds.high[axis]) - centres.low[axis]) * scale;

    let mut buckets = [(Bounds::EMPTY, 0.0); BUCKETS];
    for item in sample() {
        let bucket = &mut buckets[(place(item) as usize).min(BUCKETS - 1)];
        *bucket = (bucket.0.join(item.bounds), bucket.1 + 1.0);
    }
    let add = |a: (Bounds, f32), b: (Bounds, f32)| (a.0.join(b.0), a.1 + b.1);
    let mut above = buckets;
    for index in (1..BUCKETS - 1).rev() {
        above[index] = add(above[index], above[index + 1]);
    }
    let (mut below, mut best) = (buckets[0], (f32::INFINITY, 0.5 * BUCKETS as f32));
    for index in 1..BUCKETS {
        let cost = below.0.area() * below.1 + above[index].0.area() * above[index].1;
        if cost < best.0 {
            best = (cost, index as f32);
        }
        below = add(below, buckets[index]);
    }

    let (cut, side) = (2.0 * centres.low[axis] + 2.0 * best.1 / scale, axis % 4);
    let mut first = partition(items, |item| item.bounds.low[side] + item.bounds.high[side] < cut);
    // A very lopsided split would make the tree deep and its building quadratic.
    if first.min(items.len() - first) <= items.len() / 64 {
        first = items.len() / 2;
        items.select_nth_unstable_by(first, |a, b| {
            a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]).then(a.id.cmp(&b.id))
        });
    }
    first
}

/// Moves the items that pass to the front, and counts them. Hoare's way, which moves nothing that is in order.
#[inline(always)]
fn partition(items: &mut [Item], passes: impl Fn(&Item) -> bool) -> usize {
    let (mut first, mut end) = (0, items.len());
    loop {
        first += items[first..end].iter().position(|item| !passes(item)).unwrap_or(end - first);
        let Some(last) = items[first..end].iter().rposition(&passes) else { return first };
        items.swap(first, first + last);
        (first, end) = (first + 1, first + last);
    }
}
