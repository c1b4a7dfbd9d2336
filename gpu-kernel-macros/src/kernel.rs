//! `#[kernel]`, which adds an *entry* beside a function and a *mark* inside it.
//!
//! The entry reads a launch's arguments and calls the function. The mark tells gpu-build where the
//! entry is. Since the mark is in the body, each instance of a generic function brings its own.

use crate::generics::{self, Generics};
use crate::tokens::{self, Mistake, Result, code, fill, inside, is, join, text};
use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

const SHARED_REFERENCE: &str = "a kernel cannot take `&mut`, since every thread would get the same \
    one. Take `Output<T>`, which gives each thread its own element; `Rows<T>` or `Tiles<T>` for a \
    matrix; a slice of atomics, such as `&[AtomicU32]`; or `*mut T` in an `unsafe fn`";

pub fn expand(options: TokenStream, function: TokenStream) -> Result<TokenStream> {
    let all = Vec::from_iter(function);
    let (attributes, rest) = tokens::attributes(&all);
    let not_a_function = || Mistake::at(rest.first(), "`#[kernel]` needs a function with a body");
    let keyword = rest.iter().position(|token| is(token, "fn"));
    let (qualifiers, rest) = rest.split_at(keyword.ok_or_else(not_a_function)?);
    let [_, name, rest @ .., TokenTree::Group(body)] = rest else {
        return Err(not_a_function());
    };
    let has = |word| qualifiers.iter().find(|token| is(token, word));
    if let Some(word) = has("async").or(has("const")) {
        return Err(Mistake::at(
            Some(word),
            format!("a kernel cannot be `{word}`"),
        ));
    }
    let (generics, rest) = Generics::take(rest);
    let (parameters, rest) = rest.split_first().ok_or_else(not_a_function)?;
    if let Some(arrow) = rest.first().filter(|token| is(token, "-")) {
        let message = "a kernel returns nothing. Write its results to an `Output<T>` parameter";
        return Err(Mistake::at(Some(arrow), message));
    }

    let parameters = inside(parameters, Delimiter::Parenthesis).ok_or_else(not_a_function)?;
    let (mut names, mut arguments) = (Vec::new(), TokenStream::new());
    for parameter in tokens::entries(&parameters) {
        let (name, ty) = split_parameter(parameter)?;
        names.push(name + ",");
        let reader = fill(
            "::gpu_kernel::__private::Parameter::<$>::NEW",
            [generics.without_lifetimes(ty)],
        );
        arguments.extend(fill(
            "{ $.payload().vouch(); unsafe { $.read(__arguments) } },",
            [reader.clone(), reader],
        ));
    }

    let entry_name = format!("__gpu_entry_{}", plain(name));
    let entry_name = TokenStream::from(TokenTree::from(Ident::new(&entry_name, Span::call_site())));
    let entry = fill(
        "#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        fn $<$>(__arguments: &::gpu_kernel::__private::Arguments) where $ {
            use ::gpu_kernel::__private::{ByValue as _, Unvouched as _};
            $ { $::<$>($) }
        }",
        [
            entry_name.clone(),
            generics.declarations.clone(),
            generics::bounds(rest),
            // So rustc itself checks that a kernel which is described as safe is so.
            code(has("unsafe").map_or("", |_| "unsafe")),
            name.clone().into(),
            generics.arguments.clone(),
            arguments,
        ],
    );
    let safety = has("unsafe").map_or("safe", |_| "unsafe");
    let mark = fill(
        "{
            let __max_threads = $;
            unsafe { ::gpu_kernel::__private::mark($::<$>, ::core::concat!($, $), __max_threads) }
        }",
        [
            max_threads(options)?,
            entry_name,
            generics.arguments.clone(),
            text(&format!("{safety}\n{}", names.concat())),
            documentation(&attributes),
        ],
    );
    let root = match generics.arguments.is_empty() {
        true => fill("::gpu_kernel::__root!($);", [name.clone().into()]),
        // gpu.toml names its instances. This item cannot stand in an `impl` or a trait, where the
        // entry's name would mean another function.
        false => code("const _: () = ();"),
    };
    Ok(TokenStream::from_iter([
        code("#[allow(dead_code)]"),
        join(&all[..all.len() - 1]),
        tokens::regroup(body, starting_with(mark, body.stream())),
        entry,
        root,
    ]))
}

/// Its name, which is empty if it has a pattern instead, and its type.
fn split_parameter(parameter: &[TokenTree]) -> Result<(String, &[TokenTree])> {
    let (_, parameter) = tokens::attributes(parameter);
    let (pattern, ty) = tokens::at_colon(parameter)
        .ok_or_else(|| Mistake::at(parameter.first(), "a kernel cannot be a method"))?;
    match &tokens::opened(ty)[..] {
        [mark, keyword, ..] | [mark, _, _, keyword, ..] if is(mark, "&") && is(keyword, "mut") => {
            return Err(Mistake::at(Some(keyword), SHARED_REFERENCE));
        }
        [keyword, ..] if is(keyword, "impl") => {
            let message = "give this type a name, as in `<T: Trait>`, so that gpu.toml can list \
                the kernel's instances";
            return Err(Mistake::at(Some(keyword), message));
        }
        _ => {}
    }
    let name = match &tokens::opened(pattern)[..] {
        [name @ TokenTree::Ident(_)] if !is(name, "_") => plain(name),
        [keyword, name @ TokenTree::Ident(_)] if is(keyword, "mut") => plain(name),
        _ => String::new(),
    };
    Ok((name, ty))
}

fn plain(name: &TokenTree) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// The arguments of a `concat!` that puts a line break before each line.
fn documentation(attributes: &[Vec<TokenTree>]) -> TokenStream {
    let line = |attribute: &Vec<TokenTree>| match &attribute[..] {
        [key, equals, value @ ..] if is(key, "doc") && is(equals, "=") => {
            Some(fill(r#""\n", $,"#, [join(value)]))
        }
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}

/// An expression for the option's value, which is 0 if there is none.
fn max_threads(options: TokenStream) -> Result<TokenStream> {
    match &Vec::from_iter(options)[..] {
        [] => Ok(code("0")),
        [key, equals, value @ ..] if is(key, "max_threads") && is(equals, "=") => Ok(fill(
            "const { ::gpu_kernel::__private::max_threads($) }",
            [join(value)],
        )),
        other => Err(Mistake::at(
            other.first(),
            "the only option of `#[kernel]` is `max_threads = N`",
        )),
    }
}

/// Inner attributes have to stay first. The rest gets a block of its own, so that none of its items can
/// take the place of one that `statement` names.
fn starting_with(statement: TokenStream, body: TokenStream) -> TokenStream {
    let body = Vec::from_iter(body);
    let is_attribute = |it: &&[TokenTree]| is(&it[0], "#") && is(&it[1], "!");
    let start = 3 * body.chunks_exact(3).take_while(is_attribute).count();
    let parts = [join(&body[..start]), statement, join(&body[start..])];
    fill("$ $ { $ }", parts)
}
