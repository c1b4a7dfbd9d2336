//! Finds the object that each pointer was derived from.
//!
//! A pointer that came from memory or from an integer has none, and is looked up by its address.

use super::locals::Locals;
use super::probe::Probe;
use super::table::Variables;
use crate::back::cpu::abi;
use crate::llvm::Opcode::*;
use crate::llvm::{Place, Value};
use gpu_descriptor::{Kernel, Type};
use std::collections::{HashMap, HashSet};

/// The origin of a pointer that came from memory or from an integer. Its address is looked up.
const UNKNOWN: u64 = 0;

/// `heap/library.h` calls this for the pointer to an allocation, with its origin.
const START_OF: &str = "__gpu_sim_marks_tell_start_of";

pub(super) struct Origins<'a> {
    probe: &'a Probe<'a>,
    kernel: Option<&'a Kernel>,
    variables: &'a Variables,
    locals: &'a Locals,
    params: Vec<Value>,
    known: HashMap<Value, Value>,
}

impl<'a> Origins<'a> {
    pub fn new(
        probe: &'a Probe<'a>,
        kernel: Option<&'a Kernel>,
        variables: &'a Variables,
        locals: &'a Locals,
    ) -> Self {
        Self {
            probe,
            kernel,
            variables,
            locals,
            params: probe.function.params(),
            known: HashMap::new(),
        }
    }

    /// Whether a pointer leads to the runtime's own memory or to a struct argument, which only our
    /// own code addresses.
    pub fn is_trusted(&self, pointer: Value) -> bool {
        let in_block = |pointer: Value| pointer.underlying_object().calls_function(abi::BLOCK);
        let root = pointer.underlying_object();
        in_block(root)
            || root.is(LLVMLoad) && in_block(root.operand(0))
            || self.param_index(root).is_some_and(|index| {
                let function = self.probe.function;
                function.has_attribute(Place::Param(index), "byval")
            })
    }

    /// The pointer's origin as a 64-bit integer, available wherever the pointer is.
    pub fn of(&mut self, pointer: Value) -> Value {
        let root = pointer.underlying_object();
        if let Some(origin) = self.known.get(&root) {
            return *origin;
        }
        let origin = match sources(root)[..] {
            [only] => self.of_source(only),
            _ if root.is(LLVMSelect) => {
                let [yes, no] = [1, 2].map(|index| self.of(root.operand(index)));
                self.probe.before(root).select(root.operand(0), yes, no)
            }
            _ if root.is(LLVMPHI) => {
                let long = self.probe.module.context.int(64);
                let phi = self.probe.before(root).phi(long, &[]);
                self.known.insert(root, phi);
                for (value, from) in root.incoming() {
                    phi.add_incoming(self.of(value), from);
                }
                phi
            }
            _ => self.probe.number(UNKNOWN),
        };
        self.known.insert(root, origin);
        origin
    }

    fn of_source(&self, source: Value) -> Value {
        if let Some(object) = self.locals.get(source).and_then(|local| local.object) {
            let builder = self.probe.module.context.builder().after(object);
            return builder.cast(LLVMPtrToInt, object, self.probe.module.context.int(64));
        }
        if source.calls_function(START_OF) {
            return source.operand(0);
        }
        let from_span = || {
            let index = self.param_index(source.operand(0).underlying_object())?;
            matches!(self.kernel?.params.get(index)?.ty, Type::Span { .. }).then_some(index)
        };
        let param = match source.is(LLVMLoad) {
            true => from_span(),
            false => self.kernel.and(self.param_index(source)),
        };
        let object = param.map(|index| self.variables.param_object(index));
        let object = object.or_else(|| self.variables.object(source));
        self.probe.number(object.unwrap_or(UNKNOWN))
    }

    fn param_index(&self, value: Value) -> Option<usize> {
        self.params.iter().position(|param| *param == value)
    }
}

/// What a pointer can come from, through offsets, phis and selects.
pub(super) fn sources(pointer: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![pointer]);
    while let Some(root) = pending.pop().map(Value::underlying_object) {
        match root.opcode_among(&[LLVMPHI, LLVMSelect]) {
            _ if !seen.insert(root) => {}
            Some(LLVMPHI) => pending.extend(root.operands()),
            Some(_) => pending.extend([root.operand(1), root.operand(2)]),
            None => found.push(root),
        }
    }
    found
}
