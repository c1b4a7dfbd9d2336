//! The memory that kernels print into.

use super::record;
use crate::backend::{Stream, Word, host};
use crate::device::DeviceState;
use crate::memory::{Allocation, Pool};
use crate::setting::OUTPUT_BYTES;
use crate::{Error, ErrorKind, Result};
use std::ffi::CStr;
use std::io::Write;
use std::sync::{Arc, LazyLock};

const CAPACITY_VARIABLE: &str = OUTPUT_BYTES.variable;
const DEFAULT_CAPACITY: u32 = 1 << 20;
const HEADER_BYTES: usize = size_of::<Header>();

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    capacity: u32,
    used: u32,
    dropped: u32,
    failed: u32,
    block: [u32; 3],
    thread: [u32; 3],
    line: u32,
    reserved: u32,
    index: u64,
    length: u64,
    file: [u8; 256],
    function: [u8; 192],
    expression: [u8; 512],
}

const _: () = assert!(HEADER_BYTES == 1024);

/// Dropped only when no launch that has its address is in flight.
pub(crate) struct Channel {
    _allocation: Allocation,
    pub address: u64,
    capacity: u32,
}

/// What a channel held.
#[derive(Default)]
pub(super) struct Contents {
    pub text: Vec<u8>,
    pub failure: Option<Error>,
}

fn capacity() -> Result<u32> {
    static CAPACITY: LazyLock<Result<u32>> = LazyLock::new(|| {
        let asked = OUTPUT_BYTES.read()?;
        Ok(asked.map_or(DEFAULT_CAPACITY, |bytes| bytes.next_multiple_of(8) as u32))
    });
    CAPACITY.clone()
}

impl Channel {
    pub fn new(device: &'static DeviceState) -> Result<Arc<Self>> {
        let capacity = capacity()?;
        let allocation = Pool::idle(device, HEADER_BYTES + capacity as usize)?;
        let channel = Self {
            address: allocation.address(),
            _allocation: allocation,
            capacity,
        };
        device.with_side_stream(|stream| {
            // SAFETY: the memory is new, and starts with the header.
            unsafe { stream.fill(channel.address, Word::U32(capacity), 1)? };
            channel.clear(stream)
        })?;
        Ok(Arc::new(channel))
    }

    /// Empties it. The stream has all the launches that use it, and takes no others meanwhile.
    pub(super) fn drain(&self, stream: &dyn Stream) -> Result<Contents> {
        let header = self.read(stream, 0, HEADER_BYTES)?;
        // SAFETY: there are that many bytes, and any bytes are a header.
        let header = unsafe { header.as_ptr().cast::<Header>().read_unaligned() };
        if (header.used, header.dropped, header.failed) == (0, 0, 0) {
            return Ok(Contents::default());
        }
        let records = self.read(
            stream,
            HEADER_BYTES,
            header.used.min(self.capacity) as usize,
        )?;
        self.clear(stream)?;
        let mut text = record::render(&records);
        if header.dropped > 0 {
            self.note_dropped(header.dropped, &mut text);
        }
        Ok(Contents {
            text,
            failure: header.failure(),
        })
    }

    fn note_dropped(&self, count: u32, text: &mut Vec<u8>) {
        if text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        let messages = if count == 1 {
            "message was"
        } else {
            "messages were"
        };
        let _ = writeln!(
            text,
            "gpu-runtime: {count} {messages} dropped; set {CAPACITY_VARIABLE} above {} to enlarge \
             the buffer",
            self.capacity
        );
    }

    fn read(&self, stream: &dyn Stream, offset: usize, len: usize) -> Result<Vec<u8>> {
        let mut bytes = host::try_repeat(0, len)?;
        if len == 0 {
            return Ok(bytes);
        }
        // SAFETY: the range is in the channel, and `bytes` outlives the copy.
        unsafe { stream.copy(bytes.as_mut_ptr() as u64, self.address + offset as u64, len)? };
        if let Err(error) = stream.synchronize() {
            // The copy may still be under way.
            std::mem::forget(bytes);
            return Err(error);
        }
        Ok(bytes)
    }

    fn clear(&self, stream: &dyn Stream) -> Result<()> {
        // SAFETY: this is the header after its first word.
        unsafe { stream.fill(self.address + 4, Word::U32(0), HEADER_BYTES / 4 - 1)? };
        stream.synchronize()
    }
}

impl Header {
    fn failure(&self) -> Option<Error> {
        let text = |bytes: &[u8]| {
            let bytes = CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes);
            String::from_utf8_lossy(bytes).into_owned()
        };
        let mut message = match self.failed {
            0 => return None,
            1 => format!("assertion `{}` failed", text(&self.expression)),
            3 => format!(
                "index {} is out of bounds for a span of length {}",
                self.index as i64, self.length
            ),
            _ => "a trap was reached".into(),
        };
        let (file, function) = (text(&self.file), text(&self.function));
        if !file.is_empty() {
            message += &format!(" at {file}:{}", self.line);
        }
        if !function.is_empty() {
            message += &format!(" in `{function}`");
        }
        let ([bx, by, bz], [tx, ty, tz]) = (self.block, self.thread);
        message += &format!(", in block ({bx}, {by}, {bz}), thread ({tx}, {ty}, {tz})");
        Some(Error::new(ErrorKind::KernelFailed, message))
    }
}
