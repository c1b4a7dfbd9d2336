//! The `cargo kernels` command: start, check and look inside a project with GPU kernels.

mod doctor;
mod excerpt;
mod inspect;
mod list;
mod origin;
mod progress;
mod project;
mod scaffold;

use anyhow::Result;
use clap::{Parser, Subcommand};
use project::{Project, Selection};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Start, check and look inside a project with GPU kernels
#[derive(Parser)]
#[command(name = "cargo-kernels", bin_name = "cargo kernels", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Create a project that runs a kernel
    New {
        /// The folder to create
        path: PathBuf,
        #[command(flatten)]
        options: scaffold::Options,
    },
    /// Add kernels to the package in a folder, or make the folder a project
    Init {
        /// The folder
        #[arg(default_value = ".")]
        path: PathBuf,
        #[command(flatten)]
        options: scaffold::Options,
    },
    /// Report the toolchain, the drivers and the devices
    Doctor,
    /// Compile the kernels, showing progress
    Build {
        /// Write the images to the folder that `prebuilt` names in gpu.toml
        #[arg(long)]
        prebuilt: bool,
        /// Write gpu-interface.json, from which the documentation builds without clang
        #[arg(long)]
        interface: bool,
        #[command(flatten)]
        selection: Selection,
    },
    /// Show each kernel's signature, targets, registers, shared memory and spills
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        selection: Selection,
    },
    /// Print what the compiler made of a kernel
    Inspect {
        #[command(flatten)]
        request: inspect::Request,
        #[command(flatten)]
        selection: Selection,
    },
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on; a direct call has none.
    let words = std::env::args_os().enumerate();
    let words = words
        .filter(|(index, word)| *index != 1 || word != "kernels")
        .map(|(_, word)| word);
    match run(
        Arguments::parse_from(words).command,
        &mut io::stdout().lock(),
    ) {
        Ok(()) => ExitCode::SUCCESS,
        // As in `cargo kernels list | head`.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::New { path, options } => scaffold::new(&path, &options),
        Command::Init { path, options } => scaffold::init(&path, &options),
        Command::Doctor => doctor::report(out),
        Command::Build {
            prebuilt,
            interface,
            selection,
        } => build(&Project::find(selection)?, prebuilt, interface, out),
        Command::List { json, selection } => {
            list::print(&Project::find(selection)?.build(&[])?, json, out)
        }
        Command::Inspect { request, selection } => {
            inspect::print(&Project::find(selection)?, &request, out)
        }
    }
}

fn build(project: &Project, prebuilt: bool, interface: bool, out: &mut impl Write) -> Result<()> {
    let writes = [
        prebuilt.then_some("GPU_BUILD_WRITE_PREBUILT"),
        interface.then_some("GPU_BUILD_WRITE_INTERFACE"),
    ];
    let writes = writes.into_iter().flatten();
    let descriptor = project.build(&Vec::from_iter(
        writes.map(|it| (it, project.name.as_ref())),
    ))?;
    let kernels = list::kernels(&descriptor)?;
    let targets = list::targets(&descriptor).join(", ");
    writeln!(out, "kernels: {}\ntargets: {targets}", kernels.len())?;
    if prebuilt {
        writeln!(
            out,
            "The prebuilt kernels are up to date. Commit them with the sources."
        )?;
    }
    if interface {
        writeln!(
            out,
            "gpu-interface.json is up to date. Commit it with the sources."
        )?;
    }
    Ok(())
}
