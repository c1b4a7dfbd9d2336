//! Streams and memory shared with cudarc 0.19.

use crate::access::{Holds, Owner, Readable, Region, Writable};
use crate::{Device, DeviceRead, DeviceWrite, Element, Error, Loan, LoanMut, Result, Stream};
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop,
};
use std::sync::Arc;

/// `CU_STREAM_PER_THREAD`, which is a different stream on each thread.
const PER_THREAD_STREAM: usize = 2;

impl Stream {
    /// Adopts a cudarc stream, and with it the context.
    ///
    /// Stubs on the result take cudarc's slices and views as they take buffers.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Stream> {
        let (context, raw) = (stream.context(), stream.cu_stream());
        let device = Device::open(&format!("cuda:{}", context.ordinal()))?;
        if device.raw_context()? != context.cu_ctx().cast() {
            return Err(Error::invalid(
                "the cudarc context is not the device's primary one; use `CudaContext::new`",
            ));
        }
        if raw.addr() == PER_THREAD_STREAM {
            return Err(Error::invalid(
                "a per-thread stream cannot be adopted; use `CudaContext::new_stream`",
            ));
        }
        // SAFETY: the stream is of this device's primary context, and the clone keeps it alive.
        unsafe { device.adopt(raw.cast(), Box::new(stream.clone())) }
    }

    fn cudarc(&self) -> Result<&Arc<CudaStream>> {
        let owner = self.timeline().backend.owner();
        owner.and_then(|it| it.downcast_ref()).ok_or_else(|| {
            Error::invalid("sharing memory with cudarc needs a stream from `Stream::from_cudarc`")
        })
    }
}

/// cudarc's form of our stream, if cudarc will order it against memory from `home`.
fn ordering_stream<'a>(stream: Option<&'a Stream>, home: &CudaStream) -> Result<&'a CudaStream> {
    let recording = || Error::invalid("a graph cannot keep cudarc's memory alive");
    let stream = stream.ok_or_else(recording)?.cudarc()?;
    let context = home.context();
    if context.cu_ctx() != stream.context().cu_ctx() {
        return Err(Error::invalid("cudarc's memory is in another context"));
    }
    // Without event tracking, which only `unsafe` code can turn off, order is the user's duty.
    let is_ordered = home.cu_stream() == stream.cu_stream()
        || context.is_managing_stream_synchronization()
        || !context.is_event_tracking();
    if !is_ordered {
        return Err(Error::invalid(
            "cudarc's memory and the stream come from different `CudaContext` values",
        ));
    }
    Ok(stream)
}

macro_rules! readable {
    ($($slice:ty),*) => {$(
        impl<T: Element> Readable for $slice {
            fn region(&self) -> Region<'_> {
                let (address, record) = self.device_ptr(DeviceSlice::stream(self));
                // Nothing has been read yet.
                std::mem::forget(record);
                Region::new(address, DeviceSlice::num_bytes(self), Owner::Library)
            }

            // Asking for the pointer waits for cudarc's events, and dropping the guard records one.
            fn fence_read(&self, stream: &Stream) -> Result<()> {
                drop(self.device_ptr(ordering_stream(Some(stream), DeviceSlice::stream(self))?));
                Ok(())
            }
        }
        impl<T: Element> Holds<T> for $slice {}
        #[diagnostic::do_not_recommend]
        impl<T: Element> DeviceRead<T> for $slice {}
    )*};
}
readable!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

macro_rules! writable {
    ($($slice:ty),*) => {$(
        impl<T: Element> Writable for $slice {
            fn fence_write(&mut self, stream: Option<&Stream>) -> Result<()> {
                let stream = ordering_stream(stream, DeviceSlice::stream(self))?;
                drop(self.device_ptr_mut(stream));
                Ok(())
            }
        }
        #[diagnostic::do_not_recommend]
        impl<T: Element> DeviceWrite<T> for $slice {}
    )*};
}
writable!(CudaSlice<T>, CudaViewMut<'_, T>);

/// A [`Loan`] or a [`LoanMut`] that cudarc's copies and libraries take in place of a `CudaSlice`.
#[derive(Debug)]
pub struct CudarcLoan<L> {
    _loan: L,
    stream: Arc<CudaStream>,
    address: u64,
    len: usize,
}

impl<'a, T: Element> Loan<'a, T> {
    /// Fails unless the loan's stream is from [`Stream::from_cudarc`].
    pub fn for_cudarc(self) -> Result<CudarcLoan<Self>> {
        Ok(CudarcLoan {
            stream: self.stream.cudarc()?.clone(),
            address: self.ptr().address(),
            len: self.len(),
            _loan: self,
        })
    }
}

impl<'a, T: Element> LoanMut<'a, T> {
    /// Fails unless the loan's stream is from [`Stream::from_cudarc`].
    pub fn for_cudarc(self) -> Result<CudarcLoan<Self>> {
        Ok(CudarcLoan {
            stream: self.stream.cudarc()?.clone(),
            address: self.ptr().address(),
            len: self.len(),
            _loan: self,
        })
    }
}

impl<L> CudarcLoan<L> {
    fn pointer_for<'a>(&self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        if stream.cu_stream() == self.stream.cu_stream() {
            return (self.address, SyncOnDrop::Record(None));
        }
        // The loan covers its own stream only, so another must start after it and finish first.
        stream.context().record_err(stream.join(&self.stream));
        (self.address, SyncOnDrop::sync_stream(stream))
    }
}

macro_rules! lent {
    ($($loan:ty),*) => {$(
        impl<T> DeviceSlice<T> for CudarcLoan<$loan> {
            fn len(&self) -> usize {
                self.len
            }

            fn stream(&self) -> &Arc<CudaStream> {
                &self.stream
            }
        }

        impl<T> DevicePtr<T> for CudarcLoan<$loan> {
            fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                self.pointer_for(stream)
            }
        }
    )*};
}
lent!(Loan<'_, T>, LoanMut<'_, T>);

impl<T> DevicePtrMut<T> for CudarcLoan<LoanMut<'_, T>> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        self.pointer_for(stream)
    }
}
