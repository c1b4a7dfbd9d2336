//! Opens a vendor's library and lists its devices.

use super::api::{Api, GraphApi, Status};
use super::heap::HeapApi;
use super::modes::Modes;
use super::tensor_map::TensorMapApi;
use super::texture::TextureApi;
use super::{Context, Vendor, api, cuda, hip};
use crate::backend::{Found, Info};
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::kind::DeviceKind;
use crate::os::{library, machine};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int};
use std::path::PathBuf;

/// How to find one vendor's driver.
pub(super) struct Installation {
    /// Which of a table's names are this vendor's.
    pub column: usize,
    pub libraries: Vec<PathBuf>,
    pub pci_vendor: &'static str,
    pub remedy: &'static str,
    /// Older versions have graph functions that cannot be relied on.
    pub first_graph_version: c_int,
    pub vendor: unsafe fn(&'static Library) -> Result<Box<dyn Vendor>>,
}

/// An open library. It is never closed, since drivers start threads of their own.
pub(super) struct Driver {
    pub kind: DeviceKind,
    pub api: Api,
    pub graphs: Option<GraphApi>,
    pub modes: Modes,
    /// NVIDIA's alone, as are the tensor maps and the heap.
    pub textures: Result<TextureApi>,
    pub tensor_maps: Result<TensorMapApi>,
    pub heap: Result<HeapApi>,
    pub vendor: Box<dyn Vendor>,
    pub version: c_int,
}

/// The vendor's GPUs by ordinal. The error is of kind `NoDevice` only if the machine has none.
pub(crate) fn discover(kind: DeviceKind) -> Result<Vec<Result<Found>>> {
    let installation = match kind {
        DeviceKind::Cuda => cuda::installation(),
        _ => hip::installation(),
    };
    if library::is_linked_statically() {
        let has_gpu = machine::has_pci_gpu(installation.pci_vendor) && !are_gpus_hidden();
        let kind = if has_gpu {
            ErrorKind::Driver
        } else {
            ErrorKind::NoDevice
        };
        let message = "this program is linked statically, so it cannot load a GPU's driver; build \
                       it without `crt-static`, for a target such as x86_64-unknown-linux-gnu";
        return Err(Error::new(kind, message));
    }
    let list = || {
        let driver: &Driver = Box::leak(Box::new(Driver::open(kind, &installation)?));
        let ordinals = 0..driver.count_devices()?;
        Ok(ordinals.map(|ordinal| driver.find(ordinal)).collect())
    };
    list().map_err(|error: Error| {
        if error.kind() != ErrorKind::NoDevice
            || !machine::has_pci_gpu(installation.pci_vendor)
            || are_gpus_hidden()
        {
            return error;
        }
        let message = format!(
            "the machine has such a GPU, but {error}; {}",
            installation.remedy
        );
        Error::new(ErrorKind::Driver, message)
    })
}

fn are_gpus_hidden() -> bool {
    std::env::vars_os().any(|it| hides_devices(&it.0.to_string_lossy()))
}

fn hides_devices(variable: &str) -> bool {
    matches!(
        variable.strip_suffix("_VISIBLE_DEVICES"),
        Some("CUDA" | "HIP" | "ROCR")
    )
}

impl Driver {
    fn open(kind: DeviceKind, installation: &Installation) -> Result<Self> {
        let library = library::open(&installation.libraries)?;
        let column = installation.column;
        // SAFETY: the library has this vendor's name, and `version` is there to be written.
        unsafe {
            let mut driver = Self {
                kind,
                api: Api::load(library, column)?,
                graphs: None,
                modes: Modes::load(library, column),
                tensor_maps: TensorMapApi::load(library, 0),
                textures: TextureApi::load(library, 0),
                heap: HeapApi::load(library, 0),
                vendor: (installation.vendor)(library)?,
                version: 0,
            };
            let mut version = 0;
            call!(driver, driver.api.version, &mut version)?;
            driver.version = version;
            if version >= installation.first_graph_version {
                driver.graphs = GraphApi::load(library, column).ok();
            }
            Ok(driver)
        }
    }

