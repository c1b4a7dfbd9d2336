//! The headers that only host code needs, and that may therefore be missing.

use crate::front::clang::{Parser, TOLERANT_DEPFILE, arguments, depfile, run_tolerantly};
use crate::support::failure::Failure;
use crate::support::files;
use std::collections::BTreeSet;
use std::path::{Component, Path};

const FOLDER: &str = "missing";

/// Ends each warning about the macros of a header under `host-headers`.
pub(crate) const LISTED_HEADER_HELP: &str = "help: to settle this, put the header in a folder under \
    `include`. A copy with only the macros that matter will do, even an empty one";

/// The headers of each library, separated by spaces.
const LIBRARIES: &[Library] = &[
    library("cublas*.h", "CUBLAS").with_types("cublas.h"),
    library("cufft*.h", "CUFFT").with_types("cufft.h"),
    library("cusparse*.h", "CUSPARSE").with_types("numbers.h"),
    library("cusolver*.h cudss*.h", "CUSOLVER CUDSS").with_types("cublas.h"),
    library("cutensor*.h cutensor/", "CUTENSOR").with_types("numbers.h"),
    library("nccl.h", "NCCL").with_types("nccl.h"),
    library("npp*.h", "NPP_").with_types("npp.h"),
    library("cudnn*.h NvInfer*.h NvOnnx*.h", "CUDNN NV_TENSORRT"),
    library(
        "nvrtc.h nvJitLink.h nvFatbin.h nvPTXCompiler.h nvvm.h",
        "NVRTC",
    ),
    library(
        "nvjpeg*.h nvcuvid.h cuviddec.h nvEncodeAPI.h",
        "NVJPEG NVENC",
    ),
    library(
        "nvcomp*.h nvcomp*.hpp nvcomp/ cufile.h cudla.h",
        "NVCOMP CUFILE",
    ),
    library(
        "nvml.h cupti*.h cudaProfiler.h cuda_occupancy.h",
        "NVML CUPTI",
    ),
    library("nvToolsExt*.h nvtx3/", "NVTX_VERSION"),
    library("cuda_gl_interop.h cudaGL*.h hip/hip_gl_interop.h", "").with_types("opengl.h"),
    library(
        "cuda_*_interop.h cudaEGL*.h cudaD3D*.h cudaVDPAU*.h nvsci*.h",
        "",
    ),
    library(
        "hipfft*.h hipfft/ rocfft*.h rocfft/",
        "HIPFFT hipfft rocfft",
    )
    .with_types("hipfft.h"),
    library(
        "hipblas*.h hipblas*/* rocblas*.h rocblas/",
        "HIPBLAS ROCBLAS",
    )
    .with_types("rocm.h"),
    library(
        "hipsparse*.h hipsparse*/* rocsparse*.h rocsparse/",
        "HIPSPARSE ROCSPARSE",
    )
    .with_types("rocm.h"),
    library(
        "hipsolver*.h hipsolver/ rocsolver*.h rocsolver/",
        "HIPSOLVER ROCSOLVER",
    )
    .with_types("rocm.h"),
    library(
        "hiprand.h* hiprand/hiprand.h* rocrand.h* rocrand/rocrand.h*",
        "HIPRAND_VER ROCRAND_VER",
    ),
    library(
        "miopen/ hiptensor/ rccl.h rccl/",
        "MIOPEN HIPTENSOR NCCL RCCL",
    ),
    library(
        "hiprtc.h hip/hiprtc.h hip/hip_ext.h hip/hip_profile.h hsa/",
        "HIPRTC",
    ),
    library(
        "rocjpeg/ rocdecode/ rocm_smi/ amd_smi/ rocm-core/",
        "ROCM_VERSION",
    ),
    library("roctx.h roctracer*.h roctracer/ rocprofiler*/*", "ROCTX"),
    library("thrust/", "").with_types("thrust.h"),
    library("cub/device/", ""),
    library("hipcub/device/ rocprim/device/", "ROCPRIM_VERSION"),
    library(
        "mpi.h mpi-ext.h",
        "MPI_VERSION MPI_SUBVERSION MPIX_ OMPI_ MPICH OPEN_MPI",
    ),
    library("omp.h", ""),
];

struct Library {
    headers: &'static str,
    /// How its macros start.
    macros: &'static str,
    /// Our header with the plain types that kernels use from it.
    types: Option<&'static str>,
}

