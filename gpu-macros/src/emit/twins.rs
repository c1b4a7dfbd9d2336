//! The Rust twins of C++ structs, unions and enums.

use super::types::Types;
use super::{code, doc, ident, mapped, number};
use crate::layout::{self, Member, Modifier};
use gpu_descriptor::{Enumerator, Scalar, Shape, TypeDef, naming};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// How far a twin is below the macro's call: in `__types::tN`.
pub(super) const DEPTH: usize = 2;

/// A field that holds data.
pub(super) struct Slot {
    pub name: Ident,
    pub ty: TokenStream,
    pub offset: u64,
}

pub(super) fn emit(types: &Types<'_>) -> TokenStream {
    let mut implemented = BTreeSet::new();
    let twins = types.definitions.iter().map(|(id, def)| {
        let twin = Twin {
            types,
            def,
            name: ident(&naming::type_name(def)),
        };
        let items = match (&def.shape, types.mapped.get(id)) {
            (_, Some(path)) => mapped::emit(&twin, path, implemented.insert(path)),
            (Shape::Struct(_), _) => twin.structure(),
            (Shape::Union(_), _) => twin.union(),
            (Shape::Enum { repr, enumerators }, _) => twin.enumeration(*repr, enumerators),
        };
        let home = &types.homes[id];
        let bools = (types.in_safe_kernels.contains(id)).then(|| twin.check_bools());
        quote!(pub mod #home { #items #bools })
    });
    let allowances = super::allowances();
    quote! {
        #allowances
        mod __types { #(#twins)* }
    }
}

pub(super) struct Twin<'a> {
    pub types: &'a Types<'a>,
    pub def: &'a TypeDef,
    pub name: Ident,
}

impl Twin<'_> {
    pub fn cpp_name(&self) -> String {
        naming::qualified(&self.def.scope, &self.def.name)
    }

    fn doc(&self, more: &str) -> TokenStream {
        let (name, place) = (code(self.cpp_name()), code(&self.def.location));
        doc(
            &self.def.doc,
            &format!("The twin of {name} in {place}.{more}"),
        )
    }

    fn structure(&self) -> TokenStream {
        let Self { types, def, name } = self;
        let plan = types.plan(def);
        let wanted = plan.members.iter().map(|member| match member {
            Member::Typed(field) | Member::Bytes(field, _) => field.name.as_str(),
            Member::Gap(_) => "_padding",
        });
        let names = naming::distinct(&wanted.collect::<Vec<_>>(), |_| false);

        let bytes = |size: &u64| {
            let size = number(*size);
            quote!([u8; #size])
        };
        let mut fields = Vec::new();
        let mut slots = Vec::new();
        for (member, name) in plan.members.iter().zip(names) {
            let (ty, text) = match member {
                Member::Typed(field) => (
                    types.rust(&field.ty, DEPTH),
                    format!("At byte {}.", field.offset),
                ),
                Member::Bytes(field, size) => (
                    bytes(size),
                    format!("At byte {}, where Rust cannot put its type.", field.offset),
                ),
                Member::Gap(size) => (bytes(size), "Unused. The device gets zeros.".to_owned()),
            };
            let name = ident(&name);
            fields.push(quote!(#[doc = #text] pub #name: #ty));
            if let Member::Typed(field) | Member::Bytes(field, _) = member {
                let offset = field.offset;
                slots.push(Slot { name, ty, offset });
            }
        }

        let modifier = match plan.modifier {
            Modifier::None => None,
            Modifier::Align(bytes) => Some((quote!(align), bytes)),
            Modifier::Packed(bytes) => Some((quote!(packed), bytes)),
        };
        let modifier = modifier.map(|(word, bytes)| {
            let bytes = number(bytes);
            quote!(, #word(#bytes))
        });
        // Nothing says that the user's own types can be printed or compared.
        let plain = !def.fields().iter().any(|it| types.holds_mapped(&it.ty));
        let derives = plain.then(|| quote!(#[derive(Debug, PartialEq)]));
        let doc = self.doc("");
        let (checks, element, default) =
            (self.checks(&slots), self.element(&slots), self.default());
        quote! {
            #doc
            #[derive(Clone, Copy)]
            #derives
            #[repr(C #modifier)]
            pub struct #name { #(#fields),* }
            #checks #element #default
        }
    }

    /// Bytes with accessors. A Rust union would leave some bytes undefined, and be unsafe to read.
    fn union(&self) -> TokenStream {
        let Self { types, def, name } = self;
        let fields = layout::stored_fields(def, types.definitions);
        let wanted = ["", "set_", "from_"]
            .map(|prefix| fields.iter().map(move |f| format!("{prefix}{}", f.name)));
        let names = naming::distinct(&wanted.into_iter().flatten().collect::<Vec<_>>(), |_| false);
        let accessors = fields.iter().enumerate().map(|(index, field)| {
            let [get, set, from] = [0, 1, 2].map(|kind| ident(&names[kind * fields.len() + index]));
            let (ty, member) = (types.rust(&field.ty, DEPTH), code(&field.name));
            let docs = [
                format!("The bytes, read as {member}."),
                format!("Overwrites the bytes of {member}."),
                format!("A union that holds {member}, and zeros after it."),
            ];
            let [get_doc, set_doc, from_doc] = docs;
            quote! {
                #[doc = #get_doc]
                pub fn #get(&self) -> #ty { ::gpu_runtime::__private::decode(&self.bytes) }
                #[doc = #set_doc]
                pub fn #set(&mut self, __value: #ty) {
                    ::gpu_runtime::__private::encode_field(__value, &mut self.bytes, 0);
                }
                #[doc = #from_doc]
                pub fn #from(__value: #ty) -> Self {
                    let mut __union = <Self as ::core::default::Default>::default();
                    __union.#set(__value);
                    __union
                }
            }
        });
        let (size, align) = (number(def.size), number(def.align));
        let doc = self.doc(" It is a union, with safe accessors for its members.");
        let (checks, default) = (self.checks(&[]), self.default());
        quote! {
            #doc
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[repr(C, align(#align))]
            pub struct #name { bytes: [u8; #size] }
            impl #name { #(#accessors)* }
            // SAFETY: it is nothing but bytes.
            unsafe impl ::gpu_runtime::Element for #name {}
            #checks #default
        }
    }

    fn enumeration(&self, repr: Scalar, enumerators: &[Enumerator]) -> TokenStream {
        let name = &self.name;
        let repr = self.types.scalar(if repr == Scalar::Bool {
            Scalar::U8
        } else {
            repr
        });
        let labels: Vec<_> = enumerators.iter().map(|e| e.name.as_str()).collect();
        let constants = naming::distinct(&labels, |_| false);
        let constants: Vec<_> = constants.iter().map(|name| ident(name)).collect();
        let values = enumerators.iter().map(|e| Literal::i128_suffixed(e.value));
        let docs = enumerators
            .iter()
            .map(|e| format!("The value {}.", e.value));
        let doc = self.doc(" Like a C++ enum, it can hold values that have no name.");
        let (checks, label) = (self.checks(&[]), name.to_string());
        quote! {
            #doc
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #[repr(transparent)]
            pub struct #name(#[doc = "The underlying value."] pub #repr);
            impl #name {
                #(#[doc = #docs] pub const #constants: Self = Self(#values as #repr);)*
            }
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #(if *self == Self::#constants { return __f.write_str(#labels); })*
                    __f.debug_tuple(#label).field(&self.0).finish()
                }
            }
            // SAFETY: it is an integer.
            unsafe impl ::gpu_runtime::Element for #name {}
            #checks
        }
    }

    /// Asserts, at compile time, the layout that every target reported.
    pub fn checks(&self, slots: &[Slot]) -> TokenStream {
        let Self { def, name, .. } = self;
        let check = |found: TokenStream, wanted: u64, fact: String| {
            let (cpp, place) = (self.cpp_name(), &def.location);
            let message = format!("the Rust type for `{cpp}` ({place}) must have {fact} {wanted}");
            let wanted = number(wanted);
            quote!(
                const _: () = ::core::assert!(#found == #wanted, "{}", #message);
            )
        };
        let mut checks = check(
            quote!(::core::mem::size_of::<#name>()),
            def.size,
            "size".into(),
        );
        let align = quote!(::core::mem::align_of::<#name>());
        checks.extend(check(align, def.align, "alignment".into()));
        for Slot {
            name: field,
            offset,
            ..
        } in slots
        {
            let found = quote!(::core::mem::offset_of!(#name, #field));
            checks.extend(check(found, *offset, format!("`{field}` at offset")));
        }
        checks
    }

    /// No other check covers a mapped type's private fields, or a twin's fields that are bytes.
    fn check_bools(&self) -> TokenStream {
        let (name, bools) = (&self.name, self.types.bools_in(self.def));
        let message = format!(
            "the host's type for `{}` must have a `bool` just where the kernel's has one, since a \
             safe kernel takes each to be valid",
            self.cpp_name()
        );
        quote! {
            #[allow(long_running_const_eval)]
            const _: () = ::core::assert!(#bools.are_those_of::<#name>(), "{}", #message);
        }
    }

    pub fn element(&self, slots: &[Slot]) -> TokenStream {
        let name = &self.name;
        let size = number(self.def.size);
        let fields = slots.iter().map(|slot| &slot.name);
        let types: Vec<_> = slots.iter().map(|slot| &slot.ty).collect();
        let offsets: Vec<_> = slots.iter().map(|slot| number(slot.offset)).collect();
        let may_hold_bools = |ty| self.types.holds_bool(ty) || self.types.holds_mapped(ty);
        let mut stored = self.def.fields().iter();
        let bools = stored.any(|it| may_hold_bools(&it.ty)).then(|| {
            quote! {
                const BOOLS: ::gpu_runtime::__private::Bools = ::gpu_runtime::__private::Bools::Fields(
                    &[#(::gpu_runtime::__private::Bools::field::<#types>(#offsets)),*]
                );
            }
        });
        quote! {
            // SAFETY: every field is an element, at an offset that is asserted.
            unsafe impl ::gpu_runtime::Element for #name {
                const NEEDS_NORMALIZING: bool =
                    false #(|| <#types as ::gpu_runtime::Element>::NEEDS_NORMALIZING)*;
                const HAS_PADDING: bool = 0 #(+ ::core::mem::size_of::<#types>())* != #size
                    #(|| <#types as ::gpu_runtime::Element>::HAS_PADDING)*;
                #bools
                #[inline]
                fn normalize(__bytes: &mut [u8]) {
                    #(::gpu_runtime::__private::normalize_field::<#types>(__bytes, #offsets);)*
                }
                #[inline]
                fn encode(&self, __bytes: &mut [u8]) {
                    #(::gpu_runtime::__private::encode_field(self.#fields, __bytes, #offsets);)*
                }
            }
        }
    }

    /// Not derived, because long arrays have no `Default`.
    fn default(&self) -> TokenStream {
        let name = &self.name;
        quote! {
            impl ::core::default::Default for #name {
                #[inline]
                fn default() -> Self { ::gpu_runtime::__private::zeroed() }
            }
        }
    }
}
