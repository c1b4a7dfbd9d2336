//! The conformance suite: every case runs on every device.
//!
//! A test is named `<device>::<file>::<case>`. Those of a device that is absent show as ignored.

#[macro_use]
mod harness;

mod aftermath;
mod atomics;
mod batches;
mod bindings;
mod blocks;
mod divergence;
mod edges;
mod elementwise;
mod existing_files;
mod groups;
mod intrinsics;
mod locals;
mod math;
mod memory;
mod minmax;
mod options;
mod portability;
mod printing;
mod reports;
mod signatures;
mod small_floats;
mod streams;
mod stress;
mod strides;
mod table;
mod waves;

fn main() -> std::process::ExitCode {
    let files = [
        aftermath::CASES,
        atomics::CASES,
        batches::CASES,
        bindings::CASES,
        blocks::CASES,
        divergence::CASES,
        edges::CASES,
        elementwise::CASES,
        existing_files::CASES,
        groups::CASES,
        intrinsics::CASES,
        locals::CASES,
        math::CASES,
        memory::CASES,
        minmax::CASES,
        options::CASES,
        portability::CASES,
        printing::CASES,
        reports::CASES,
        signatures::CASES,
        small_floats::CASES,
        streams::CASES,
        stress::CASES,
        strides::CASES,
        waves::CASES,
    ];
    harness::run(conformance::kernels::MODULES, &files)
}
