//! Loads each module onto each device once, and finds it again without a lock.

use crate::backend::{Function, Program};
use crate::engine::device::DeviceState;
use crate::engine::order::Slot;
use crate::engine::{heap, image, output};
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::launch::Limits;
use crate::model::mode::Needs;
use crate::model::table::{Code, ImageTable, ModuleTable};
use crate::os::presence::Presence;
use crate::os::sync::lock;
use std::sync::{Mutex, OnceLock};

/// A module, and its copies on the devices. They stay for the life of the process.
pub(crate) struct Loader {
    pub table: ModuleTable,
    first: Link,
    /// Held while loading, so that racing threads do not each compile the PTX.
    loading: Mutex<()>,
}

/// The images that a driver would not load, and why.
type Refusals = Vec<(String, Error)>;

type Link = OnceLock<Box<Loaded>>;

/// A module on a device.
pub(crate) struct Loaded {
    module: &'static ModuleTable,
    device: &'static DeviceState,
    image: &'static ImageTable,
    pub program: Box<dyn Program>,
    /// Stands for the module's variables, which every launch counts as reading.
    pub slot: Slot,
    functions: Box<[OnceLock<Function>]>,
    next: Link,
}

impl Loader {
    pub const fn new(table: ModuleTable) -> Self {
        Self {
            table,
            first: OnceLock::new(),
            loading: Mutex::new(()),
        }
    }

    /// The device's copy, or else the empty link at the end.
    #[inline]
    fn find(&self, device: &DeviceState) -> Result<&Loaded, &Link> {
        let mut link = &self.first;
        while let Some(loaded) = link.get() {
            if std::ptr::eq(loaded.device, device) {
                return Ok(loaded);
            }
            link = &loaded.next;
        }
        Err(link)
    }

    /// The module on this device, loaded if need be.
    #[inline]
    pub fn on(&'static self, device: &'static DeviceState) -> Result<&'static Loaded> {
        self.find(device).or_else(|_| self.load_once(device))
    }

    #[cold]
    fn load_once(&'static self, device: &'static DeviceState) -> Result<&'static Loaded> {
        device.enter()?;
        // All devices share this lock, so a child of `fork` needs it even if this one is a GPU.
        let _presence = Presence::new()?;
        let (mut refusals, mut is_new) = (Vec::new(), false);
        let loading = lock(&self.loading);
        let loaded = self.find(device).or_else(|end| {
            let loaded = Loaded::new(&self.table, device, &mut refusals).map_err(|error| {
                device.explain(error, format_args!("loading module `{}`", self.table.name))
            })?;
            is_new = true;
            Ok(&**end.get_or_init(|| Box::new(loaded)))
        });
        // A subscriber may block, or launch a kernel of this module.
        drop(loading);
        for (image, error) in refusals {
            tracing::debug!(device = device.name, image, %error, "refused");
        }
        if let (true, Ok(loaded)) = (is_new, &loaded) {
            let image = describe(loaded.image);
            tracing::debug!(
                device = device.name,
                module = self.table.name,
                image,
                "load"
            );
        }
        loaded
    }
}

impl Loaded {
    fn new(
        module: &'static ModuleTable,
        device: &'static DeviceState,
        refusals: &mut Refusals,
    ) -> Result<Self> {
        let (image, program) = load_best(module, device, refusals)?;
        let kernels = 0..module.kernels.len();
        if (kernels.clone()).any(|index| image.entry(index).is_ok_and(|it| it.uses_channel)) {
            output::prepare(device)?;
        }
        if (kernels.clone()).any(|index| image.entry(index).is_ok_and(|it| it.needs.uses_heap)) {
            heap::attach(device, &*program)?;
        }
        let entries = kernels.clone().filter_map(|index| image.entry(index).ok());
        if let Some(bytes @ 1..) = entries.map(|it| it.stack_bytes).max() {
            (device.backend).despite_captures(|| device.backend.reserve_stack(bytes as usize))?;
        }
        Ok(Self {
            module,
            device,
            image,
            program,
            slot: lock(&device.tracker).add(),
            functions: kernels.map(|_| OnceLock::new()).collect(),
            next: OnceLock::new(),
        })
    }

    #[inline]
    pub fn function(&self, index: usize) -> Result<&Function> {
        match self.functions[index].get() {
            Some(function) => Ok(function),
            None => self.resolve(index),
        }
    }

    pub fn resolve_all(&self) -> Result<()> {
        (0..self.functions.len())
            .filter(|&index| self.image.entry(index).is_ok())
            .try_for_each(|index| self.function(index).map(drop))
    }

    #[cold]
    fn resolve(&self, index: usize) -> Result<&Function> {
        let _presence = self.device.enter()?;
        let table = &self.module.kernels[index];
        let explain = |error| {
            let name = table.name;
            (self.device).explain(error, format_args!("loading kernel `{name}`"))
        };
        let resources = self.image.entry(index).map_err(|reason| {
            let target = self.image.target;
            let message = format!("it was not built for {target} because {reason}");
            explain(Error::new(ErrorKind::NoImage, message))
        })?;
        let found = (self.program.kernel(table.symbol, &resources)).map_err(explain)?;
        let info = &self.device.info;
        let bound = resources.max_block_threads.unwrap_or(u32::MAX);
        Ok(self.functions[index].get_or_init(|| Function {
            module: self.module.name,
            table,
            entry: found.entry,
            limits: Limits {
                block_threads: found.block_threads.min(bound),
                wave_size: info.wave_size,
                dynamic_shared_bytes: found.dynamic_shared_bytes,
                axis_threads: info.axis_threads,
                has_clusters: info.is_hopper_or_later,
                needs: Needs {
                    // A channel tells failures apart by the order of their launches.
                    awaits_previous: resources.needs.awaits_previous && !resources.uses_channel,
                    ..resources.needs
                },
            },
            resident: Mutex::default(),
            uses_channel: resources.uses_channel,
        }))
    }
}

/// Loads the best image that the driver accepts.
fn load_best(
    module: &'static ModuleTable,
    device: &'static DeviceState,
    refusals: &mut Refusals,
) -> Result<(&'static ImageTable, Box<dyn Program>)> {
    for image in image::candidates(module.images, &device.info) {
        match device.backend.load(image.code) {
            Ok(program) => return Ok((image, program)),
            Err(error) if error.kind() == ErrorKind::NoImage => {
                refusals.push((describe(image), error));
            }
            Err(error) => return Err(error),
        }
    }
    if refusals.is_empty() {
        return Err(image::missing(module, &device.info));
    }
    let lines = refusals
        .iter()
        .map(|(image, error)| format!("\n  {image}: {error}"));
    let refusals: String = lines.collect();
    Err(Error::new(
        ErrorKind::NoImage,
        format!(
            "the driver ({}) refused every image; update it, or build for an older target{refusals}",
            device.info.driver
        ),
    ))
}

fn describe(image: &ImageTable) -> String {
    let form = match image.code {
        Code::Ptx(_) => "PTX",
        Code::Cubin(_) => "cubin",
        Code::CodeObject(_) => "code object",
        Code::Native(_) => "code",
    };
    format!("{} {form}", image.target)
}
