//! A stub's `CUtensorMap` parameters, each of which is a value and a borrow of memory.

use gpu_descriptor::{Kernel, Type, TypeDef, TypeId};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeMap;

/// NVIDIA's own header has the second name.
const NAMES: [&str; 2] = ["CUtensorMap", "CUtensorMap_st"];
const BYTES: u64 = 128;

pub(super) fn is_tensor_map(ty: &Type, definitions: &BTreeMap<TypeId, TypeDef>) -> bool {
    let fits =
        |def: &TypeDef| NAMES.contains(&&*def.name) && def.scope.is_empty() && def.size == BYTES;
    matches!(ty, Type::Defined(id) if definitions.get(id).is_some_and(fits))
}

/// Changes their types and arguments, adds their memory after the last argument, and returns the
/// statements that must come before the launch.
pub(super) fn adapt(
    kernel: &Kernel,
    definitions: &BTreeMap<TypeId, TypeDef>,
    (names, queue): (&[Ident], &Ident),
    types: &mut [TokenStream],
    arguments: &mut Vec<TokenStream>,
) -> TokenStream {
    let mut statements = TokenStream::new();
    for (index, param) in kernel.params.iter().enumerate() {
        if is_tensor_map(&param.ty, definitions) {
            let (name, twin) = (&names[index], &types[index]);
            let memory = format_ident!("__memory{index}");
            statements.extend(quote! {
                let mut #name = #name;
                let (#name, #memory) = ::gpu_runtime::__private::bind_map(&mut #name, #queue.device())?;
            });
            types[index] = quote!(impl ::gpu_runtime::TensorMapArgument<#twin>);
            arguments[index] = quote!(::gpu_runtime::__private::Arg::value(&#name));
            arguments.push(quote!(#memory));
        }
    }
    statements
}
