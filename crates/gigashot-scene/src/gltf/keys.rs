//! An animation's keys, read at one time.

use glam::{DQuat, DVec4};

use super::{accessor::Accessors, schema::Keys};
use crate::error::{Result, intact};

/// The time of the last key.
pub fn end(accessors: &Accessors, keys: &Keys) -> Option<f32> {
    accessors.numbers(keys.input).ok()?.last().copied()
}

/// The numbers at `time`. Before the first key and after the last, they hold still.
pub fn sample(accessors: &Accessors, keys: &Keys, time: f64, is_rotation: bool) -> Result<Vec<f64>> {
    let (times, values) = (accessors.numbers(keys.input)?, accessors.numbers(keys.output)?);
    let is_cubic = keys.interpolation == "CUBICSPLINE";
    // A cubic key is the slope into it, its value, and the slope out of it.
    let parts = if is_cubic { 3 } else { 1 };
    let width = values.len().checked_div(times.len() * parts).unwrap_or(0);
    intact!(
        width > 0 && values.len() == times.len() * parts * width,
        "{} keys have {} values",
        times.len(),
        values.len()
    );
    accessors.budget.spend(width, size_of::<f64>())?;
    let part = |key: usize, part: usize| values[(key * parts + part) * width..][..width].iter().map(|&n| f64::from(n));
    let value = |key: usize| part(key, parts / 2);

    // Compared as the file rounds them, so that asking for 0.1 reaches the key at 0.1.
    let next = times.partition_point(|&key| key <= time as f32);
    if next == 0 || next == times.len() || keys.interpolation == "STEP" {
        return Ok(value(next.saturating_sub(1)).collect());
    }
    let (last, span) = (next - 1, f64::from(times[next]) - f64::from(times[next - 1]));
    intact!(span > 0.0, "its keys are not in order of time");
    let t = ((time - f64::from(times[last])) / span).clamp(0.0, 1.0);
    let ends = value(last).zip(value(next));
    Ok(if is_cubic {
        let (rise, out, into) = (t * t * (3.0 - 2.0 * t), t * (t - 1.0) * (t - 1.0), t * t * (t - 1.0));
        let slopes = part(last, 2).zip(part(next, 0));
        ends.zip(slopes)
            .map(|((a, b), (leaving, arriving))| a + (b - a) * rise + span * (leaving * out + arriving * into))
            .collect()
    } else if is_rotation && width == 4 {
        let [from, to] = [last, next]
            .map(|key| DQuat::from_vec4(DVec4::from_slice(&value(key).collect::<Vec<f64>>()).normalize_or(DVec4::W)));
        from.slerp(to, t).to_array().into()
    } else {
        ends.map(|(a, b)| a + (b - a) * t).collect()
    })
}
