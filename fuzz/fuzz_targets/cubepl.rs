#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| rankscope_fuzz::cubepl(text));
