//! The sRGB colour profile (ICC.1:2010), for formats that have no shorter way to say sRGB.

/// A version 4 display profile: the primaries adapted to D50, and the parametric curve.
pub fn srgb() -> Vec<u8> {
    const D50: [f64; 3] = [0.964_203, 1.0, 0.824_905];
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let fixed =
        |values: &[f64]| words(&Vec::from_iter(values.iter().map(|value| (value * 65536.0).round() as i32 as u32)));
    let typed = |kind: &[u8; 4], body: Vec<u8>| [&kind[..], &[0; 4], &body].concat();
    let colour = |xyz: [f64; 3]| typed(b"XYZ ", fixed(&xyz));
    let text = |text: &str| {
        let record = words(&[1, 12, u32::from_be_bytes(*b"enUS"), 2 * text.len() as u32, 28]);
        typed(b"mluc", record.into_iter().chain(text.encode_utf16().flat_map(u16::to_be_bytes)).collect())
    };
    let curve =
        typed(b"para", [words(&[3 << 16]), fixed(&[2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045])].concat());
    let bradford =
        [1.047_882, 0.022_919, -0.050_201, 0.029_587, 0.990_479, -0.017_059, -0.009_232, 0.015_076, 0.751_678];
    // Every body is a whole number of words long.
    let tags = [
        (b"desc", text("sRGB")),
        (b"cprt", text("No copyright")),
        (b"wtpt", colour(D50)),
        (b"chad", typed(b"sf32", fixed(&bradford))),
        (b"rXYZ", colour([0.436_035, 0.222_443, 0.013_901])),
        (b"gXYZ", colour([0.385_101, 0.716_934, 0.097_076])),
        (b"bXYZ", colour([0.143_066, 0.060_623, 0.713_928])),
        (b"rTRC", curve.clone()),
        (b"gTRC", curve.clone()),
        (b"bTRC", curve),
    ];
    let mut profile = vec![0; 128];
    profile[8..40].copy_from_slice(b"\x04\x30\0\0mntrRGB XYZ \x07\xd0\0\x01\0\x01\0\0\0\0\0\0acsp");
    profile[68..80].copy_from_slice(&fixed(&D50));
    profile.extend(words(&[tags.len() as u32]));
    let mut offset = 132 + 12 * tags.len() as u32;
    for (name, body) in &tags {
        profile.extend(words(&[u32::from_be_bytes(**name), offset, body.len() as u32]));
        offset += body.len() as u32;
    }
    profile.extend(tags.into_iter().flat_map(|(_, body)| body));
    profile[..4].copy_from_slice(&offset.to_be_bytes());
    profile
}
