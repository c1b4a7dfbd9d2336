//! Supplies what clang and LLVM expect from a C library: `__builtin_expf`, `strlen`, complex products,
//! 128-bit conversions and their kin.
//!
//! No GPU has such a library, and the host's would give other results than the kernel's own `expf`.
//! So on every target they come from `gpu/detail/routines.h`, which is compiled only if a file needs it.

use super::assembly::mark_unsupported;
use super::capabilities::Capabilities;
use super::{heap, internalize};
use crate::llvm::{Builder, Linkage, Module, Opcode, Type, Value};
use crate::support::failure::Failure;
use std::sync::Arc;

const SOURCE: &str = "#include <gpu/detail/routines.h>";
/// Before a routine's name in C.
const PREFIX: &str = "__gpu_routine_";
/// The intrinsics that some back end has no instructions for, or only inexact ones.
const INTRINSICS: [&str; 28] = [
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "pow",
    "powi",
    "ldexp",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "lrint",
    "llrint",
    "lround",
    "llround",
    "roundeven",
    "minimumnum",
    "maximumnum",
    "minimum",
    "maximum",
];
/// The same, for those with two results: each has a routine of its own.
const PAIRS: [(&str, [&str; 2]); 4] = [
    ("frexp", ["significand", "exponent"]),
    ("modf", ["fraction", "trunc"]),
    ("sincos", ["sin", "cos"]),
    ("sincospi", ["sinpi", "cospi"]),
];
/// The vendors' math libraries know what their back end makes of an intrinsic.
const VENDOR_FUNCTIONS: [&str; 3] = ["__ocml", "__nv_", "__internal_"];
const WIDEST_ATOMIC: u64 = 8;

/// For IR as clang gave it.
pub(crate) fn supply(
    module: &Module<'_>,
    target: &Capabilities,
    compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
) -> Result<(), Failure> {
    let mut operations = Vec::new();
    for function in module.definitions() {
        let name = function.name();
        if VENDOR_FUNCTIONS.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        for instruction in function.instructions() {
            if needs_lock(module, instruction) {
                let what = "an atomic operation on more than 8 bytes or on a misaligned value";
                mark_unsupported(module, instruction, what);
            }
            operations.extend(routines_for(instruction, target).map(|names| (instruction, names)));
        }
    }
    let mut declared = module.functions();
    declared.retain(|function| is_c_function(*function));
    if operations.is_empty() && declared.is_empty() {
        return Ok(());
    }

    let library = module
        .context
        .parse(&compile(SOURCE)?)
        .map_err(Failure::internal)?;
    library.strip_debug_info();
    internalize::forget_unused_roots(&library);
    // The linker then takes only what the module declares.
    for global in [library.functions(), library.variables()].concat() {
        if global.is_exported() && !global.is_declaration() {
            global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        }
    }
    let caller = Caller {
        module,
        library: &library,
    };
    for function in declared {
        // On a GPU, a long double is a double.
        let name = function.name();
        let mut routines = [&*name, name.trim_end_matches('l')]
            .into_iter()
            .filter_map(|name| caller.routine(name));
        if let Some(routine) =
            routines.find(|routine| routine.value_type() == function.value_type())
        {
            function.replace_uses_with(routine);
            function.delete();
        }
    }
    for (instruction, names) in operations {
        caller
            .replace(instruction, &names)
            .map_err(Failure::internal)?;
    }
    module.link(library).map_err(Failure::internal)
}

/// Whether only the library could define it.
fn is_c_function(function: Value) -> bool {
    let name = function.name();
    let is_others = ["_Z", "llvm.", "__gpu_", "__cxa_", "__nvvm_"]
        .iter()
        .any(|start| name.starts_with(start));
    let is_drivers = name == "vprintf" || heap::FUNCTIONS.iter().any(|it| it.0 == name);
    function.is_declaration() && !is_others && !is_drivers
}

/// No target has an instruction for these atomic operations. nvcc refuses them.
fn needs_lock(module: &Module<'_>, instruction: Value) -> bool {
    use Opcode::*;
    let ty = match instruction.opcode_among(&[
        LLVMLoad,
        LLVMStore,
        LLVMAtomicRMW,
        LLVMAtomicCmpXchg,
        LLVMCall,
    ]) {
        Some(LLVMAtomicRMW | LLVMAtomicCmpXchg) => instruction.operand(1).ty(),
        Some(LLVMCall) => {
            let callee = instruction
                .callee()
                .filter(|it| it.is_function() && it.is_declaration());
            return callee.is_some_and(|callee| {
                let name = callee.name();
                name.starts_with("__atomic_") && name != "__atomic_is_lock_free"
            });
        }
        _ => match instruction.access() {
            Some((_, ty)) if instruction.is_atomic() => ty,
            _ => return false,
        },
    };
    module.stored_size_of(ty) > WIDEST_ATOMIC.min(instruction.alignment())
}

