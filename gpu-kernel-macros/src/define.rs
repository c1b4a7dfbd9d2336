//! `define!`, which reads the variable that gpu-build sets for an entry of gpu.toml.

use crate::tokens::{Mistake, Result, fill, is, join, text};
use proc_macro::TokenStream;

pub fn expand(arguments: TokenStream) -> Result<TokenStream> {
    let arguments = Vec::from_iter(arguments);
    let (name, default) = match &arguments[..] {
        [name, comma, default @ ..] if is(comma, ",") && !default.is_empty() => (name, default),
        other => {
            let message = "expected a name and its default, as in `define!(TILE, 16)`";
            return Err(Mistake::at(other.first(), message));
        }
    };
    let variable = format!("GPU_BUILD_DEFINE_{name}");
    let value = match std::env::var(&variable) {
        Ok(value) => value.parse().map_err(|_| {
            let message = format!("gpu.toml defines `{name}` as `{value}`, which is not Rust");
            Mistake::at(Some(name), message)
        })?,
        Err(_) => join(default),
    };
    // `option_env!` has cargo compile the crate again when the variable changes.
    Ok(fill(
        "{ let _ = ::core::option_env!($); $ }",
        [text(&variable), value],
    ))
}
