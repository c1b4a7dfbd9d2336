//! The filters, as the command line names them.

use anyhow::{Context, Error, Result, bail, ensure};
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// What the program applies unless told otherwise.
pub const DEFAULT_FILTERS: &str = "blur=0.5,ink,equalize,sharpen";

/// A filter and its setting, parsed from `blur` or `blur=2.5`.
#[derive(Clone, Copy, Debug)]
pub struct Filter {
    definition: &'static Definition,
    setting: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    Equalize,
    Blur,
    Sharpen,
    Edges,
    Ink,
    Rotate,
}

#[derive(Debug)]
struct Definition {
    effect: Effect,
    name: &'static str,
    summary: &'static str,
    default: f32,
    range: RangeInclusive<f32>,
}

static DEFINITIONS: [Definition; 6] = [
    Definition {
        effect: Effect::Equalize,
        name: "equalize",
        summary: "Spreads out the brightness; N limits the contrast",
        default: 4.0,
        range: 0.0..=256.0,
    },
    Definition {
        effect: Effect::Blur,
        name: "blur",
        summary: "Gaussian blur with a sigma of N pixels",
        default: 2.0,
        // The widest tile then fits in the 48 KiB of shared memory that every GPU has.
        range: 0.1..=25.0,
    },
    Definition {
        effect: Effect::Sharpen,
        name: "sharpen",
        summary: "Unsharp mask of amount N",
        default: 1.0,
        range: 0.0..=10.0,
    },
    Definition {
        effect: Effect::Edges,
        name: "edges",
        summary: "Draws the edges on white, at strength N",
        default: 4.0,
        range: 0.0..=50.0,
    },
    Definition {
        effect: Effect::Ink,
        name: "ink",
        summary: "Draws the edges over the picture, at strength N",
        default: 1.0,
        range: 0.0..=50.0,
    },
    Definition {
        effect: Effect::Rotate,
        name: "rotate",
        summary: "Turns the picture N degrees clockwise, and mirrors it into the corners",
        default: 5.0,
        range: -180.0..=180.0,
    },
];

impl Filter {
    /// A line of help for each filter.
    pub fn help() -> String {
        let line = |filter: &Definition| {
            let (usage, summary) = (format!("{}[=N]", filter.name), filter.summary);
            format!("  {usage:<14}{summary} [default: {}]\n", filter.default)
        };
        DEFINITIONS.iter().map(line).collect()
    }

    pub(crate) fn effect(self) -> Effect {
        self.definition.effect
    }

    pub(crate) fn setting(self) -> f32 {
        self.setting
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.splitn(2, '=').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let Some(definition) = DEFINITIONS.iter().find(|known| known.name == name) else {
            let names = DEFINITIONS.each_ref().map(|known| known.name);
            bail!("the filters are {}", names.join(", "));
        };
        let (low, high) = definition.range.clone().into_inner();
        let expected = || format!("{name} takes a number from {low} to {high}");
        let setting = parts.next().map_or(Ok(definition.default), str::parse);
        let setting = setting.with_context(expected)?;
        ensure!(definition.range.contains(&setting), expected());
        Ok(Self {
            definition,
            setting,
        })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.definition.name, self.setting)
    }
}
