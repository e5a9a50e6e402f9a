#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rankscope::internal::decode_as_either_end(bytes);
});
