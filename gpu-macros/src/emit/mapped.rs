//! Checks the user's own type against the kernels' struct that gpu.toml maps to it.

use super::twins::{DEPTH, Slot, Twin};
use super::{code, doc, ident};
use crate::layout;
use gpu_descriptor::{Field, Scalar, Type, naming};
use proc_macro2::TokenStream;
use quote::quote;

/// Two files may each define the struct. Both are checked, but only the `first` adds an impl.
pub(super) fn emit(twin: &Twin<'_>, path: &str, first: bool) -> TokenStream {
    let Twin { types, def, name } = twin;
    let fields = layout::stored_fields(def, types.definitions);
    let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
    let slots: Vec<_> = naming::distinct(&names, |_| false)
        .iter()
        .zip(&fields)
        .map(|(name, field)| Slot {
            name: ident(name),
            ty: types.rust(&field.ty, DEPTH),
            offset: field.offset,
        })
        .collect();

    let text = format!(
        "The type that gpu.toml gives for {}.",
        code(twin.cpp_name())
    );
    let doc = doc(&def.doc, &text);
    let is_own = matches!(
        path.split("::").next().map(str::trim),
        Some("crate" | "self" | "super")
    );
    let path: TokenStream = path.parse().unwrap_or_default();
    let checks = match is_own {
        true => own(twin, &slots, first),
        false => foreign(twin, fields.into_iter().zip(slots)),
    };
    quote! {
        #doc
        pub type #name = #path;
        #checks
    }
}

/// A type of the user's crate must have exactly the struct's fields, and becomes an element here.
fn own(twin: &Twin<'_>, slots: &[Slot], first: bool) -> TokenStream {
    let (name, names) = (&twin.name, slots.iter().map(|slot| &slot.name));
    let same_types = slots.iter().map(same_type);
    let checks = twin.checks(slots);
    let element = first.then(|| twin.element(slots));
    quote! {
        const _: fn(#name) = |__value| {
            // A further field would lie in C++'s padding, where the device may leave any bytes.
            let _ = #name { #(#names: __value.#names),* };
            #(#same_types)*
        };
        #checks #element
    }
}

/// A type of another crate must be an element already. The structs and the 16-bit floats in it may
/// be of other types than their twins.
fn foreign<'a>(twin: &Twin<'_>, fields: impl Iterator<Item = (&'a Field, Slot)>) -> TokenStream {
    let (mut slots, mut same_types) = (Vec::new(), Vec::new());
    for (field, slot) in fields.filter(|(field, _)| !field.is_private) {
        let may_differ = matches!(
            field.ty.innermost(),
            Type::Defined(_) | Type::Scalar(Scalar::F16 | Scalar::Bf16)
        );
        same_types.extend((!may_differ).then(|| same_type(&slot)));
        slots.push(slot);
    }
    let (name, checks) = (&twin.name, twin.checks(&slots));
    quote! {
        const _: bool = <#name as ::gpu_runtime::Element>::HAS_PADDING;
        const _: fn(#name) = |__value| { #(#same_types)* };
        #checks
    }
}

fn same_type(Slot { name, ty, .. }: &Slot) -> TokenStream {
    quote!(::gpu_runtime::__private::expect_field::<#ty, _>(__value.#name);)
}
