#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    kcol_fuzz::table(data);
});
