//! Simulated code: CPU code that checks each access against a [`State`].
//!
//! The checks that pass are compiled into the kernels. Whatever is rare or fails goes to the
//! runtime, through its [`Callbacks`].

pub use crate::cpu::MAX_THREADS;

use crate::number::numbered;
use crate::{List, Stored};
use core::ffi::CStr;
use core::ptr::null_mut;

/// The version of everything in this module. The runtime takes code of this version alone, and the
/// build compiles other code again. So raise it with any change to a layout or a meaning here, except
/// for a field at the end of [`State`], which stored code does not miss.
pub const VERSION: u32 = 1;

/// The version of stored code that names none.
pub const FIRST_VERSION: u32 = 1;

const _: () = assert!(
    matches!(
        (
            VERSION,
            size_of::<State>(),
            size_of::<Object>(),
            size_of::<Table>()
        ),
        (1, 57880, 72, 48)
    ),
    "a new layout needs a new `VERSION`, and its sizes here"
);

/// Where an [`Actor`]'s thread starts.
pub const THREAD_SHIFT: u32 = 22;
/// The bits of an [`Actor`] that hold its site. No site has them all set.
pub const SITE_BITS: u32 = (1 << 20) - 1;

/// A thread at a site. From the top: 10 bits of thread, 2 of flags and 20 of site.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Actor(pub u32);

impl Actor {
    /// `thread` is the linear index in the block.
    pub fn new(thread: usize, site: u32) -> Self {
        Self((thread as u32) << THREAD_SHIFT | site)
    }

    /// Its linear index in the block.
    pub fn thread(self) -> usize {
        (self.0 >> THREAD_SHIFT) as usize
    }

    /// An index in [`Table::sites`].
    pub fn site(self) -> u32 {
        self.0 & SITE_BITS
    }
}

/// A stretch of a launch in which no threads synchronise.
pub type Epoch = u32;

/// An access: its epoch, then its actor.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Stamp(pub u64);

impl Stamp {
    /// Later than any access.
    pub const LAST: Self = Self(u64::MAX);

    /// The lowest stamp of an epoch.
    pub fn start_of(epoch: Epoch) -> Self {
        Self(u64::from(epoch) << 32)
    }

    /// When it was made.
    pub fn epoch(self) -> Epoch {
        (self.0 >> 32) as Epoch
    }

    /// Who made it.
    pub fn actor(self) -> Actor {
        Actor(self.0 as u32)
    }
}

/// The history of one granule of memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Cell {
    /// The latest plain write.
    pub write: Stamp,
    /// Of the reads and atomic writes since then, the oldest that may still be unordered.
    pub first: Stamp,
    /// The newest of them.
    pub last: Stamp,
}

/// Where a [`Token`]'s site starts.
pub const TOKEN_SITE_SHIFT: u32 = 44;
/// The flag of a [`Token`] whose bits were only copied, so that they may be padding.
pub const ONLY_MOVED: u64 = 1 << 43;
/// The bits of a [`Token`] that hold its address.
pub const TOKEN_ADDRESS_BITS: u64 = ONLY_MOVED - 1;

/// Says where a value's undefined bits came from.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Token(pub u64);

impl Token {
    /// For a value that has none.
    pub const NONE: Self = Self(0);

    /// The site that read them.
    pub fn site(self) -> u32 {
        (self.0 >> TOKEN_SITE_SHIFT) as u32
    }

    /// The low bits of the address. From a shuffle: the reading thread, then 6 bits of source lane.
    pub fn address(self) -> u64 {
        self.0 & TOKEN_ADDRESS_BITS
    }
}

/// The states of a byte: the mask of its undefined bits, plus one.
pub mod mark {
    /// All its bits are undefined.
    pub const UNWRITTEN: u8 = 0;
    /// None is.
    pub const WRITTEN: u8 = 1;
}

