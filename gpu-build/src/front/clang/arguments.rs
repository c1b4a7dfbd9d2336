//! The command line that makes clang parse a module for a target.

use crate::model::paths::{GENERATED, HEADERS_ALIAS};
use crate::model::spec::{Language, ModuleSpec};
use crate::passes::legalize::assembly::Dialect;
use crate::passes::legalize::call_graph;
use crate::toolchain::Settings;
use crate::toolchain::codegen::words;
use std::path::{Path, PathBuf};

/// What a back end wants of the parser.
#[derive(Clone, Default)]
pub(crate) struct TargetFlags {
    /// The device mode and its macros. They come last, so they can override our common flags.
    pub mode: Vec<String>,
    /// For the runs that emit IR.
    pub ir: Vec<String>,
    /// Bitcode that clang links in: the vendor's math library.
    pub libraries: Vec<PathBuf>,
    /// The inline assembly that the target can run.
    pub assembly: Option<Dialect>,
}

impl TargetFlags {
    /// The same, with a test for null after each `new`.
    pub fn checking_new(&self) -> Self {
        let mut flags = self.clone();
        flags.ir.push("-fcheck-new".into());
        flags
    }
}

const LANGUAGE: &[&str] = &[
    "-O3",
    "-ffp-contract=fast-honor-pragmas",
    "-fno-math-errno",
    "-fno-stack-protector",
    // Kernels read one type through a pointer to another, and fall off the end of functions.
    "-fno-strict-aliasing",
    "-fno-strict-return",
    // nvcc accepts these.
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-invalid-constexpr",
    "-Wno-invalid-gnu-asm-cast",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-reserved-user-defined-literal",
    "-Wno-static-float-init",
    // nvcc only warns of these.
    "-Wno-error=address-of-temporary",
    "-Wno-error=increment-bool",
    "-Wno-error=parentheses",
    "-Wno-error=return-mismatch",
    super::dialect::OVERLOAD_WARNING,
    // Not every supported clang has all of them.
    "-Wno-unknown-warning-option",
    "-Wno-unknown-cuda-version",
    "-Wno-unused-command-line-argument",
    "-D__GPU_BUILD__=1",
];

/// How files name the headers of well-known libraries, whose warnings their users cannot mend.
const LIBRARIES: [&str; 12] = [
    "Eigen/",
    "boost/",
    "cub/",
    "cuda/std/",
    "cute/",
    "cutlass/",
    "eigen3/",
    "glm/",
    "hipcub/",
    "rocprim/",
    "thrust/",
    "unsupported/Eigen/",
];

/// The newest PTX version that every supported clang knows, as ten times its number.
pub(crate) const NEWEST_PTX: u32 = 85;

/// Parses CUDA for the device alone, whether or not a toolkit is installed.
pub(crate) fn cuda_mode(arch: &str, oldest_ptx: u32) -> Vec<String> {
    words(&format!(
        "-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent -fuse-cuid=none \
         --cuda-gpu-arch={arch} --cuda-feature=+ptx{}",
        oldest_ptx.max(NEWEST_PTX)
    ))
}

/// Everything that the precompiled prelude must agree with.
pub(super) fn common(settings: &Settings, module: &ModuleSpec, flags: &TargetFlags) -> Vec<String> {
    let optional = [
        (module.language == Language::Cuda, "-D__GPU_SOURCE_CUDA__=1"),
        (module.language == Language::Hip, "-D__GPU_SOURCE_HIP__=1"),
        (module.fast_math, "-D__GPU_FAST_MATH__=1"),
        // The one macro of the user's that the prelude reads.
        (module.defines.contains_key("NDEBUG"), "-DNDEBUG"),
        (
            true,
            if char_is_signed(&settings.triple) {
                "-fsigned-char"
            } else {
                "-funsigned-char"
            },
        ),
    ];
    let optional = optional
        .into_iter()
        .filter_map(|(wanted, flag)| wanted.then_some(flag));
    let mut arguments = Vec::from_iter(LANGUAGE.iter().copied().chain(optional).map(String::from));
    arguments.extend(standard(module.standard));
    if module.is_linked() {
        // Without an id for the file, clang would make one up from where the file is on the disk.
        arguments.extend(words("-Xclang -fgpu-rdc -Xclang -cuid=0"));
    }
    if settings.toolchain.clang_major < 22 {
        arguments.extend(["-Xclang", "-fcuda-allow-variadic-functions"].map(String::from));
    }
    arguments.push(format!("-isystem{}", settings.headers.display()));
    arguments.extend_from_slice(&flags.mode);
    arguments
}

