//! Finds functions in a library that was opened at run time.

use libloading::Library;

/// The addresses of these symbols, in order. One loop with no types compiles far faster than a
/// typed look-up for each function of a table.
pub(crate) fn addresses<const N: usize>(
    library: &Library,
    names: [&str; N],
) -> Result<[*const (); N], libloading::Error> {
    let mut addresses = [std::ptr::null(); N];
    for (address, name) in addresses.iter_mut().zip(names) {
        // SAFETY: any symbol has an address, and nothing is read there.
        *address = *unsafe { library.get::<*const ()>(name) }?;
    }
    Ok(addresses)
}
