//! The options of one module.

use super::document::{Problem, Span};
use super::reader::{self, Keys, Reader, Value};
use super::{signature, sources};
use crate::model::spec::{
    ElementwiseSpec, FamilySpec, InstanceSpec, Math, ModuleSpec, SignatureSpec,
};
use crate::model::target::Vendor;
use crate::support::suggest;
use std::path::Path;
use toml::de::DeValue;

pub(super) const KEYS: &[&str] = &[
    "source",
    "include",
    "host-headers",
    "defines",
    "std",
    "fast-math",
    "fmad",
    "max-registers",
    "math",
    "embed-assembly",
    "line-info",
    "cuda-arch",
    "features",
    "default-features",
    "targets",
    "instances",
    "elementwise",
    "families",
    "tune",
];

/// Those that mean nothing to Rust.
pub(super) const CPP_KEYS: &[&str] = &["include", "host-headers", "std", "cuda-arch"];

/// nvcc's, but for C++03, and the one more that hipcc takes.
const STANDARDS: [&str; 5] = ["c++11", "c++14", "c++17", "c++20", "c++23"];
/// No NVIDIA thread can have more.
const MOST_REGISTERS: u32 = 255;

impl<'a> Reader<'a> {
    /// Applies the keys that the top of the file and a module's table have in common.
    pub(super) fn options(&mut self, keys: &Keys<'a>, root: &Path, spec: &mut ModuleSpec) {
        let mut include = Vec::new();
        for (folder, span) in self.paths(keys.get("include")) {
            if root.join(&folder).is_dir() {
                include.push(crate::support::files::tidy(&folder, root));
            } else {
                self.problems
                    .push(sources::missing("folder", root, &folder, &span));
            }
        }
        spec.include.splice(..0, include);
        for item in keys
            .get("host-headers")
            .map(|value| reader::items(value))
            .unwrap_or_default()
        {
            // A name may keep the brackets of its `#include`.
            let name = self.string(item).map(|it| it.trim_matches(['<', '>', '"']));
            spec.host_headers.extend(name.map(str::to_owned));
        }
        if let Some(value) = keys.get("defines") {
            let defines = self.defines(value);
            spec.defines.extend(defines);
        }
        let mut flag = |key, inherited| {
            keys.get(key)
                .and_then(|value| self.boolean(value))
                .unwrap_or(inherited)
        };
        spec.fast_math = flag("fast-math", spec.fast_math);
        spec.fmad = flag("fmad", spec.fmad);
        spec.embed_assembly = flag("embed-assembly", spec.embed_assembly);
        spec.line_info = flag("line-info", spec.line_info);
        spec.standard = keys
            .get("std")
            .and_then(|value| self.standard(value))
            .unwrap_or(spec.standard);
        if let Some(value) = keys.get("max-registers") {
            spec.max_registers = self.max_registers(value);
        }
        spec.math = keys
            .get("math")
            .and_then(|value| self.math(value))
            .unwrap_or(spec.math);
        spec.cuda_arch = keys
            .get("cuda-arch")
            .and_then(|value| self.cuda_arch(value))
            .unwrap_or(spec.cuda_arch);
    }

    /// Applies the keys that choose a crate's features.
    pub(super) fn features(&mut self, keys: &Keys<'a>, spec: &mut ModuleSpec) {
        for key in ["features", "default-features"] {
            if let Some(value) = keys.get(key).filter(|_| !spec.is_rust_crate()) {
                let message = format!("`{key}` is for a module whose source is a Cargo.toml");
                self.problems.push(Problem::new(&value.span(), message));
            }
        }
        for item in keys
            .get("features")
            .into_iter()
            .flat_map(|it| reader::items(it))
        {
            spec.features.extend(self.string(item).map(str::to_owned));
        }
        let default = keys.get("default-features").and_then(|it| self.boolean(it));
        spec.default_features = default.unwrap_or(true);
    }

    /// Applies the keys that name things in the module's source.
    pub(super) fn bindings(&mut self, keys: &Keys<'a>, spec: &mut ModuleSpec) {
        for (alias, span, value) in self.entries(keys.get("instances")) {
            if let Some(expression) = self.one_line(value) {
                let line = self.document.line(&span);
                spec.instances.push(InstanceSpec {
                    alias: alias.to_owned(),
                    expression,
                    file: "gpu.toml",
                    line,
                });
            }
        }
        for (name, span, value) in self.entries(keys.get("elementwise")) {
            spec.elementwise
                .extend(self.elementwise(name, &span, value));
        }
        for (name, span, value) in self.entries(keys.get("families")) {
            spec.families.extend(self.family(name, &span, value));
        }
    }

    /// A table, or a list of `NAME` and `NAME=value` as on a command line.
    fn defines(&mut self, value: Value<'a>) -> Vec<(String, String)> {
        let mut defines = Vec::new();
        if let DeValue::Table(table) = value.get_ref() {
            for (name, span, value) in reader::entries(table) {
                let text = match value.get_ref() {
                    DeValue::Boolean(truth) => Some(u8::from(*truth).to_string()),
                    _ => self.one_line(value),
                };
                defines.extend(text.map(|text| (name.to_owned(), text, span)));
            }
        } else {
            for item in reader::items(value) {
                let Some(text) = self.one_line(item) else {
                    continue;
                };
                let (name, text) = text.split_once('=').unwrap_or((&text, "1"));
                defines.push((name.trim().to_owned(), text.trim().to_owned(), item.span()));
            }
        }
        let checked = defines.into_iter().filter_map(|(name, text, span)| {
            if is_identifier(name.split('(').next().unwrap_or_default()) {
                return Some((name, text));
            }
            self.refuse(Problem::new(
                &span,
                format!("`{name}` cannot be the name of a macro"),
            ))
        });
        checked.collect()
    }

