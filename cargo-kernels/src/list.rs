//! `cargo kernels list`.

use anyhow::Result;
use gpu_descriptor::{Code, Descriptor, Entry, Module, Resources, naming};
use serde::Serialize;
use std::io::Write;

/// The version of the JSON output. Fields may be added without changing it.
const JSON_VERSION: u32 = 1;

#[derive(Serialize)]
struct Listing<'a> {
    version: u32,
    kernels: Vec<Kernel<'a>>,
}

/// A kernel, as users see it.
#[derive(Serialize)]
pub struct Kernel<'a> {
    pub module: &'a str,
    /// The qualified C++ name.
    pub name: String,
    /// The path of its Rust function, below the module that holds `include_kernels!`.
    pub stub: Option<String>,
    pub symbol: &'a str,
    pub signature: String,
    file: &'a str,
    line: u32,
    targets: Vec<OnTarget<'a>>,
}

#[derive(Serialize)]
struct OnTarget<'a> {
    target: &'a str,
    formats: Vec<&'static str>,
    /// Why the kernel is not there.
    absent: Option<&'a str>,
    registers: Option<u32>,
    static_shared_bytes: Option<u32>,
    spill_bytes: Option<u32>,
}

pub fn kernels(descriptor: &Descriptor) -> Result<Vec<Kernel<'_>>> {
    let mut kernels = Vec::new();
    for module in descriptor.modules.iter().filter(|it| it.has_bindings()) {
        let names = naming::names(module, &descriptor.types).map_err(anyhow::Error::msg)?;
        for (index, (kernel, stub)) in module.kernels.iter().zip(&names.kernels).enumerate() {
            kernels.push(Kernel {
                module: &module.name,
                name: naming::qualified(&kernel.scope, &kernel.name),
                stub: stub
                    .as_ref()
                    .map(|stub| format!("{}::{stub}", naming::identifier(&module.name))),
                symbol: &kernel.symbol,
                signature: naming::signature(kernel),
                file: &kernel.location.file,
                line: kernel.location.line,
                targets: on_targets(module, index),
            });
        }
    }
    Ok(kernels)
}

/// The targets for which any module has images.
pub fn targets(descriptor: &Descriptor) -> Vec<&str> {
    let mut targets = Vec::new();
    for image in descriptor.modules.iter().flat_map(|module| &module.images) {
        if !targets.contains(&image.target.as_str()) {
            targets.push(&image.target);
        }
    }
    targets
}

/// PTX and its cubin make one row, since only the cubin knows the registers.
fn on_targets(module: &Module, kernel: usize) -> Vec<OnTarget<'_>> {
    let rows = module
        .images
        .chunk_by(|a, b| a.target == b.target)
        .map(|images| {
            let entries = || images.iter().filter_map(|image| image.entries.get(kernel));
            let known = |figure: fn(&Resources) -> Option<u32>| {
                let present = entries().filter_map(|entry| match entry {
                    Entry::Present(resources) => figure(resources),
                    Entry::Absent { .. } => None,
                });
                present.max()
            };
            let format = |code: &Code| match code {
                Code::Ptx(_) => "ptx",
                Code::Cubin(_) => "cubin",
                Code::CodeObject(_) => "code-object",
                Code::Native { .. } => "native",
            };
            OnTarget {
                target: &images[0].target,
                formats: images.iter().map(|image| format(&image.code)).collect(),
                absent: entries().find_map(|entry| match entry {
                    Entry::Absent { reason } => Some(reason.as_str()),
                    Entry::Present(_) => None,
                }),
                registers: known(|resources| resources.registers),
                static_shared_bytes: known(|resources| Some(resources.static_shared_bytes)),
                spill_bytes: known(|resources| resources.spill_bytes),
            }
        });
    rows.collect()
}

pub fn print(descriptor: &Descriptor, json: bool, out: &mut impl Write) -> Result<()> {
    let kernels = kernels(descriptor)?;
    if json {
        let listing = Listing {
            version: JSON_VERSION,
            kernels,
        };
        return Ok(writeln!(
            out,
            "{}",
            serde_json::to_string_pretty(&listing)?
        )?);
    }
    for kernel in kernels {
        let title = kernel
            .stub
            .unwrap_or_else(|| format!("{} (elementwise)", kernel.module));
        writeln!(
            out,
            "{title}  {}:{}\n  {}",
            kernel.file, kernel.line, kernel.signature
        )?;
        writeln!(out, "  target    registers   shared   spills")?;
        for row in kernel.targets {
            let figure = |figure: Option<u32>, unit| {
                figure.map_or("-".into(), |figure| format!("{figure}{unit}"))
            };
            let (registers, shared, spills) = (
                figure(row.registers, ""),
                figure(row.static_shared_bytes, " B"),
                figure(row.spill_bytes, " B"),
            );
            match row.absent {
                Some(reason) => writeln!(out, "  {:<9} absent, because {reason}", row.target)?,
                None => writeln!(
                    out,
                    "  {:<9} {registers:>9} {shared:>8} {spills:>8}",
                    row.target
                )?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
