//! What the environment can set.

use crate::model::error::{Error, Result};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::OnceLock;

pub(crate) struct Setting {
    pub variable: &'static str,
    /// What it counts, in the plural.
    unit: &'static str,
    range: RangeInclusive<u64>,
}

/// The room for what kernels print between two waits.
pub(crate) const OUTPUT_BYTES: Setting = Setting {
    variable: "GPU_OUTPUT_BYTES",
    unit: "bytes",
    range: 0..=1 << 31,
};

/// How many threads run blocks, the caller included.
pub(crate) const CPU_THREADS: Setting = Setting {
    variable: "GPU_CPU_THREADS",
    unit: "threads",
    range: 1..=4096,
};

/// The step limit of every simulated device.
pub(crate) const SIM_STEPS: Setting = Setting {
    variable: "GPU_SIM_STEPS",
    unit: "steps",
    range: 0..=u64::MAX,
};

impl Setting {
    /// `None` if it is unset or empty.
    pub fn read(&self) -> Result<Option<u64>> {
        let value = std::env::var_os(self.variable).filter(|value| !value.is_empty());
        value
            .map(|value| self.parse(&value.to_string_lossy()))
            .transpose()
    }

    fn parse(&self, value: &str) -> Result<u64> {
        let number = value.trim().replace('_', "").parse().ok();
        number
            .filter(|number| self.range.contains(number))
            .ok_or_else(|| {
                let (variable, unit, least, most) = (
                    self.variable,
                    self.unit,
                    self.range.start(),
                    self.range.end(),
                );
                Error::invalid(format!(
                    "{variable} is {value:?}, not a number of {unit} from {least} to {most}; \
                     correct it or unset it"
                ))
            })
    }
}

/// What `GPU_PROFILE` asks for.
pub(crate) enum Profiling {
    Table,
    Trace(PathBuf),
}

pub(crate) fn profiling() -> Result<Option<Profiling>> {
    let value = PathBuf::from(std::env::var_os("GPU_PROFILE").unwrap_or_default());
    match value.to_str() {
        Some("" | "0") => Ok(None),
        Some("1") => Ok(Some(Profiling::Table)),
        _ if value.extension().is_some_and(|it| it == "json") => Ok(Some(Profiling::Trace(value))),
        _ => Err(Error::invalid(format!(
            "GPU_PROFILE is {value:?}; set it to 1 for a table, or to a name that ends in .json for a timeline"
        ))),
    }
}

/// Where timings of variants are stored. `None` if they are not.
pub(crate) fn tuning_folder() -> Option<PathBuf> {
    let path = |name| {
        std::env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    if let Some(chosen) = path("GPU_TUNE_DIR") {
        return Some(chosen).filter(|it| it.as_os_str() != "none");
    }
    let cache = path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Some(
        cache
            .filter(|it| it.is_absolute())?
            .join("gpu-runtime/tuning"),
    )
}

/// The settings of `GPU_TUNE_PIN`, such as `TILE=64`.
pub(crate) fn tuning_pins() -> Result<&'static [String]> {
    static PINS: OnceLock<Vec<String>> = OnceLock::new();
    let pins = PINS.get_or_init(|| {
        let text = std::env::var_os("GPU_TUNE_PIN").unwrap_or_default();
        text.to_string_lossy()
            .split([',', ' '])
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    });
    match pins.iter().find(|pin| !pin.contains('=')) {
        Some(pin) => Err(Error::invalid(format!(
            "GPU_TUNE_PIN has {pin:?}, not a setting such as TILE=64"
        ))),
        None => Ok(pins),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_names_the_variable_and_its_value() {
        assert_eq!(SIM_STEPS.parse(" 1_000 ").unwrap(), 1000);
        for value in ["many", "0", "-1", "1e3"] {
            let message = CPU_THREADS.parse(value).unwrap_err().to_string();
            assert!(
                message.contains(&format!("GPU_CPU_THREADS is {value:?}")),
                "{message}"
            );
        }
    }
}
