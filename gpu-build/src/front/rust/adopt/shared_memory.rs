//! Replaces the markers through which gpu-kernel gets at shared memory.

use crate::front::rust::symbols::{DYNAMIC_SHARED, SHARED_SUFFIX};
use crate::llvm::{Module, Value, alignment_at};

/// As for a C++ kernel on NVIDIA.
const DYNAMIC_ALIGNMENT: u64 = 16;

/// Nothing has been inlined yet, so a call still stands for a place in the source.
pub(super) fn lower(module: &Module<'_>) -> Result<(), String> {
    for marker in module.calls_to("gpu.shared.fixed") {
        let [count, size, align] = constants(marker)?;
        let ty = match size {
            1 | 2 | 4 | 8 => module.context.int(8 * size as u32),
            _ => module.context.int(8).array(size),
        };
        // The marker's own variable serves the calls of `shared` through a pointer.
        for call in marker
            .block()
            .function()
            .calls()
            .into_iter()
            .chain([marker])
        {
            let name =
                Some(call.name()).filter(|it| it.starts_with(|c: char| c.is_ascii_alphabetic()));
            let name = name.filter(|it| it.is_ascii()).unwrap_or("shared".into()) + SHARED_SUFFIX;
            let variable = module.add_variable(&name, ty.array(count).undefined(), 0);
            variable.set_alignment(align);
            call.replace_with(variable);
        }
    }
    for marker in module.calls_to("gpu.shared.dynamic") {
        let declare = || module.declare_variable(DYNAMIC_SHARED, module.context.int(8).array(0), 0);
        let variable = module.variable(DYNAMIC_SHARED).unwrap_or_else(declare);
        variable.set_alignment(DYNAMIC_ALIGNMENT);
        marker.replace_with(variable);
    }
    for marker in ["gpu.shared.read", "gpu.shared.write"]
        .into_iter()
        .flat_map(|it| module.calls_to(it))
    {
        copy_frozen(module, marker)?;
    }
    Ok(())
}

/// The last arguments of a marker.
fn constants<const N: usize>(marker: Value) -> Result<[u64; N], String> {
    let numbers = Vec::from_iter(marker.arguments().into_iter().filter_map(Value::as_int));
    numbers
        .try_into()
        .map_err(|_| "the size of some shared memory is no constant".into())
}

/// To LLVM, a load that races or finds unset memory gives `undef`, which can seem to have two values at
/// once. `freeze` picks one, so an index that was read can be checked like any other.
fn copy_frozen(module: &Module<'_>, marker: Value) -> Result<(), String> {
    let [size, align] = constants(marker)?;
    let (builder, is_read) = (
        module.context.builder().before(marker),
        marker.calls_function("gpu.shared.read"),
    );
    // Wider pieces of a struct would have to be taken apart again. The back ends merge them where that pays.
    let piece = if size == 8 { align } else { align.min(4) };
    for offset in (0..size).step_by(piece as usize) {
        let [to, from] = [0, 1].map(|index| builder.offset(marker.operand(index), offset as i64));
        let value = builder.load(module.context.int(8 * piece as u32), from);
        let store = builder.store(
            if is_read {
                builder.freeze(value)
            } else {
                value
            },
            to,
        );
        [value, store]
            .iter()
            .for_each(|it| it.set_alignment(alignment_at(align, offset)));
    }
    marker.erase();
    Ok(())
}
