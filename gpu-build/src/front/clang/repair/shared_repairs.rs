//! Lets one target's repair of a module serve the others that have the same code and the same errors.
//!
//! Our headers and the predefined macros differ between targets, so only the other parts of the text count.

use super::source::{Edit, Marker, Source};
use crate::front::clang::Parser;
use crate::front::clang::host_code::Damaged;
use crate::support::digest::{Digest, Fields};
use crate::toolchain::diagnostics::Diagnostics;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The number of a part of the text, and an offset in it.
type Position = (usize, usize);
type PortableEdit = (Range<Position>, String);

/// What the rounds have done to a text.
#[derive(Clone, Default)]
pub(super) struct History {
    /// `None` for a round that has edited our own headers.
    rounds: Vec<Option<Vec<PortableEdit>>>,
    pub warnings: Vec<String>,
    pub damaged: Damaged,
}

impl History {
    /// Makes a round's edits, and notes them.
    pub fn edit(&mut self, parser: &Parser<'_>, source: &mut Source, edits: Vec<Edit>) {
        let parts = common_parts(parser, source);
        let position = |offset: usize| {
            let index = parts.partition_point(|part| part.end < offset);
            Some((index, offset.checked_sub(parts.get(index)?.start)?))
        };
        let portable = |(range, text): &Edit| {
            Some((position(range.start)?..position(range.end)?, text.clone()))
        };
        self.rounds.push(edits.iter().map(portable).collect());
        source.edit(edits);
    }

    /// Makes the same edits in another target's text.
    pub fn repeat(&self, parser: &Parser<'_>, source: &mut Source) -> Option<()> {
        for round in &self.rounds {
            let parts = common_parts(parser, source);
            let offset = |(index, offset): Position| Some(parts.get(index)?.start + offset);
            let edits = round.as_ref()?.iter();
            let edits = edits.map(|(range, text)| {
                Some((offset(range.start)?..offset(range.end)?, text.clone()))
            });
            source.edit(edits.collect::<Option<_>>()?);
        }
        Some(())
    }
}

/// The histories that have ended well in this build.
#[derive(Default)]
pub(crate) struct SharedRepairs(Mutex<BTreeMap<Digest, History>>);

impl SharedRepairs {
    /// `messages` are clang's for this text. Their notes may cite a target's own headers.
    pub(super) fn key(parser: &Parser<'_>, source: &Source, messages: &str) -> Digest {
        let mut fields = Fields::default();
        fields.add(&parser.unit.module.name);
        for part in common_parts(parser, source) {
            fields.add(&source.text[part]);
        }
        for error in Diagnostics::parse(messages).errors {
            fields.add(
                error
                    .lines()
                    .find(|it| it.contains("error: "))
                    .unwrap_or_default(),
            );
        }
        fields.digest()
    }

    pub(super) fn find(&self, key: Digest) -> Option<History> {
        self.lock().get(&key).cloned()
    }

    pub(super) fn offer(&self, key: Digest, history: &History) {
        if !history.rounds.is_empty() {
            self.lock().entry(key).or_insert_with(|| history.clone());
        }
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Digest, History>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn common_parts(parser: &Parser<'_>, source: &Source) -> Vec<Range<usize>> {
    let (text, headers) = (&source.text, &parser.tools.settings.headers);
    let (mut parts, mut start) = (Vec::new(), None);
    for (newline, _) in text.match_indices("\n# ") {
        let line = text[newline + 1..].split('\n').next().unwrap_or_default();
        let Some(file) = Marker::parse(line).map(|it| it.place.file_name()) else {
            continue;
        };
        if file == "<built-in>" || Path::new(&file).starts_with(headers) {
            parts.extend(start.take().map(|start| start..newline));
        } else {
            start.get_or_insert(newline + 1 + line.len());
        }
    }
    parts.extend(start.map(|start| start..text.len()));
    parts
}
