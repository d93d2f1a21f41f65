//! Every fuzz target: the name of the binary says which.

#![no_main]

use callscope::fuzzing::{Target, targets};

fn own() -> Target {
    targets()
        .into_iter()
        .find(|target| target.name == env!("CARGO_BIN_NAME"))
        .expect("no such target")
}

thread_local!(static TARGET: Target = own());

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(env!("CARGO_BIN_NAME"));
        std::fs::create_dir_all(&corpus).expect("the corpus can be written");
        for (number, seed) in own().seeds.iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
        }
    },
    |bytes: &[u8]| TARGET.with(|target| (target.run)(bytes))
);