/// Our headers need C++14's deduced return types. So C++11 is that language, which takes nothing
/// away, with C++11's `__cplusplus` and hence its standard library.
fn standard(year: u32) -> Vec<String> {
    match year {
        11 => words("-std=c++14 -Wno-builtin-macro-redefined -U__cplusplus -D__cplusplus=201103L"),
        _ => vec![format!("-std=c++{year}")],
    }
}

/// The user's include folders and macros.
pub(super) fn of_module(module: &ModuleSpec) -> Vec<String> {
    let folders = module
        .include
        .iter()
        .map(|folder| format!("-I{}", folder.display()));
    let defines = module.defines.iter().filter(|(name, _)| *name != "NDEBUG");
    folders
        .chain(LIBRARIES.map(|prefix| format!("--system-header-prefix={prefix}")))
        .chain(defines.map(|(name, value)| format!("-D{name}={value}")))
        .collect()
}

/// For parsing the module with no precompiled header.
pub(crate) fn for_editor(
    settings: &Settings,
    module: &ModuleSpec,
    flags: &TargetFlags,
) -> Vec<String> {
    [
        common(settings, module, flags),
        of_module(module),
        include_prelude().into(),
    ]
    .concat()
}

/// Lists the files that clang reads in `depfile`. The driver drops `-MD` from a HIP device compile.
pub(super) fn track(depfile: &Path) -> Vec<String> {
    let flags = [
        "-dependency-file",
        &depfile.to_string_lossy(),
        "-MT",
        "kernels",
        "-sys-header-deps",
    ];
    flags
        .into_iter()
        .flat_map(|flag| ["-Xclang".into(), flag.into()])
        .collect()
}

/// Parses the prelude as text. Found on the search path, it counts as a system header.
pub(super) fn include_prelude() -> [String; 2] {
    ["-include", super::prelude::HEADER].map(String::from)
}

/// Keeps the machine's own paths out of debug info and `__FILE__`.
pub(super) fn hide_paths(settings: &Settings) -> Vec<String> {
    let map = |folder: &Path, name| format!("-ffile-prefix-map={}/={name}", folder.display());
    let generated = settings.paths.generated.as_ref();
    // Where one folder is inside another, the later one wins.
    let mut maps = vec![map(&settings.paths.root, "")];
    maps.extend(generated.map(|folder| map(folder, GENERATED)));
    maps.extend([
        map(&settings.headers, HEADERS_ALIAS),
        "-fmacro-prefix-map=./=".into(),
    ]);
    maps
}

/// Asks for unoptimised IR text with full debug info, in which no path depends on the machine.
pub(super) fn emit_ir(settings: &Settings, flags: &TargetFlags) -> Vec<String> {
    let mut arguments =
        Vec::from(["-S", "-emit-llvm", "-o", "-", "-fdebug-compilation-dir=."].map(String::from));
    arguments.extend(hide_paths(settings));
    arguments.extend_from_slice(&flags.ir);
    // The driver would cut `-g` down to line tables for an optimised NVPTX build.
    let mut direct = Vec::from(
        [
            "-debug-info-kind=standalone",
            "-dwarf-version=4",
            "-disable-llvm-passes",
        ]
        .map(String::from),
    );
    direct.extend(call_graph::CLANG_FLAGS.map(String::from));
    for library in &flags.libraries {
        direct.extend([
            "-mlink-builtin-bitcode".into(),
            library.display().to_string(),
        ]);
    }
    arguments.extend(direct.into_iter().flat_map(|flag| ["-Xclang".into(), flag]));
    arguments
}

/// Plain `char` follows cargo's target, as it follows the host under nvcc.
fn char_is_signed(triple: &str) -> bool {
    let unsigned = ["aarch64", "arm", "powerpc", "riscv", "s390x"];
    triple.contains("apple")
        || triple.contains("windows")
        || !unsigned.iter().any(|arch| triple.starts_with(arch))
}
