//! The things that a module can be compiled for.

use super::architectures::{self, Architecture};
use std::fmt;

/// One compilation target.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Target {
    Nvptx(&'static Architecture),
    Amdgcn(&'static Architecture),
    /// The processor that cargo builds for.
    Cpu,
    /// The same, with every access checked.
    Sim,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A maker of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vendor {
    Nvidia,
    Amd,
}

impl Vendor {
    /// A target for each of its architectures.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        self.table().iter().map(move |arch| match self {
            Self::Nvidia => Target::Nvptx(arch),
            Self::Amd => Target::Amdgcn(arch),
        })
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.table().iter().map(|arch| arch.name)
    }

    fn table(self) -> &'static [Architecture] {
        match self {
            Self::Nvidia => architectures::NVIDIA,
            Self::Amd => architectures::AMD,
        }
    }

    /// Its key under `[targets]`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Nvidia => "nvptx",
            Self::Amd => "amdgcn",
        }
    }

    /// The targets of a gpu.toml that names none.
    pub fn defaults(self) -> Vec<Target> {
        let is_default =
            |target: &Target| target.architecture().is_some_and(|arch| arch.is_default);
        self.targets().filter(is_default).collect()
    }

    /// Takes `SM_90`, `sm90`, `compute_90`, `9.0` and `GFX942` too.
    pub fn parse(self, text: &str) -> Option<Target> {
        let text = text.trim().to_lowercase().replace(['_', '-', '.', ' '], "");
        let name = match self {
            Self::Nvidia => format!(
                "sm_{}",
                text.trim_start_matches("sm").trim_start_matches("compute")
            ),
            Self::Amd => text,
        };
        self.targets().find(|target| target.name() == name)
    }

    /// What to tell someone who asked for an architecture that it does not have.
    pub fn valid_architectures(self) -> String {
        let maker = if self == Self::Nvidia {
            "NVIDIA"
        } else {
            "AMD"
        };
        format!(
            "the {maker} architectures are {}",
            Vec::from_iter(self.names()).join(", ")
        )
    }
}

impl Target {
    /// The words of a list such as `GPU_BUILD_TARGETS`.
    pub fn words(list: &str) -> impl Iterator<Item = &str> {
        list.split([',', ';', ' ']).filter(|word| !word.is_empty())
    }

    /// All that such a list may hold.
    pub fn request_words() -> impl Iterator<Item = &'static str> {
        let names = Vendor::Nvidia.names().chain(Vendor::Amd.names());
        names.chain(["cpu", "sim", "native", "all"])
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "cpu" => Some(Self::Cpu),
            "sim" => Some(Self::Sim),
            _ => Vendor::Nvidia
                .parse(text)
                .or_else(|| Vendor::Amd.parse(text)),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Nvptx(arch) | Self::Amdgcn(arch) => arch.name,
            Self::Cpu => "cpu",
            Self::Sim => "sim",
        }
    }

    /// `None` unless it is a GPU.
    pub fn architecture(&self) -> Option<&'static Architecture> {
        match self {
            Self::Nvptx(arch) | Self::Amdgcn(arch) => Some(arch),
            Self::Cpu | Self::Sim => None,
        }
    }

    /// `None` unless it is a GPU.
    pub fn vendor(&self) -> Option<Vendor> {
        match self {
            Self::Nvptx(_) => Some(Vendor::Nvidia),
            Self::Amdgcn(_) => Some(Vendor::Amd),
            Self::Cpu | Self::Sim => None,
        }
    }

    /// The key under `[targets]` that switches it on.
    pub fn key(&self) -> &'static str {
        self.vendor().map_or(self.name(), Vendor::key)
    }

    /// Whether a device of that architecture can run its code.
    pub fn runs_on(&self, device: &Self) -> bool {
        match (self, device) {
            (Self::Nvptx(code), Self::Nvptx(device)) if code.is_specific() => {
                code.capability == device.capability
            }
            (Self::Nvptx(code), Self::Nvptx(device)) => code.capability <= device.capability,
            _ => self == device,
        }
    }

    /// Whether its code is linked into the program, rather than loaded by a driver.
    pub fn is_linked(&self) -> bool {
        self.architecture().is_none()
    }

    /// The target whose optimised IR can serve this one too. See [`Architecture::sharing_base`].
    pub fn sharing_base(&self) -> Option<Self> {
        Self::parse(self.architecture()?.sharing_base?)
    }

    /// `__CUDA_ARCH__` on an NVIDIA target, such as 900.
    pub fn cuda_arch(&self) -> Option<u32> {
        let Self::Nvptx(arch) = self else { return None };
        Some(arch.capability * 10)
    }

    /// How many lanes a wave has. On the CPU that is chosen at run time.
    pub fn wave_size(&self) -> Option<u32> {
        Some(self.architecture()?.wave_size)
    }

    /// The first version of clang that compiles for it.
    pub fn first_clang(&self) -> u32 {
        self.architecture().map_or(0, |arch| arch.first_clang)
    }
}

/// A target's name as descriptors and dumps spell it, such as `sm_90` for `SM90`.
pub fn canonical_name(text: &str) -> Option<String> {
    Target::parse(text).map(|target| target.to_string())
}
