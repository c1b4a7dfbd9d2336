//! The registers that `.reg` declares, and the braces that hide them again.

use crate::llvm::{Module, Type, Value};
use crate::passes::ptx::forms;
use std::collections::HashMap;

/// A local variable that stands for a register.
#[derive(Clone, Copy)]
pub(super) struct Register {
    pub address: Value,
    pub ty: Type,
    pub is_predicate: bool,
}

impl Register {
    /// The variable is at the start of `function`, and holds nothing yet.
    pub fn new(module: &Module<'_>, function: Value, ty: Type) -> Self {
        let first = function.entry_block().first_after_phis();
        Self {
            address: module.context.builder().before(first).alloca(ty),
            ty,
            is_predicate: false,
        }
    }
}

#[derive(Clone)]
struct Declaration {
    name: String,
    /// Of `name<count>`.
    count: Option<u64>,
    /// `None` for a type that is not translated.
    ty: Option<forms::Type>,
    lanes: usize,
    /// Made on first use, since a count can be large.
    registers: HashMap<String, Vec<Register>>,
}

impl Declaration {
    fn has(&self, name: &str) -> bool {
        match (name.strip_prefix(&self.name), self.count) {
            (Some(number), Some(count)) => number.parse().is_ok_and(|it: u64| it < count),
            (rest, _) => rest == Some(""),
        }
    }
}

/// What one function has declared so far.
#[derive(Clone, Default)]
pub(super) struct Scopes {
    declarations: Vec<Declaration>,
    /// How many of those lie outside each open brace.
    starts: Vec<usize>,
}

impl Scopes {
    pub fn open(&mut self) {
        self.starts.push(self.declarations.len());
    }

    pub fn close(&mut self) {
        self.declarations.truncate(self.starts.pop().unwrap_or(0));
    }

    pub fn declare(&mut self, modifiers: &[String], names: &[(String, Option<u64>)]) {
        let (lanes, ty) = match modifiers {
            [ty] => (1, forms::Type::named(ty)),
            [vector, ty] if vector == "v2" => (2, forms::Type::named(ty)),
            [vector, ty] if vector == "v4" => (4, forms::Type::named(ty)),
            _ => (1, None),
        };
        self.declarations
            .extend(names.iter().map(|(name, count)| Declaration {
                name: name.clone(),
                count: *count,
                ty,
                lanes,
                registers: HashMap::new(),
            }));
    }

    pub fn has(&self, name: &str) -> bool {
        self.declarations.iter().any(|it| it.has(name))
    }

    /// The register of this name, or those of a vector. Each starts as zero.
    pub fn find(
        &mut self,
        module: &Module<'_>,
        function: Value,
        name: &str,
    ) -> Option<&[Register]> {
        let declaration = self.declarations.iter_mut().rfind(|it| it.has(name))?;
        let (bits, lanes) = (declaration.ty?.bits(), declaration.lanes);
        let make = |_| {
            let register = Register::new(module, function, module.context.int(bits));
            let start = module.context.builder().at_start(function);
            start.store(register.ty.zero(), register.address);
            Register {
                is_predicate: bits == 1,
                ..register
            }
        };
        let entry = declaration.registers.entry(name.to_owned());
        Some(entry.or_insert_with(|| (0..lanes).map(make).collect()))
    }
}
