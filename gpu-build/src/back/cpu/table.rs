//! Writes, as IR text, the tables through which the runtime finds kernels and variables.

use super::abi::{self, Wait};
use super::fields::fields;
use super::loops::{SHARED_DECLARATIONS, ThreadLoop};
use super::memory::Layout;
use super::split::Machine;
use super::step;
use crate::model::interface::Interface;
use gpu_abi::{Numbered, cpu, sim};
use std::fmt::{self, Write};

/// The program table of one instruction set, before it gets its final name.
pub(super) const PROGRAM: &str = "__gpu_program";

/// One kernel, ready to be listed.
pub(super) struct Entry<'a> {
    pub index: usize,
    pub symbol: &'a str,
    pub argument_bytes: u64,
    pub shared_bytes: u64,
    pub machine: Machine,
    pub is_streaming: bool,
}

impl<'a> Entry<'a> {
    pub fn new(
        interface: &'a Interface,
        index: usize,
        shared_bytes: u64,
        machine: Machine,
    ) -> Self {
        let kernel = &interface.kernels[index];
        Self {
            index,
            symbol: &kernel.symbol,
            argument_bytes: step::argument_layout(kernel).1,
            shared_bytes,
            machine,
            is_streaming: false,
        }
    }
}

/// Defines [`PROGRAM`]. `loops` has, for each entry, one loop for each site or one for all.
/// `spaces` has the address space of each of the layout's variables.
pub(super) fn program(
    entries: &[Entry<'_>],
    loops: &[Vec<ThreadLoop>],
    layout: &Layout,
    spaces: &[u32],
    has_checks: bool,
) -> String {
    let (mut ir, mut kernels, mut number) = (SHARED_DECLARATIONS.to_owned(), Vec::new(), 0);
    for (entry, loops) in entries.iter().zip(loops) {
        let (index, machine) = (entry.index, &entry.machine);
        let name = |site: usize| quoted(&format!("{}.{}", entry.symbol, site.min(loops.len() - 1)));
        for (site, thread_loop) in loops.iter().enumerate() {
            ir += &thread_loop.text(&name(site), number);
            number += 1;
        }
        let waits = machine.sites.iter().map(|site| (site.why, site.key_words));
        let waits = [(Wait::Ended, 0)].into_iter().chain(waits);
        let sites = Vec::from_iter(waits.enumerate().map(|(site, (why, key_words))| {
            Record::new(fields!(cpu::Site {
                run: format!("@{}", name(site)),
                wait: why.number().to_string(),
                key_words: key_words.to_string(),
            }))
        }));
        kernels.push(Record::new(fields!(cpu::Kernel {
            symbol: string(&mut ir, &format!("kernel.{index}"), entry.symbol),
            sites: list(&mut ir, &format!("sites.{index}"), &sites),
            argument_bytes: entry.argument_bytes.to_string(),
            shared_bytes: entry.shared_bytes.to_string(),
            slot_bytes: machine.slot_bytes.to_string(),
            frame_bytes: machine.frame_bytes.to_string(),
            is_streaming: u8::from(entry.is_streaming).to_string(),
        })));
    }

    let mut variables = Vec::new();
    for (index, (variable, space)) in layout.variables.iter().zip(spaces).enumerate() {
        let name = quoted(&variable.symbol);
        let _ = writeln!(ir, "@{name} = external addrspace({space}) global i8");
        let offset = variable.offset.map_or(-1, |offset| offset as i64);
        variables.push(Record::new(fields!(cpu::Variable {
            symbol: string(&mut ir, &format!("variable.{index}"), &variable.symbol),
            linked: format!("ptrtoint (ptr addrspace({space}) @{name} to i64)"),
            size: variable.size.to_string(),
            offset: offset.to_string(),
        })));
    }
    let program = Record::new(fields!(cpu::Program {
        kernels: list(&mut ir, "kernels.all", &kernels),
        variables: list(&mut ir, "variables.all", &variables),
        variable_bytes: layout.variable_bytes.to_string(),
        checks: external(&mut ir, has_checks.then_some(abi::CHECKS)),
    }));
    ir + &format!("@{PROGRAM} = constant {program}\n")
}

/// Defines the one exported symbol. `baseline` runs anywhere, and the others need x86-64-v3.
pub(super) fn module(
    symbol: &str,
    baseline: &str,
    extended: Option<&str>,
    waves: Option<&str>,
) -> String {
    let mut ir = String::new();
    let module = Record::new(fields!(cpu::Module {
        version: cpu::VERSION.to_string(),
        size: size_of::<cpu::Module>().to_string(),
        extended: external(&mut ir, extended),
        baseline: external(&mut ir, Some(baseline)),
        program_size: size_of::<cpu::Program>().to_string(),
        kernel_size: size_of::<cpu::Kernel>().to_string(),
        variable_size: size_of::<cpu::Variable>().to_string(),
        site_size: size_of::<cpu::Site>().to_string(),
        sim_version: sim::VERSION.to_string(),
        waves: external(&mut ir, waves),
    }));
    ir + &format!("@{symbol} = constant {module}\n")
}

/// A constant struct. It displays with its type.
struct Record {
    ty: String,
    value: String,
}

impl Record {
    fn new<const N: usize>(fields: [(&str, String); N]) -> Self {
        let types = fields.each_ref().map(|(ty, _)| *ty);
        let values = fields.map(|(ty, value)| format!("{ty} {value}"));
        Self {
            ty: format!("{{ {} }}", types.join(", ")),
            value: format!("{{ {} }}", values.join(", ")),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.value)
    }
}

fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'_' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

// Each of these adds a global to `ir`, and returns the value that leads to it.

fn string(ir: &mut String, name: &str, text: &str) -> String {
    let (len, bytes) = (text.len() + 1, quoted(&format!("{text}\0")));
    let _ = writeln!(ir, "@{name} = private constant [{len} x i8] c{bytes}");
    format!("@{name}")
}

fn list(ir: &mut String, name: &str, records: &[Record]) -> String {
    // Even an empty one must be aligned.
    let (len, ty) = (records.len(), records.first().map_or("ptr", |it| &it.ty));
    let items = Vec::from_iter(records.iter().map(Record::to_string)).join(", ");
    let _ = writeln!(ir, "@{name} = private constant [{len} x {ty}] [{items}]");
    format!("{{ ptr @{name}, i64 {len} }}")
}

fn external(ir: &mut String, name: Option<&str>) -> String {
    let Some(name) = name else {
        return "null".into();
    };
    let _ = writeln!(ir, "@{name} = external constant i8");
    format!("@{name}")
}
