#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gigashot_fuzz::open("a.obj", bytes));
