//! Has ptxas, where it is installed, assemble PTX ahead of time.

use super::RECURSION_BUDGET;
use super::text::with_version;
use crate::support::failure::Failure;
use crate::toolchain::run::Tools;
use gpu_descriptor::Resources;
use std::collections::BTreeMap;
use std::path::Path;

/// Raises the version of `text` if ptxas asks for that. `None` if it is not a ptxas for this code.
pub(super) fn assemble(
    tools: &Tools<'_>,
    ptxas: &Path,
    arch: &str,
    text: &mut String,
    resources: &mut BTreeMap<String, Resources>,
) -> Result<Option<Vec<u8>>, Failure> {
    let (input, output) = (
        tools.scratch.join("kernels.ptx"),
        tools.scratch.join("kernels.cubin"),
    );
    let arch = format!("-arch={arch}");
    let arguments = [
        Path::new(&arch),
        Path::new("-v"),
        Path::new("-o"),
        &output,
        &input,
    ];
    loop {
        tools.write("kernels.ptx", text.as_bytes())?;
        let outcome = tools.run(ptxas, &arguments, &[])?;
        let messages = outcome.messages.replace(&*input.to_string_lossy(), "PTX");
        if outcome.succeeded {
            read_report(&messages, resources);
            make_room_for_spills(&messages, resources);
            return tools.read("kernels.cubin").map(Some);
        }
        if messages.contains("option 'gpu-name'") || messages.contains("Unsupported .version") {
            return Ok(None);
        }
        let asked = messages.split("requires PTX ISA .version ").skip(1);
        let asked = asked
            .filter_map(|rest| rest.get(..3)?.replace('.', "").parse().ok())
            .max();
        match asked
            .map(|version| with_version(text, version))
            .filter(|raised| raised != text)
        {
            Some(raised) => *text = raised,
            None => {
                let errors: Vec<_> = messages
                    .lines()
                    .filter(|line| line.contains("error") || line.contains("fatal"))
                    .collect();
                let errors = if errors.is_empty() {
                    messages.clone()
                } else {
                    errors.join("\n")
                };
                return Err(Failure::Tool(format!("ptxas refused the code:\n{errors}")));
            }
        }
    }
}

/// Reads the output of `ptxas -v`.
fn read_report(report: &str, resources: &mut BTreeMap<String, Resources>) {
    for section in report.split("Function properties for ").skip(1) {
        let Some(kernel) = section
            .lines()
            .next()
            .and_then(|name| resources.get_mut(name.trim()))
        else {
            continue;
        };
        let before = |label| {
            section
                .split_once(label)?
                .0
                .rsplit(' ')
                .next()?
                .parse()
                .ok()
        };
        kernel.registers = before(" registers");
        kernel.spill_bytes = before(" bytes spill stores");
    }
}

/// Only ptxas knows how large a frame is with its spills. Beyond what its guard allows for recursion,
/// a thread's stack holds each of the kernel's functions at most once.
fn make_room_for_spills(report: &str, resources: &mut BTreeMap<String, Resources>) {
    for section in report.split("Compiling entry function '").skip(1) {
        let name = section.split('\'').next().unwrap_or_default();
        let Some(reserved) = resources
            .get_mut(name)
            .and_then(|it| it.stack_bytes.as_mut())
        else {
            continue;
        };
        let frame = |line: &str| line.split_once(" bytes stack frame")?.0.trim().parse().ok();
        let frames = section.lines().filter_map(frame);
        *reserved = frames
            .fold(RECURSION_BUDGET, u32::saturating_add)
            .max(*reserved);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guarded_kernels_stack_has_room_for_its_spills() {
        let report = "ptxas info    : Compiling entry function 'deep' for 'sm_90'
ptxas info    : Function properties for deep
    1112 bytes stack frame, 1112 bytes spill stores, 1112 bytes spill loads
ptxas info    : Function properties for down
    6152 bytes stack frame, 6572 bytes spill stores, 7648 bytes spill loads
ptxas info    : Compiling entry function 'flat' for 'sm_90'
ptxas info    : Function properties for flat
    9000 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads";
        let mut resources = BTreeMap::<String, Resources>::new();
        for (name, bytes) in [("deep", Some(4096)), ("flat", None)] {
            resources.entry(name.into()).or_default().stack_bytes = bytes;
        }
        make_room_for_spills(report, &mut resources);
        assert_eq!(
            ["deep", "flat"].map(|name| resources[name].stack_bytes),
            [Some(1112 + 6152 + RECURSION_BUDGET), None]
        );
    }
}
