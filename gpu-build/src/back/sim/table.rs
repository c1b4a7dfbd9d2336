//! The table that tells the runtime of a module's sites and variables.

use super::alignment;
use crate::back::cpu::abi;
use crate::back::cpu::fields::fields;
use crate::llvm::{Context, Linkage, Module, SHARED_SPACE, Type, Uses, Value};
use crate::model::paths::{CLANG_WRAPPERS, HEADERS_ALIAS};
use gpu_abi::Numbered;
use gpu_abi::sim::{self, SITE_BITS, VariableKind};
use gpu_descriptor::Location;
use std::cell::RefCell;
use std::collections::HashMap;

pub(super) use gpu_abi::sim::SiteKind;

/// The address space of `__constant__` variables.
const CONSTANT_SPACE: u32 = 4;

/// The places in the source that a finding can name. They are numbered from 1.
#[derive(Default)]
pub(super) struct Sites(RefCell<HashMap<(String, SiteKind, u32), u32>>);

impl Sites {
    /// The site of the user's line that the instruction came from, and of that line's callers.
    pub fn of(&self, instruction: Value, kind: SiteKind, number: u32) -> u32 {
        let mut stack = instruction.call_stack();
        stack.retain(is_users);
        stack.dedup();
        let lines: Vec<String> = stack.iter().map(Location::to_string).collect();
        self.named(lines.join("\n"), kind, number)
    }

    pub fn named(&self, text: String, kind: SiteKind, number: u32) -> u32 {
        let mut sites = self.0.borrow_mut();
        let next = sites.len() as u32 + 1;
        *sites.entry((text, kind, number)).or_insert(next)
    }
}

/// Whether a line is the user's, rather than ours or the C++ library's.
pub(super) fn is_users(location: &Location) -> bool {
    let file = &location.file;
    !file.starts_with(HEADERS_ALIAS)
        && !file.starts_with("<stdin>")
        && !file.contains(CLANG_WRAPPERS)
        && !file.starts_with("/usr/include/")
        && !file.contains("/include/c++/")
}

/// The module's variables. They are objects 1 and up, and a kernel's parameters follow them.
pub(super) struct Variables {
    numbers: HashMap<Value, u64>,
    /// Each with whether the host can reach it, which gives each device its own copy.
    all: Vec<(Value, bool)>,
    /// Each shared variable with the functions that lead to it.
    shared: Vec<(Value, Uses)>,
}

impl Variables {
    pub fn new(module: &Module<'_>, device_variables: &[String]) -> Self {
        let is_shared = |variable: &Value| variable.ty().address_space() == SHARED_SPACE;
        let mut all = module.variables();
        all.retain(|v| is_shared(v) || !v.is_declaration() && !v.name().starts_with("llvm."));
        for variable in all.iter().filter(|variable| !variable.is_declaration()) {
            let size = module.size_of(variable.value_type());
            variable.set_alignment(variable.alignment().max(alignment::generous(size)));
        }
        let is_exported = |v: Value| device_variables.contains(&v.name());
        let reach = |v: Value| (v, Uses::reaching(Uses::instructions_using(v)));
        Self {
            numbers: all.iter().copied().zip(1..).collect(),
            shared: all.iter().copied().filter(is_shared).map(reach).collect(),
            all: all.into_iter().map(|v| (v, is_exported(v))).collect(),
        }
    }

    pub fn object(&self, variable: Value) -> Option<u64> {
        self.numbers.get(&variable).copied()
    }

    pub fn param_object(&self, index: usize) -> u64 {
        (1 + self.all.len() + index) as u64
    }

    /// The shared variables that a kernel may use, with their objects.
    pub fn shared_of(&self, kernel: Value) -> impl Iterator<Item = (Value, u64)> {
        let used = self.shared.iter().filter(move |(_, u)| u.contains(kernel));
        used.map(|(variable, _)| (*variable, self.numbers[variable]))
    }
}

/// The type of an array's innermost elements, or else the type itself.
pub(super) fn element_type(ty: Type) -> Type {
    ty.array_element().map_or(ty, element_type)
}

