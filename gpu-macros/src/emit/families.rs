//! One generic stub for kernels that differ only by element type.

use super::module::Scope;
use super::stubs::{self, Stub};
use super::{code, ident, number};
use crate::error::Result;
use crate::input::Vouch;
use crate::unify::{self, Generic};
use gpu_descriptor::naming::{self, FamilyNames};
use gpu_descriptor::{Family, Language};
use proc_macro2::TokenStream;
use quote::quote;

pub(super) fn emit(
    scope: &Scope<'_>,
    family: &Family,
    names: &FamilyNames,
    vouch: Option<&Vouch>,
) -> Result<TokenStream> {
    let (path, element_trait) = (&names.function, ident(&names.element_trait.name));
    let (mut indices, mut members) = (Vec::new(), Vec::new());
    for member in &family.members {
        let index = scope.index(&member.symbol)?;
        stubs::check_vouch(scope, &scope.module.kernels[index], vouch)?;
        indices.push(number(index as u64));
        members.push((member.element, &scope.module.kernels[index]));
    }
    let generics = unify::parameters(&members)
        .map_err(|reason| format!("the family `{}` in gpu.toml: {reason}", family.name))?;
    let first = members[0].1;

    let (parameters, ..) = stubs::parameter_names(scope, first);
    let wanted = parameters.iter();
    let wanted: Vec<_> = wanted
        .map(|name| naming::upper_camel_case(&name.to_string()))
        .collect();
    let type_names = naming::distinct(&wanted, |name| name == "KERNEL");
    let mut declarations = Vec::new();
    let mut definitions = vec![TokenStream::new(); members.len()];
    let mut payloads = Vec::new();
    for ((generic, name), parameter) in generics.iter().zip(&type_names).zip(&parameters) {
        let name = ident(name);
        payloads.push(match generic {
            Generic::Fixed(ty) => scope.rust(ty, path),
            Generic::Element => quote!(T),
            Generic::Associated(types) => {
                let text = format!("The type that `{parameter}` passes for this element type.");
                declarations.push(quote!(#[doc = #text] type #name: ::gpu_runtime::Element;));
                for (definition, ty) in definitions.iter_mut().zip(types) {
                    let ty = scope.rust(ty, path);
                    definition.extend(quote!(type #name = #ty;));
                }
                quote!(<T as #element_trait>::#name)
            }
        });
    }

    let choices = members.iter().map(|(element, kernel)| {
        format!(
            "\n- `{}`: {}",
            element.name(),
            code(naming::signature(kernel))
        )
    });
    let stub = Stub {
        path,
        kernel: first,
        summary: format!(
            "Launches the kernel for `T`:\n{}",
            choices.collect::<String>()
        ),
        generics: Some(quote!(T: #element_trait)),
        payloads,
        index: quote!(<T as #element_trait>::KERNEL),
        vouch,
        is_safe: members.iter().all(|it| it.1.language == Language::SafeRust),
    };
    let stub = stub.emit(scope);

    let listed: Vec<_> = members.iter().map(|(element, _)| element.name()).collect();
    let message = format!("the family `{}` has no kernel for `{{Self}}`", path.name);
    let note = format!("gpu.toml lists {}", listed.join(", "));
    let text = format!(
        "The element types that `{}` has a kernel for.\n\n# Safety\nOnly generated code implements it.",
        path.name
    );
    let elements = members.iter().map(|(ty, _)| scope.types.scalar(*ty));
    Ok(quote! {
        #[doc = #text]
        #[diagnostic::on_unimplemented(message = #message, note = #note)]
        pub unsafe trait #element_trait: ::gpu_runtime::Element {
            #(#declarations)*
            #[doc(hidden)]
            const KERNEL: usize;
        }
        #(
            unsafe impl #element_trait for #elements {
                #definitions
                const KERNEL: usize = #indices;
            }
        )*
        #stub
    })
}