/// The flags with which the build tells a hook how an access is made.
pub mod mode {
    /// Atomic or volatile.
    pub const ATOMIC: u32 = 1;
    /// It acquires what another thread released.
    pub const ACQUIRES: u32 = 2;
    /// A read of a word that an atomic operation updates, perhaps for a few of its bytes.
    pub const ALL_OR_NOTHING: u32 = 4;
    /// A read for the store of a bit-field.
    pub const FOR_BIT_FIELD: u32 = 8;
    /// A write to an element of an array of floats, whatever is known of the buffer's type.
    pub const OF_NUMBER: u32 = 16;
    /// A copy that is one part of an assignment.
    pub const PARTIAL: u32 = 32;
}

/// The scope of the atomic access that a thread is making.
pub mod atomic_scope {
    /// As for `atomicAdd`, or a volatile access. It may acquire and release.
    pub const UNSTATED_SCOPE: u32 = 0;
    /// Its block.
    pub const BLOCK_SCOPE: u32 = 1;
    /// The device, or more.
    pub const DEVICE_SCOPE: u32 = 2;
}

/// What an operation with a stated order does. A fence neither reads nor writes.
pub mod ordering {
    /// It reads its flag.
    pub const READS: u32 = 1;
    /// It writes its flag.
    pub const WRITES: u32 = 2;
    /// Later accesses follow what was released there.
    pub const ACQUIRES: u32 = 4;
    /// Earlier accesses precede those of a thread that acquires there.
    pub const RELEASES: u32 = 8;
    /// It holds for other blocks too.
    pub const FOR_DEVICE: u32 = 16;
}

numbered! {
    /// The kind of memory that an [`Object`] is in.
    pub enum Space: u32, "kind of memory" {
        /// The address has to be looked up.
        Unknown = 0,
        /// Memory that cannot race.
        Untracked = 1,
        /// A buffer or a `__device__` variable.
        Device = 2,
        /// The block's.
        Shared = 3,
        /// The thread's.
        Local = 4,
    }
}

/// The element size of memory whose type is not known.
pub const UNTYPED: u32 = u32::MAX;

/// What a pointer was derived from, and must stay within.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Object {
    /// Its address.
    pub start: u64,
    /// Its size.
    pub size: u64,
    /// The address of the [`Cell`] that address 0 would have.
    pub cells: u64,
    /// The address of the [`mark`] that address 0 would have. With none, every byte is written.
    pub marks: u64,
    /// Bytes for each cell or token, a power of two. 0 while there are no cells.
    pub granule: u32,
    /// Where it is.
    pub space: Stored<Space>,
    /// 1 or 0.
    pub is_writable: u32,
    /// The size of its elements, or [`UNTYPED`].
    pub element_size: u32,
    /// For a local array, the site that names it. Otherwise it is the runtime's.
    pub label: u32,
    /// A local array has one for each granule.
    pub tokens: *mut Token,
    /// The thread's previous local array.
    pub previous: *mut Object,
}

/// What kernel code asks of the runtime. Those that return `bool` give true if the thread must end.
#[repr(C)]
pub struct Callbacks {
    /// Looks up the object of an address.
    pub find: unsafe extern "C" fn(*mut State, u64) -> *mut Object,
    /// Gives the address of a shared variable.
    pub place: unsafe extern "C" fn(*mut State, u32, u64),
    /// Asks for cells of a smaller granule.
    pub refine: unsafe extern "C" fn(*mut State, *const Object, u32) -> bool,
    /// Reports an access that its object does not allow: its address, size and alignment, and
    /// whether it writes.
    pub refuse: unsafe extern "C" fn(*mut State, *const Object, Actor, u64, u64, u32, bool),
    /// Asks whether an access to an address races with an earlier one, given whether each writes.
    pub conflict:
        unsafe extern "C" fn(*mut State, *const Object, Actor, u64, Stamp, bool, bool) -> bool,
    /// Tells of an atomic operation that acquires, or else releases.
    pub synchronize: unsafe extern "C" fn(*mut State, Actor, bool),
    /// Tells of a fence, and whether it holds for the whole device.
    pub fence: unsafe extern "C" fn(*mut State, bool),
    /// Notes that the bytes at an address, of a size, hold an undefined value.
    pub remember: unsafe extern "C" fn(*mut State, *const Object, u64, u64, Token) -> bool,
    /// Gives the token that was remembered for an address.
    pub recall: unsafe extern "C" fn(*mut State, u64) -> Token,
    /// Reports the use of an undefined value.
    pub use_value: unsafe extern "C" fn(*mut State, Actor, Token),
    /// Tells of a step past the limit.
    pub overrun: unsafe extern "C" fn(*mut State, Actor) -> bool,
    /// Reports a call that goes too deep, or else leads to no function.
    pub bad_call: unsafe extern "C" fn(*mut State, Actor, bool),
}

