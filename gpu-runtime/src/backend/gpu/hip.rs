//! What is particular to AMD's HIP runtime, in ROCm 5, 6 and 7.

use super::api::{Handle, Status, Symbol};
use super::driver::{Driver, Installation, status_text, text_before_nul};
use super::{Entered, Properties, Vendor};
use crate::model::error::Result;
use libloading::Library;
use std::ffi::{c_char, c_int};
use std::path::PathBuf;

const LIBRARIES: [&str; 4] = [
    "libamdhip64.so.7",
    "libamdhip64.so.6",
    "libamdhip64.so.5",
    "libamdhip64.so",
];
const MAJOR_UNIT: c_int = 10_000_000;
const MINOR_UNIT: c_int = 100_000;

functions! {
    HipApi {
        current: "hipGetDevice" fn(*mut c_int);
        make_current: "hipSetDevice" fn(c_int);
        copy: "hipMemcpyAsync" fn(u64, u64, usize, c_int, Handle);
        load: "hipModuleLoadData" fn(*mut Handle, *const u8);
        error_name: "hipGetErrorName" fn(Status) -> *const c_char;
        error_meaning: "hipGetErrorString" fn(Status) -> *const c_char;
    }
}

constants! {
    MULTIPROCESSORS: c_int = 63, "hipDeviceAttributeMultiprocessorCount";
    SHARED_BYTES: c_int = 74, "hipDeviceAttributeMaxSharedMemoryPerBlock";
    WAVE_SIZE: c_int = 87, "hipDeviceAttributeWarpSize";
    COPY_ANY_WAY: c_int = 4, "hipMemcpyDefault";

    ILLEGAL_ADDRESS: Status = 700, "hipErrorIllegalAddress";
    TIMEOUT: Status = 702, "hipErrorLaunchTimeOut";
    ASSERT: Status = 710, "hipErrorAssert";
    LAUNCH_FAILURE: Status = 719, "hipErrorLaunchFailure";
}

/// Where one version of `hipDeviceProp_t` has the architecture's name, which no attribute gives.
pub(super) struct PropertiesLayout {
    pub function: &'static str,
    pub size: usize,
    pub architecture: usize,
}

/// ROCm 6 and later, then ROCm 5.
pub(super) const PROPERTIES_LAYOUTS: [PropertiesLayout; 2] = [
    PropertiesLayout {
        function: "hipGetDevicePropertiesR0600",
        size: 1472,
        architecture: 1160,
    },
    PropertiesLayout {
        function: "hipGetDeviceProperties",
        size: 792,
        architecture: 396,
    },
];

struct Hip {
    api: HipApi,
    properties: Symbol<unsafe extern "C" fn(*mut u64, c_int) -> Status>,
    layout: &'static PropertiesLayout,
}

pub(super) fn installation() -> Installation {
    // ROCm's packages do not always put its folder on the loader's path.
    let root = std::env::var_os("ROCM_PATH").map_or("/opt/rocm".into(), PathBuf::from);
    let in_root = LIBRARIES.map(|name| root.join("lib").join(name));
    Installation {
        column: 1,
        libraries: LIBRARIES
            .map(PathBuf::from)
            .into_iter()
            .chain(in_root)
            .collect(),
        pci_vendor: "0x1002",
        remedy: "install ROCm's HIP runtime, and see that you may open /dev/kfd",
        first_graph_version: 6 * MAJOR_UNIT,
        vendor: load,
    }
}

/// # Safety
/// The library is HIP's.
unsafe fn load(library: &'static Library) -> Result<Box<dyn Vendor>> {
    // SAFETY: both versions of the function have this type.
    let properties = |layout: &'static PropertiesLayout| unsafe {
        Symbol::load(library, layout.function).map(|symbol| (symbol, layout))
    };
    let [new, old] = &PROPERTIES_LAYOUTS;
    let (properties, layout) = properties(new).or_else(|_| properties(old))?;
    Ok(Box::new(Hip {
        // SAFETY: as the caller promises.
        api: unsafe { HipApi::load(library, 0)? },
        properties,
        layout,
    }))
}

/// HIP selects a device by its ordinal, which travels in place of a context, and is never null.
fn context_of(device: c_int) -> Handle {
    Handle(std::ptr::without_provenance_mut(device as usize + 1))
}

impl Vendor for Hip {
    fn version_name(&self, version: c_int) -> String {
        format!(
            "HIP {}.{}",
            version / MAJOR_UNIT,
            version % MAJOR_UNIT / MINOR_UNIT
        )
    }

    fn properties(&self, driver: &Driver, device: c_int) -> Result<Properties> {
        // Twice the size, in case a later version lets the struct grow under the same name.
        let mut words = vec![0u64; 2 * self.layout.size / 8];
        // SAFETY: the words are aligned for the struct, and have room for it.
        unsafe { call!(driver, self.properties, words.as_mut_ptr(), device)? };
        // Such as `gfx942:sramecc+:xnack-`. Our code objects run with any of the features.
        let name = text_before_nul(&bytemuck::cast_slice(&words)[self.layout.architecture..]);
        Ok(Properties {
            target: name.split(':').next().unwrap_or_default().into(),
            wave_size: driver.attribute(WAVE_SIZE, device)?,
            multiprocessors: driver.attribute(MULTIPROCESSORS, device)?,
            shared_bytes: driver.attribute(SHARED_BYTES, device)?,
            axis_threads: u32::MAX.into(),
            is_hopper_or_later: false,
            newest_ptx: None,
            // HIP does not promise when it reads pageable memory.
            direct_write_bytes: 0,
        })
    }

    fn retain(&self, _: &Driver, device: c_int) -> Result<Handle> {
        Ok(context_of(device))
    }

    fn current(&self, driver: &Driver) -> Result<Handle> {
        let mut device = 0;
        // SAFETY: `device` is there to be written.
        unsafe { call!(driver, self.api.current, &mut device)? };
        Ok(context_of(device.max(0)))
    }

    fn make_current(&self, driver: &Driver, context: Handle) -> Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { call!(driver, self.api.make_current, context.0.addr() as c_int - 1) }
    }

    unsafe fn copy(
        &self,
        on: &Entered,
        to: u64,
        from: u64,
        bytes: usize,
        stream: Handle,
    ) -> Result<()> {
        // SAFETY: the caller promises the ranges.
        unsafe { call!(on, self.api.copy, to, from, bytes, COPY_ANY_WAY, stream) }
    }

    unsafe fn load(&self, on: &Entered, image: &[u8]) -> Result<Handle> {
        let mut module = Handle::NULL;
        // SAFETY: the caller promises the image, and `module` is there to be written.
        unsafe { call!(on, self.api.load, &mut module, image.as_ptr())? };
        Ok(module)
    }

    // All of an AMD GPU's shared memory is there without asking.
    fn allow_shared(&self, _: &Entered, _: Handle, _: u32) -> Result<()> {
        Ok(())
    }

    fn describe(&self, status: Status) -> String {
        // SAFETY: both return static strings for any status.
        unsafe {
            let name = (self.api.error_name.call)(status);
            status_text(status, name, (self.api.error_meaning.call)(status))
        }
    }

    fn is_fatal(&self, status: Status) -> bool {
        matches!(status, ILLEGAL_ADDRESS | TIMEOUT | ASSERT | LAUNCH_FAILURE)
    }
}
