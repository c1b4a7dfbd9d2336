//! Writes the crate that rustc is given: the module's own code, and what gpu.toml asks of it.

use super::rustc;
use super::symbols;
use crate::front::clang::elementwise;
use crate::model::spec::ModuleSpec;
use crate::support::failure::Failure;
use crate::support::files;
use gpu_descriptor::Scalar;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

/// What is only found out by trying.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Lessons {
    /// Some crate links `std`, which has the panic handler.
    pub links_std: bool,
    /// The elementwise functions that do not take floats, by position.
    pub refuse_floats: BTreeSet<usize>,
}

/// Starts the name of the file in which an elementwise function is tried on floats. Its position follows.
pub(super) const FLOAT_TRIAL: &str = "floats-";

/// The items that follow the module's own. Those that come from gpu.toml stand in a file of that name
/// in `folder`, each at its line, so that rustc's errors lead there.
pub(super) fn items(
    spec: &ModuleSpec,
    lessons: &Lessons,
    folder: &Path,
) -> Result<String, Failure> {
    let mut lines: BTreeMap<(String, u32), String> = BTreeMap::new();
    let mut add = |file: &str, line: u32, item: String| {
        let file = Path::new(file).file_name().unwrap_or_default();
        let place = (file.to_string_lossy().into_owned(), line.max(1));
        *lines.entry(place).or_default() += &item;
    };
    for (index, instance) in spec.instances.iter().enumerate() {
        let kernel = with_turbofish(&instance.expression);
        add(
            instance.file,
            instance.line,
            format!("instance!({index}, {kernel});"),
        );
    }
    for (position, function) in spec.elementwise.iter().enumerate() {
        let item = |index, result: Scalar, operands: &[Scalar]| {
            let operands = (0..)
                .zip(operands)
                .map(|(i, ty)| format!(", x{i}: {}", ty.name()));
            let (symbol, operands) = (
                symbols::scalar(position, index),
                String::from_iter(operands),
            );
            format!(
                "elementwise!(unsafe {symbol:?}, {}, {}{operands});",
                function.name,
                result.name()
            )
        };
        for (index, it) in function.signatures.iter().enumerate() {
            add(
                "gpu.toml",
                it.line,
                item(Some(index), it.result, &it.operands),
            );
        }
        if elementwise::reduces_halves(function) && !lessons.refuse_floats.contains(&position) {
            let item = item(None, Scalar::F32, &[Scalar::F32; 2]);
            add(&format!("{FLOAT_TRIAL}{position}"), 1, item);
        }
    }

    let mut files: BTreeMap<String, String> = BTreeMap::new();
    for ((file, line), items) in lines {
        let text = files.entry(file).or_default();
        let missing = line as usize - 1 - text.matches('\n').count();
        *text += &("\n".repeat(missing) + &items);
    }
    let mut includes = String::new();
    for (name, text) in files {
        let path = folder.join(name);
        rustc::write(&path, text.as_bytes())?;
        includes += &format!("::core::include!({path:?});");
    }
    let handler = "#[panic_handler] #[inline(always)] \
        fn handle_panic(info: &::core::panic::PanicInfo<'_>) -> ! { ::gpu_kernel::__private::handle_panic(info) }";
    // The numbers are imported by name, so that they mean what they do to C++ whatever the module defines.
    Ok(format!(
        "\n#[allow(warnings)] mod __gpu {{
            use super::*;
            use ::core::primitive::{{bool, f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize}};
            use ::gpu_kernel::{{__elementwise as elementwise, __instance as instance, bf16, f16}};
            #[global_allocator] static HEAP: ::gpu_kernel::__private::NoHeap = ::gpu_kernel::__private::NoHeap;
            {}
            {includes}
        }}\n",
        if lessons.links_std { "" } else { handler }
    ))
}

/// `sum<f32>` as `sum::<f32>`.
fn with_turbofish(kernel: &str) -> String {
    match kernel.split_once('<') {
        Some((name, arguments)) => format!("{}::<{arguments}", name.trim_end_matches([':', ' '])),
        None => kernel.to_owned(),
    }
}

/// A file's text as the root of a `no_std` crate, with every line where it was.
pub(super) fn as_no_std(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let says_so = |line: &str| line.trim_start().starts_with("#![") && line.contains("no_std");
    match text.lines().any(says_so) {
        true => text.to_owned(),
        false => format!("#![no_std] {text}"),
    }
}

/// Makes `mirror` look like `original`, but with nothing at `file`, which is relative to both. A
/// changed copy can then stand there, and still find its submodules and what it includes.
pub(super) fn mirror_all_but(file: &Path, original: &Path, mirror: &Path) -> Result<(), Failure> {
    let (mut original, mut mirror) = (original.to_owned(), mirror.to_owned());
    for part in file.components().map(Component::as_os_str) {
        std::fs::create_dir_all(&mirror).map_err(|cause| Failure::io("create", &mirror, &cause))?;
        for name in files::names_in(&original)
            .iter()
            .filter(|name| part != name.as_str())
        {
            let link = mirror.join(name);
            std::os::unix::fs::symlink(original.join(name), &link)
                .map_err(|cause| Failure::io("create", &link, &cause))?;
        }
        original.push(part);
        mirror.push(part);
    }
    Ok(())
}
