//! Compiles the kernels of each library whose cargo feature is on.

use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let features = env::var("CARGO_CFG_FEATURE")?;
    let mut build = gpu_build::Build::new();
    for folder in fs::read_dir("kernels")? {
        let folder = folder?;
        if !features.split(',').any(|on| folder.file_name() == on) {
            build.exclude(folder.path());
        }
    }
    Ok(build.run()?)
}
