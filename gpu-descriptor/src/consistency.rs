//! Finds the damage that leaves a descriptor well-formed, as a bad merge of a shipped file does.
//!
//! The macro and the runtime rely on these rules, which hold for all that a build writes.

use crate::{Descriptor, Module, Type, TypeId, Unreadable};
use std::collections::BTreeSet;

impl Descriptor {
    /// Checks that its parts fit each other.
    ///
    /// # Errors
    /// With the first part that does not.
    pub fn check(&self) -> Result<(), Unreadable> {
        let mut types = TypeCheck {
            descriptor: self,
            begun: BTreeSet::new(),
            sound: BTreeSet::new(),
        };
        (self.modules.iter())
            .try_for_each(|module| check_module(module, &mut types))
            .and_then(|()| self.types.keys().try_for_each(|id| types.definition(id)))
            .map_err(Unreadable::Inconsistent)
    }
}

fn check_module<'a>(module: &'a Module, types: &mut TypeCheck<'a>) -> Result<(), String> {
    let (name, count) = (&module.name, module.kernels.len());
    if let Some(image) = module.images.iter().find(|it| it.entries.len() != count) {
        return Err(format!(
            "the {} image of `{name}` does not list the module's kernels",
            image.target
        ));
    }
    if let Some(variant) = &module.variant {
        let first = types
            .descriptor
            .modules
            .iter()
            .find(|it| it.name == variant.module);
        let fits = |first: &Module| {
            let parameters = |it: &Module| {
                Vec::from_iter(
                    it.kernels
                        .iter()
                        .map(|it| Vec::from_iter(it.params.iter().map(|it| it.ty.clone()))),
                )
            };
            first.variant.as_ref().is_some_and(|it| {
                it.module == first.name && it.values.len() == variant.values.len()
            }) && parameters(first) == parameters(module)
        };
        if !first.is_some_and(fits) {
            return Err(format!("`{name}` is not a variant of `{}`", variant.module));
        }
    }
    if let Some(family) = module.families.iter().find(|it| it.members.is_empty()) {
        return Err(format!("the family `{}` has no kernels", family.name));
    }
    for kernel in &module.kernels {
        for param in &kernel.params {
            check_alignment(param.align, &kernel.name)?;
            types.value(&param.ty)?;
        }
    }
    (module.variables.iter()).try_for_each(|variable| types.value(&variable.ty))
}

fn check_alignment(align: u64, owner: &str) -> Result<(), String> {
    match align.is_power_of_two() {
        true => Ok(()),
        false => Err(format!("`{owner}` has an alignment of {align}")),
    }
}

/// Visits each definition once, since a struct can lie within another exponentially often.
struct TypeCheck<'a> {
    descriptor: &'a Descriptor,
    begun: BTreeSet<&'a TypeId>,
    sound: BTreeSet<&'a TypeId>,
}

impl<'a> TypeCheck<'a> {
    fn value(&mut self, ty: &'a Type) -> Result<(), String> {
        match ty {
            Type::Defined(id) => self.definition(id),
            Type::Array { element, .. } => self.value(element),
            _ => Ok(()),
        }
    }

    fn definition(&mut self, id: &'a TypeId) -> Result<(), String> {
        if self.sound.contains(id) {
            return Ok(());
        }
        let found = self.descriptor.types.get(id);
        let definition = found.ok_or_else(|| format!("the type `{}` is missing", id.0))?;
        let name = &definition.name;
        if !self.begun.insert(id) {
            return Err(format!("`{name}` contains itself"));
        }
        check_alignment(definition.align, name)?;
        for field in definition.fields() {
            if field.offset > definition.size {
                return Err(format!("`{name}` ends before its field `{}`", field.name));
            }
            self.value(&field.ty)?;
        }
        self.sound.insert(id);
        Ok(())
    }
}
