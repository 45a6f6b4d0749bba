//! The LAS and LAZ importer.

mod colours;
mod compressed;
mod header;

use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use self::header::Header;
use crate::{
    Array, Scene, Transform, Up,
    anchor::{Anchors, offset},
    error::{Result, intact, require},
    files::SideFiles,
    import::{Attribute, Import, Positions, Soup},
    limits,
    mesh::CHUNK,
};

/// Points that span no more than this many of the file's steps keep a quarter of a step as `f32` offsets.
const NARROW: f64 = (1 << 23) as f64;

/// Some records that can be read by themselves.
struct Run {
    bytes: Range<usize>,
    count: usize,
}

/// A record's coordinates, in the file's steps.
type Place = [i32; 3];
/// Its red, green, blue and intensity.
type Shade = [u16; 4];

pub(crate) fn import(file: Array<u8>, files: SideFiles) -> Result<Scene> {
    let header = Header::read(&file)?;
    let (places, shades) = read(&file, &header)?;
    let colours = Attribute { values: colours::of(shades), indices: None };
    let (positions, origin) = positions(places, &header)?;
    let mut import = Import::new(files);
    let node = import.scene.add_node(import.files.scene_name(), None, Transform::at(origin.into()))?;
    import.place(Soup { positions, colours, ..Soup::default() }, &[(node, None)])?;
    import.scene.set_convention(Some(Up::Z), header.unit)?;
    import.finish(file)
}

/// Every point but those that are marked as withheld, which is how a point is deleted.
fn read(file: &[u8], header: &Header) -> Result<(Vec<Place>, Vec<Shade>)> {
    let count = header.count;
    let most =
        (limits::UNPACKED_BYTES + limits::UNPACKED_PER_BYTE * file.len() as u64) / size_of::<(Place, Shade)>() as u64;
    let runs = match &header.compression {
        Some(compression) => compression.runs(file, header)?,
        None => plain_runs(file, header)?,
    };
    require!(count <= most.min(u32::MAX.into()), "it holds {count} points, which is too many for one file; tile it");
    let (mut places, mut shades) = (vec![Place::default(); count as usize], vec![Shade::default(); count as usize]);
    let (mut left, mut tasks) = ((&mut places[..], &mut shades[..]), Vec::with_capacity(runs.len()));
    for run in &runs {
        let (places, shades) = (left.0.split_at_mut(run.count), left.1.split_at_mut(run.count));
        left = (places.1, shades.1);
        tasks.push((run, places.0, shades.0));
    }
    let read_run = |(run, places, shades): (&Run, &mut [Place], &mut [Shade])| {
        let (bytes, mut kept) = (&file[run.bytes.clone()], 0);
        let mut keep = |record: &[u8]| {
            (places[kept], shades[kept]) = header.layout.point(record);
            kept += usize::from(!header.layout.is_withheld(record));
        };
        match &header.compression {
            Some(compression) => compression.unpack(bytes, run.count, &mut keep)?,
            None => bytes.chunks_exact(header.layout.length).for_each(keep),
        }
        Ok(kept)
    };
    // Collected before the first error is taken, so that it is the same one on every run.
    let kept: Vec<Result<usize>> = tasks.into_par_iter().map(read_run).collect();
    let (mut from, mut end) = (0, 0);
    for (run, kept) in runs.iter().zip(kept) {
        let kept = kept?;
        if from != end {
            places.copy_within(from..from + kept, end);
            shades.copy_within(from..from + kept, end);
        }
        (from, end) = (from + run.count, end + kept);
    }
    places.truncate(end);
    shades.truncate(end);
    Ok((places, shades))
}

fn plain_runs(file: &[u8], header: &Header) -> Result<Vec<Run>> {
    let (length, count) = (header.layout.length, header.count);
    let room = (file.len() - header.start) / length;
    intact!(count <= room as u64, "the header promises {count} points, but there are only {room}");
    let run = |first: usize| {
        let (start, count) = (header.start + first * length, CHUNK.min(count as usize - first));
        Run { bytes: start..start + count * length, count }
    };
    Ok((0..count as usize).step_by(CHUNK).map(run).collect())
}

/// The points, and the place that they are measured from.
fn positions(places: Vec<Place>, header: &Header) -> Result<(Positions, DVec3)> {
    let steps = |place: Place| DVec3::from(place.map(f64::from));
    let world = |place: Place| steps(place) * header.scale + header.offset;
    let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let around = |run: &[Place]| run.iter().map(|&place| [steps(place); 2]).reduce(union);
    // The header's own bounds are often stale.
    let [low, high] = places.par_chunks(CHUNK).filter_map(around).reduce_with(union).unwrap_or_default();
    let [first, last] = [low, high].map(|end| end * header.scale + header.offset);
    let centre = Anchors::new(first.min(last), first.max(last))?.centre;
    if (high - low).max_element() > NARROW {
        let wide = places.into_par_iter().with_min_len(CHUNK).map(|place| world(place).into());
        return Ok((Positions::Wide(wide.collect()), DVec3::ZERO));
    }
    let mut narrow: Vec<[f32; 3]> = bytemuck::cast_vec(places);
    narrow.par_iter_mut().with_min_len(CHUNK).for_each(|at| *at = offset(world(bytemuck::cast(*at)).into(), centre));
    Ok((Positions::Narrow(narrow), centre))
}
