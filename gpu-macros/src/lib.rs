//! The `include_kernels!` macro. Use it through `gpu-runtime`.

mod emit;
mod error;
mod exports;
mod input;
mod layout;
mod load;
mod markdown;
mod unify;

use proc_macro::TokenStream;

/// Embeds the kernels that `gpu_build::build()` compiled, and writes a typed stub for each.
///
/// Call it inside a module. That module gets `best_device()`, `MODULES`, and a module for each
/// source file.
///
/// ```ignore
/// mod kernels {
///     gpu_runtime::include_kernels!();
/// }
/// ```
///
/// A stub is an `unsafe fn`. For a kernel that takes all its memory as `gpu::span`, the author can
/// promise instead that it neither leaves its spans nor races, whatever the launch, the arguments
/// and the values of the module's variables. It then has a safe stub:
///
/// ```ignore
/// mod kernels {
///     // SAFETY: each thread along x writes only its own element, and the others do nothing.
///     gpu_runtime::include_kernels!(unsafe { blas::scale, blas::clamp });
/// }
/// ```
#[proc_macro]
pub fn include_kernels(tokens: TokenStream) -> TokenStream {
    let expand = || emit::all(&input::parse(tokens.into())?, &load::descriptor()?);
    expand().unwrap_or_else(error::Error::into_tokens).into()
}
