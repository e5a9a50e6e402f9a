#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rankscope_fuzz::archive(bytes));
