//! Finds what NVIDIA's driver would refuse to load or to launch, so that no build needs ptxas to say so.

use super::memory::Memory;
use super::text::{imports, inline_forms};
use crate::llvm::{GLOBAL_SPACE, Module, Opcode, Uses, Value};
use crate::model::architectures::Architecture;
use crate::model::findings::Findings;
use crate::model::interface::Interface;
use crate::model::paths::HEADERS_ALIAS;
use crate::model::spec::{Language, ModuleSpec};
use crate::passes::ptx;
use crate::support::failure::Failure;
use gpu_descriptor::{Kernel, Location};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const CONSTANT_SPACE: u32 = 4;
const MOST_CONSTANT_BYTES: u64 = 64 << 10;
const MOST_LOCAL_BYTES: u64 = 512 << 10;
const MOST_ARGUMENT_BYTES: u64 = 32764;
/// More than this many bytes of arguments take this PTX version.
const LARGE_ARGUMENTS: (u64, u32) = (4096, 81);
const RESERVED_NAMES: [&str; 6] = ["_", "$", "A7", "WARP_SZ", "function_name", "inlined_at"];
const DRIVERS_FUNCTIONS: [&str; 4] = ["malloc", "free", "__cuda_syscall_aligned_malloc", "vprintf"];

/// Only code for one architecture alone may declare more than 48 KiB.
fn most_shared_bytes(arch: &Architecture) -> u64 {
    match arch.capability {
        _ if !arch.is_specific() => 48 << 10,
        120.. => 99 << 10,
        _ => 227 << 10,
    }
}

/// Fails for a kernel or a variable whose symbol cannot be written in PTX. nvcc refuses those too.
pub(super) fn check_names(interface: &Interface) -> Result<(), Failure> {
    let kernels = interface
        .kernels
        .iter()
        .map(|it| (&it.symbol, &it.name, &it.location));
    let variables = interface
        .variables
        .iter()
        .map(|it| (&it.symbol, &it.name, &it.location));
    let is_valid = |symbol: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_$".contains(c);
        symbol.chars().all(is_allowed) && !RESERVED_NAMES.contains(&symbol)
    };
    let invalid = kernels
        .chain(variables)
        .filter(|(symbol, ..)| !is_valid(symbol));
    let errors = Vec::from_iter(invalid.map(|(_, name, at)| {
        format!("{at}: error: `{name}` needs another name for NVIDIA: PTX reserves it, or lacks one of its characters")
    }));
    match errors.is_empty() {
        true => Ok(()),
        false => Err(Failure::Diagnostics(errors)),
    }
}

/// The first line of the user's that has each template. Debug info is gone when these are needed.
pub(super) fn assembly_lines(module: &Module<'_>) -> HashMap<String, Location> {
    let mut lines = HashMap::new();
    for call in module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions)
    {
        if let Some(text) = call.assembly()
            && let Some(at) = call
                .location()
                .filter(|at| !at.file.starts_with(HEADERS_ALIAS))
        {
            lines.entry(text).or_insert(at);
        }
    }
    lines
}

/// Moves the largest constants to global memory until the rest fit in the bank.
///
/// clang puts every `const` table there, where nvcc puts only what is `__constant__`. In a .hip file
/// that may move too, since AMD has no such limit.
pub(super) fn fit_constants(module: &Module<'_>, language: Language) {
    let size = |variable: &Value| {
        module.size_of(variable.value_type()) + variable.alignment().saturating_sub(1)
    };
    let mut constants = module.variables();
    constants.retain(|it| it.ty().address_space() == CONSTANT_SPACE && !it.is_declaration());
    constants.sort_by_key(size);
    let mut total: u64 = constants.iter().map(size).sum();
    while let Some(old) = constants.pop().filter(|_| total > MOST_CONSTANT_BYTES) {
        let casts = old.users();
        let is_generic = |cast: &Value| cast.is_expression() && cast.is(Opcode::LLVMAddrSpaceCast);
        let may_move =
            casts.iter().all(is_generic) && (language == Language::Hip || !old.is_exported());
        let Some(contents) = old.initializer().filter(|_| may_move) else {
            continue;
        };
        total -= size(&old);
        let (name, new) = (old.name(), module.add_variable("", contents, GLOBAL_SPACE));
        new.set_alignment(old.alignment());
        if old.is_exported() {
            new.export();
            new.set_host_writable();
        } else if old.is_read_only() {
            new.set_read_only();
        }
        for cast in casts {
            let builder = module.context.builder();
            cast.replace_uses_with(builder.cast(Opcode::LLVMAddrSpaceCast, new, cast.ty()));
        }
        old.delete();
        new.set_name(&name);
    }
}

/// What the PTX of one module asks for.
pub(super) struct Needs {
    pub memory: Memory,
    forms: BTreeSet<ptx::Form>,
    imports: Vec<String>,
}

impl Needs {
    pub fn of(module: &Module<'_>, text: &str) -> Self {
        let imports = imports(text).filter(|name| !DRIVERS_FUNCTIONS.contains(name));
        Self {
            memory: Memory::of(module, text),
            forms: inline_forms(text),
            imports: imports.map(String::from).collect(),
        }
    }

    /// Ten times the PTX version, for what LLVM does not check.
    pub fn version(&self) -> u32 {
        let mut kernels = self.memory.kernels.values();
        let is_large = kernels.any(|kernel| kernel.argument_bytes > LARGE_ARGUMENTS.0);
        let versions = self.forms.iter().map(ptx::Form::version);
        versions.fold(if is_large { LARGE_ARGUMENTS.1 } else { 0 }, u32::max)
    }
}

