//! Typed access to `__device__` and `__constant__` variables.

use super::twin::zeroed;
use crate::api::element::{self, Element};
use crate::api::memory::download;
use crate::api::module::Module;
use crate::api::pointer::DevicePtr;
use crate::api::queue::{self, Queue};
use crate::engine::region::{Owner, Region};
use crate::engine::transfer;
use crate::model::error::{Error, Result};
use crate::os::memory;
use std::marker::PhantomData;
use std::{fmt, slice};

/// A `__device__` or `__constant__` variable. An array is a `Variable<[T]>`.
///
/// Each device has its own copy. Reads and writes come after every earlier launch of the variable's
/// module, on any stream. They fail if the module cannot be loaded, or while a graph is recorded.
pub struct Variable<T: ?Sized> {
    module: &'static Module,
    symbol: &'static str,
    name: &'static str,
    len: usize,
    contents: PhantomData<fn(&T)>,
}

/// The accessor for a variable of `len` elements.
pub const fn variable<T: ?Sized>(
    module: &'static Module,
    symbol: &'static str,
    name: &'static str,
    len: usize,
) -> Variable<T> {
    Variable {
        module,
        symbol,
        name,
        len,
        contents: PhantomData,
    }
}

impl<T: ?Sized> Variable<T> {
    fn pointer<E>(&self, queue: &dyn Queue) -> Result<DevicePtr<E>> {
        let (address, _) = locate(queue, self.module, self.symbol)?;
        Ok(DevicePtr::new(address))
    }
}

impl<T: Element> Variable<T> {
    /// Waits for the value.
    pub fn read(&self, queue: &dyn Queue) -> Result<T> {
        let mut value = zeroed();
        read(queue, self.module, self.symbol, slice::from_mut(&mut value))?;
        Ok(value)
    }

    /// Sets the value that later launches see.
    pub fn write(&self, queue: &dyn Queue, value: &T) -> Result<()> {
        write(queue, self.module, self.symbol, slice::from_ref(value))
    }

    /// Its address on the queue's device.
    pub fn device_ptr(&self, queue: &dyn Queue) -> Result<DevicePtr<T>> {
        self.pointer(queue)
    }
}

impl<T: Element> Variable<[T]> {
    /// The number of elements.
    #[expect(clippy::len_without_is_empty, reason = "a C++ array is never empty")]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Waits for all the elements.
    pub fn read(&self, queue: &dyn Queue) -> Result<Vec<T>> {
        let mut values = memory::try_repeat(zeroed(), self.len)?;
        read(queue, self.module, self.symbol, &mut values)?;
        Ok(values)
    }

    /// Sets the first elements, and leaves any others as they are. Too many values are an error.
    pub fn write(&self, queue: &dyn Queue, values: &[T]) -> Result<()> {
        if values.len() > self.len {
            return Err(Error::invalid(format!(
                "the variable `{}` holds {} elements, but {} were given",
                self.name,
                self.len,
                values.len()
            )));
        }
        write(queue, self.module, self.symbol, values)
    }

    /// The address of its first element on the queue's device.
    pub fn device_ptr(&self, queue: &dyn Queue) -> Result<DevicePtr<T>> {
        self.pointer(queue)
    }
}

impl<T: ?Sized> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Variable({}::{})", self.module.name(), self.name)
    }
}

/// The address and the size of a variable.
fn locate(queue: &dyn Queue, module: &'static Module, symbol: &str) -> Result<(u64, usize)> {
    let device = queue.device().state;
    (module.loader.on(device)?.program.variable(symbol))
        .map_err(|error| device.explain(error, format_args!("looking up variable `{symbol}`")))
}

/// Reads the start of a variable, after every earlier launch of the module.
fn read<T: Element>(
    queue: &dyn Queue,
    module: &'static Module,
    symbol: &str,
    values: &mut [T],
) -> Result<()> {
    let stream = queue::stream(queue, "reading a variable")?;
    let region = start(queue, module, symbol, size_of_val(values))?;
    let _presence = queue.device().state.enter()?;
    // Launches count as readers so that they can overlap, and only a writer waits for readers.
    stream.timeline().touch(region.used(true))?;
    download::read_into(Some(&stream.0), region, values)
}

/// Writes the start of a variable, after every earlier launch of the module.
fn write<T: Element>(
    queue: &dyn Queue,
    module: &'static Module,
    symbol: &str,
    values: &[T],
) -> Result<()> {
    let stream = queue::stream(queue, "writing a variable")?;
    let bytes = element::bytes_of(values)?;
    module.variants().try_for_each(|variant| {
        transfer::write(
            &stream.0,
            start(queue, variant, symbol, bytes.len())?,
            &bytes,
        )
    })
}

fn start(
    queue: &dyn Queue,
    module: &'static Module,
    symbol: &str,
    bytes: usize,
) -> Result<Region<'static>> {
    let (address, size) = locate(queue, module, symbol)?;
    if bytes > size {
        return Err(Error::invalid(format!(
            "variable `{symbol}` holds {size} bytes, not {bytes}"
        )));
    }
    let device = queue.device().state;
    let owner = Owner::Device(device, Some(module.loader.on(device)?.slot));
    Ok(Region::new(address, bytes, owner))
}
