//! Writes the Rust items for a descriptor.

mod elementwise;
mod families;
mod mapped;
mod module;
mod stubs;
mod tables;
mod tensor_maps;
mod twins;
mod types;
mod variants;

use crate::error::{Error, Result};
use crate::input::Vouch;
use crate::load::Loaded;
use gpu_descriptor::{PATH_VARIABLE, naming};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use types::Types;

pub(crate) fn all(vouches: &[Vouch], loaded: &Loaded) -> Result<TokenStream> {
    let descriptor = &loaded.descriptor;
    let types = Types::new(descriptor)?;

    let mut owners = BTreeMap::new();
    let mut stubs = BTreeSet::new();
    let mut modules = TokenStream::new();
    let mut names = Vec::new();
    for module in descriptor.modules.iter().filter(|it| it.has_bindings()) {
        let name = naming::identifier(&module.name);
        if let Some(rival) = owners.insert(name.clone(), &module.source) {
            return Err(Error::from(format!(
                "{rival} and {} both need the Rust module `{name}`; rename one in gpu.toml",
                module.source
            )));
        }
        modules.extend(module::emit(module, loaded, &types, vouches, &mut stubs)?);
        names.push(ident(&name));
    }
    if let Some(vouch) = vouches.iter().find(|v| !stubs.contains(&v.path)) {
        let message = format!("there is no kernel or family `{}`", vouch.path);
        return Err(Error::at(vouch.span, message));
    }

    let twins = twins::emit(&types);
    let library = descriptor.libraries();
    let exports = descriptor.exports.iter().map(|file| loaded.file(file));
    Ok(quote! {
        // Makes rustc, and any cache in front of it, depend on the variable and on the file.
        const _: &[u8] = ::core::include_bytes!(::core::env!(#PATH_VARIABLE));

        #(
            #[link(name = #library, kind = "static")]
            unsafe extern "C" {}
        )*
        #(
            #[allow(warnings, missing_docs, clippy::all, clippy::pedantic)]
            mod __exports {
                ::core::include!(#exports);
            }
            #[allow(unused_imports)]
            pub use self::__exports::*;
        )*
        #twins
        #modules

        /// Every module of gpu.toml, in order of name.
        pub static MODULES: &[&::gpu_runtime::Module] = &[#(&self::#names::MODULE),*];

        /// The best device that these kernels were built for, or the one that `GPU_DEVICE` names.
        ///
        /// # Errors
        /// If that device cannot be opened, or no device can run the kernels.
        pub fn best_device() -> ::gpu_runtime::Result<::gpu_runtime::Device> {
            ::gpu_runtime::__private::best_device(MODULES)
        }
    })
}

/// The names and shapes come from C++, and the user cannot edit this code to please a lint.
fn allowances() -> TokenStream {
    quote! {
        #[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, private_interfaces)]
        #[allow(rustdoc::bare_urls, clippy::all, clippy::pedantic, clippy::nursery)]
        #[allow(clippy::undocumented_unsafe_blocks)]
    }
}

/// The token for a name from [`naming`].
fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

/// An integer that takes its type from where it stands.
fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

/// `super::`, `levels` times.
fn up(levels: usize) -> TokenStream {
    (0..levels).map(|_| quote!(super::)).collect()
}

/// An item's documentation: the author's comment, if there is one, and then our own Markdown.
fn doc(comment: &str, ours: &str) -> TokenStream {
    let text = format!("{}\n\n{ours}", crate::markdown::from_comment(comment));
    let text = text.trim_start();
    quote!(#[doc = #text])
}

/// `text` as a code span.
fn code(text: impl ToString) -> String {
    let is_unsafe = |c: char| c == '`' || c.is_control();
    format!("`{}`", text.to_string().replace(is_unsafe, "'"))
}
