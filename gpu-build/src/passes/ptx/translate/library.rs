//! The C++ for the forms that a module uses.
//!
//! Each form gets an entry point that takes its operands by reference. Only those are compiled, so
//! modifiers are constants there, and a form that nothing uses costs nothing.

use crate::llvm::{Module, Value};
use crate::passes::legalize::primitives;
use crate::passes::ptx::forms::{Form, Registers, Role};
use crate::support::failure::Failure;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

/// Before an entry point's number. `__GPU_PTX_FORM` in `form.h` has it too.
const ENTRY: &str = "__gpu_ptx_form_";

pub(super) struct Library<'a> {
    pub module: &'a Module<'a>,
    /// By the mnemonic as it is written.
    found: HashMap<String, Rc<[Form]>>,
    used: Vec<Form>,
}

impl<'a> Library<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        Self {
            module,
            found: HashMap::new(),
            used: Vec::new(),
        }
    }

    pub fn forms(&mut self, mnemonic: &str) -> Rc<[Form]> {
        let entry = self.found.entry(mnemonic.to_owned());
        Rc::clone(entry.or_insert_with(|| Form::find(mnemonic).into()))
    }

    /// The function that runs a form. It takes a pointer for each role that [`parameter`] names.
    pub fn entry(&mut self, form: &Form) -> Value {
        let number = self.used.iter().position(|it| it == form);
        let number = number.unwrap_or_else(|| {
            self.used.push(form.clone());
            self.used.len() - 1
        });
        let context = self.module.context;
        let count = form
            .roles
            .iter()
            .filter_map(|role| parameter(form, role, ""))
            .count();
        let name = format!("{ENTRY}{number}");
        self.module
            .declare(&name, context.void(), &vec![context.pointer(); count])
    }

    pub fn link(
        self,
        compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
    ) -> Result<(), Failure> {
        if self.used.is_empty() {
            return Ok(());
        }
        let families = BTreeSet::from_iter(self.used.iter().map(|form| form.family));
        let includes = families
            .iter()
            .map(|name| format!("#include <gpu/detail/ptx/{name}.h>\n"));
        let entries = self.used.iter().enumerate().map(definition);
        let (includes, entries) = (String::from_iter(includes), String::from_iter(entries));
        let ir = compile(&format!("{includes}namespace __gpu::ptx {{\n{entries}}}\n"))?;
        let library = self.module.context.parse(&ir).map_err(Failure::internal)?;
        primitives::link(self.module, library, |name| name.starts_with(ENTRY))
            .map_err(Failure::internal)
    }
}

/// Such as `__GPU_PTX_FORM(0, "abs.s32", s32)(s32& a0, const s32& a1) { a0 = op_abs<Form0>(a1); }`.
fn definition((number, form): (usize, &Form)) -> String {
    let named = |(index, role)| {
        let name = format!("a{index}");
        Some((parameter(form, role, &name)?, name))
    };
    let (parameters, mut names): (Vec<_>, Vec<_>) =
        form.roles.iter().enumerate().filter_map(named).unzip();
    let result = match form.roles.first() {
        Some(Role::Destination(Registers { count: None, .. })) => names.remove(0) + " = ",
        _ => String::new(),
    };
    let function = match form.opcode.strip_prefix('%') {
        Some(register) => format!("read_{register}"),
        None => format!("op_{}", form.opcode),
    };
    format!(
        "__GPU_PTX_FORM({number}, \"{}\"{})({}) {{ {result}{function}<Form{number}>({}); }}\n",
        form.mnemonic(),
        String::from_iter(form.types().map(|ty| format!(", {}", ty.name))),
        parameters.join(", "),
        names.join(", "),
    )
}

/// The declaration of a role's parameter, if it has one.
fn parameter(form: &Form, role: &Role, name: &str) -> Option<String> {
    let reference = |registers: &Registers| match registers.count {
        Some(count) => format!("{} (&{name})[{count}]", registers.ty.name),
        None => format!("{}& {name}", registers.ty.name),
    };
    Some(match role {
        Role::Source(registers) => format!("const {}", reference(registers)),
        Role::Destination(registers) => reference(registers),
        Role::SecondDestination => format!("pred& {name}"),
        Role::Address(place) => match form.window(*place) {
            None => format!("void* const& {name}"),
            Some("shared") => format!("const SharedAddress& {name}"),
            Some("const") => format!("const ConstantAddress& {name}"),
            Some(_) => format!("const LocalAddress& {name}"),
        },
        Role::Mask | Role::Immediate(_) => format!("const u32& {name}"),
        Role::Policy | Role::Carry => return None,
    })
}
