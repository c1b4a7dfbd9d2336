//! Replaces what crates use of the host's processor, since they are compiled as if for it.
//!
//! Most of x86's vector operations are plain IR already. A device has the rest of the common ones, and
//! seems to be a processor with no further features.

use crate::front::rust::symbols::REPLACES;
use crate::llvm::Opcode::*;
use crate::llvm::{Module, Value};
use crate::passes::legalize::assembly::{Dialect, Operands};

const FEATURES: &str = "target-features";
/// What every x86-64 processor has.
const BASELINE: &str = "+fxsr,+sse,+sse2";

/// The instructions that `libm` is written with on x86 and AArch64: each with its intrinsic, and the
/// position of its first source. The result comes first.
const ARITHMETIC: [(&str, &str, usize); 9] = [
    ("sqrtss", "llvm.sqrt", 1),
    ("sqrtsd", "llvm.sqrt", 1),
    ("vfmadd213ss", "llvm.fma", 0),
    ("vfmadd213sd", "llvm.fma", 0),
    ("vfmaddss", "llvm.fma", 1),
    ("vfmaddsd", "llvm.fma", 1),
    ("fsqrt", "llvm.sqrt", 1),
    ("fmadd", "llvm.fma", 1),
    ("frintn", "llvm.roundeven", 1),
];

pub(super) fn replace(module: &Module<'_>) -> Result<(), String> {
    answer_cpuid(module);
    translate_assembly(module);
    expand_relative_tables(module);
    for function in module.functions() {
        function.remove_setting(FEATURES);
    }
    let mut intrinsics = module.functions();
    intrinsics.retain(|it| it.name().starts_with("llvm.x86."));
    if intrinsics.is_empty() {
        return Ok(());
    }
    let library = module.context.parse(include_bytes!("x86.ll"))?;
    for old in intrinsics {
        let name = old.name().replacen("llvm.", "gpu.", 1);
        if library
            .function(&name)
            .is_some_and(|it| it.value_type() == old.value_type())
        {
            old.replace_uses_with(module.add_function(&name, old.value_type()));
        }
    }
    module.link(library)
}

/// Keeps a statement that is only a comment, which hides values from the optimiser, and computes
/// what one of [`ARITHMETIC`] does.
fn translate_assembly(module: &Module<'_>) {
    for call in (module.definitions().into_iter()).flat_map(Value::instructions) {
        let Some(text) = call.assembly() else {
            continue;
        };
        if Dialect::of(&text) == Dialect::Empty {
            call.set_assembly("");
        } else if let Some((name, sources)) = as_arithmetic(call, &text) {
            let intrinsic = module.intrinsic(name, &[call.ty()]);
            call.replace_with(
                module
                    .context
                    .builder()
                    .before(call)
                    .call(intrinsic, &sources),
            );
        }
    }
}

/// The intrinsic and its arguments, for a statement such as `sqrtss ${0:x}, ${0:x}`.
fn as_arithmetic(call: Value, text: &str) -> Option<(&'static str, Vec<Value>)> {
    let (mnemonic, operands) = text.trim().split_once(' ')?;
    let (_, name, first) = ARITHMETIC.into_iter().find(|it| it.0 == mnemonic)?;
    let number = |operand: &str| {
        let inner = operand.trim().strip_prefix("${")?.strip_suffix('}')?;
        let (number, modifier) = inner.split_once(':').unwrap_or((inner, ""));
        number.parse::<usize>().ok().filter(|_| modifier.len() <= 1)
    };
    let numbers: Vec<usize> = operands.split(',').map(number).collect::<Option<_>>()?;
    let constraints = call.assembly_constraints()?;
    let statement = Operands::new(call, &constraints);
    let value = |number: &usize| match number.checked_sub(1) {
        None => statement.tied_to(0),
        Some(input) => statement.inputs.get(input)?.argument,
    };
    let sources: Vec<Value> = numbers[first..].iter().map(value).collect::<Option<_>>()?;
    let fits = numbers[0] == 0
        && sources.len() == if name == "llvm.fma" { 3 } else { 1 }
        && call.ty().is_float()
        && sources.iter().all(|it| it.ty() == call.ty());
    fits.then_some((name, sources))
}

/// A crate that asks for features before it uses them is told that there are none. The functions that need
/// them then cannot be reached. In a module that never asks, they are meant to be called, and stay.
fn answer_cpuid(module: &Module<'_>) {
    let instructions = module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions);
    let is_cpuid = |text: String| text.lines().any(|line| line.trim() == "cpuid");
    let questions = Vec::from_iter(instructions.filter(|it| it.assembly().is_some_and(is_cpuid)));
    if questions.is_empty() {
        return;
    }
    questions
        .into_iter()
        .for_each(|call| call.replace_with(call.ty().zero()));

    let ordinary = module
        .definitions()
        .into_iter()
        .find(|it| it.name().starts_with(REPLACES));
    let given = ordinary
        .and_then(|it| it.setting(FEATURES))
        .unwrap_or_default();
    let is_given = |feature: &str| {
        given
            .split(',')
            .chain(BASELINE.split(','))
            .any(|it| it == feature)
    };
    let trap = module.declare("llvm.trap", module.context.void(), &[]);
    for function in module.definitions() {
        if function
            .setting(FEATURES)
            .is_some_and(|needed| !needed.split(',').all(is_given))
        {
            module.context.builder().at_start(function).call(trap, &[]);
        }
    }
}

/// `core` was optimised with tables of 32-bit distances, which no GPU's loader can fill in.
fn expand_relative_tables(module: &Module<'_>) {
    for call in module.calls_to("llvm.load.relative.i32") {
        // Each is `trunc(sub(ptrtoint(address), ptrtoint(table)))`.
        let address = |distance: Value| {
            let step = |value: Value, opcode| value.is(opcode).then(|| value.operand(0));
            [LLVMTrunc, LLVMSub, LLVMPtrToInt]
                .into_iter()
                .try_fold(distance, step)
        };
        let old = Some(call.operand(0))
            .filter(|it| it.is_variable())
            .and_then(Value::initializer);
        let addresses = old.and_then(|it| it.members().map(address).collect::<Option<Vec<_>>>());
        let Some(addresses) = addresses else { continue };
        let table = module.add_variable("table", module.context.record(&addresses), 0);
        table.set_read_only();
        table.set_alignment(8);
        let (builder, context) = (module.context.builder().before(call), module.context);
        let entry = builder.element(context.int(16), table, &[call.operand(1)]);
        call.replace_with(builder.load(context.pointer(), entry));
    }
}
