//! `#[derive(Element)]`, which hands a struct's fields to a macro of `gpu-kernel`.

use crate::generics::{self, Generics};
use crate::tokens::{self, Mistake, Result, fill, inside, is, join};
use proc_macro::{Delimiter, Literal, TokenStream, TokenTree};

pub fn expand(definition: TokenStream) -> Result<TokenStream> {
    let all = Vec::from_iter(definition);
    let (attributes, rest) = tokens::attributes(&all);
    let keyword = rest.iter().position(|token| is(token, "struct"));
    let Some([_, name, rest @ ..]) = keyword.map(|at| &rest[at..]) else {
        let message = "only a struct can be an `Element`, since any bytes must be a value of it";
        return Err(Mistake::at(rest.first(), message));
    };
    if !attributes.iter().any(|it| fixes_layout(it)) {
        let message =
            "an `Element` needs `#[repr(C)]`, so that the host and devices lay it out alike";
        return Err(Mistake::at(Some(name), message));
    }
    let (generics, rest) = Generics::take(rest);
    let mut fields = TokenStream::new();
    let mut add = |name: TokenTree, ty: &[TokenTree]| {
        fields.extend(fill("$: $,", [name.into(), join(ty)]));
    };
    let named = rest.last().and_then(|it| inside(it, Delimiter::Brace));
    let numbered = rest
        .first()
        .and_then(|it| inside(it, Delimiter::Parenthesis));
    for field in tokens::entries(named.as_deref().unwrap_or_default()) {
        if let Some(([.., name], ty)) = tokens::at_colon(field) {
            add(name.clone(), ty);
        }
    }
    let numbered = tokens::entries(numbered.as_deref().unwrap_or_default());
    for (index, field) in numbered.into_iter().enumerate() {
        let ty = without_visibility(tokens::attributes(field).1);
        add(Literal::usize_unsuffixed(index).into(), ty);
    }
    let bounds = generics::bounds(&rest[..rest.len().saturating_sub(1)]);
    let Generics {
        declarations,
        arguments,
        ..
    } = generics;
    Ok(fill(
        "::gpu_kernel::__element!(unsafe [$] $<$> [$] $);",
        [declarations, name.clone().into(), arguments, bounds, fields],
    ))
}

fn fixes_layout(attribute: &[TokenTree]) -> bool {
    let [key, list] = attribute else { return false };
    let mut hints = inside(list, Delimiter::Parenthesis).into_iter().flatten();
    is(key, "repr") && hints.any(|hint| is(&hint, "C") || is(&hint, "transparent"))
}

fn without_visibility(field: &[TokenTree]) -> &[TokenTree] {
    match field {
        [keyword, scope, ty @ ..]
            if is(keyword, "pub")
                && !ty.is_empty()
                && inside(scope, Delimiter::Parenthesis).is_some() =>
        {
            ty
        }
        [keyword, ty @ ..] if is(keyword, "pub") => ty,
        ty => ty,
    }
}
