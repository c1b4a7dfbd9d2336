//! The variants of a tuned module: their tables, and the type that names them.

use super::types::Types;
use super::{code, ident, tables};
use crate::load::Loaded;
use gpu_descriptor::{Module, Variant, naming};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// `MODULE`, which holds the first variant and leads to the others, and the type `Variant`.
pub(super) fn emit(
    module: &Module,
    first: &Variant,
    loaded: &Loaded,
    types: &Types<'_>,
) -> TokenStream {
    let all = loaded.descriptor.modules.iter();
    let (modules, variants): (Vec<_>, Vec<_>) = all
        .filter_map(|it| {
            Some((
                it,
                it.variant.as_ref().filter(|it| it.module == first.module)?,
            ))
        })
        .unzip();

    let names: Vec<_> = (1..modules.len())
        .map(|index| format_ident!("VARIANT{index}"))
        .collect();
    let others = modules[1..]
        .iter()
        .map(|it| tables::module(it, loaded, types));
    let (own, labels) = (
        tables::module(module, loaded, types),
        variants.iter().map(ToString::to_string),
    );
    let fingerprint = &first.fingerprint;
    let table = tables::declare(
        module,
        quote!({
            #(static #names: ::gpu_runtime::Module = #others;)*
            static TUNING: ::gpu_runtime::__private::Tuning =
                ::gpu_runtime::__private::Tuning::new(#fingerprint, &[#(#labels),*], &[&MODULE, #(&#names),*]);
            ::gpu_runtime::__private::tuned(#own, &TUNING)
        }),
    );

    let macros = Vec::from_iter(first.values.iter().map(|(name, _)| name.clone()));
    let fields = naming::distinct(&macros, |name| name == "index");
    let fields = Vec::from_iter(fields.iter().map(|name| ident(name)));
    let docs = macros
        .iter()
        .map(|name| format!("The value of the macro {}.", code(name)));
    let (field_types, columns): (Vec<_>, Vec<_>) = (0..fields.len())
        .map(|at| {
            column(&Vec::from_iter(
                variants.iter().map(|it| it.values[at].1.as_str()),
            ))
        })
        .unzip();
    let rows = (0..variants.len()).map(|index| {
        let values = columns.iter().map(|column| &column[index]);
        quote!(Self { #(#fields: #values,)* index: #index })
    });
    let count = variants.len();
    quote! {
        #table

        /// One combination of the values under `tune` in gpu.toml.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Variant {
            #(#[doc = #docs] pub #fields: #field_types,)*
            index: usize,
        }

        impl Variant {
            /// Every variant. A plain `Launch` runs the first.
            pub const ALL: [Self; #count] = [#(#rows),*];

            /// Runs this variant, with this shape.
            pub fn pinned(self, launch: ::gpu_runtime::Launch) -> ::gpu_runtime::TunedLaunch<'static, Self> {
                ::gpu_runtime::__private::pinned(self.index, launch)
            }

            /// Runs the variant that is fastest for `key` on the device. The first launch with a
            /// key times them all, on copies of the buffers that the kernel writes.
            ///
            /// `shape` gives each variant's launch, or `None` for one that does not suit the call.
            pub fn fastest<'a, L: ::core::convert::Into<::core::option::Option<::gpu_runtime::Launch>>>(
                key: impl ::core::fmt::Debug,
                shape: impl ::core::ops::Fn(Self) -> L + 'a,
            ) -> ::gpu_runtime::TunedLaunch<'a, Self> {
                ::gpu_runtime::__private::fastest(&key, move |index| shape(Self::ALL[index]).into())
            }
        }

        impl ::core::fmt::Display for Variant {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(::gpu_runtime::__private::variant_label(&MODULE, self.index))
            }
        }
    }
}

/// The first of `bool`, `u32`, `i64` and `&str` that holds all of a macro's values, and the values.
fn column(texts: &[&str]) -> (TokenStream, Vec<TokenStream>) {
    fn parsed<T: std::str::FromStr>(texts: &[&str]) -> Option<Vec<T>> {
        // C++ reads digits after a zero as octal.
        let is_octal = |text: &str| {
            text.trim_start_matches(['-', '+'])
                .strip_prefix('0')
                .is_some_and(|rest| !rest.is_empty())
        };
        texts
            .iter()
            .map(|text| text.parse().ok().filter(|_| !is_octal(text)))
            .collect()
    }
    let numbers = |values: Vec<i64>| {
        values
            .into_iter()
            .map(Literal::i64_unsuffixed)
            .map(|it| quote!(#it))
            .collect()
    };
    if let Some(values) = parsed::<bool>(texts) {
        (quote!(bool), values.iter().map(|it| quote!(#it)).collect())
    } else if let Some(values) = parsed::<i64>(texts) {
        let is_small = values.iter().all(|it| u32::try_from(*it).is_ok());
        (
            if is_small { quote!(u32) } else { quote!(i64) },
            numbers(values),
        )
    } else {
        (
            quote!(&'static ::core::primitive::str),
            texts.iter().map(|it| quote!(#it)).collect(),
        )
    }
}
