//! Remembers the order of the variants for each device, kernel and key, in memory and on disk.
//!
//! docs/formats.md describes the file. Writers only ever append whole lines, so they need no lock,
//! and damage costs only the lines that it touches.

use super::{Request, Tuning};
use crate::engine::device::DeviceState;
use crate::model::kind::DeviceKind;
use crate::os::environment;
use crate::os::sync::lock;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Starts each line.
const VERSION: &str = "1";
/// Ends each line, so that one which was cut short is known.
const END: &str = ".";

/// Every variant, fastest first.
pub(super) type Order = Arc<[usize]>;

/// By the device's name and the kernel's number, and then by key.
type Known = BTreeMap<(&'static str, usize), BTreeMap<String, Order>>;

pub(super) struct Results(Mutex<Known>);

impl Results {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn find(&self, request: &Request<'_>, device: &'static DeviceState) -> Option<Order> {
        let known = |all: &Known| {
            all.get(&(&*device.name, request.kernel))?
                .get(request.key)
                .cloned()
        };
        if let Some(order) = known(&lock(&self.0)) {
            return Some(order);
        }
        // Another process may have timed it since this one last looked.
        let text = fs::read(path(request.tuning, device)?).ok()?;
        let start = start_of_line(request);
        let text = String::from_utf8_lossy(&text);
        let ranked = text
            .lines()
            .rev()
            .find_map(|line| parse(line.strip_prefix(&start)?, request.tuning.labels))?;
        Some(self.remember(request, device, ranked))
    }

    pub fn keep(
        &self,
        request: &Request<'_>,
        device: &'static DeviceState,
        times: &[(usize, Duration)],
    ) -> Order {
        let mut times = times.to_vec();
        times.sort_by_key(|(_, time)| *time);
        let labelled = Vec::from_iter(
            times
                .iter()
                .map(|(variant, time)| (request.tuning.labels[*variant], time)),
        );
        tracing::debug!(device = device.name, kernel = request.name(), key = request.key, times = ?labelled, "tuned");
        if let Some(path) = path(request.tuning, device) {
            let fields = labelled
                .iter()
                .map(|(label, time)| format!("{}\t{}\t", field(label), time.as_nanos()));
            // The first newline ends any line that another writer left unfinished.
            let line = format!(
                "\n{}{}{END}\n",
                start_of_line(request),
                String::from_iter(fields)
            );
            if let Err(error) = append(&path, &line) {
                tracing::warn!(path = %path.display(), %error, "tuning result not stored");
            }
        }
        self.remember(request, device, times.iter().map(|it| it.0).collect())
    }

    /// The variants that were not timed come last, since they may suit a later call with this key.
    fn remember(
        &self,
        request: &Request<'_>,
        device: &'static DeviceState,
        ranked: Vec<usize>,
    ) -> Order {
        let untimed = (0..request.tuning.labels.len()).filter(|it| !ranked.contains(it));
        let order = ranked.iter().copied().chain(untimed).collect();
        let mut all = lock(&self.0);
        let keys = all.entry((&device.name, request.kernel)).or_default();
        // Of two threads that timed one key at once, both take the first's answer.
        keys.entry(request.key.to_owned()).or_insert(order).clone()
    }
}

/// `None` where nothing is stored. The simulator must check the variants in every run.
fn path(tuning: &Tuning, device: &DeviceState) -> Option<PathBuf> {
    let info = &device.info;
    let folder = environment::tuning_folder().filter(|_| info.kind != DeviceKind::Sim)?;
    let plain = |text: &str| {
        String::from_iter(
            text.chars()
                .take(64)
                .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }),
        )
    };
    Some(folder.join(format!(
        "{}-{}-{}-{}x{}.tsv",
        plain(tuning.variants[0].name()),
        tuning.fingerprint,
        plain(&info.model),
        info.multiprocessors,
        info.wave_size
    )))
}

/// Overloads share a name, so the kernel goes by its symbol.
fn start_of_line(request: &Request<'_>) -> String {
    let symbol = request.tuning.variants[0].table().kernels[request.kernel].symbol;
    format!("{VERSION}\t{symbol}\t{}\t", field(request.key))
}

fn field(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('\t', "\\t")
        .replace('\n', "\\n")
}

/// The variants that the rest of a line lists, unless it is damaged.
fn parse(rest: &str, labels: &[&str]) -> Option<Vec<usize>> {
    let fields: Vec<_> = rest.split('\t').collect();
    let (pairs @ [_, ..], [END]) = fields.as_chunks() else {
        return None;
    };
    let variant = |[label, time]: &[&str; 2]| {
        time.parse::<u128>().ok()?;
        labels.iter().position(|it| field(it) == *label)
    };
    pairs.iter().map(variant).collect()
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::options()
        .append(true)
        .create(true)
        .open(path)?
        .write_all(line.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_start_of_a_line_passes_for_a_whole_one() {
        let (labels, line) = (
            ["T=1", "T=12", "T=a\tb"],
            "T=12\t300\tT=a\\tb\t400\tT=1\t500\t.",
        );
        assert_eq!(parse(line, &labels), Some(vec![1, 2, 0]));
        for end in 0..line.len() {
            assert_eq!(parse(&line[..end], &labels), None, "{end}");
        }
        for damaged in ["T=13\t300\t.", "T=1\t3?0\t.", "."] {
            assert_eq!(parse(damaged, &labels), None);
        }
    }
}
