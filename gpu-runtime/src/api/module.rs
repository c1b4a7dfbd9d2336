//! The embedded modules and their kernels.

use crate::api::device::Device;
use crate::api::tuning::Tuning;
use crate::engine::loader::Loader;
use crate::engine::residency;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::launch::Launch;
use crate::model::table::{Code, KernelTable, ModuleTable, Resources};
use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

/// One kernel source file, with its code for every target.
///
/// It is loaded onto a device once, by its first launch there or by [`load`](Self::load).
pub struct Module {
    pub(super) loader: Loader,
    pub(crate) tuning: Option<&'static Tuning>,
}

/// A kernel of a [`Module`].
#[derive(Clone, Copy)]
pub struct Kernel {
    pub(crate) module: &'static Module,
    pub(crate) index: usize,
}

impl Module {
    pub(crate) const fn new(table: ModuleTable) -> Self {
        Self {
            loader: Loader::new(table),
            tuning: None,
        }
    }

    /// Itself, and if it is tuned its other variants.
    pub(super) fn variants(&'static self) -> impl Iterator<Item = &'static Self> {
        let others = self.tuning.map_or(&[][..], |tuning| &tuning.variants[1..]);
        std::iter::once(self).chain(others.iter().copied())
    }

    pub(super) fn table(&self) -> &ModuleTable {
        &self.loader.table
    }

    /// The file's stem, or its key in gpu.toml.
    pub fn name(&self) -> &'static str {
        self.table().name
    }

    /// The file's path, relative to gpu.toml.
    pub fn source(&self) -> &'static str {
        self.table().source
    }

    /// The targets that it has code for, such as `sm_90`, `gfx942` and `cpu`.
    pub fn targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.table().targets()
    }

    /// The kernels that the file defines.
    pub fn kernels(&'static self) -> impl Iterator<Item = Kernel> {
        (0..self.table().kernels.len())
            .map(move |index| Kernel {
                module: self,
                index,
            })
            .filter(|kernel| !kernel.table().generated)
    }

    /// The kernel with this name or symbol. Overloads need the symbol.
    pub fn kernel(&'static self, name: &str) -> Result<Kernel> {
        if let Some(kernel) = self.kernels().find(|kernel| kernel.symbol() == name) {
            return Ok(kernel);
        }
        let named: Vec<_> = self.kernels().filter(|it| it.name() == name).collect();
        let message = match named[..] {
            [kernel] => return Ok(kernel),
            [] => format!("module `{}` has no kernel `{name}`", self.name()),
            _ => {
                let symbols: Vec<_> = named.iter().map(Kernel::symbol).collect();
                format!(
                    "module `{}` has several kernels `{name}`; name one by its symbol: {}",
                    self.name(),
                    symbols.join(", ")
                )
            }
        };
        Err(Error::new(ErrorKind::NotFound, message))
    }

    /// The PTX for an NVIDIA target. For the others, the assembly if gpu.toml sets
    /// `embed-assembly = true`.
    pub fn assembly(&self, target: &str) -> Option<String> {
        let mut images = self.table().images.iter().filter(|it| it.target == target);
        let blob = images.find_map(|image| match image.code {
            Code::Ptx(text) => Some(text),
            _ => image.assembly,
        })?;
        Some(String::from_utf8_lossy(&blob.unpack().ok()?).into_owned())
    }

    /// Loads the module and all its kernels now, so that no launch has to.
    pub fn load(&'static self, device: &Device) -> Result<()> {
        self.variants()
            .try_for_each(|it| it.loader.on(device.state)?.resolve_all())
    }
}

impl Kernel {
    pub(crate) fn table(&self) -> &'static KernelTable {
        &self.module.table().kernels[self.index]
    }

    /// The C++ name, such as `saxpy` or `sgemm<128, 8>`.
    pub fn name(&self) -> &'static str {
        self.table().name
    }

    /// The symbol, as a profiler shows it.
    pub fn symbol(&self) -> &'static str {
        self.table().symbol
    }

    /// The C++ declaration.
    pub fn signature(&self) -> &'static str {
        self.table().signature
    }

    /// What it needs on a target. `None` if it was not built for that target.
    pub fn resources(&self, target: &str) -> Option<Resources> {
        // Only machine code knows its registers, so a cubin's entry beats the PTX's.
        (self.module.table().images.iter())
            .filter(|image| image.target == target)
            .filter_map(|image| image.entry(self.index).ok())
            .max_by_key(|resources| resources.registers.is_some())
    }

    /// The most threads that a block of it may have on this device. Loads the module.
    pub fn max_block_threads(&self, device: &Device) -> Result<u32> {
        let function = self.module.loader.on(device.state)?.function(self.index)?;
        Ok(function.limits.block_threads)
    }

    /// The most blocks of it that this device can run at once, with the block size, the shared memory
    /// and the clusters of `launch`, whose grid is ignored. Loads the module.
    ///
    /// A cooperative launch, such as that of a kernel that calls `grid.sync()`, cannot have more.
    pub fn max_resident_blocks(&self, device: &Device, launch: Launch) -> Result<u32> {
        let device = device.state;
        let _presence = device.enter()?;
        let function = self.module.loader.on(device)?.function(self.index)?;
        (launch.smallest_shape(&function.limits))
            .and_then(|shape| residency::most_blocks(device, function, &shape))
            .map_err(|error| {
                let name = self.name();
                device.explain(
                    error,
                    format_args!("counting the resident blocks of `{name}`"),
                )
            })
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.module, other.module) && self.index == other.index
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (ptr::from_ref(self.module), self.index).hash(hasher);
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.name()).finish()
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.signature()).finish()
    }
}