const fn library(headers: &'static str, macros: &'static str) -> Library {
    Library {
        headers,
        macros,
        types: None,
    }
}

impl Library {
    const fn with_types(self, header: &'static str) -> Self {
        Self {
            types: Some(header),
            ..self
        }
    }

    fn has(&self, name: &str) -> bool {
        self.headers
            .split(' ')
            .any(|pattern| matches(pattern, name))
    }
}

/// The missing headers of a module that it can do without.
#[derive(Default)]
pub(crate) struct MissingHeaders(BTreeSet<String>);

impl MissingHeaders {
    /// Finds them, and writes a stand-in for each.
    pub fn supply(parser: &Parser<'_>, defines: &[String]) -> Result<Self, Failure> {
        let Parser { tools, unit, .. } = *parser;
        let mut action = Vec::from(["-E", "-Xclang", "-Eonly"].map(String::from));
        action.extend(arguments::include_prelude());
        action.extend_from_slice(defines);
        run_tolerantly(parser, &action)?;
        let listed = tools.read(TOLERANT_DEPFILE).unwrap_or_default();
        let mut names = depfile::prerequisites(&String::from_utf8_lossy(&listed));
        let library = |name: &str| LIBRARIES.iter().find(|library| library.has(name));
        let is_listed = |name: &str| unit.module.host_headers.iter().any(|it| matches(it, name));
        names.retain(|name| {
            !tools.settings.paths.root.join(name).is_file()
                && (library(name).is_some() || is_listed(name))
        });
        for name in &names {
            // A name that climbs out of its folder finds as many folders to climb.
            let parts = Path::new(name).components();
            let path = parts.fold(search_folder(parser), |mut path, part| {
                match part {
                    Component::Normal(name) => path.push(name),
                    Component::ParentDir if !path.ends_with(FOLDER) => drop(path.pop()),
                    _ => {}
                }
                path
            });
            let types = library(name).and_then(|library| library.types);
            let text = types.map(|header| format!("#include <gpu/detail/host/missing/{header}>\n"));
            files::update(&path, text.unwrap_or_default().as_bytes())
                .map_err(|error| Failure::Tool(error.summary()))?;
        }
        let folder = search_folder(parser);
        std::fs::create_dir_all(&folder).map_err(|error| Failure::io("write", &folder, &error))?;
        Ok(Self(BTreeSet::from_iter(names)))
    }

    /// Those files come last, so a real header wins.
    pub fn arguments(&self, parser: &Parser<'_>) -> Vec<String> {
        let argument = format!("-idirafter{}", search_folder(parser).display());
        Vec::from_iter((!self.is_empty()).then_some(argument))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For the errors of a module that lacks some.
    pub fn note(&self) -> Option<String> {
        let names = Vec::from_iter(self.0.iter().map(|name| format!("`{name}`"))).join(", ");
        (!self.is_empty()).then(|| {
            format!(
                "note: the build went on without {names}, as only host code should need them\n\
                 help: if the kernels need one, add its folder to `include` in gpu.toml"
            )
        })
    }

    /// How the names of these headers' macros probably start.
    pub fn macro_prefixes(&self) -> Vec<String> {
        let libraries = LIBRARIES
            .iter()
            .filter(|it| self.0.iter().any(|name| it.has(name)));
        let known = libraries.flat_map(|it| it.macros.split_whitespace());
        // Such as `OPENCV_` for `opencv2/core.hpp`.
        let guessed = self.listed().filter_map(|name| {
            let first = name.split(['/', '.']).find(|part| !part.is_empty())?;
            let stem = first.trim_end_matches(|it: char| it.is_ascii_digit());
            Some(stem.replace('-', "_").to_uppercase() + "_")
        });
        known.map(String::from).chain(guessed).collect()
    }

    /// Those that only gpu.toml names, and whose macros could therefore be anything.
    pub fn listed(&self) -> impl Iterator<Item = &String> {
        (self.0.iter()).filter(|name| !LIBRARIES.iter().any(|library| library.has(name)))
    }
}

fn search_folder(parser: &Parser<'_>) -> std::path::PathBuf {
    parser.tools.scratch.join(FOLDER).join("a/b/c/d/e/f/g/h")
}

/// A `*` stands for any characters, and a folder for all that is in it.
fn matches(pattern: &str, name: &str) -> bool {
    let folder = pattern.trim_end_matches('/');
    name.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        || glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}