/// What the device libraries ask of the runtime.
#[repr(C)]
pub struct LibraryCallbacks {
    /// Tells of an operation on the atomic at an address, or of a fence at 0, with its [`ordering`].
    pub order: unsafe extern "C" fn(*mut State, Actor, u64, u32),
    /// Until a barrier delivers them, the bytes at an address, of a size, are undefined.
    pub hold: unsafe extern "C" fn(*mut State, *const Object, u64, u64, u64, Token),
    /// Tells that a phase of the barrier at an address has ended.
    pub deliver: unsafe extern "C" fn(*mut State, u64),
    /// Allocates a size with an alignment. It gives the unknown object if the heap has no room.
    pub allocate: unsafe extern "C" fn(*mut State, Actor, u64, u64) -> *mut Object,
    /// Frees an address. It gives true if the thread must end.
    pub free: unsafe extern "C" fn(*mut State, Actor, u64) -> bool,
}

/// All that the checks of one launch work on.
#[repr(C)]
pub struct State {
    /// The lowest stamp of this epoch.
    pub now: Stamp,
    /// The lowest stamp of this block.
    pub block: Stamp,
    /// The lowest stamp since the block's last barrier.
    pub barrier: Stamp,
    /// By [`Space`]: the stamps below this belong to no thread that could race.
    pub floor: [Stamp; 5],
    /// Until the block counts as endless.
    pub steps_left: i64,
    /// The lowest address that a call's frame may have.
    pub stack_limit: u64,
    /// The unknown object, the module's variables, and the kernel's parameters.
    pub objects: *mut Object,
    /// The objects that were looked up last.
    pub recent: [*mut Object; 4],
    /// The logarithm of the wave size.
    pub wave_shift: u32,
    /// 1 once a thread has made a fence or a release.
    pub has_fenced: u32,
    /// The latest call to a function that has no source lines of the user's.
    pub call_site: u32,
    /// 1 once `recall` can know anything.
    pub has_remembered: u32,
    /// The runtime's functions.
    pub runtime: Callbacks,
    /// By wave: when all its lanes last met.
    pub wave_met: [Stamp; MAX_THREADS / 32],
    /// By thread, as are all that follow: the site of its latest wait.
    pub waits_at: [u32; MAX_THREADS],
    /// The site of the latest store that added to `barriers_passed`.
    pub last_store: [u32; MAX_THREADS],
    /// The barriers that it has left behind, by their sites' numbers.
    pub barriers_passed: [u64; MAX_THREADS],
    /// Its innermost local array.
    pub locals: [*mut Object; MAX_THREADS],
    /// The token of the value that it posted.
    pub posted: [Token; MAX_THREADS],
    /// The same, for the others to read after the wait.
    pub delivered: [Token; MAX_THREADS],
    /// The lanes that took part in its latest wave operation.
    pub partners: [u64; MAX_THREADS],
    /// The undefined bits of the value that it posted.
    pub posted_bits: [u32; MAX_THREADS],
    /// The same, for the others to read after the wait.
    pub delivered_bits: [u32; MAX_THREADS],
    /// One of [`atomic_scope`]. It is the same for all threads, since none waits while it is stated.
    pub atomic_scope: u32,
    /// 1 once an atomic access has stated its scope.
    pub states_orders: u32,
    /// More of the runtime's functions.
    pub library: LibraryCallbacks,
}

