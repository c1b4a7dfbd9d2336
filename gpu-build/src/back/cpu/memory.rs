//! Moves `__shared__` variables into each block's memory, and `__device__` variables into each
//! device's. As IR globals, there would be one of each for the whole process.
//!
//! A variable stays where it is if nothing can change it, or if another's initialiser holds its
//! address.

use super::abi;
use super::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, SHARED_SPACE, Uses, Value};
use crate::model::interface::Interface;
use std::collections::HashMap;

/// One of the [`device_variables`].
pub(super) struct Placement {
    pub symbol: String,
    pub size: u64,
    /// In a device's own copy of the variables. `None` where another variable's initialiser holds
    /// its address, which pins it to the one place that the linker gives it.
    pub offset: Option<u64>,
}

/// An offset from one of the pointers in `CpuBlock`.
type Addresses = HashMap<Value, (i64, i64)>;

/// Where things went.
#[derive(Default)]
pub(super) struct Layout {
    pub variables: Vec<Placement>,
    pub variable_bytes: u64,
    /// By step function.
    pub shared_bytes: HashMap<Value, u64>,
}

impl Layout {
    pub fn shared_bytes(&self, step: Step) -> u64 {
        self.shared_bytes.get(&step.function).copied().unwrap_or(0)
    }
}

/// The symbols of the variables that each device has its own copy of: those that the host can
/// reach, and others that kernels can change, such as a function's `static` ones.
pub(crate) fn device_variables(module: &Module<'_>, interface: &Interface) -> Vec<String> {
    let mut variables = module.variables();
    variables.retain(|it| {
        let is_writable = !it.is_declaration() && !it.is_read_only();
        is_writable && it.ty().address_space() != SHARED_SPACE && !it.name().starts_with("llvm.")
    });
    variables.iter().for_each(|variable| variable.export());
    let reachable = interface.variables.iter().map(|it| it.symbol.clone());
    let mut symbols: Vec<String> = reachable.collect();
    let others = variables.into_iter().map(Value::name);
    symbols.extend(Vec::from_iter(others.filter(|it| !symbols.contains(it))));
    symbols
}

pub(super) fn relocate(module: &Module<'_>, variables: &[String]) -> Result<Layout, String> {
    let extent = |global: Value| {
        let ty = global.value_type();
        (
            module.size_of(ty),
            global.alignment().max(module.align_of(ty)).min(abi::ALIGN),
        )
    };
    let mut layout = Layout {
        variables: Vec::new(),
        variable_bytes: 0,
        shared_bytes: HashMap::new(),
    };
    let mut addresses = Addresses::new();
    for symbol in variables {
        let Some(global) = module.variable(symbol) else {
            continue;
        };
        let (size, align) = extent(global);
        let offset = (!Uses::is_in_initializer(global))
            .then(|| layout.variable_bytes.next_multiple_of(align));
        if let Some(offset) = offset {
            addresses.insert(global, (abi::VARIABLES, offset as i64));
            layout.variable_bytes = offset + size;
        }
        layout.variables.push(Placement {
            symbol: symbol.clone(),
            size,
            offset,
        });
    }

    // Dynamic shared memory starts at the block's pointer, and the variables lie below it.
    let mut shared = module.variables();
    shared.retain(|global| global.ty().address_space() == SHARED_SPACE);
    let mut by_function: HashMap<Value, Vec<Value>> = HashMap::new();
    for global in &shared {
        for user in Uses::instructions_using(*global) {
            by_function
                .entry(user.block().function())
                .or_default()
                .push(*global);
        }
    }
    let place = |globals: &[Value], addresses: &mut Addresses, used: &mut u64| {
        for global in globals {
            addresses.entry(*global).or_insert_with(|| {
                if global.is_declaration() {
                    return (abi::SHARED, 0);
                }
                let (size, align) = extent(*global);
                // Kernels read `float` arrays as `float4`, which a GPU's layout tends to allow.
                *used =
                    (*used + size).next_multiple_of(if size >= 16 { align.max(16) } else { align });
                (abi::SHARED, -(*used as i64))
            });
        }
    };
    // What a called function uses has one place for all the kernels that call it.
    let (steps, called): (Vec<_>, Vec<_>) = module
        .definitions()
        .into_iter()
        .partition(|f| Step::of(*f).is_some());
    let globals_of = |function: &Value| by_function.get(function).map_or(&[][..], Vec::as_slice);
    let in_called = called
        .iter()
        .filter(|function| by_function.contains_key(function));
    let calling = Uses::reaching(in_called.map(|function| function.entry_block().terminator()));
    let (mut common, mut common_bytes) = (addresses.clone(), 0);
    for function in called {
        place(globals_of(&function), &mut common, &mut common_bytes);
        rewrite(module, function, &common)?;
    }
    for function in steps {
        let (mut addresses, mut used) = match calling.contains(function) {
            true => (common.clone(), common_bytes),
            false => (addresses.clone(), 0),
        };
        place(globals_of(&function), &mut addresses, &mut used);
        rewrite(module, function, &addresses)?;
        layout.shared_bytes.insert(function, used);
    }
    match shared
        .iter()
        .find(|global| Uses::is_in_initializer(**global))
    {
        Some(global) => Err(format!(
            "a variable is initialised with the address of `{}`, which is shared",
            global.name()
        )),
        None => Ok(layout),
    }
}

fn rewrite(module: &Module<'_>, function: Value, addresses: &Addresses) -> Result<(), String> {
    if addresses.is_empty() {
        return Ok(());
    }
    let instructions = function.instructions();
    let builder = module.context.builder().at_start(function);
    let mut rewriter = Rewriter {
        module,
        function,
        builder,
        addresses,
        done: HashMap::new(),
    };
    for instruction in instructions {
        for (index, operand) in (0..).zip(instruction.operands()) {
            if operand.is_constant()
                && let Some(new) = rewriter.expand(operand)?
            {
                instruction.set_operand(index, new);
            }
        }
    }
    Ok(())
}

/// Computes, at the start of one function, the constants that mention a moved variable.
struct Rewriter<'a> {
    module: &'a Module<'a>,
    function: Value,
    builder: Builder<'a>,
    addresses: &'a Addresses,
    done: HashMap<Value, Option<Value>>,
}

impl Rewriter<'_> {
    /// `None` if the constant mentions none.
    fn expand(&mut self, constant: Value) -> Result<Option<Value>, String> {
        if let Some(done) = self.done.get(&constant) {
            return Ok(*done);
        }
        let is_cast = constant.is(LLVMAddrSpaceCast);
        let moved = self.addresses.get(&if is_cast {
            constant.operand(0)
        } else {
            constant
        });
        let value = if let Some((field, offset)) = moved {
            let pointer = self.module.context.pointer();
            let block = Step::of(self.function).map(|step| step.block);
            let block = block.unwrap_or_else(|| {
                self.builder
                    .call(self.module.declare(abi::BLOCK, pointer, &[]), &[])
            });
            let base = self
                .builder
                .load(pointer, self.builder.offset(block, *field));
            Some(self.builder.cast(
                LLVMAddrSpaceCast,
                self.builder.offset(base, *offset),
                constant.ty(),
            ))
        } else if constant.is_variable() || constant.is_function() {
            None
        } else {
            let old = constant.operands();
            let mut new = old.clone();
            for operand in &mut new {
                *operand = self.expand(*operand)?.unwrap_or(*operand);
            }
            (new != old)
                .then(|| self.builder.rebuild(constant, &new))
                .transpose()?
        };
        self.done.insert(constant, value);
        Ok(value)
    }
}