/// The routine for each result of an instruction, by the name of its form for `double`.
fn routines_for(instruction: Value, target: &Capabilities) -> Option<Vec<&'static str>> {
    use Opcode::*;
    let is_wide = |value: Value| matches!(value.ty().lane().int_bits(), Some(65..=128));
    let name = match instruction.opcode_among(&[
        LLVMFRem, LLVMSIToFP, LLVMUIToFP, LLVMFPToSI, LLVMFPToUI, LLVMCall,
    ])? {
        LLVMFRem => "fmod",
        LLVMSIToFP if is_wide(instruction.operand(0)) => "from_signed",
        LLVMUIToFP if is_wide(instruction.operand(0)) => "from_unsigned",
        LLVMFPToSI if is_wide(instruction) => "to_signed",
        LLVMFPToUI if is_wide(instruction) => "to_unsigned",
        _ => {
            let name = instruction.callee().filter(|it| it.is_intrinsic())?.name();
            if (target.has_instruction)(&name) {
                return None;
            }
            let stem = name.split('.').nth(1)?;
            match stem {
                "canonicalize" => return Some(vec!["canonicalize"]),
                "fptosi" if is_wide(instruction) => return Some(vec!["to_signed"]),
                "fptoui" if is_wide(instruction) => return Some(vec!["to_unsigned"]),
                _ => {}
            }
            if let Some((_, names)) = PAIRS.iter().find(|(pair, _)| *pair == stem) {
                return Some(names.to_vec());
            }
            INTRINSICS.into_iter().find(|known| *known == stem)?
        }
    };
    Some(vec![name])
}

struct Caller<'a, 'c> {
    module: &'a Module<'c>,
    library: &'a Module<'c>,
}

impl Caller<'_, '_> {
    /// Declares it in the module, if the library has it.
    fn routine(&self, name: &str) -> Option<Value> {
        let name = format!("{PREFIX}{name}");
        let ty = self.library.function(&name)?.value_type();
        Some(
            self.module
                .function(&name)
                .unwrap_or_else(|| self.module.add_function(&name, ty)),
        )
    }

    fn replace(&self, instruction: Value, names: &[&str]) -> Result<(), String> {
        let (builder, ty) = (
            self.module.context.builder().before(instruction),
            instruction.ty(),
        );
        let mut arguments = instruction.operands();
        arguments.truncate(arguments.len() - usize::from(instruction.callee().is_some()));
        let mut result = ty.undefined();
        for (index, name) in (0..).zip(names) {
            result = match result
                .ty()
                .is_aggregate()
                .then(|| ty.undefined().element(index))
                .flatten()
            {
                Some(member) => {
                    let part = self.call(&builder, name, &arguments, member.ty())?;
                    builder.insert_member(result, part, index)
                }
                None => self.call(&builder, name, &arguments, ty)?,
            };
        }
        instruction.replace_with(result);
        Ok(())
    }

    /// Takes a vector lane by lane, and 16-bit floats by way of `float`.
    fn call(
        &self,
        builder: &Builder<'_>,
        name: &str,
        arguments: &[Value],
        result: Type,
    ) -> Result<Value, String> {
        if let Some((ty, lanes)) = result.lanes() {
            return (0..lanes).try_fold(result.undefined(), |vector, index| {
                let index = self.module.context.int(32).constant(index.into());
                let lane = |value: &Value| match value.ty().is_vector() {
                    true => builder.extract_lane(*value, index),
                    false => *value,
                };
                let arguments = Vec::from_iter(arguments.iter().map(lane));
                Ok(builder.insert_lane(vector, self.call(builder, name, &arguments, ty)?, index))
            });
        }
        let is_double = result.is_double() || arguments[0].ty().is_double();
        let name = format!("{name}{}", if is_double { "" } else { "f" });
        let routine = self
            .routine(&name)
            .ok_or_else(|| format!("there is no routine `{name}`"))?;
        let convert = |value: Value, ty: Type| match (value.ty().int_bits(), ty.int_bits()) {
            (Some(from), Some(to)) if from < to && !name.contains("unsigned") => {
                builder.cast(Opcode::LLVMSExt, value, ty)
            }
            (Some(_), _) => builder.resize(value, ty),
            _ => builder.resize_float(value, ty),
        };
        let pairs = arguments.iter().zip(routine.params());
        let arguments = Vec::from_iter(pairs.map(|(value, param)| convert(*value, param.ty())));
        Ok(convert(builder.call(routine, &arguments), result))
    }
}
