//! The text of the stages that `GPU_BUILD_DUMP` can ask for.

use crate::back::Generated;
use crate::front::clang::prelude::{self, Preludes};
use crate::front::clang::{self, Parser, placement};
use crate::llvm::{Cfg, Context, Module};
use crate::model::unit::{Dump, Format, Stage, Unit};
use crate::support::failure::Failure;
use crate::toolchain::codegen::{Emit, words};
use std::fmt::Write;
use std::path::Path;

/// PTX is the very text that is embedded. Every other stage comes from a run of its own, so asking for
/// one cannot change the code.
pub(super) fn stages(
    parser: &Parser<'_>,
    preludes: &Preludes<'_>,
    context: &Context,
    Generated { codegen, codes, .. }: &Generated<'_>,
) -> Result<Vec<Dump>, Failure> {
    let unit = parser.unit;
    let needs_ir = unit.dumps.contains(&Stage::Llvm) || unit.dumps.contains(&Stage::Cfg);
    let ir = if needs_ir {
        codegen.emit(Emit::Ir)?.into_text()
    } else {
        String::new()
    };
    // These stages come before linking, so each file has its own.
    let of_each_file = |text_of: &dyn Fn(&Parser<'_>, &Path) -> Result<String, Failure>| {
        let prelude = &preludes.get(parser)?.path;
        let parts = placement::parts(parser, prelude)?;
        let texts = parts.iter().map(|module| {
            let unit = Unit { module, ..unit };
            text_of(&Parser { unit, ..*parser }, prelude)
        });
        texts.collect::<Result<String, Failure>>()
    };
    let dump = |stage: &Stage| {
        let (extension, text) = match stage {
            Stage::Source | Stage::Ast if unit.module.is_rust() => (
                "txt",
                "Stable rustc shows neither expanded source nor a syntax tree. The stages of a module in Rust are llvm, cfg and asm.\n".into(),
            ),
            Stage::Source => (
                "cpp",
                of_each_file(&|parser, _| Ok(users_lines(&clang::preprocess(parser, &[])?)))?,
            ),
            Stage::Ast => ("txt", of_each_file(&syntax_tree)?),
            Stage::Cfg => (
                "dot",
                graphs(&context.parse(ir.as_bytes()).map_err(Failure::internal)?),
            ),
            Stage::Llvm => ("ll", ir.clone()),
            Stage::Asm => match codes.iter().find(|code| code.format == Format::Ptx) {
                Some(ptx) => ("ptx", String::from_utf8_lossy(&ptx.bytes).into_owned()),
                None => ("s", codegen.emit(Emit::Assembly)?.into_text()),
            },
        };
        Ok(Dump {
            stage: *stage,
            extension: extension.into(),
            text,
        })
    };
    unit.dumps.iter().map(dump).collect()
}

/// The file that a line marker names, and whether that is the user's rather than a system header.
fn line_marker(line: &str) -> Option<(&str, bool)> {
    let (file, flags) = line
        .strip_prefix("# ")?
        .split_once('"')?
        .1
        .rsplit_once('"')?;
    let ours = flags.contains('3')
        || file.starts_with('<')
        || file == "gpu.toml"
        || file.ends_with(prelude::HEADER);
    Some((file, !ours))
}

fn users_lines(preprocessed: &str) -> String {
    let (mut text, mut keep) = (String::new(), false);
    for line in preprocessed.lines() {
        keep = line_marker(line).map_or(keep, |(_, is_users)| is_users);
        if keep {
            text += line;
            text += "\n";
        }
    }
    text
}

/// The top-level declarations that are in the user's files.
fn syntax_tree(parser: &Parser<'_>, prelude: &Path) -> Result<String, Failure> {
    let preprocessed = clang::preprocess(parser, &[])?;
    let mut files: Vec<(&str, bool)> = preprocessed.lines().filter_map(line_marker).collect();
    files.sort_unstable();
    files.dedup_by_key(|(file, _)| *file);

    let action = [
        words("-fsyntax-only -Xclang -ast-dump"),
        prelude::use_arguments(prelude).into(),
    ]
    .concat();
    // Host code and foreign inline assembly may have errors here, but the rest is whole.
    let tree = clang::run_tolerantly(parser, &action)?.into_text();
    let (mut text, mut in_users_file, mut keep) = (String::new(), false, true);
    for line in tree.lines() {
        // A location names its file only where that differs from the previous location's.
        let last = files.iter().filter_map(|(file, is_users)| {
            let end = line.rfind(&format!("{file}:"))? + file.len();
            Some(((end, file.len()), *is_users))
        });
        if line.contains(['/', '.', '>']) {
            in_users_file = last.max().map_or(in_users_file, |(_, is_users)| is_users);
        }
        if line.starts_with("|-") || line.starts_with("`-") {
            keep = in_users_file && !line.contains("<invalid sloc>");
        }
        if keep {
            // Addresses would make two dumps differ everywhere.
            let words: Vec<&str> = line
                .split(' ')
                .filter(|word| !(word.starts_with("0x") && word.len() > 10))
                .collect();
            text += &(words.join(" ") + "\n");
        }
    }
    Ok(text)
}

/// One cluster for each function. Dashed edges lead from a block's immediate dominator.
fn graphs(module: &Module<'_>) -> String {
    let mut dot = String::from("digraph kernels {\n  node [shape=box, fontname=monospace];\n");
    let escape = |text: &str| text.trim().replace('\\', "\\\\").replace('"', "\\\"");
    for (number, function) in module.definitions().into_iter().enumerate() {
        let cfg = Cfg::new(function);
        // Printing a function at once is far quicker than printing each instruction.
        let text = function.to_text();
        let body = text
            .split_once("{\n")
            .map_or("", |(_, body)| body.trim_end().trim_end_matches('}'));
        let _ = writeln!(
            dot,
            "  subgraph cluster_{number} {{\n    label=\"{}\";",
            escape(&function.name())
        );
        for (block, code) in function.blocks().into_iter().zip(body.split("\n\n")) {
            let Some(block) = cfg.number(block) else {
                continue;
            };
            let lines = code
                .lines()
                .map(|line| line.split("; preds").next().unwrap_or(line));
            let label: String = lines.map(|line| escape(line) + "\\l").collect();
            let _ = writeln!(dot, "    f{number}b{block} [label=\"{label}\"];");
        }
        for (block, dominator) in cfg.dominators().into_iter().enumerate() {
            for successor in &cfg.successors[block] {
                let _ = writeln!(dot, "    f{number}b{block} -> f{number}b{successor};");
            }
            if block != 0 {
                let style = "style=dashed, color=blue, constraint=false, label=\"dominates\"";
                let _ = writeln!(
                    dot,
                    "    f{number}b{dominator} -> f{number}b{block} [{style}];"
                );
            }
        }
        dot += "  }\n";
    }
    dot + "}\n"
}
