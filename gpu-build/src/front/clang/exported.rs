//! Prepares a header whose constants Rust gets, for a reader that stops at any error.

use super::repair::source::Marker;
use super::repair::{Repair, tokens};
use super::{DEPFILE, Parser, arguments, failure, prelude};
use crate::model::spec::ModuleSpec;
use crate::model::unit::Unit;
use crate::support::failure::Failure;
use crate::toolchain::diagnostics::Diagnostics;
use std::path::{Path, PathBuf};

const WHOLE: &str = "export-whole";
const OWN_LINES: &str = "export-own-lines.h";

/// The errors in `text`, parsed with the module's options, and the depfile.
pub(crate) fn check(
    parser: &Parser<'_>,
    prelude: &Path,
    text: &str,
) -> Result<(Vec<String>, String), Failure> {
    let Parser { tools, unit, .. } = *parser;
    let mut arguments = parser.common_arguments();
    arguments.extend(arguments::of_module(unit.module));
    arguments.extend(arguments::track(&tools.scratch.join(DEPFILE)));
    arguments.extend(prelude::use_arguments(prelude));
    arguments.extend(["-fsyntax-only", "-ferror-limit=0", "-"].map(String::from));
    let outcome = tools.clang(&arguments, text.as_bytes())?;
    match Diagnostics::parse(&outcome.messages).errors {
        _ if outcome.succeeded => Ok((
            Vec::new(),
            String::from_utf8_lossy(&tools.read(DEPFILE)?).into_owned(),
        )),
        errors if errors.is_empty() => Err(failure(errors, &outcome)),
        errors => Ok((errors, String::new())),
    }
}

/// Leaves out the broken host code of `text`, which includes the module's header. Gives a file that
/// holds that header's own lines and includes all others, and the depfile.
pub(crate) fn repair(
    parser: &Parser<'_>,
    prelude: &Path,
    text: &str,
) -> Result<(PathBuf, String), Failure> {
    let Parser { tools, unit, .. } = *parser;
    let paths = &tools.settings.paths;
    tools.write(WHOLE, text.as_bytes())?;
    let module = &ModuleSpec {
        source: tools.scratch.join(WHOLE),
        ..unit.module.clone()
    };
    let header = paths.name(&unit.module.source);
    let repair = Repair {
        parser: &Parser {
            unit: Unit { module, ..unit },
            ..*parser
        },
        prelude,
        // `text` names the header from there.
        defines: &["-iquote.".into()],
        shared: &Default::default(),
    };
    let (text, depfile) = repair.text_with_constants_of(&header)?;

    let markers = tokens::split(&text).filter_map(|range| {
        let file = Marker::parse(&text[range.clone()])?.place.file_name();
        Some((range.start, paths.name(Path::new(&file)) == header))
    });
    let mut starts = Vec::from_iter(markers);
    starts.dedup_by_key(|(_, is_own)| *is_own);
    let ends = starts.iter().skip(1).map(|it| it.0).chain([text.len()]);
    let mut own_lines = String::new();
    for (&(start, is_own), end) in starts.iter().zip(ends) {
        // The markers would no longer nest.
        let lines = text[start..end].split_inclusive('\n');
        let part = String::from_iter(lines.filter(|it| Marker::parse(it).is_none()));
        if is_own {
            own_lines += &part;
        } else {
            tools.write(&format!("{WHOLE}-{start}"), part.as_bytes())?;
            own_lines += &format!("#include \"{WHOLE}-{start}\"\n");
        }
    }
    tools.write(OWN_LINES, own_lines.as_bytes())?;
    Ok((tools.scratch.join(OWN_LINES), depfile))
}
