//! Work for the end of the process.

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
}

/// Has `handler` called when `main` returns or `exit` is called, before any that was given earlier.
pub(crate) fn at_exit(handler: extern "C" fn()) {
    atexit(handler);
}
