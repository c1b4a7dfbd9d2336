//! Compiles CUDA and HIP kernels for NVIDIA, AMD and the CPU from a build script.
//!
//! List the kernel files in `gpu.toml`, beside `Cargo.toml`:
//!
//! ```toml
//! sources = ["kernels"]
//! ```
//!
//! Call [`build`] from `build.rs`:
//!
//! ```no_run
//! gpu_build::build();
//! ```
//!
//! `gpu_runtime::include_kernels!()` then embeds the compiled kernels and generates a typed function
//! for each. Building needs clang 19 or later with its lld, and no CUDA toolkit or ROCm.
//!
//! # Features
//!
//! | Feature | What it adds |
//! |---|---|
//! | `compiler`, on by default | Compiling kernels. Without it, [`build`] only checks and unpacks the prebuilt kernels that a crate ships, and this crate itself builds in a fraction of the time. |
//! | `export` | Rust constants from the headers under `export` in `gpu.toml`. It turns on `compiler`. |

#![cfg_attr(
    not(feature = "compiler"),
    allow(
        dead_code,
        unused_imports,
        reason = "the shared folders also serve the compiler"
    )
)]

#[cfg(feature = "compiler")]
mod back;
#[cfg(feature = "compiler")]
mod cache;
mod driver;
#[cfg(feature = "compiler")]
mod front;
#[cfg(feature = "compiler")]
mod llvm;
mod manifest;
mod model;
#[cfg(feature = "compiler")]
mod passes;
#[cfg(feature = "compiler")]
mod pipeline;
mod support;
#[cfg(feature = "compiler")]
mod toolchain;

pub use driver::Build;
pub use support::error::Error;

/// Compiles the kernels that `gpu.toml` lists. Call it from `build.rs`.
///
/// If that fails, it prints the errors and ends the process, which fails the build.
/// [`Build::run`] returns them instead, and says what holds for both.
pub fn build() {
    if let Err(error) = Build::new().run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

/// What `cargo kernels` and the tests share with this crate. Not part of the public API.
#[cfg(feature = "compiler")]
#[doc(hidden)]
pub mod __private {
    pub use crate::driver::progress::{Event, LOG_VARIABLE};
    pub use crate::model::target::canonical_name as canonical_target;
    pub use crate::passes::ptx::forms::{
        Form as PtxForm, Kind as PtxKind, Place as PtxPlace, Registers as PtxRegisters,
        Role as PtxRole, Type as PtxType,
    };
    pub use crate::support::suggest::closest;
    pub use crate::toolchain::report::{Finding, findings as toolchain_findings};
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