/// Defines [`abi::CHECKS`].
pub(super) fn define(
    module: &Module<'_>,
    sites: Sites,
    variables: &Variables,
) -> Result<(), String> {
    let mut sites: Vec<_> = sites.0.into_inner().into_iter().collect();
    if sites.len() >= SITE_BITS as usize {
        return Err("the module has too many source lines for the simulator; split it".into());
    }
    sites.sort_by_key(|(_, number)| *number);
    let context = module.context;
    let mut text = vec![0];
    let mut add_text = |new: &str| {
        let offset = text.len() as u32;
        text.extend(new.bytes().chain([0]));
        offset
    };

    let mut site_bytes = vec![0; size_of::<sim::Site>()];
    for ((place, kind, number), _) in &sites {
        let site = fields!(sim::Site {
            text: add_text(place),
            kind: kind.number(),
            number: *number,
        });
        site_bytes.extend(site.iter().flat_map(|(_, word)| word.to_le_bytes()));
    }

    let mut variable_rows = Vec::new();
    for &(variable, is_exported) in &variables.all {
        let (ty, symbol) = (variable.value_type(), variable.name());
        let is_shared = variable.ty().address_space() == SHARED_SPACE;
        let kind = match is_shared {
            true if variable.is_declaration() => VariableKind::DynamicShared,
            true => VariableKind::Shared,
            false if variable.is_read_only() || variable.ty().address_space() == CONSTANT_SPACE => {
                VariableKind::Constant
            }
            false => VariableKind::Device,
        };
        let address = match is_shared || is_exported {
            true => context.pointer().zero(),
            false => variable,
        };
        let row = fields!(sim::Variable {
            address: Cell::Address(address),
            size: Cell::Number(module.size_of(ty)),
            name: Cell::Number(add_text(source_name(&symbol)).into()),
            symbol: Cell::Number(add_text(&symbol).into()),
            kind: Cell::Number(kind.number().into()),
            element_size: Cell::Number(module.size_of(element_type(ty))),
        });
        variable_rows.push(record(context, row)?);
    }

    let constant = |name: &str, contents: Value| {
        let variable = module.add_variable(name, contents, 0);
        variable.set_read_only();
        variable.set_alignment(8);
        variable
    };
    let list = |name: &str, contents: Value, len: usize| Cell::List(constant(name, contents), len);
    let (rows, site_count) = (context.record(&variable_rows), 1 + sites.len());
    let table = fields!(sim::Table {
        sites: list("checks.sites", context.bytes(&site_bytes), site_count),
        variables: list("checks.variables", rows, variable_rows.len()),
        text: list("checks.text", context.bytes(&text), text.len()),
    });
    constant(abi::CHECKS, record(context, table)?).set_linkage(Linkage::LLVMExternalLinkage);
    Ok(())
}

/// The value of one field.
enum Cell {
    Number(u64),
    Address(Value),
    List(Value, usize),
}

fn record<const N: usize>(context: &Context, fields: [(&str, Cell); N]) -> Result<Value, String> {
    let (word, long) = (context.int(32), context.int(64));
    let mut values = Vec::new();
    for field in fields {
        match field {
            ("i32", Cell::Number(number)) => values.push(word.constant(number)),
            ("i64", Cell::Number(number)) => values.push(long.constant(number)),
            ("i64", Cell::Address(address)) => values.push(address),
            ("{ ptr, i64 }", Cell::List(start, len)) => {
                values.extend([start, long.constant(len as u64)]);
            }
            (ty, _) => return Err(format!("a value does not fit a table's field of type {ty}")),
        }
    }
    Ok(context.record(&values))
}

/// The name that the source gives a variable: the last part of its symbol. Empty for a literal.
fn source_name(symbol: &str) -> &str {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return match symbol.strip_prefix("__const.") {
            Some(initial_value) => initial_value.rsplit('.').next().unwrap_or_default(),
            None => symbol.split('.').next().unwrap_or_default(),
        };
    };
    // A namespace's member ends in `E`, and a second local of one name in `_0`.
    let numbered = mangled.trim_end_matches(|c: char| c.is_ascii_digit());
    [
        Some(mangled),
        mangled.strip_suffix('E'),
        numbered.strip_suffix('_'),
    ]
    .into_iter()
    .flatten()
    .find_map(last_identifier)
    .unwrap_or(symbol)
}

/// The identifier that ends `text` and follows its own length.
fn last_identifier(text: &str) -> Option<&str> {
    (1..text.len()).find_map(|len| {
        let (before, name) = text.split_at_checked(text.len() - len)?;
        (before.ends_with(&len.to_string()) && !name.starts_with(|c: char| c.is_ascii_digit()))
            .then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::source_name;

    #[test]
    fn variables_get_their_names_back() {
        for (symbol, name) in [
            ("table", "table"),
            ("_ZZ9transposePfPKfE4tile", "tile"),
            ("_ZZ1kvE4tile_0", "tile"),
            ("_ZZ1kILi16EEvvE11partial_sum", "partial_sum"),
            ("_ZZ1kvE3s_1", "s_1"),
            ("_ZN6filter7weightsE", "weights"),
            ("_ZL5steps", "steps"),
            ("__const._Z1kPi.primes", "primes"),
            (".str.3", ""),
        ] {
            assert_eq!(source_name(symbol), name, "{symbol}");
        }
    }
}
