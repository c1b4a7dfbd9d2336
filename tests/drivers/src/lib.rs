//! Runs a test in a process of its own, whose CUDA and HIP drivers are doubles.

use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::process::Command;

/// The generated bindings.
pub mod kernels {
    gpu_runtime::include_kernels!();
}

const DOUBLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/double.so"));
const CHILD_VARIABLE: &str = "DRIVER_TEST_INPUT";

/// Whose driver a double stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    /// NVIDIA.
    Cuda,
    /// AMD.
    Hip,
}

impl Vendor {
    fn library(self) -> &'static str {
        match self {
            Self::Cuda => "libcuda.so.1",
            Self::Hip => "libamdhip64.so.7",
        }
    }
}

/// A process to run the current test in.
#[derive(Default)]
pub struct Child<'a> {
    /// What the test's body is given.
    pub input: &'a str,
    /// A function that the drivers lack.
    pub without: Option<&'a str>,
    /// Environment variables.
    pub variables: &'a [(&'a str, &'a str)],
}

/// What a child printed.
pub struct Printed {
    /// Without the test harness's own lines.
    pub stdout: String,
    /// All of it.
    pub stderr: String,
}

impl Child<'_> {
    /// Runs `body` in a new process, and checks that it passes. A test may call this many times,
    /// but with one body only.
    pub fn run(&self, body: impl FnOnce(&str) -> gpu_runtime::Result<()>) -> Printed {
        const START: &str = "\n--- body\n";
        if let Ok(input) = std::env::var(CHILD_VARIABLE) {
            print!("{START}");
            body(&input).unwrap();
            std::process::exit(0);
        }
        let folder = tempfile::tempdir().unwrap();
        for vendor in [Vendor::Cuda, Vendor::Hip] {
            std::fs::write(folder.path().join(vendor.library()), self.double()).unwrap();
        }
        // cudarc tries this name first.
        let link = folder.path().join("libcuda.so");
        std::os::unix::fs::symlink(Vendor::Cuda.library(), link).unwrap();
        let output = Command::new(std::env::current_exe().unwrap())
            .args([
                std::thread::current().name().unwrap(),
                "--exact",
                "--nocapture",
                "--include-ignored",
            ])
            .env(CHILD_VARIABLE, self.input)
            .env("LD_LIBRARY_PATH", folder.path())
            // Keeps this machine's real GPUs from being warned about.
            .env("CUDA_VISIBLE_DEVICES", "")
            .env_remove("GPU_DEVICE")
            .envs(self.variables.iter().copied())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(
            output.status.success(),
            "given {:?}:\n{stdout}\n{stderr}",
            self.input
        );
        let stdout = stdout.split_once(START).expect("the body ran").1.into();
        Printed { stdout, stderr }
    }

    /// Spoiling a name in the symbol table hides the function.
    fn double(&self) -> Vec<u8> {
        let mut library = DOUBLE.to_vec();
        if let Some(name) = self.without {
            let name = CString::new(name).unwrap().into_bytes_with_nul();
            let place = DOUBLE.windows(name.len()).position(|it| it == name);
            library[place.expect("the double has the function")] = b'_';
        }
        library
    }
}

/// Runs `body` in a plain child.
pub fn isolated(body: impl FnOnce() -> gpu_runtime::Result<()>) -> Printed {
    Child::default().run(|_| body())
}

/// Controls one vendor's double, from inside a child.
pub struct Double(&'static Library);

/// Calls a function that the double exports.
macro_rules! control {
    ($double:expr, $name:literal($($argument:expr => $ty:ty),*) -> $result:ty) => {
        // SAFETY: the double defines the function with these types.
        unsafe { $double.0.get::<unsafe extern "C" fn($($ty),*) -> $result>($name).unwrap()($($argument),*) }
    };
}

impl Double {
    /// A recent driver with GPUs of these targets.
    pub fn new(vendor: Vendor, targets: &[&str]) -> Self {
        // SAFETY: in a child, this name leads to the double.
        let double = Self(Box::leak(Box::new(
            unsafe { Library::new(vendor.library()) }.unwrap(),
        )));
        for target in targets {
            let target = CString::new(*target).unwrap();
            control!(double, "double_add_gpu"(target.as_ptr() => *const c_char) -> ());
        }
        double.set(
            "version",
            if vendor == Vendor::Cuda {
                13_000
            } else {
                70_000_000
            },
        );
        double
    }

    /// Sets `version`, `memory`, `block_threads`, `failing_call`, the `fault` that all calls give,
    /// or whether streams answer that they are `busy`.
    pub fn set(&self, name: &str, value: c_long) {
        let name = CString::new(name).unwrap();
        control!(self, "double_set"(name.as_ptr() => *const c_char, value => c_long) -> ());
    }

    /// Lets this many more calls succeed, and makes the next one fail.
    pub fn fail_call_after(&self, calls: c_long) {
        control!(self, "double_fail_call_after"(calls => c_long) -> ());
    }

    /// Creates a stream on the current device, as another library would.
    pub fn create_stream(&self) -> *mut c_void {
        control!(self, "double_create_stream"() -> *mut c_void)
    }

    /// Destroys the stream at this address.
    pub fn destroy_stream(&self, stream: usize) {
        control!(self, "double_destroy_stream"(stream => usize) -> ());
    }

    /// Starts or ends a capture of the stream, as another library would.
    pub fn set_capturing(&self, stream: &gpu_runtime::Stream, is_on: bool) {
        let raw = stream.raw_handle().unwrap();
        control!(self, "double_set_capturing"(raw => *mut c_void, is_on => bool) -> ());
    }

    /// Makes launches log their arguments, which have these sizes.
    pub fn log_arguments(&self, sizes: &[c_int]) {
        let (start, len) = (sizes.as_ptr(), sizes.len());
        control!(self, "double_log_arguments"(start => *const c_int, len => usize) -> ());
    }

    /// Every call since the last look.
    pub fn take_all_calls(&self) -> Vec<String> {
        let log = control!(self, "double_take_log"() -> *const c_char);
        // SAFETY: it is a C string that is never freed.
        let log = unsafe { CStr::from_ptr(log) }.to_str().unwrap();
        log.lines().map(String::from).collect()
    }

    /// Likewise, but for those that ask which device is current.
    pub fn take_calls(&self) -> Vec<String> {
        let mut calls = self.take_all_calls();
        calls.retain(|call| call != "cuCtxGetCurrent" && call != "hipGetDevice");
        calls
    }

    /// The ordinal of the calling thread's device.
    pub fn current_device(&self) -> c_int {
        control!(self, "double_current_device"() -> c_int)
    }

    /// How many texture objects and surface objects are alive.
    pub fn live_image_objects(&self) -> c_long {
        control!(self, "double_count"(5 => c_int) -> c_long)
    }

    /// How many allocations, streams, events, modules and graphs are alive.
    pub fn live_objects(&self) -> [c_long; 5] {
        [0, 1, 2, 3, 4].map(|kind| control!(self, "double_count"(kind => c_int) -> c_long))
    }
}
