//! The macros of `gpu-kernel`. Use them through that crate, which documents them.

mod define;
mod element;
mod generics;
mod kernel;
mod tokens;

use proc_macro::TokenStream;

/// Makes a function a kernel.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(options, function.clone()).unwrap_or_else(|mistake| {
        // With the function still there, an editor goes on working inside it.
        let allowance = tokens::code("#[allow(dead_code)]");
        TokenStream::from_iter([mistake.into_tokens(), allowance, function])
    })
}

/// Implements `Element` for a `#[repr(C)]` struct of elements.
#[proc_macro_derive(Element)]
pub fn derive_element(definition: TokenStream) -> TokenStream {
    element::expand(definition).unwrap_or_else(tokens::Mistake::into_tokens)
}

/// The value of an entry of `defines` or `tune` in gpu.toml.
#[proc_macro]
pub fn define(arguments: TokenStream) -> TokenStream {
    define::expand(arguments).unwrap_or_else(tokens::Mistake::into_tokens)
}