    #[inline]
    pub fn check(&self, function: &str, status: Status) -> Result<()> {
        match status {
            api::SUCCESS => Ok(()),
            _ => Err(self.error(ErrorKind::Driver, function, status)),
        }
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, function: &str, status: Status) -> Error {
        let meaning = self.vendor.describe(status);
        Error::new(kind, format!("{function} failed with {meaning}")).with_driver_code(status)
    }

    pub fn attribute(&self, attribute: c_int, device: c_int) -> Result<u32> {
        let mut value = 0;
        // SAFETY: `value` is there to be written.
        unsafe {
            call!(
                self,
                self.api.device_attribute,
                &mut value,
                attribute,
                device
            )?
        };
        Ok(value.max(0) as u32)
    }

    fn count_devices(&self) -> Result<c_int> {
        let mut count = 0;
        // SAFETY: `count` is there to be written.
        let counted = unsafe {
            call!(self, self.api.init, 0)
                .and_then(|()| call!(self, self.api.device_count, &mut count))
        };
        match counted.as_ref().map_err(Error::driver_code) {
            Ok(()) if count > 0 => Ok(count),
            Ok(()) | Err(Some(api::NO_DEVICE | api::INVALID_DEVICE)) => {
                let name = self.vendor.version_name(self.version);
                let message = format!("the driver ({name}) reports no device");
                Err(Error::new(ErrorKind::NoDevice, message))
            }
            Err(_) => counted.map(|()| 0),
        }
    }

    fn find(&'static self, ordinal: c_int) -> Result<Found> {
        let (mut device, mut total_memory, mut model) = (0, 0, [0u8; 256]);
        // SAFETY: each place is there to be written, and the name's last byte is left alone.
        unsafe {
            call!(self, self.api.device, &mut device, ordinal)?;
            call!(
                self,
                self.api.device_name,
                model.as_mut_ptr().cast(),
                255,
                device
            )?;
            call!(self, self.api.device_memory, &mut total_memory, device)?;
        }
        let properties = self.vendor.properties(self, device)?;
        let info = Info {
            kind: self.kind,
            model: text_before_nul(&model),
            target: properties.target,
            driver: self.vendor.version_name(self.version),
            newest_ptx: properties.newest_ptx,
            wave_size: properties.wave_size,
            multiprocessors: properties.multiprocessors,
            shared_bytes: properties.shared_bytes,
            axis_threads: properties.axis_threads,
            is_hopper_or_later: properties.is_hopper_or_later,
            total_memory,
            pooled_bytes: total_memory / 4,
            direct_write_bytes: properties.direct_write_bytes,
        };
        if !matches!(info.wave_size, 32 | 64) {
            let message = format!("the driver reports waves of {} lanes", info.wave_size);
            return Err(Error::new(ErrorKind::Driver, message));
        }
        let context = Context::new(self, device, &info);
        Ok((info, Box::leak(Box::new(context))))
    }
}

pub(super) fn text_before_nul(bytes: &[u8]) -> String {
    let text = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
    String::from_utf8_lossy(text).trim().into()
}

/// Puts a status into words.
///
/// # Safety
/// Each pointer is null or a C string.
pub(super) unsafe fn status_text(
    status: Status,
    name: *const c_char,
    meaning: *const c_char,
) -> String {
    // SAFETY: as the caller promises.
    let read = |text: *const c_char| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    match [name, meaning].map(|text| read(text).map(CStr::to_string_lossy)) {
        [Some(name), Some(meaning)] if name != meaning => format!("{name} ({status}: {meaning})"),
        [Some(name), _] => format!("{name} ({status})"),
        [None, _] => format!("error {status}"),
    }
}
