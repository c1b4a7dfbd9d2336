//! Writes a timeline in Chrome's trace format, which Perfetto opens.
//!
//! It is written as the work ends, so a long run takes no memory. Viewers do without the closing
//! bracket, which a program that crashes never writes.

use super::{Activity, Span};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub(super) struct Trace {
    /// Or the first failure to write it.
    file: io::Result<BufWriter<File>>,
    is_empty: bool,
    /// Each shows as a process, and each stream as a thread.
    devices: Vec<&'static str>,
    streams: BTreeSet<u64>,
}

impl Trace {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all(b"[")?;
        Ok(Self {
            file: Ok(BufWriter::new(file)),
            is_empty: true,
            devices: Vec::new(),
            streams: BTreeSet::new(),
        })
    }

    pub fn add(&mut self, span: &Span) {
        let known = self.devices.iter().position(|it| *it == span.device);
        let (process, thread) = (known.unwrap_or(self.devices.len()) + 1, span.stream + 1);
        let place = format!(r#""pid":{process},"tid":{thread}"#);
        let label = |kind, name: &str| {
            format!(r#""ph":"M",{place},"name":"{kind}_name","args":{{"name":"{name}"}}"#)
        };
        if known.is_none() {
            self.devices.push(span.device);
            self.write(&label("process", span.device));
        }
        if self.streams.insert(span.stream) {
            self.write(&label("thread", &format!("stream {}", span.stream)));
        }
        let name = span
            .activity
            .to_string()
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        let [start, length] = [span.start, span.length].map(|time| time.as_secs_f64() * 1e6);
        let details = match span.activity {
            Activity::Kernel(..) => r#""cat":"kernel""#.to_owned(),
            Activity::Trial => r#""cat":"tuning""#.to_owned(),
            _ => format!(r#""cat":"memory","args":{{"bytes":{}}}"#, span.bytes),
        };
        self.write(&format!(
            r#""ph":"X",{place},"name":"{name}","ts":{start:.3},"dur":{length:.3},{details}"#
        ));
    }

    fn write(&mut self, fields: &str) {
        let comma = if std::mem::take(&mut self.is_empty) {
            ""
        } else {
            ","
        };
        if let Ok(file) = &mut self.file
            && let Err(cause) = write!(file, "{comma}\n{{{fields}}}")
        {
            self.file = Err(cause);
        }
    }

    pub fn finish(self) -> io::Result<()> {
        let mut file = self.file?;
        file.write_all(b"\n]\n")?;
        file.flush()
    }
}
