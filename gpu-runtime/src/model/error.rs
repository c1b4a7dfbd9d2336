//! What can go wrong.

use std::fmt;

/// The result of a fallible call into this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text says what failed, on which device and kernel, and what to do.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    /// Such as "launching `saxpy` on cuda:0".
    activity: Option<String>,
    message: String,
    driver_code: Option<i32>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such device, or no driver for it.
    NoDevice,
    /// The build has no code of this module or kernel that the device can run.
    NoImage,
    /// A module has no kernel or variable of this name.
    NotFound,
    /// A grid, block or amount of shared memory is beyond a limit.
    InvalidLaunch,
    /// An argument does not fit the call, such as a buffer of another device or length.
    InvalidArgument,
    /// An allocation failed. The device stays usable.
    #[non_exhaustive]
    OutOfMemory {
        /// The bytes asked for.
        requested: usize,
        /// The bytes that were free.
        free: usize,
    },
    /// A kernel failed an assertion or a check. The device stays usable.
    KernelFailed,
    /// The device refuses all further work, after a kernel's fault or in a child of `fork`.
    DeviceLost,
    /// The driver or the operating system refused a call.
    Driver,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            activity: None,
            message: message.into(),
            driver_code: None,
        }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    pub(crate) fn out_of_memory(requested: usize, free: usize) -> Self {
        Self::new(
            ErrorKind::OutOfMemory { requested, free },
            format!(
                "out of memory: {} asked for, {} free; drop buffers or work in smaller pieces",
                Size(requested),
                Size(free)
            ),
        )
    }

    #[cold]
    pub(crate) fn heap_in_use(bytes: usize) -> Self {
        Self::invalid(format!(
            "the heap of {} is in use already; set its size before the first use of a module \
             whose kernels allocate",
            Size(bytes)
        ))
    }

    pub(crate) fn with_driver_code(mut self, code: i32) -> Self {
        self.0.driver_code = Some(code);
        self
    }

    /// The same failure in other words, which take the place of all its text.
    pub(crate) fn reworded(mut self, message: String) -> Self {
        (self.0.activity, self.0.message) = (None, message);
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says what was being done, unless an inner call already has.
    pub(crate) fn during(mut self, activity: impl fmt::Display) -> Self {
        self.0.activity.get_or_insert_with(|| activity.to_string());
        self
    }

    pub(crate) fn has_activity(&self) -> bool {
        self.0.activity.is_some()
    }

    pub(crate) fn append(mut self, text: &str) -> Self {
        self.0.message.push_str(text);
        self
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The `CUresult` or `hipError_t`, if a driver reported the failure.
    pub fn driver_code(&self) -> Option<i32> {
        self.0.driver_code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(activity) = &self.0.activity {
            write!(f, "{activity}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

// `main` and `unwrap` show errors through `Debug`, and people read those.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A number of bytes, exactly and in a unit that suits it.
struct Size(usize);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0)?;
        let mut units = [(30, "GiB"), (20, "MiB")].into_iter();
        match units.find(|(shift, _)| self.0 >> shift > 0) {
            Some((shift, unit)) => {
                write!(f, " ({:.1} {unit})", self.0 as f64 / f64::from(1 << shift))
            }
            None => Ok(()),
        }
    }
}
