//! The table of the instructions that are translated, with a file for each family.
//!
//! Each family's meaning is in the header of the same name in `gpu/detail/ptx/`. A modifier that no
//! line lists is refused. `docs/inline-ptx.md` explains the notation.

mod role;
mod row;
mod types;

pub use role::{Place, Registers, Role};
pub use types::{Kind, Type};

use row::{Row, Sets};
use std::sync::LazyLock;

macro_rules! families {
    ($($name:literal),*) => { [$(($name, include_str!(concat!($name, ".txt")))),*] };
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let (mut rows, mut sets) = (Vec::new(), Sets::new());
    for (family, text) in families!(
        "sets", "integer", "logic", "compare", "float", "convert", "float8", "memory", "copy",
        "warp", "matrix", "wmma", "video", "control", "spaces", "barrier"
    ) {
        for line in text.lines() {
            let (pattern, rest) = line.split_once(' ').unwrap_or((line, ""));
            match pattern.chars().next() {
                None | Some('#') => {}
                Some('@') => _ = sets.insert(pattern, row::choices(rest.trim(), &sets)),
                Some(_) => {
                    let whole = rest.trim_end_matches('?');
                    rows.push(Row::new(family, pattern, whole, &sets));
                    if let Some((shorter, _)) = whole.rsplit_once(',').filter(|_| whole != rest) {
                        rows.push(Row::new(family, pattern, shorter, &sets));
                    }
                }
            }
        }
    }
    rows
});

/// An instruction with its modifiers chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    /// Such as `integer`.
    pub family: &'static str,
    /// The number of its line among those of all families.
    pub row: usize,
    /// Such as `add`.
    pub opcode: &'static str,
    /// In the table's order, types included.
    pub modifiers: Vec<&'static str>,
    /// Its operands.
    pub roles: Vec<Role>,
}

impl Form {
    fn new(row: usize, opcode: &'static str, modifiers: Vec<&'static str>) -> Option<Self> {
        let Row {
            family, operands, ..
        } = &ROWS[row];
        let roles = operands.iter().map(|word| Role::parse(word, &modifiers));
        Some(Self {
            family,
            row,
            opcode,
            roles: roles.collect::<Option<Vec<_>>>()?.concat(),
            modifiers,
        })
    }

    /// The forms with this mnemonic, which differ in their operands.
    pub(crate) fn find(mnemonic: &str) -> Vec<Self> {
        let mut words = mnemonic.split('.');
        let (opcode, modifiers) = (words.next().unwrap_or_default(), Vec::from_iter(words));
        let form = |(number, row): (usize, &Row)| {
            let opcode = row.opcodes.iter().find(|it| **it == opcode)?;
            Self::new(number, opcode, row.accept(&modifiers)?)
        };
        ROWS.iter().enumerate().filter_map(form).collect()
    }

    /// The forms that tests compare with a GPU.
    pub fn all() -> Vec<Self> {
        let mut forms = Vec::new();
        for (number, row) in ROWS.iter().enumerate() {
            for opcode in &row.opcodes {
                let combinations = row.combinations().into_iter();
                forms.extend(combinations.filter_map(|it| Self::new(number, opcode, it)));
            }
        }
        forms
    }

    /// Such as `add.sat.s32`.
    pub fn mnemonic(&self) -> String {
        [&[self.opcode], &self.modifiers[..]].concat().join(".")
    }

    /// The types among its modifiers.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.modifiers.iter().filter_map(|it| Type::named(it))
    }

    /// The space that an address operand counts within, unless it is a generic address.
    pub fn window(&self, place: Place) -> Option<&'static str> {
        let is_named = |space: &&str| self.modifiers.iter().any(|it| it.starts_with(space));
        let mut spaces = ["shared", "local", "const", "param"].into_iter();
        spaces.find(is_named).filter(|_| place != Place::Global)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_gives_forms_that_are_found_again() {
        let forms = Form::all();
        let count = |row: &Row| row.opcodes.len() * row.combinations().len();
        assert_eq!(forms.len(), ROWS.iter().map(count).sum::<usize>());
        for form in forms {
            let mnemonic = form.mnemonic();
            assert!(!mnemonic.contains('@'), "{mnemonic} names no set");
            assert!(Form::find(&mnemonic).contains(&form), "{mnemonic}");
        }
    }

    #[test]
    fn only_the_order_of_types_matters() {
        let found = |mnemonic| Form::find(mnemonic).first().map(Form::mnemonic);
        let usual = Some("ld.acquire.gpu.global.b32");
        assert_eq!(found("ld.global.acquire.gpu.b32").as_deref(), usual);
        assert_eq!(found("cvt.f16.f32.rn").as_deref(), Some("cvt.rn.f16.f32"));
        assert_eq!(found("cvt.rn.f32.f16"), None);
    }

    #[test]
    fn a_modifier_that_is_not_listed_is_refused() {
        for mnemonic in [
            "add.sat.u32",
            "add.s32.s32",
            "add.rn.rz.f32",
            "fma.rn.oob.f16",
            "ld.shared::cluster.u32",
            "ld.acquire.u32",
        ] {
            assert_eq!(Form::find(mnemonic), [], "{mnemonic}");
        }
    }
}
