#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| rankscope_fuzz::experiment(
    rankscope_fuzz::Family::Caliper,
    bytes
));
