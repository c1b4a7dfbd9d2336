//! Finds functions in a library that was opened at run time.

use libloading::Library;

/// Takes no type, so that `libloading`'s generic code is compiled once and not for each signature.
pub(crate) fn address(library: &Library, name: &str) -> Result<*const (), libloading::Error> {
    // SAFETY: any symbol has an address, and nothing is read there.
    unsafe { library.get::<*const ()>(name).map(|symbol| *symbol) }
}

/// A function as a pointer of the expected type, which the caller vouches for with `unsafe`.
/// Returns the error if the library lacks it.
macro_rules! function {
    ($library:expr, $name:ident) => {{
        let address = $crate::support::library::address($library, stringify!($name))?;
        #[allow(
            clippy::missing_transmute_annotations,
            reason = "the caller's table has the type"
        )]
        std::mem::transmute::<*const (), _>(address)
    }};
}
pub(crate) use function;
