//! The names by which gpu-kernel, the code that the build writes, and the build itself find each other.

/// Is part of the symbol of each static that holds a kernel's address.
pub(super) const ROOT: &str = "__GPU_ROOT";
/// The same for an entry of `instances`, whose position follows.
pub(super) const INSTANCE: &str = "gpu.instance.";
/// The function whose call marks a kernel.
pub(super) const MARK: &str = "gpu.kernel";
/// Starts the name of the function that reads a kernel's arguments.
pub(super) const ENTRY_IN_SOURCE: &str = "__gpu_entry_";

/// Returns the pointer that it is given, which is known not to be null.
pub(super) const NOT_NULL: &str = "gpu.not_null";

/// Starts each Rust function that the wrappers call.
pub(super) const EXPORTED: &str = "__gpu_rust_";
/// Starts each function of the device library that Rust calls. Its C++ name and a dot follow.
pub(super) const CALLS: &str = "gpu.calls.";
/// The path of one of `core`'s functions follows each of these.
pub(super) const REPLACES: &str = "gpu.replaces.";
pub(super) const DEFERS: &str = "gpu.defers.";

/// Ends the name of each variable in shared memory, until it gets its address space.
pub(super) const SHARED_SUFFIX: &str = ".shared";
pub(super) const DYNAMIC_SHARED: &str = "dynamic_shared";

/// Whether a module keeps this global though nothing in it refers to it.
pub(super) fn is_root(symbol: &str) -> bool {
    let starts = [INSTANCE, EXPORTED, REPLACES, DEFERS];
    symbol.contains(ROOT) || starts.iter().any(|start| symbol.starts_with(start))
}

pub(super) fn entry(kernel: usize) -> String {
    format!("{EXPORTED}entry_{kernel}")
}

/// An elementwise function with one signature, or with none its form for two floats.
pub(super) fn scalar(function: usize, signature: Option<usize>) -> String {
    match signature {
        Some(signature) => format!("{EXPORTED}scalar_{function}_{signature}"),
        None => format!("{EXPORTED}scalar_{function}_float"),
    }
}

/// The path that a symbol stands for. Both of rustc's schemes give `<f32 as core::fmt::Debug>::fmt`.
pub(super) fn path(symbol: &str) -> String {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    let in_one_form = || {
        let (header, method) = path.split_once("::<impl ")?.1.rsplit_once(">::")?;
        let (of_trait, ty) = header.split_once(" for ")?;
        Some(format!("<{ty} as {of_trait}>::{method}"))
    };
    in_one_form().unwrap_or(path)
}

/// `Pair<a::B, c::d::E>` as `Pair<B, E>`.
pub(super) fn without_paths(name: &str) -> String {
    let mut short = String::new();
    for part in name.split_inclusive("::") {
        short += part.strip_suffix("::").map_or(part, |module| {
            module.trim_end_matches(|c: char| c.is_alphanumeric() || "_{}#".contains(c))
        });
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_schemes_give_one_path() {
        let legacy = "_ZN4core3fmt5float50_$LT$impl$u20$core..fmt..Debug$u20$for$u20$f32$GT$3fmt17h0123456789abcdefE";
        let v0 = "_RNvXs4_NtNtCsgEmfK2I1SDS_4core3fmt5floatfNtB7_5Debug3fmt";
        assert_eq!(
            [legacy, v0].map(path),
            ["<f32 as core::fmt::Debug>::fmt"; 2]
        );
    }

    #[test]
    fn both_schemes_show_a_kernels_root() {
        assert!(is_root("_ZN7kernels1_10__GPU_ROOT17h0123456789abcdefE"));
        assert!(is_root("_RNvNvCsgEmfK2I1SDS_7kernels1__10___GPU_ROOT"));
    }

    #[test]
    fn modules_are_left_out_of_names() {
        assert_eq!(
            without_paths("&[a::Pair<a::b::C, (u8, d::E)>]"),
            "&[Pair<C, (u8, E)>]"
        );
    }
}
