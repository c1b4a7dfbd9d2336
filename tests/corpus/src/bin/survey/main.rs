//! `survey OUT_DIR [--quick] SET[/GLOB]...` builds each set's files as `sets/SET.toml` lists them, and
//! prints a table of the results. It fails unless every file builds, with as many kernels as nvcc makes.

mod expected;
mod report;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use expected::{Choice, Expected};
use glob::Pattern;
use gpu_descriptor::Descriptor;

fn build(set: &str, expected: &Expected, out: &Path) -> Result<Descriptor, Box<dyn Error>> {
    std::fs::create_dir_all(out)?;
    let mut build = gpu_build::Build::new();
    for module in &expected.left_out {
        build.exclude_module(module);
    }
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("sets/{set}.toml"));
    build.manifest(manifest).out_dir(out).run()?;
    let json = std::fs::read(out.join("kernels/descriptor.json"))?;
    Ok(serde_json::from_slice(&json)?)
}

/// Prints the set's table, and returns what is wrong with it.
fn survey(argument: &str, is_quick: bool, out: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let (set, choice) = match argument.split_once('/') {
        Some((set, glob)) => (set, Choice::Matching(&Pattern::new(glob)?)),
        None if is_quick => (argument, Choice::Quick),
        None => (argument, Choice::All),
    };
    let expected = Expected::read(set, choice)?;
    let modules = build(set, &expected, &out.join(set))?.modules;
    report::print(set, &modules, &expected);
    Ok(report::problems(&modules, &expected))
}

fn main() -> ExitCode {
    let arguments = std::env::args().skip(1);
    let (quick, arguments): (Vec<_>, Vec<_>) = arguments.partition(|it| it == "--quick");
    let Some((out, sets)) = arguments.split_first() else {
        eprintln!("usage: survey OUT_DIR [--quick] SET[/GLOB]...");
        return ExitCode::FAILURE;
    };
    let mut status = ExitCode::SUCCESS;
    for set in sets {
        let problems = survey(set, !quick.is_empty(), Path::new(out));
        for problem in problems.unwrap_or_else(|error| vec![error.to_string()]) {
            println!("FAILED {set}: {problem}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
