//! Which differences between targets a text can observe. It may see too much, never too little.

use crate::model::spec::{Language, ModuleSpec};
use crate::model::target::Target;
use std::ops::BitOrAssign;
use std::path::Path;

/// What some text can tell about the target that it is compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TargetDependence {
    /// Whether `__CUDA_ARCH__` is defined.
    cuda: bool,
    /// Bit `n` is set if it can tell whether `__CUDA_ARCH__` is at least `10 * n`.
    cuda_steps: u128,
    vendor: bool,
    /// Whether it names `warpSize`, which in HIP is the target's own.
    warp_size: bool,
    wave_size: bool,
    everything: bool,
    asks_for_builtins: bool,
    /// Whether it names a builtin that only some targets have.
    target_builtins: bool,
}

/// What follows `__` in the macros that differ between NVIDIA, AMD and the CPU.
const VENDOR_MACROS: &[&str] = &[
    "CUDA_",
    "CUDACC",
    "NV",
    "PTX",
    "HIP",
    "AMD",
    "CLANG_",
    "GPU_TARGET_",
    "GPU_SIM__",
    "BIGGEST_ALIGNMENT",
    "GCC_CONSTRUCTIVE",
    "GCC_DESTRUCTIVE",
    "PIC__",
    "pic__",
    "has_attribute",
    "has_cpp_attribute",
    "is_target_",
    "builtin_va_list",
];
/// The same, for names that start otherwise. A .hip file has CUDA's version macros only on NVIDIA.
const VENDOR_NAMES: &[&str] = &[
    "CUDART_VERSION",
    "CUDA_DOUBLE_MATH_FUNCTIONS",
    "CUDA_VERSION",
    "FP_FAST_FMA",
    "_interference_size",
    "address_space",
    "amdgpu_",
];
/// hipCUB's macros for the size of a wave.
pub(super) const HIPCUB_WAVE_MACROS: &[&str] = &[
    "HIPCUB_WARP_THREADS",
    "HIPCUB_DEVICE_WARP_THREADS",
    "HIPCUB_HOST_WARP_THREADS",
];
/// What follows `__` in the other macros that hold the size of a wave.
const WAVE_MACROS: &[&str] = &["AMDGCN_WAVEFRONT_SIZE", "GPU_WAVE_SIZE__"];
/// The same, for our own macros that are alike on every target.
const STEADY_MACROS: &[&str] = &["GPU_BUILD__", "GPU_SOURCE_"];
/// The same, for those that can differ between one vendor's architectures. Any other name of our
/// headers' own counts as one.
const ARCHITECTURE_MACROS: &[&str] = &[
    "HIP_NO_IMAGE",
    "gfx",
    "GFX",
    "amdgcn_",
    "AMDGCN_",
    "HIP_ARCH",
    "HAS_",
    "FP_FAST",
    "CUDA_ARCH_FEAT",
    "CUDA_ARCH_SPECIFIC",
    "CUDA_ARCH_FAMILY",
    "CUDA_ARCH_LIST",
];
/// The same, for builtins and attributes.
const TARGET_BUILTINS: &[&str] = &[
    "builtin_amdgcn",
    "builtin_ptx",
    "nvvm_",
    "bmma_",
    "dmma_",
    "hmma_",
    "imma_",
    "mma_",
    "cluster",
];

impl TargetDependence {
    pub fn of(text: &str) -> Self {
        let names_any = |names: &[&str]| names.iter().any(|name| text.contains(name));
        // The sizes of rocWMMA's fragments follow the wave's, as its constants and macros do.
        let wave_size = names_any(HIPCUB_WAVE_MACROS) || text.contains("rocwmma");
        let mut dependence = Self {
            vendor: wave_size || names_any(VENDOR_NAMES),
            wave_size,
            warp_size: text.contains("warpSize"),
            ..Self::default()
        };
        for (place, _) in text.match_indices("__") {
            let name = &text[place + 2..];
            let among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
            if among(WAVE_MACROS) {
                (dependence.vendor, dependence.wave_size) = (true, true);
            } else if among(ARCHITECTURE_MACROS) {
                dependence.everything = true;
            } else if let Some(after) = name.strip_prefix("CUDA_ARCH__") {
                dependence.cuda = true;
                dependence.cuda_steps |= steps(&text[..place], after).unwrap_or(u128::MAX);
            } else if among(VENDOR_MACROS) {
                dependence.vendor = true;
            } else if among(&["GPU_", "gpu::", "gpu_"]) {
                dependence.everything |= !among(STEADY_MACROS);
            } else {
                dependence.asks_for_builtins |= name.starts_with("has_builtin");
                dependence.target_builtins |= among(TARGET_BUILTINS);
            }
        }
        dependence
    }

