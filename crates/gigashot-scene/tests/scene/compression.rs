//! meshopt, against the library's own encoder and filters.
#![allow(unsafe_code)]

use meshopt::ffi;
use serde_json::json;

use crate::support::*;

/// A scene whose colours are these items, packed.
pub fn packed<T: bytemuck::Pod>(items: &[T], filter: &str, component: u32) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &vec![[0.0_f32; 3]; items.len()], FLOAT, "VEC3");
    let accessor = gltf.attribute("COLOR_0", &meshopt::encode_vertex_buffer(items).unwrap(), component, "VEC4");
    gltf.json["accessors"][accessor]["count"] = json!(items.len());
    let mut span = gltf.json["bufferViews"][accessor].take();
    span["count"] = json!(items.len());
    span["byteStride"] = json!(size_of::<T>());
    span["mode"] = json!("ATTRIBUTES");
    span["filter"] = json!(filter);
    gltf.push("buffers", json!({}));
    gltf.json["bufferViews"][accessor] =
        json!({"buffer": 1, "byteLength": 0, "extensions": {"KHR_meshopt_compression": span}});
    gltf
}

#[test]
fn filters_agree_with_the_library() {
    type Encode = unsafe extern "C" fn(*mut std::ffi::c_void, usize, usize, i32, *const f32);
    type Decode = unsafe extern "C" fn(*mut std::ffi::c_void, usize, usize);
    fn check<const WORDS: usize>(filter: &str, component: u32, (encode, decode): (Encode, Decode))
    where
        [u32; WORDS]: bytemuck::Pod,
    {
        let mut random = fastrand::Rng::with_seed(3);
        let mut unit = || glam::Vec4::from_array([0; 4].map(|_| random.f32() - 0.5)).normalize();
        let values: Vec<[f32; 4]> =
            (0..300).map(|_| if filter == "COLOR" { unit().abs() } else { unit() }.into()).collect();
        let mut items = vec![[0_u32; WORDS]; values.len()];
        // SAFETY: both arrays hold this many items of the sizes that the filter expects.
        unsafe {
            encode(items.as_mut_ptr().cast(), items.len(), WORDS * 4, 1 + 6 * WORDS as i32, values.as_ptr().cast())
        };
        let ours = packed(&items, filter, component).open().unwrap();
        // SAFETY: as above.
        unsafe { decode(items.as_mut_ptr().cast(), items.len(), WORDS * 4) };
        let theirs = packed(&items, "NONE", component).open().unwrap();
        let [ours, theirs] = [ours, theirs].map(|scene| scene.meshes()[0].colours.clone().unwrap());
        let step = 1.01 / ((1 << (8 * WORDS - 1)) - 1) as f32;
        assert!(ours.as_flattened().iter().zip(theirs.as_flattened()).all(|(a, b)| (a - b).abs() <= step), "{filter}");
    }
    check::<1>("OCTAHEDRAL", 5120, (ffi::meshopt_encodeFilterOct, ffi::meshopt_decodeFilterOct));
    check::<2>("OCTAHEDRAL", 5122, (ffi::meshopt_encodeFilterOct, ffi::meshopt_decodeFilterOct));
    check::<2>("QUATERNION", 5122, (ffi::meshopt_encodeFilterQuat, ffi::meshopt_decodeFilterQuat));
    check::<1>("COLOR", 5121, (ffi::meshopt_encodeFilterColor, ffi::meshopt_decodeFilterColor));
    check::<2>("COLOR", 5123, (ffi::meshopt_encodeFilterColor, ffi::meshopt_decodeFilterColor));
}

#[test]
fn exponents_scale_signed_mantissas() {
    let scene = packed(&[[0xfe00_0003_u32, 0x02ff_fffb, 0, 1]; 3], "EXPONENTIAL", FLOAT).open().unwrap();
    assert_eq!(scene.meshes()[0].colours.as_ref().unwrap()[1], [0.75, -20.0, 0.0, 1.0]);
}
