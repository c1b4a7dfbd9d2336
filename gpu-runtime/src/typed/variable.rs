//! Typed access to `__device__` and `__constant__` variables.

use super::twin::zeroed;
use crate::backend::host;
use crate::{DevicePtr, Element, Error, Module, Queue, Result, variable};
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
    fn address<E>(&self, queue: &dyn Queue) -> Result<DevicePtr<E>> {
        let (address, _) = variable::address(queue, self.module, self.symbol)?;
        Ok(DevicePtr::new(address))
    }
}

impl<T: Element> Variable<T> {
    /// Waits for the value.
    pub fn read(&self, queue: &dyn Queue) -> Result<T> {
        let mut value = zeroed();
        variable::read(queue, self.module, self.symbol, slice::from_mut(&mut value))?;
        Ok(value)
    }

    /// Sets the value that later launches see.
    pub fn write(&self, queue: &dyn Queue, value: &T) -> Result<()> {
        variable::write(queue, self.module, self.symbol, slice::from_ref(value))
    }

    /// Its address on the queue's device.
    pub fn device_ptr(&self, queue: &dyn Queue) -> Result<DevicePtr<T>> {
        self.address(queue)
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
        let mut values = host::try_repeat(zeroed(), self.len)?;
        variable::read(queue, self.module, self.symbol, &mut values)?;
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
        variable::write(queue, self.module, self.symbol, values)
    }

    /// The address of its first element on the queue's device.
    pub fn device_ptr(&self, queue: &dyn Queue) -> Result<DevicePtr<T>> {
        self.address(queue)
    }
}

impl<T: ?Sized> fmt::Debug for Variable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Variable({}::{})", self.module.name(), self.name)
    }
}