    /// Whether a header is the C or C++ library's. Those look at the compiler only for its own sake, and
    /// what they tell a file of the target is among [`VENDOR_NAMES`].
    pub fn is_standard_header(path: &Path) -> bool {
        let mut folders = path.iter().filter_map(|part| part.to_str());
        let is_libc = path
            .parent()
            .is_some_and(|folder| folder.ends_with("usr/include"))
            && path.extension().is_some_and(|extension| extension == "h");
        is_libc || folders.any(|folder| matches!(folder, "c++" | "clang" | "bits" | "sys"))
    }

    /// For one of our own headers. Among architectures that can share IR, they look only at `__GPU_SM__`.
    pub fn of_ours(text: &str) -> Self {
        const NAME: &str = "__GPU_SM__";
        let at = |place| steps(&text[..place], &text[place + NAME.len()..]).unwrap_or(u128::MAX);
        Self {
            cuda_steps: text
                .match_indices(NAME)
                .fold(0, |all, (place, _)| all | at(place)),
            ..Self::default()
        }
    }

    /// For the text that gpu.toml adds to a module.
    pub fn of_options(module: &ModuleSpec) -> Self {
        Self::of(&format!("{:?} {:?}", module.defines, module.instances))
    }

    /// Whether a module that sees this much must declare the same things for both targets.
    pub fn confuses(self, module: &ModuleSpec, a: &Target, b: &Target) -> bool {
        let cuda_arch = |target: &Target| {
            let elsewhere = (module.language == Language::Cuda).then_some(module.cuda_arch);
            target.cuda_arch().or(elsewhere)
        };
        let by_cuda_arch = match (cuda_arch(a), cuda_arch(b)) {
            (Some(a), Some(b)) => self.has_step_between(a.min(b), a.max(b)),
            (a, b) => self.cuda && a != b,
        };
        let sees_waves = self.wave_size || self.warp_size && module.language == Language::Hip;
        let told_apart = self.everything
            || sees_waves && a.wave_size() != b.wave_size()
            || self.asks_for_builtins && self.target_builtins
            || self.vendor && std::mem::discriminant(a) != std::mem::discriminant(b)
            || by_cuda_arch;
        a == b || !told_apart
    }

    /// Whether it must also parse to the same IR for both, given that they have one sharing base.
    pub fn parses_alike(self, module: &ModuleSpec, a: &Target, b: &Target) -> bool {
        !self.target_builtins && self.confuses(module, a, b)
    }

    fn has_step_between(self, low: u32, high: u32) -> bool {
        if !low.is_multiple_of(10) || !high.is_multiple_of(10) || high / 10 >= u128::BITS {
            return low != high && self.cuda_steps != 0;
        }
        (low / 10 + 1..=high / 10).any(|step| self.cuda_steps >> step & 1 == 1)
    }
}

