//! Reads a module's `tune` table.

use super::document::Problem;
use super::module::is_identifier;
use super::reader::{self, Reader, Value};
use crate::model::tuning::Choice;

/// Each is compiled for every target, and a typo can make millions.
const MOST_VARIANTS: usize = 256;

impl<'a> Reader<'a> {
    pub(super) fn choices(&mut self, table: Value<'a>) -> Vec<Choice> {
        let mut choices = Vec::new();
        for (name, span, value) in self.entries(Some(&table)) {
            if !is_identifier(name) {
                let message = format!("`{name}` cannot be the name of a macro");
                self.problems.push(Problem::new(&span, message));
            }
            let items = reader::items(value);
            if items.is_empty() {
                let problem = Problem::new(&value.span(), format!("`{name}` has no values"));
                self.problems
                    .push(problem.help(format!("list them, as in `{name} = [32, 64]`")));
            }
            let mut values = Vec::new();
            for item in items {
                let truth = item.get_ref().as_bool().map(|it| it.to_string());
                match truth.or_else(|| self.one_line(item)) {
                    Some(text) if values.contains(&text) => {
                        let message = format!("`{name}` already has the value `{text}`");
                        self.problems.push(Problem::new(&item.span(), message));
                    }
                    text => values.extend(text),
                }
            }
            choices.push(Choice {
                name: name.to_owned(),
                values,
            });
        }
        let counts = choices.iter().map(|choice| choice.values.len());
        let variants = counts.fold(1, usize::saturating_mul);
        if variants > MOST_VARIANTS {
            let message =
                format!("these values make {variants} variants, and the limit is {MOST_VARIANTS}");
            self.problems.push(Problem::new(&table.span(), message));
        }
        choices
    }
}