    pub(super) fn one_line(&mut self, value: Value<'a>) -> Option<String> {
        let text =
            reader::as_text(value).or_else(|| self.expected("a string or a number", value))?;
        if text.contains(['\n', '\r', '\0']) {
            return self.refuse(Problem::new(&value.span(), "this must be one line of text"));
        }
        Some(text)
    }

    fn math(&mut self, value: Value<'a>) -> Option<Math> {
        match self.string(value)?.to_lowercase().as_str() {
            "portable" => Some(Math::Portable),
            "vendor" => Some(Math::Vendor),
            other => self.refuse(
                Problem::new(&value.span(), format!("unknown kind of math `{other}`"))
                    .help(suggest::advice(other, &["portable", "vendor"], "kinds")),
            ),
        }
    }

    /// Either `"c++20"` or `20`.
    fn standard(&mut self, value: Value<'a>) -> Option<u32> {
        let text = self.one_line(value)?;
        let plain = text.to_lowercase().replace(' ', "");
        let year = plain.trim_start_matches("c++");
        if STANDARDS.contains(&&*format!("c++{year}")) {
            return year.parse().ok();
        }
        let help = match year {
            "98" | "03" | "3" => "the device headers need `c++11` or later".into(),
            _ => format!(
                "the standards are {}",
                suggest::list(STANDARDS.map(suggest::quoted))
            ),
        };
        let message = format!("`{text}` is not a supported C++ standard");
        self.refuse(Problem::new(&value.span(), message).help(help))
    }

    /// `false` is no limit, which lets a module lift the crate's. So is 0, as for nvcc.
    fn max_registers(&mut self, value: Value<'a>) -> Option<u32> {
        if reader::as_boolean(value) == Some(false) {
            return None;
        }
        let text = reader::as_text(value).or_else(|| self.expected("a number", value))?;
        match text.parse() {
            Ok(0) => None,
            Ok(count @ ..=MOST_REGISTERS) => Some(count),
            _ => self.refuse(
                Problem::new(
                    &value.span(),
                    format!("`{text}` is not a number of registers"),
                )
                .help(format!(
                    "give a whole number up to {MOST_REGISTERS}, or `false` for no limit"
                )),
            ),
        }
    }

    /// Either `890` or `"sm_89"`.
    fn cuda_arch(&mut self, value: Value<'a>) -> Option<u32> {
        let text = self.one_line(value)?;
        let as_macro = text
            .parse()
            .ok()
            .filter(|arch| (500..2000).contains(arch) && arch % 10 == 0);
        as_macro
            .or_else(|| Vendor::Nvidia.parse(&text)?.cuda_arch())
            .or_else(|| {
                self.refuse(
                    Problem::new(
                        &value.span(),
                        format!("`{text}` is not a value of `__CUDA_ARCH__`"),
                    )
                    .help("write it like 800 or \"sm_80\""),
                )
            })
    }

    fn elementwise(
        &mut self,
        name: &str,
        span: &Span,
        value: Value<'a>,
    ) -> Option<ElementwiseSpec> {
        if !name.split("::").all(is_identifier) {
            return self.refuse(Problem::new(
                span,
                format!("`{name}` cannot be the name of a function"),
            ));
        }
        let items = reader::items(value);
        if items.is_empty() {
            let problem = Problem::new(&value.span(), format!("`{name}` has no signatures"));
            return self.refuse(problem.help("list at least one, such as \"f32(f32, f32)\""));
        }
        let mut signatures: Vec<SignatureSpec> = Vec::new();
        for item in items {
            let Some(text) = self.string(item) else {
                continue;
            };
            let (message, help) = match signature::parse(text) {
                Ok((_, operands))
                    if signatures
                        .first()
                        .is_some_and(|first| first.operands.len() != operands.len()) =>
                {
                    (
                        format!("the signatures of `{name}` have different numbers of operands"),
                        "they become one Rust function, so give the other form a name of its own"
                            .into(),
                    )
                }
                Ok((_, operands)) if signatures.iter().any(|other| other.operands == operands) => (
                    format!("`{name}` already has a signature with these operands"),
                    "the operands' types choose the signature, so they must differ".into(),
                ),
                Ok((result, operands)) => {
                    signatures.push(SignatureSpec {
                        result,
                        operands,
                        line: self.document.line(&item.span()),
                    });
                    continue;
                }
                Err(mistake) => mistake,
            };
            self.problems
                .push(Problem::new(&item.span(), message).help(help));
        }
        Some(ElementwiseSpec {
            name: name.to_owned(),
            signatures,
        })
    }

    fn family(&mut self, name: &str, span: &Span, value: Value<'a>) -> Option<FamilySpec> {
        let entries = self.entries(Some(&value));
        if entries.is_empty() {
            let problem = Problem::new(span, format!("the family `{name}` has no kernels"));
            return self.refuse(problem.help(format!(
                "write it like `{name} = {{ f32 = \"{name}_f32\" }}`"
            )));
        }
        let mut members = Vec::new();
        for (element, span, kernel) in entries {
            match signature::scalar(element) {
                Ok(scalar) if members.iter().any(|(other, _)| *other == scalar) => {
                    self.problems
                        .push(Problem::new(&span, format!("`{element}` is set twice")));
                }
                Ok(scalar) => members.extend(
                    self.string(kernel)
                        .map(|kernel| (scalar, kernel.to_owned())),
                ),
                Err((message, help)) => self.problems.push(Problem::new(&span, message).help(help)),
            }
        }
        Some(FamilySpec {
            name: name.to_owned(),
            members,
            line: self.document.line(span),
        })
    }
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
