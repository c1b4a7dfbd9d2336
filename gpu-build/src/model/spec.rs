//! A module as gpu.toml asks for it, with every default and override applied.

use super::own_targets::OwnTargets;
use super::paths::ProjectPaths;
use super::tuning::Choice;
use gpu_descriptor::{Scalar, Variant};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// [`ModuleSpec::standard`] where gpu.toml has no `std`.
pub(crate) const DEFAULT_STANDARD: u32 = 17;

/// What to compile for one module. Paths are relative to gpu.toml's folder unless absolute.
#[derive(Clone, Debug)]
pub(crate) struct ModuleSpec {
    pub name: String,
    /// Its first file, or in one of its [parts](Self::parts) the file to parse.
    pub source: PathBuf,
    /// The files that are compiled apart from that one, and linked with it.
    pub other_sources: Vec<PathBuf>,
    pub language: Language,
    pub targets: OwnTargets,
    pub include: Vec<PathBuf>,
    pub defines: BTreeMap<String, String>,
    /// The year of the C++ standard, such as 17.
    pub standard: u32,
    pub fast_math: bool,
    /// Whether a product and a sum may become one operation, with one rounding.
    pub fmad: bool,
    /// For the kernels that set no limit of their own.
    pub max_registers: Option<u32>,
    pub math: Math,
    pub embed_assembly: bool,
    /// Whether the code says which line each instruction comes from.
    pub line_info: bool,
    /// The patterns of the headers that may be missing.
    pub host_headers: Vec<String>,
    /// What a `.cu` file sees as `__CUDA_ARCH__` on AMD and the CPU.
    pub cuda_arch: u32,
    /// The cargo features of a crate.
    pub features: BTreeSet<String>,
    pub default_features: bool,
    pub instances: Vec<InstanceSpec>,
    pub elementwise: Vec<ElementwiseSpec>,
    pub families: Vec<FamilySpec>,
    /// Empty once the module has been turned [into variants](Self::into_variants).
    pub tune: Vec<Choice>,
    pub variant: Option<Variant>,
}

/// The dialect of a C++ file, from its extension. The code around a Rust module's kernels is CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Cuda,
    Hip,
}

/// Whose math functions the kernels call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Math {
    Portable,
    Vendor,
}

/// An entry of `instances`.
#[derive(Clone, Debug)]
pub(crate) struct InstanceSpec {
    pub alias: String,
    /// Such as `sgemm<128, 8>`.
    pub expression: String,
    /// gpu.toml or the build script. clang reports a mistake at this file and line.
    pub file: &'static str,
    pub line: u32,
}

/// An entry of `elementwise`.
#[derive(Clone, Debug)]
pub(crate) struct ElementwiseSpec {
    pub name: String,
    pub signatures: Vec<SignatureSpec>,
}

/// A signature such as `f32(u8, f32)`.
#[derive(Clone, Debug)]
pub(crate) struct SignatureSpec {
    pub result: Scalar,
    pub operands: Vec<Scalar>,
    /// The signature's line in gpu.toml.
    pub line: u32,
}

/// An entry of `families`, such as `affine = { f32 = "affine_f32", f16 = "affine_f16" }`.
#[derive(Clone, Debug)]
pub(crate) struct FamilySpec {
    pub name: String,
    /// Each element type with its kernel's qualified C++ name, or its alias.
    pub members: Vec<(Scalar, String)>,
    /// The entry's line in gpu.toml.
    pub line: u32,
}

/// The file by which gpu.toml names a crate.
pub(crate) const CRATE_MANIFEST: &str = "Cargo.toml";

pub(crate) fn is_rust_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "rs") || path.ends_with(CRATE_MANIFEST)
}

/// `::ns::f<1,2>` and `ns::f<1, 2>` are one name.
pub(crate) fn squeezed(name: &str) -> String {
    name.trim_start_matches("::")
        .replace(' ', "")
        .replace("::<", "<")
}

impl ModuleSpec {
    /// All of its files.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.source].into_iter().chain(&self.other_sources)
    }

    /// Whether it is a `.rs` file or a crate.
    pub fn is_rust(&self) -> bool {
        is_rust_source(&self.source)
    }

    /// Whether its source is a `Cargo.toml`.
    pub fn is_rust_crate(&self) -> bool {
        self.source.ends_with(CRATE_MANIFEST)
    }

    /// Whether it has several files.
    pub fn is_linked(&self) -> bool {
        !self.other_sources.is_empty()
    }

    /// The module once for each of its files, with that file as its `source`.
    pub fn parts(&self) -> Vec<Self> {
        let part = |source: &PathBuf| Self {
            source: source.clone(),
            other_sources: self.sources().filter(|it| *it != source).cloned().collect(),
            ..self.clone()
        };
        self.sources().map(part).collect()
    }

    /// Without what cannot change a unit's code: families, other targets, where things are written,
    /// and where `OUT_DIR` is.
    pub fn as_compiled(&self, paths: &ProjectPaths) -> Self {
        let name = |path: &PathBuf| PathBuf::from(paths.name(path));
        let mut spec = Self {
            families: Vec::new(),
            targets: OwnTargets::default(),
            source: name(&self.source),
            other_sources: self.other_sources.iter().map(name).collect(),
            include: self.include.iter().map(name).collect(),
            ..self.clone()
        };
        spec.instances
            .iter_mut()
            .for_each(|instance| instance.line = 0);
        let signatures = spec
            .elementwise
            .iter_mut()
            .flat_map(|function| &mut function.signatures);
        signatures.for_each(|signature| signature.line = 0);
        spec
    }

    /// The lines of gpu.toml that a compiler's message could point at.
    pub fn lines(&self) -> Vec<u32> {
        let signatures = self
            .elementwise
            .iter()
            .flat_map(|function| &function.signatures);
        let instances = self.instances.iter().map(|instance| instance.line);
        instances
            .chain(signatures.map(|signature| signature.line))
            .collect()
    }
}
