//! Adds up each kernel's and copy's time, and lays it out for people.

use super::{Activity, Span};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// By device.
#[derive(Default)]
pub(super) struct Table(BTreeMap<&'static str, BTreeMap<Activity, Row>>);

#[derive(Default)]
struct Row {
    calls: u64,
    total: Duration,
    longest: Duration,
    bytes: u64,
}

impl Table {
    pub fn add(&mut self, span: &Span) {
        let row = self
            .0
            .entry(span.device)
            .or_default()
            .entry(span.activity)
            .or_default();
        row.calls += 1;
        row.total += span.length;
        row.longest = row.longest.max(span.length);
        row.bytes += span.bytes as u64;
    }
}

/// Names come last, since those of templates can be of any length.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (device, rows) in &self.0 {
            let all: Duration = rows.values().map(|row| row.total).sum();
            writeln!(f, "\n{device} worked for {all:.1?}")?;
            writeln!(
                f,
                "{:>6} {:>9} {:>9} {:>9} {:>9}  name",
                "share", "total", "calls", "mean", "longest"
            )?;
            let mut rows = Vec::from_iter(rows);
            rows.sort_by_key(|(_, row)| Reverse(row.total));
            for (
                activity,
                Row {
                    calls,
                    total,
                    longest,
                    bytes,
                },
            ) in rows
            {
                let share = 100.0 * total.div_duration_f64(all.max(Duration::from_nanos(1)));
                let mean = total.div_f64(*calls as f64);
                write!(
                    f,
                    "{share:>5.1}% {total:>9.1?} {calls:>9} {mean:>9.1?} {longest:>9.1?}  {activity}"
                )?;
                if *bytes > 0 {
                    let rate = *bytes as f64 / total.as_nanos().max(1) as f64;
                    write!(f, " {bytes} bytes at {rate:.1} GB/s")?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_summed_and_the_longest_comes_first() {
        let mut table = Table::default();
        for (activity, bytes, micros) in [
            (Activity::Kernel("blur", "rows"), 0, 100),
            (Activity::Upload, 3_000_000, 1500),
            (Activity::Kernel("blur", "rows"), 0, 400),
        ] {
            let (start, length) = (Duration::ZERO, Duration::from_micros(micros));
            table.add(&Span {
                device: "cuda:0",
                stream: 0,
                activity,
                bytes,
                start,
                length,
            });
        }
        let expected = "
cuda:0 worked for 2.0ms
 share     total     calls      mean   longest  name
 75.0%     1.5ms         1     1.5ms     1.5ms  [upload] 3000000 bytes at 2.0 GB/s
 25.0%   500.0µs         2   250.0µs   400.0µs  blur::rows
";
        assert_eq!(table.to_string(), expected);
    }
}
