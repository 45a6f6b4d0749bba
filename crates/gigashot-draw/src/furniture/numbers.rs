//! Round numbers, and how they are written.

/// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`, and that first digit.
pub fn round_below(limit: f64) -> (f64, u32) {
    let limit = limit * (1.0 + 1e-9);
    let power = libm::exp10(libm::log10(limit).floor());
    let digit = [5, 2].into_iter().find(|&digit| f64::from(digit) * power <= limit).unwrap_or(1);
    (f64::from(digit) * power, digit)
}

/// A round number that is at least `limit`, and less than three times it.
pub fn round_above(limit: f64) -> f64 {
    let (below, digit) = round_below(limit);
    if below >= limit { below } else { round_below(below * if digit == 2 { 2.5 } else { 2.0 }).0 }
}

/// A multiple of `step`, without the dust of binary fractions, and with a true minus sign.
pub fn written(value: f64, step: f64) -> String {
    let decimals = (4.0 - libm::log10(step).floor()).clamp(1.0, 20.0) as usize;
    let digits = format!("{:.decimals$}", value.abs());
    format!("{}{}", if value < 0.0 { "\u{2212}" } else { "" }, digits.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_round_and_clean() {
        assert_eq!([0.3, 1.0, 4.9, 999.0, 1000.0].map(|limit| round_below(limit).0), [0.2, 1.0, 2.0, 500.0, 1000.0]);
        assert_eq!([0.3, 1.0, 2.1, 501.0].map(round_above), [0.5, 1.0, 5.0, 1000.0]);
        assert_eq!([written(3.0 * 0.1, 0.1), written(-0.0, 5.0), written(-4e6, 1e6)], ["0.3", "0", "\u{2212}4000000"]);
    }
}
