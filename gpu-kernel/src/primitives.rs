//! The functions that gpu-build supplies for each device. docs/primitives.md describes them.

/// Declares functions that a device has. On the host they panic.
macro_rules! on_device {
    ($($symbol:expr => $safety:ident fn $name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(gpu_device)]
        unsafe extern "C" {
            $(#[link_name = $symbol] pub(crate) $safety fn $name($($arg: $ty),*) $(-> $result)?;)*
        }
        $(
            #[cfg(not(gpu_device))]
            $crate::primitives::on_device!(@host $safety $name($($ty),*) $($result)?);
        )*
    };
    (@host safe $name:ident($($ty:ty),*) $($result:ty)?) => {
        pub(crate) fn $name($(_: $ty),*) $(-> $result)? {
            $crate::primitives::not_on_host()
        }
    };
    (@host unsafe $name:ident($($ty:ty),*) $($result:ty)?) => {
        pub(crate) unsafe fn $name($(_: $ty),*) $(-> $result)? {
            $crate::primitives::not_on_host()
        }
    };
}
pub(crate) use on_device;

/// The same, with the symbol that a primitive of each name has.
macro_rules! primitives {
    ($($safety:ident fn $name:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        $crate::primitives::on_device! {
            $(concat!("__gpu_", stringify!($name)) => $safety fn $name($($arg: $ty),*) $(-> $result)?;)*
        }
    };
}
pub(crate) use primitives;

/// The values of a primitive's `scope`.
pub(crate) const BLOCK_SCOPE: u32 = 0;
pub(crate) const SYSTEM_SCOPE: u32 = 2;

#[cfg(not(gpu_device))]
#[cold]
pub(crate) fn not_on_host() -> ! {
    panic!("this function of gpu-kernel works only in a kernel that gpu-runtime has launched")
}
