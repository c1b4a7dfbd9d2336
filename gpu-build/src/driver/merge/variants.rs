//! Gives the variants of a tuned module one interface, so that one set of stubs serves them all.

use crate::driver::plan::Plan;
use crate::driver::prebuilt;
use crate::driver::units::BuiltModule;
use crate::model::interface::Interface;
use crate::support::digest::{Digest, Fields};
use crate::support::error::{Error, Result};
use gpu_descriptor::{Kernel, Location, Variable, naming};
use std::collections::BTreeSet;
use std::fs;

/// Gives each interface all the kernels, in one order. Their types have been adopted already.
pub(super) fn align(
    variants: &[BuiltModule<'_>],
    interfaces: &mut [Interface],
    errors: &mut Vec<Error>,
) {
    let label = |index: usize| {
        variants[index]
            .spec
            .variant
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    let conflict = |location: &Location, subject: String, first: usize, second: usize| {
        Error::new(format_args!(
            "{location}: {subject} differs between the variants {} and {}",
            label(first),
            label(second)
        ))
        .help(
            "one Rust declaration serves every variant, so keep the macros under `tune` out of it",
        )
    };

    let mut all: Vec<(usize, Kernel)> = Vec::new();
    for (index, interface) in interfaces.iter().enumerate() {
        for kernel in &interface.kernels {
            // A changed signature changes the symbol too, and then looks like a new overload.
            let is_replaced = |known: &Kernel| {
                (&known.scope, &known.name, &known.alias)
                    == (&kernel.scope, &kernel.name, &kernel.alias)
                    && !interface.kernels.iter().any(|it| is_same(it, known))
            };
            let same = all.iter().find(|(_, known)| is_same(known, kernel));
            match same.or_else(|| all.iter().find(|(_, known)| is_replaced(known))) {
                None => all.push((index, kernel.clone())),
                Some((_, known)) if is_same(known, kernel) && same_signature(known, kernel) => {}
                Some((first, known)) => {
                    let subject = format!(
                        "the signature or a parameter's layout of `{}`",
                        naming::signature(known)
                    );
                    return errors.push(conflict(&kernel.location, subject, *first, index));
                }
            }
        }
        let (first, own) = (&interfaces[0].variables, &interface.variables);
        let is_in = |list: &[Variable], it: &Variable| {
            list.iter()
                .any(|other| (&other.symbol, &other.ty) == (&it.symbol, &it.ty))
        };
        if let Some(variable) = first
            .iter()
            .chain(own)
            .find(|it| !is_in(first, it) || !is_in(own, it))
        {
            return errors.push(conflict(
                &variable.location,
                format!("the variable `{}`", variable.name),
                0,
                index,
            ));
        }
    }
    for variable in interfaces[0].variables.iter().filter(|it| !it.is_constant) {
        errors.push(
            Error::new(format_args!(
                "{}: a tuned module cannot have `{}`, which kernels may write",
                variable.location, variable.name
            ))
            .note("each variant would have a copy of its own")
            .help("make it `const` or `__constant__`, or pass a buffer in its place"),
        );
    }
    for interface in interfaces {
        let own = std::mem::take(&mut interface.kernels);
        let kernel = |(_, known): &(usize, Kernel)| {
            own.iter()
                .find(|it| is_same(it, known))
                .unwrap_or(known)
                .clone()
        };
        interface.kernels = all.iter().map(kernel).collect();
    }
}

/// An entry of `instances` may name another instance in each variant, as `sgemm<TILE>` does.
fn is_same(a: &Kernel, b: &Kernel) -> bool {
    a.alias == b.alias && (a.alias.is_some() || a.symbol == b.symbol)
}

fn same_signature(a: &Kernel, b: &Kernel) -> bool {
    let [left, right] = [a, b].map(|kernel| kernel.params.iter().map(|it| &it.ty));
    // The language says whether the stub is safe.
    a.language == b.language && left.eq(right)
}

/// Names the code that was timed. Our own version is no part of it, so that users keep their
/// results when they upgrade.
pub(super) fn fingerprint(plan: &Plan<'_>, variants: &[BuiltModule<'_>]) -> Result<String> {
    let units = variants.iter().flat_map(|variant| &variant.units);
    let files = BTreeSet::from_iter(units.flat_map(|unit| &unit.snapshot.own));
    let contents = files.into_iter().map(|path| {
        fs::read(path)
            .map(Digest::of)
            .map_err(|cause| Error::io("read", path, &cause))
    });
    let mut fields = Fields::default();
    for digest in contents.collect::<Result<BTreeSet<_>>>()? {
        fields.add(digest);
    }
    for variant in variants {
        fields.add(prebuilt::module_settings(variant.spec, &plan.paths).digest());
    }
    Ok(fields.digest().short())
}