/// The steps that one mention of the architecture's number can see, from the text around it.
/// `None` unless it plainly tests whether the macro is defined, or compares it with a number.
fn steps(before: &str, after: &str) -> Option<u128> {
    let start = before.trim_end_matches([' ', '\t', '\r', '\n', '\\', '(', '!']);
    let mut words = start.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let word = words.next().unwrap_or_default();
    if matches!(
        word,
        "ifdef" | "ifndef" | "elifdef" | "elifndef" | "defined"
    ) {
        return Some(0);
    }
    let starts_test = ["&&", "||", "//", "/*"]
        .iter()
        .any(|sign| start.ends_with(sign));
    if !starts_test && !matches!(word, "if" | "elif" | "constexpr") {
        return None;
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let ends_with_line = line.trim_start().starts_with(['#', '/']);
    let ends_operand = |rest: &str| {
        let rest = rest.trim_start_matches([' ', '\t', '\r']);
        let rest = rest.strip_prefix('\\').map_or(rest, str::trim_start);
        // After a closing bracket, arithmetic could still reach the number.
        let rest = rest.trim_start_matches([')', ' ', '\t', '\r']);
        ["&&", "||", "//", "*/", "{"]
            .iter()
            .any(|end| rest.starts_with(end))
            || ends_with_line && (rest.is_empty() || rest.starts_with('\n'))
    };
    if ends_operand(after) {
        return Some(0);
    }

    let after = after.trim_start_matches([' ', '\t']);
    let number = after.trim_start_matches(['<', '>', '=', '!']);
    let operator = &after[..after.len() - number.len()];
    let number = number.trim_start_matches([' ', '\t']);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &number[..number.len() - rest.len()];
    let is_closed = rest.trim_start().starts_with(')') || ends_operand(rest);
    let value: u32 = number.parse().ok()?;
    if number.starts_with('0') && value != 0 || !is_closed {
        return None;
    }
    // Bit 0 stands for every step that is out of range.
    let bit = |step: u32| 1u128.checked_shl(step).unwrap_or(1);
    let (reached, passed) = (bit(value.div_ceil(10)), bit(value / 10 + 1));
    match operator {
        "<" | ">=" => Some(reached),
        ">" | "<=" => Some(passed),
        "==" | "!=" => Some(reached | passed),
        _ => None,
    }
}

impl BitOrAssign for TargetDependence {
    fn bitor_assign(&mut self, other: Self) {
        self.cuda |= other.cuda;
        self.cuda_steps |= other.cuda_steps;
        self.vendor |= other.vendor;
        self.warp_size |= other.warp_size;
        self.wave_size |= other.wave_size;
        self.everything |= other.everything;
        self.asks_for_builtins |= other.asks_for_builtins;
        self.target_builtins |= other.target_builtins;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The architectures at which the text may mean something else than at the one before.
    fn changes(text: &str) -> Vec<u32> {
        let dependence = TargetDependence::of(text);
        [700, 750, 800, 860, 890, 900]
            .windows(2)
            .filter(|pair| dependence.has_step_between(pair[0], pair[1]))
            .map(|pair| pair[1])
            .collect()
    }

    #[test]
    fn keywords_and_intrinsics_see_nothing() {
        let text = "#ifdef __GPU_BUILD__\n__global__ void k(__half* p) { __syncthreads(); }";
        assert_eq!(TargetDependence::of(text), TargetDependence::default());
        assert!(TargetDependence::of("#ifdef __HIP_PLATFORM_AMD__").vendor);
        assert!(TargetDependence::of("#ifdef __gfx942__").everything);
        assert!(TargetDependence::of("x = __builtin_amdgcn_s_memtime();").target_builtins);
    }

    #[test]
    fn a_comparison_sees_only_its_own_step() {
        for (text, expected) in [
            ("#ifdef __CUDA_ARCH__\n", &[][..]),
            ("#if __CUDA_ARCH__\n", &[]),
            ("#if __CUDA_ARCH__ >= 800\r\n", &[800]),
            ("#if __CUDA_ARCH__ > 800", &[860]),
            ("#elif (__CUDA_ARCH__<=750) // old\n", &[800]),
            ("#if __CUDA_ARCH__ < 801\n", &[860]),
            ("#if __CUDA_ARCH__ == 890\n", &[890, 900]),
            ("#if __CUDA_ARCH__ >= 2000\n", &[]),
            (
                "#if !defined(__CUDA_ARCH__) || \\\n (__CUDA_ARCH__ < 750 && X)\n",
                &[750],
            ),
            ("if constexpr (__CUDA_ARCH__ >= 900) f();", &[900]),
            ("#endif // __CUDA_ARCH__ >= 530\n", &[]),
        ] {
            assert_eq!(changes(text), expected, "{text}");
            assert!(TargetDependence::of(text).cuda);
        }
    }

    #[test]
    fn any_other_use_sees_every_step() {
        for text in [
            "#if __CUDA_ARCH__ >= MINIMUM\n",
            "#if __CUDA_ARCH__ >= 700 + 100\n",
            "#if __CUDA_ARCH__ >= 700 \\\n + 100\n",
            "#if 2 * __CUDA_ARCH__ >= 1600\n",
            "#if (__CUDA_ARCH__) >= 800\n",
            "#if 800 <= __CUDA_ARCH__\n",
            "#if __CUDA_ARCH__ >> 3\n",
            "#if __CUDA_ARCH__ >= 01440\n",
            "#if TWICE(__CUDA_ARCH__ >= 1600)\n",
            "#define ARCH __CUDA_ARCH__\n",
            "if (__CUDA_ARCH__ >= 700\n + 100) f();",
            "*out = __CUDA_ARCH__;",
        ] {
            assert_eq!(changes(text), [750, 800, 860, 890, 900], "{text}");
        }
    }
}