/// The rules for one unit.
pub(super) struct Limits<'a> {
    pub arch: &'a Architecture,
    pub module: &'a ModuleSpec,
    /// If so, it judges the instructions that are newer than this crate.
    pub has_ptxas: bool,
    pub findings: &'a Findings,
}

impl Limits<'_> {
    /// The kernels to leave out, with the reasons. What nvcc refuses for every architecture is an error.
    pub fn check(
        &self,
        needs: &Needs,
        module: &Module<'_>,
    ) -> Result<BTreeMap<String, String>, Failure> {
        let interface = &self.findings.interface;
        let (mut errors, mut left_out) = (Vec::new(), BTreeMap::new());
        errors.extend(constant_error(needs, interface));
        for kernel in &interface.kernels {
            let Some((excess, is_fatal)) = self.excess(needs, kernel) else {
                continue;
            };
            let (at, name) = (&kernel.location, &kernel.name);
            // The tuner passes over such a variant.
            if is_fatal && self.module.language == Language::Cuda && self.module.variant.is_none() {
                errors.push(format!("{at}: error: kernel `{name}` {excess}"));
            } else {
                left_out.insert(
                    kernel.symbol.clone(),
                    format!("the kernel at {at} {excess}"),
                );
            }
        }
        errors.extend(needs.imports.iter().map(|name| {
            format!("error: the code needs `{name}`, which NVIDIA's driver does not supply")
        }));
        if needs
            .forms
            .iter()
            .any(|form| self.objection(form).is_some())
        {
            self.trace_instructions(module, &mut errors, &mut left_out);
            if errors.is_empty() && left_out.is_empty() {
                errors.push(format!(
                    "error: {} lacks an instruction of this file's inline PTX",
                    self.arch.name
                ));
            }
        }
        match errors.is_empty() {
            true => Ok(left_out),
            false => Err(Failure::Diagnostics(errors)),
        }
    }

    /// The limit that a kernel is past, and whether nvcc would fail for it.
    fn excess(&self, needs: &Needs, kernel: &Kernel) -> Option<(String, bool)> {
        let used = needs.memory.kernels.get(&kernel.symbol)?;
        let limits = [
            (used.argument_bytes, MOST_ARGUMENT_BYTES, "arguments", true),
            (
                used.shared_bytes,
                most_shared_bytes(self.arch),
                "static shared memory",
                true,
            ),
            (
                used.local_bytes,
                MOST_LOCAL_BYTES,
                "local memory for each thread",
                false,
            ),
        ];
        let (bytes, most, what, is_fatal) =
            limits.into_iter().find(|(bytes, most, ..)| bytes > most)?;
        Some((
            format!("has {bytes} bytes of {what}, and NVIDIA allows {most}"),
            is_fatal,
        ))
    }

    /// What an instruction needs that it cannot have. `Err` if there is no such instruction.
    fn objection(&self, form: &ptx::Form) -> Option<Result<String, ()>> {
        match form.is_known() {
            true => form.lacking_on(self.arch).map(Ok),
            false => (!self.has_ptxas).then_some(Err(())),
        }
    }

    /// The module is optimised, so an instruction in a branch that cannot be taken costs nothing.
    fn trace_instructions(
        &self,
        module: &Module<'_>,
        errors: &mut Vec<String>,
        left_out: &mut BTreeMap<String, String>,
    ) {
        let (mut verdicts, mut obstacles) = (HashMap::new(), Vec::new());
        for call in module
            .definitions()
            .into_iter()
            .flat_map(Value::instructions)
        {
            let Some(text) = call.assembly() else {
                continue;
            };
            let verdict = verdicts.entry(text).or_insert_with_key(|text| {
                ptx::statements(text).into_iter().find_map(|statement| {
                    Some((
                        self.objection(&ptx::Form::of(&statement)?)?,
                        statement.mnemonic,
                    ))
                })
            });
            obstacles.extend(verdict.is_some().then_some(call));
        }
        let uses = Uses::reaching(obstacles);
        for kernel in &self.findings.interface.kernels {
            let path = module
                .function(&kernel.symbol)
                .map(|function| uses.path(function));
            let Some(text) = path.and_then(|path| path.last()?.assembly()) else {
                continue;
            };
            let at = self
                .findings
                .assembly_lines
                .get(&text)
                .unwrap_or(&kernel.location);
            match &verdicts[&text] {
                Some((Ok(needed), mnemonic)) => {
                    let reason = format!("it reaches `{mnemonic}` at {at}, which needs {needed}");
                    left_out.insert(kernel.symbol.clone(), reason);
                }
                Some((Err(()), mnemonic)) => errors.push(format!(
                    "{at}: error: `{mnemonic}` is not an instruction of PTX 9.1\n\
                     help: for a newer instruction, install a ptxas that knows it"
                )),
                None => {}
            }
        }
    }
}

fn constant_error(needs: &Needs, interface: &Interface) -> Option<String> {
    let bytes = Some(needs.memory.constant_bytes).filter(|bytes| *bytes > MOST_CONSTANT_BYTES)?;
    let variables = interface.variables.iter();
    let largest = variables.filter_map(|it| Some((needs.memory.constants.get(&it.symbol)?, it)));
    let (place, culprit) = match largest.max_by_key(|(size, _)| **size) {
        Some((size, it)) => (
            format!("{}: ", it.location),
            format!("; `{}` takes {size}", it.name),
        ),
        None => Default::default(),
    };
    Some(format!(
        "{place}error: the file has {bytes} bytes of constant memory, and NVIDIA allows \
         {MOST_CONSTANT_BYTES}{culprit}"
    ))
}
