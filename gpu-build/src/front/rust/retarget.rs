//! Gives a module's portable IR one target's address spaces and settings, and links it with its wrappers.

use super::symbols::{self, DYNAMIC_SHARED, SHARED_SUFFIX};
use crate::llvm::Opcode::*;
use crate::llvm::{GLOBAL_SPACE, Module, SHARED_SPACE, Value};
use crate::model::spec::ModuleSpec;

/// A function is inlined only into one that agrees with it on these.
const SETTINGS: [&str; 5] = [
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "no-trapping-math",
    "target-cpu",
    "target-features",
];

pub(super) fn link<'c>(
    wrappers: &Module<'c>,
    rust: Module<'c>,
    spec: &ModuleSpec,
) -> Result<(), String> {
    let instructions = Vec::from_iter(rust.definitions().into_iter().flat_map(Value::instructions));
    take_layout(&rust, wrappers, &instructions);
    rust.variables()
        .into_iter()
        .for_each(|it| place_variable(&rust, it));

    let model = wrappers.definitions().into_iter().next();
    for function in rust.definitions() {
        for key in SETTINGS {
            if let Some(value) = model.and_then(|it| it.setting(key)) {
                function.add_setting(key, &value);
            }
        }
        for instruction in function.instructions() {
            match instruction.opcode_among(&[LLVMAlloca, LLVMFAdd, LLVMFSub, LLVMFMul]) {
                Some(LLVMAlloca) => place_local(&rust, instruction),
                Some(_) if spec.fmad => instruction.allow_contraction(),
                _ => {}
            }
        }
    }
    wrappers.link(rust)
}

/// Keeps each address as the host computes it, since the two share their data. AMD aligns a `u128` to 8 bytes.
fn take_layout(rust: &Module<'_>, wrappers: &Module<'_>, instructions: &[Value]) {
    let elements = instructions.iter().filter(|it| it.is(LLVMGetElementPtr));
    let on_host = Vec::from_iter(elements.filter_map(|it| Some((*it, rust.offset_parts(*it)?))));
    rust.copy_target(wrappers);
    let moved = on_host
        .into_iter()
        .filter(|(it, parts)| rust.offset_parts(*it).as_ref() != Some(parts));
    // Replacing one changes no other's indices, which are integers.
    for (element, (multiples, constant)) in Vec::from_iter(moved) {
        let (builder, byte) = (rust.context.builder().before(element), rust.context.int(8));
        let steps = multiples
            .into_iter()
            .chain([(rust.context.int(64).constant(1), constant)]);
        let add = |address, (index, size)| {
            let next = builder.element(byte.array(size), address, &[index]);
            if next.is_instruction() {
                next.allow_any_offset();
            }
            next
        };
        element.replace_with(steps.fold(element.operand(0), add));
    }
}

fn place_variable(rust: &Module<'_>, old: Value) {
    let symbol = old.name();
    let is_shared = symbol == DYNAMIC_SHARED || symbol.contains(SHARED_SUFFIX);
    let space = if is_shared {
        SHARED_SPACE
    } else {
        GLOBAL_SPACE
    };
    old.set_name("");
    let new = match old.initializer() {
        Some(initial) => rust.add_variable(&label(&symbol, is_shared), initial, space),
        None => rust.declare_variable(&symbol, old.value_type(), space),
    };
    new.set_alignment(old.alignment());
    if old.is_read_only() {
        new.set_read_only();
    }
    old.replace_uses_with(
        rust.context
            .builder()
            .cast(LLVMAddrSpaceCast, new, old.ty()),
    );
    old.delete();
}

/// The simulator calls a variable by what stands before the first dot.
fn label(symbol: &str, is_shared: bool) -> String {
    let path = symbols::path(symbol);
    match path.rsplit_once("::") {
        _ if is_shared => symbol.to_owned(),
        Some((_, name)) if name.is_ascii() => format!("{name}.static"),
        _ => ".constant".to_owned(),
    }
}

/// AMD's stack is an address space of its own, which the builder takes from the module's layout.
fn place_local(rust: &Module<'_>, old: Value) {
    let builder = rust.context.builder().before(old);
    let new = builder.alloca_array(old.allocated_type(), old.operand(0));
    if new.ty() == old.ty() {
        return new.erase();
    }
    new.set_alignment(old.alignment());
    // Their names carry the address space, and a cast cannot stand between them and the variable.
    let marks = old.users().into_iter();
    (marks.filter(|it| it.calls_intrinsic("llvm.lifetime"))).for_each(Value::erase);
    let function = old.block().function();
    let is_at_start = old.block() == function.entry_block();
    let builder = if is_at_start {
        builder.at_start(function)
    } else {
        builder
    };
    old.replace_with(builder.cast(LLVMAddrSpaceCast, new, old.ty()));
}
