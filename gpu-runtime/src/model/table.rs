//! The static description of a module, which `include_kernels!` writes.

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::mode::Needs;
use std::any::TypeId;
use std::borrow::Cow;

/// One source file.
pub struct ModuleTable {
    /// The file's stem or its key in gpu.toml.
    pub name: &'static str,
    /// The file, relative to gpu.toml.
    pub source: &'static str,
    /// The union of the kernels over all targets.
    pub kernels: &'static [KernelTable],
    /// The compiled code.
    pub images: &'static [ImageTable],
}

/// A `__global__` function.
pub struct KernelTable {
    /// Its symbol in every image.
    pub symbol: &'static str,
    /// Its C++ name.
    pub name: &'static str,
    /// Its C++ declaration.
    pub signature: &'static str,
    /// Whether the build wrote it, for an elementwise function.
    pub generated: bool,
    /// The parameters, in order.
    pub params: &'static [ParamTable],
}

/// A kernel's parameter.
pub struct ParamTable {
    /// Empty if it has none.
    pub name: &'static str,
    /// The type as C++ spells it.
    pub spelling: &'static str,
    /// How it is passed.
    pub kind: ParamKind,
    /// The size in bytes.
    pub size: u32,
    /// The alignment in bytes.
    pub align: u32,
    /// The size of what a pointer or a span points to. 0 for `void` and for a value.
    pub element_size: u32,
    /// The Rust type of the value, or of what is pointed to.
    pub type_id: Option<fn() -> TypeId>,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// By value.
    Value,
    /// `const T*`.
    Read,
    /// `T*`.
    Write,
    /// `gpu::span<const T>`.
    ReadSpan,
    /// `gpu::span<T>`.
    WriteSpan,
    /// `cudaTextureObject_t`.
    Texture,
    /// `cudaSurfaceObject_t`.
    Surface,
}

/// Code that one kind of device can load.
pub struct ImageTable {
    /// Such as `sm_90`, `gfx942`, `cpu` or `sim`.
    pub target: &'static str,
    /// The code.
    pub code: Code,
    /// Assembly text under `embed-assembly`.
    pub assembly: Option<Blob>,
    /// Six little-endian `u32` for each kernel, packed so that rustc has little to do.
    ///
    /// The first is 0 if the kernel is present, 1 if it also uses the channel, and `2 + n` if it is
    /// absent for the reason `absences[n]`. Then come its static shared bytes, its launch bound, its
    /// registers and its spilled bytes, with `u32::MAX` for unknown. In the last, bit 0 says that it
    /// is cooperative, bit 1 that it awaits the previous launch, and bit 2 that it has
    /// `__cluster_dims__`, whose sizes are the upper three bytes. Bit 3 says that it uses the heap.
    pub entries: &'static [u8],
    /// Each completes "the kernel is not in this image because …".
    pub absences: &'static [&'static str],
}

/// The form of an image's code.
#[derive(Clone, Copy)]
pub enum Code {
    /// PTX text, with no terminating NUL.
    Ptx(Blob),
    /// NVIDIA machine code.
    Cubin(Blob),
    /// An AMD code object.
    CodeObject(Blob),
    /// CPU code, linked into the binary.
    Native(NativeTable),
}

/// The address of a CPU image's module table, whose length depends on the release that built it.
#[derive(Clone, Copy)]
pub struct NativeTable(*const u8);

// SAFETY: it is a shared reference to constants.
unsafe impl Send for NativeTable {}
// SAFETY: as above.
unsafe impl Sync for NativeTable {}

impl NativeTable {
    /// # Safety
    /// It is the symbol that a CPU image exports.
    pub const unsafe fn new(address: *const u8) -> Self {
        Self(address)
    }

    pub(crate) fn address(self) -> *const u8 {
        self.0
    }
}

/// An embedded file.
#[derive(Clone, Copy)]
pub struct Blob {
    /// The file, or its LZ4 block.
    pub bytes: &'static [u8],
    /// For an LZ4 block, the size once unpacked.
    pub unpacked_size: Option<usize>,
}

/// What a kernel needs on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Whether it prints, asserts or checks a span's index.
    pub(crate) uses_channel: bool,
    /// The size of its `__shared__` variables.
    pub static_shared_bytes: u32,
    /// The limit that `__launch_bounds__` sets.
    pub max_block_threads: Option<u32>,
    /// Registers per thread (vector registers on AMD), where the build knows them.
    pub registers: Option<u32>,
    /// Bytes per thread spilled from registers, where the build knows them.
    pub spill_bytes: Option<u32>,
    pub(crate) needs: Needs,
    /// What the driver must be told to give each thread, or 0.
    pub(crate) stack_bytes: u32,
}

impl ModuleTable {
    /// The targets of its images, each once.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &'static str> + use<> {
        let images = self.images;
        (0..images.len())
            .filter(|&i| images[..i].iter().all(|it| it.target != images[i].target))
            .map(|i| images[i].target)
    }
}

impl ImageTable {
    /// What the kernel needs, or why it is absent.
    pub(crate) fn entry(&self, kernel: usize) -> Result<Resources, &'static str> {
        const UNLISTED: &str = "the image does not list it";
        let (words, _) = self.entries.as_chunks();
        let (entries, _) = words.as_chunks();
        let entry: &[[u8; 4]; 7] = entries.get(kernel).ok_or(UNLISTED)?;
        let [status, shared, bound, registers, spills, needs, stack] =
            entry.map(u32::from_le_bytes);
        if let Some(reason) = status.checked_sub(2) {
            return Err(self.absences.get(reason as usize).unwrap_or(&UNLISTED));
        }
        let known = |value| (value != u32::MAX).then_some(value);
        Ok(Resources {
            uses_channel: status == 1,
            static_shared_bytes: shared,
            max_block_threads: known(bound),
            registers: known(registers),
            spill_bytes: known(spills),
            needs: Needs::unpack(needs),
            stack_bytes: stack,
        })
    }
}

impl Blob {
    pub(crate) fn unpack(self) -> Result<Cow<'static, [u8]>> {
        let Some(size) = self.unpacked_size else {
            return Ok(self.bytes.into());
        };
        // The room is allocated first, and a byte of LZ4 stands for at most 255.
        let room = size.min(self.bytes.len().saturating_mul(255));
        lz4_flex::block::decompress(self.bytes, room)
            .map(Cow::from)
            .map_err(|cause| {
                let message = format!("the embedded image is damaged ({cause}); build again");
                Error::new(ErrorKind::NoImage, message)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_unpacked_size_is_never_allocated() {
        // Nothing packs tighter than a run of one byte.
        let plain = vec![0; 1 << 16];
        let bytes = &*lz4_flex::block::compress(&plain).leak();
        let unpack = |size| {
            let unpacked_size = Some(size);
            Blob {
                bytes,
                unpacked_size,
            }
            .unpack()
        };
        assert!(unpack(plain.len()).unwrap() == plain && unpack(usize::MAX).unwrap() == plain);
        assert_eq!(unpack(100).unwrap_err().kind(), ErrorKind::NoImage);
    }
}
