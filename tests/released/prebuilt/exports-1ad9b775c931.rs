pub const BLOCK: ::core::ffi::c_uint = 64;
