//! The variants of a module that has a `tune` table. Each is compiled as a module of its own.

use super::spec::ModuleSpec;
use gpu_descriptor::Variant;
use std::collections::BTreeMap;

/// An entry of `tune`: a macro, and the values to try.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub name: String,
    pub values: Vec<String>,
}

impl ModuleSpec {
    /// The module once for each combination of values, with the last macro changing fastest. The
    /// first keeps the module's name. A macro among `fixed` has that value alone.
    pub fn into_variants(mut self, fixed: &BTreeMap<String, String>) -> Vec<Self> {
        let choices = std::mem::take(&mut self.tune);
        if choices.is_empty() {
            return vec![self];
        }
        let mut combinations = vec![Vec::new()];
        for Choice { name, values } in &choices {
            let values = fixed.get(name).map_or(&values[..], std::slice::from_ref);
            let extended = combinations.iter().flat_map(|start: &Vec<_>| {
                values
                    .iter()
                    .map(move |value| [start.clone(), vec![(name.clone(), value.clone())]].concat())
            });
            combinations = extended.collect();
        }
        let variant = |(index, values): (usize, Vec<(String, String)>)| {
            let mut spec = self.clone();
            if index > 0 {
                spec.name = format!("{}{}{}", self.name, Variant::SEPARATOR, index + 1);
            }
            spec.defines.extend(values.clone());
            spec.variant = Some(Variant {
                module: self.name.clone(),
                values,
                fingerprint: String::new(),
            });
            spec
        };
        combinations.into_iter().enumerate().map(variant).collect()
    }
}
