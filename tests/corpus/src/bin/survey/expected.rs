//! What a set should give: nvcc's counts, less the files that are left out.

use glob::Pattern;
use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

/// The files that `--quick` builds. Each compiles in seconds, and has host code beside its kernels.
const QUICK: [(&str, &str); 6] = [
    ("candle-kernels", "mmq_quantize"),
    ("llama-cpp-sys-2", "acc"),
    ("llama-cpp-sys-2", "argmax"),
    ("mistralrs-paged-attn", "copy_blocks_kernel"),
    ("mistralrs-paged-attn", "reshape_and_cache_kernel"),
    ("mistralrs-quant", "marlin_repack"),
];

/// nvcc cannot build these files.
const NOT_COUNTED: &str = "hanzo-rocm-kernels";

/// Which of a set's files are built.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    All,
    Quick,
    /// Those whose module's name fits.
    Matching(&'a Pattern),
}

#[derive(Default)]
pub struct Expected {
    /// The one that nvcc built for.
    pub target: String,
    /// By module.
    pub kernels: BTreeMap<String, usize>,
    /// The modules that were not chosen.
    pub left_out: Vec<String>,
}

impl Expected {
    pub fn read(set: &str, choice: Choice<'_>) -> Result<Self, Box<dyn Error>> {
        let mut expected = Self::default();
        if set == NOT_COUNTED {
            return Ok(expected);
        }
        for (word, rest) in lines(&format!("nvcc/{set}.txt"))? {
            match word.as_str() {
                "target" => expected.target = rest,
                _ => _ = expected.kernels.insert(word, rest.parse()?),
            }
        }
        expected.kernels.retain(|module, _| {
            let stays = match choice {
                Choice::All => true,
                Choice::Quick => QUICK.contains(&(set, module)),
                Choice::Matching(pattern) => pattern.matches(module),
            };
            expected.left_out.extend((!stays).then(|| module.clone()));
            stays
        });
        match expected.kernels.is_empty() {
            true => Err("no file has such a name".into()),
            false => Ok(expected),
        }
    }
}

/// The first word and the rest of each line that is no comment.
fn lines(name: &str) -> Result<Vec<(String, String)>, String> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    let text = text.map_err(|cause| format!("cannot read {name}: {cause}"))?;
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let pairs = lines.filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|it| (it.0.into(), it.1.trim().into())).collect())
}
