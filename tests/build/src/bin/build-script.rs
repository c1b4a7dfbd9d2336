//! A user's build script, for tests and benchmarks to run without cargo.
//!
//! `build-script [GPU_TOML OUT_DIR [MACRO=VALUE | -I]...]`. `-I` searches `OUT_DIR` for headers.
//! With no arguments it reads `./gpu.toml` and `$OUT_DIR`.

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [manifest, out_dir, defines @ ..] = arguments.as_slice() else {
        gpu_build::build();
        return ExitCode::SUCCESS;
    };
    let mut build = gpu_build::Build::new();
    for (name, value) in defines.iter().filter_map(|define| define.split_once('=')) {
        build.define(name, value);
    }
    if defines.iter().any(|argument| argument == "-I") {
        build.include(out_dir);
    }
    match build.manifest(manifest).out_dir(out_dir).run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
