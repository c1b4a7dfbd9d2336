//! Checks in the IR for the losses that no token of a kernel shows.
//!
//! A class that has lost a part may reach a kernel as a template argument, which its symbol shows.
//! A function that has gone may be one that another file of the module calls.

use super::layout_queries::GUARD;
use super::outline::Outline;
use super::plain_name;
use crate::llvm::{Module, Uses};
use crate::model::interface::Interface;
use crate::support::failure::Failure;
use crate::support::symbols;

#[derive(Clone, Default)]
pub(crate) struct Damaged {
    classes: Vec<Suspect>,
    /// These may have put such a class in a lambda or a local class, whose symbol names only them.
    functions: Vec<Suspect>,
    /// The names of the functions that have gone from a linked file, each with its error.
    definitions: Vec<(String, String)>,
}

#[derive(Clone)]
struct Suspect {
    name: String,
    /// The types in it, which are suspects of their own if need be.
    members: Vec<String>,
    error: String,
}

impl Damaged {
    pub(super) fn add(&mut self, outline: &Outline<'_>, entry: usize, error: &str) {
        let declaration = &outline.entries[entry];
        let list = match declaration.members {
            Some(_) => &mut self.classes,
            None => &mut self.functions,
        };
        list.extend(declaration.names().map(|name| Suspect {
            name: outline.code.at(name).to_owned(),
            members: outline.constants_and_types(entry).map(mangled).collect(),
            error: error.to_owned(),
        }));
    }

    pub(super) fn add_definition(&mut self, name: &str, error: String) {
        self.definitions.push((name.to_owned(), error));
    }

    /// Adds what another file of the module has lost.
    pub fn join(&mut self, other: Self) {
        self.definitions.extend(other.definitions);
    }

    /// An error of clang's, or the errors that it goes back to if it comes from a guard of ours.
    pub(in crate::front::clang) fn explain(&self, error: String) -> Vec<String> {
        match error.contains(&format!("'{GUARD}<")) {
            true => self.classes.iter().map(|it| it.error.clone()).collect(),
            false => vec![error],
        }
    }

    /// Fails with the error of each function that has gone, and that a kernel of another file needs.
    pub fn refuse_needed(&self, module: &Module<'_>, interface: &Interface) -> Result<(), Failure> {
        let mut errors = Vec::new();
        for (name, error) in &self.definitions {
            let undefined = module.functions().into_iter().filter(|function| {
                let whole = symbols::of_symbol(&function.name());
                function.is_declaration() && whole.split('(').next().map(plain_name) == Some(name)
            });
            let uses = Uses::reaching(undefined.flat_map(Uses::instructions_using));
            let mut kernels = interface.kernels.iter();
            let needy = kernels.find(|it| {
                module
                    .function(&it.symbol)
                    .is_some_and(|it| uses.contains(it))
            });
            errors.extend(needy.map(|kernel| {
                let (place, kernel) = (&kernel.location, &kernel.name);
                format!("{error}\n{place}: note: kernel `{kernel}` needs `{name}`")
            }));
        }
        match errors.is_empty() {
            true => Ok(()),
            false => Err(Failure::Diagnostics(errors)),
        }
    }

    /// `ir` is the module's text, whose types and debug info name each class that it uses.
    pub fn refuse_instances(&self, interface: &Interface, ir: &str) -> Result<(), Failure> {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let is_in_ir = |Suspect { name, .. }: &Suspect| {
            ir.match_indices(name).any(|(start, _)| {
                !ir[..start].ends_with(is_word) && !ir[start + name.len()..].starts_with(is_word)
            })
        };
        let holds_class = |function: &&Suspect| {
            let mut classes = self.classes.iter();
            classes.any(|class| class.error == function.error && is_in_ir(class))
        };
        for suspect in (self.classes.iter()).chain(self.functions.iter().filter(holds_class)) {
            let Suspect {
                name,
                members,
                error,
            } = suspect;
            for kernel in &interface.kernels {
                let rests = kernel
                    .symbol
                    .split(&*mangled(name))
                    .skip(1)
                    .collect::<Vec<_>>();
                let is_itself = |rest: &&&str| !members.iter().any(|it| rest.starts_with(it));
                if rests.iter().filter(is_itself).count()
                    > usize::from(plain_name(&kernel.name) == name)
                {
                    let note = format!("note: kernel `{}` depends on `{name}`", kernel.symbol);
                    let error = format!("{error}\n{}: {note}", kernel.location);
                    return Err(Failure::Diagnostics(vec![error]));
                }
            }
        }
        Ok(())
    }
}

fn mangled(name: &str) -> String {
    format!("{}{name}", name.len())
}
