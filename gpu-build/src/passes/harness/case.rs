//! What a line of a folder's table is given.

use crate::llvm::{Module, Place, Value};
use crate::model::interface::Interface;
use crate::toolchain::run::Tools;
use gpu_descriptor::{Kernel, Location, Param, Scalar, Type, Variable};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::str::FromStr;

/// One case of a fixture, as it runs.
pub(crate) struct Case<'a> {
    pub module: &'a Module<'a>,
    /// Has the functions whose names start with `kernel`, and the variables that start with `host`.
    pub interface: Interface,
    pub tools: &'a Tools<'a>,
    run: &'a str,
    before: RefCell<String>,
    after: RefCell<Option<Result<String, String>>>,
    answers: RefCell<Vec<String>>,
}

/// What a pass did.
pub(super) struct Outcome {
    pub before: String,
    pub after: String,
    pub answers: Vec<String>,
}

impl<'a> Case<'a> {
    pub(super) fn new(module: &'a Module<'a>, tools: &'a Tools<'a>, run: &'a str) -> Self {
        Self {
            module,
            interface: interface_of(module),
            tools,
            run,
            before: RefCell::new(module.to_string()),
            after: RefCell::default(),
            answers: RefCell::default(),
        }
    }

    /// Fails if the IR is broken now.
    pub(super) fn finish(self) -> Result<Outcome, String> {
        let after = self.after.into_inner();
        Ok(Outcome {
            before: self.before.into_inner(),
            after: after.unwrap_or_else(|| verified_text(self.module))?,
            answers: self.answers.into_inner(),
        })
    }

    /// The value of `key=value` on the `run` line.
    pub fn setting<T: FromStr>(&self, key: &str) -> T {
        let mut settings = self.run.split(' ').filter_map(|it| it.split_once('='));
        let value = settings.find(|it| it.0 == key).map(|it| it.1.parse());
        let value = value.and_then(Result::ok);
        value.unwrap_or_else(|| panic!("the `run` line needs a valid `{key}=`"))
    }

    /// The module's first definition.
    pub fn function(&self) -> Value {
        self.module.definitions()[0]
    }

    /// The instruction or parameter of this name, in that function.
    pub fn value(&self, name: &str) -> Value {
        let all = [self.function().params(), self.function().instructions()].concat();
        let found = all.into_iter().find(|it| it.name() == name);
        found.unwrap_or_else(|| panic!("the fixture has no `%{name}`"))
    }

    pub fn kernels(&self) -> BTreeSet<&str> {
        let kernels = self.interface.kernels.iter();
        kernels.map(|kernel| &*kernel.symbol).collect()
    }

    /// Gives what the next `answer:` line must say.
    pub fn answer(&self, answer: impl Display) {
        self.answers.borrow_mut().push(answer.to_string());
    }

    /// Answers with a list on one line.
    pub fn answer_all(&self, items: impl IntoIterator<Item = impl Display>) {
        let items = Vec::from_iter(items.into_iter().map(|it| it.to_string()));
        match items.is_empty() {
            true => self.answer("none"),
            false => self.answer(items.join(", ")),
        }
    }

    /// Takes this for the input, where a pass needs other steps before it.
    pub fn start_from(&self, module: &Module<'_>) {
        self.before.replace(module.to_string());
    }

    /// Takes this for the output, where a pass makes a new module.
    pub fn end_with(&self, module: &Module<'_>) {
        self.after.replace(Some(verified_text(module)));
    }
}

fn verified_text(module: &Module<'_>) -> Result<String, String> {
    match module.verify() {
        Ok(()) => Ok(module.to_string()),
        Err(cause) => Err(format!("the pass broke the IR: {cause}\n{module}")),
    }
}

fn interface_of(module: &Module<'_>) -> Interface {
    let kernel = |function: Value| Kernel {
        symbol: function.name(),
        scope: Vec::new(),
        name: function.name(),
        alias: None,
        language: Default::default(),
        generated: false,
        doc: String::new(),
        location: Location::default(),
        params: Vec::from_iter(function.params().into_iter().map(|it| param(module, it))),
    };
    let variable = |variable: Value| Variable {
        is_constant: false,
        symbol: variable.name(),
        scope: Vec::new(),
        name: variable.name(),
        doc: String::new(),
        location: Location::default(),
        ty: Type::Scalar(Scalar::I32),
    };
    let named = |globals: Vec<Value>, start: &'static str| {
        (globals.into_iter()).filter(move |it| it.name().starts_with(start))
    };
    Interface {
        kernels: named(module.definitions(), "kernel").map(kernel).collect(),
        variables: named(module.variables(), "host").map(variable).collect(),
        ..Interface::default()
    }
}

/// A `readonly` pointer stands for one to `const`.
fn param(module: &Module<'_>, param: Value) -> Param {
    let (function, place): (Value, Place) = param.parameter_of().unwrap();
    let ty = (function.type_attribute(place, "byval")).unwrap_or(param.ty());
    Param {
        name: param.name(),
        spelling: String::new(),
        ty: match ty.is_pointer() {
            true => Type::Pointer {
                pointee: Box::new(Type::Void),
                mutable: !function.has_attribute(place, "readonly"),
            },
            false => Type::Scalar(Scalar::I32),
        },
        size: module.size_of(ty),
        align: module.align_of(ty),
    }
}