impl State {
    /// `objects` starts with the unknown object.
    pub fn new(
        (runtime, library): (Callbacks, LibraryCallbacks),
        objects: *mut Object,
        wave_size: u32,
        stack_limit: u64,
    ) -> Self {
        Self {
            now: Stamp(0),
            block: Stamp(0),
            barrier: Stamp(0),
            floor: [Stamp(0); _],
            steps_left: 0,
            stack_limit,
            objects,
            recent: [objects; _],
            wave_shift: wave_size.ilog2(),
            has_fenced: 0,
            call_site: 0,
            has_remembered: 0,
            runtime,
            wave_met: [Stamp(0); _],
            waits_at: [0; _],
            last_store: [0; _],
            barriers_passed: [0; _],
            locals: [null_mut(); _],
            posted: [Token::NONE; _],
            delivered: [Token::NONE; _],
            partners: [0; _],
            posted_bits: [0; _],
            delivered_bits: [0; _],
            atomic_scope: atomic_scope::UNSTATED_SCOPE,
            states_orders: 0,
            library,
        }
    }
}

/// What the build says of a module.
#[repr(C)]
pub struct Table {
    /// The places that a finding can name. The first stands for none.
    pub sites: List<Site>,
    /// In [`State::objects`], they follow the unknown object.
    pub variables: List<Variable>,
    /// NUL-terminated strings, which the others give by offset.
    pub text: List<u8>,
}

impl Table {
    /// The site with this number, or else the first.
    pub fn site(&self, number: u32) -> &'static Site {
        let sites = self.sites.items();
        sites.get(number as usize).unwrap_or(&sites[0])
    }

    /// The string at this offset, or else an empty one.
    pub fn text(&self, offset: u32) -> &'static str {
        let rest = self.text.items().get(offset as usize..).unwrap_or_default();
        let text = CStr::from_bytes_until_nul(rest).unwrap_or_default();
        text.to_str().unwrap_or_default()
    }
}

/// A place in the source.
#[repr(C)]
pub struct Site {
    /// The source line, then those of its callers, one to a line. Empty if none is the user's.
    pub text: u32,
    /// What happens there.
    pub kind: Stored<SiteKind>,
    /// Its kind says what it means.
    pub number: u32,
}

numbered! {
    /// What happens at a [`Site`].
    pub enum SiteKind: u32, "kind of site" {
        /// A plain access, a branch or a call.
        Plain = 0,
        /// An atomic access.
        Atomic = 1,
        /// A value arrives from another lane.
        Shuffle = 2,
        /// A barrier. Its number is its bit in [`State::barriers_passed`].
        Barrier = 3,
        /// A loop. Its number is the depth of nesting.
        Loop = 4,
        /// A local array. Its text is the array's name.
        Local = 5,
        /// An asynchronous copy starts.
        Copy = 6,
        /// A wait at a matrix operation, which needs all 32 lanes of the warp.
        Matrix = 7,
        /// A read through a texture, which nothing orders after a write of the same launch.
        Sample = 8,
        /// A barrier of PTX, at which threads may meet from several sites. Its number is that of a
        /// [`Barrier`](Self::Barrier) times [`PTX_BARRIERS`], plus the number that PTX gives it.
        NumberedBarrier = 9,
        /// The [`Loop`](Self::Loop) in which a warp waits at a barrier of PTX that counts its threads.
        CountingBarrier = 10,
    }
}

/// How many numbered barriers a block has in PTX. `__syncthreads` is the first.
pub const PTX_BARRIERS: u32 = 16;

/// A variable outside any thread.
#[repr(C)]
pub struct Variable {
    /// 0 if it is shared, or if each device has its own.
    pub address: u64,
    /// Its size.
    pub size: u64,
    /// The text of its name in the source.
    pub name: u32,
    /// The text of its symbol.
    pub symbol: u32,
    /// Where it is.
    pub kind: Stored<VariableKind>,
    /// The size of its innermost elements.
    pub element_size: u32,
}

numbered! {
    /// Where a [`Variable`] is.
    pub enum VariableKind: u32, "kind of variable" {
        /// `__constant__`, or a literal.
        Constant = 0,
        /// `__device__`.
        Device = 1,
        /// `__shared__`.
        Shared = 2,
        /// `extern __shared__`.
        DynamicShared = 3,
    }
}
