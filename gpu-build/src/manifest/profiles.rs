//! Reads the tables under `[profile]`.

use super::document::Problem;
use super::reader::{self, Reader, Value};
use crate::model::target::Target;
use crate::support::suggest;
use std::collections::BTreeMap;

impl<'a> Reader<'a> {
    /// Each cargo profile's `targets`, as `GPU_BUILD_TARGETS` would list them.
    pub(super) fn profiles(&mut self, table: Option<&Value<'a>>) -> BTreeMap<String, String> {
        let mut profiles = BTreeMap::new();
        for (name, span, value) in self.entries(table) {
            // These write to the folders of `dev` and `release`, by which we know the profile.
            let twin = match name {
                "test" | "debug" => Some("dev"),
                "bench" => Some("release"),
                _ => None,
            };
            if let Some(twin) = twin {
                let problem = Problem::new(
                    &span,
                    format!("a build script cannot tell `{name}` from `{twin}`"),
                );
                self.problems
                    .push(problem.help(format!("use [profile.{twin}]")));
            }
            let entries = self.entries(Some(&value));
            let keys = self.keys(entries, &["targets"]);
            let Some(targets) = keys.get("targets") else {
                continue;
            };
            let mut words = Vec::new();
            for item in reader::items(targets) {
                let text = self.string(item).unwrap_or_default();
                for word in Target::words(text) {
                    if !Target::request_words().any(|it| it.eq_ignore_ascii_case(word))
                        && Target::parse(word).is_none()
                    {
                        let known = Vec::from_iter(Target::request_words());
                        let problem =
                            Problem::new(&item.span(), format!("unknown target `{word}`"));
                        self.problems
                            .push(problem.help(suggest::advice(word, &known, "targets")));
                    }
                    words.push(word);
                }
            }
            profiles.insert(name.to_owned(), words.join(","));
        }
        profiles
    }
}
