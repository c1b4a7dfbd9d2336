//! The conformance suite's cases for the libraries that kernels include.
//!
//! A test is named `<device>::<library>::<case>`. Those of a device that is absent show as ignored.

#[macro_use]
#[path = "../../../tests/suite/harness.rs"]
#[allow(dead_code, reason = "one library alone may not use all of it")]
mod harness;

#[cfg(feature = "cccl_sweep")]
mod cccl_sweep;
#[cfg(feature = "cub")]
mod cub;
#[cfg(feature = "curand")]
mod curand;
#[cfg(feature = "grid")]
mod grid;
#[cfg(feature = "heap")]
mod heap;
#[cfg(feature = "hopper")]
mod hopper;
#[cfg(feature = "libcu")]
mod libcu;
#[cfg(feature = "textures")]
mod textures;
#[cfg(feature = "thrust")]
mod thrust;
#[cfg(any(feature = "heap", feature = "libcu"))]
mod twin;
#[cfg(feature = "wmma")]
mod wmma;

fn main() -> std::process::ExitCode {
    let files = [
        #[cfg(feature = "cccl_sweep")]
        cccl_sweep::CASES,
        #[cfg(feature = "cub")]
        cub::CASES,
        #[cfg(feature = "curand")]
        curand::CASES,
        #[cfg(feature = "grid")]
        grid::CASES,
        #[cfg(feature = "heap")]
        heap::CASES,
        #[cfg(feature = "hopper")]
        hopper::CASES,
        #[cfg(feature = "textures")]
        textures::formula::CASES,
        #[cfg(feature = "textures")]
        textures::mistakes::CASES,
        #[cfg(feature = "textures")]
        textures::ordering::CASES,
        #[cfg(feature = "textures")]
        textures::recording::CASES,
        #[cfg(feature = "textures")]
        textures::surfaces::CASES,
        #[cfg(feature = "textures")]
        textures::texels::CASES,
        #[cfg(feature = "thrust")]
        thrust::CASES,
        #[cfg(feature = "wmma")]
        wmma::CASES,
        #[cfg(feature = "libcu")]
        libcu::CASES,
    ];
    harness::run(conformance_libraries::kernels::MODULES, &files)
}
