//! Drives `pocl.py`, so that PoCL's runs can take turns with ours.

use crate::Failure;
use crate::cases::Case;
use crate::clock::Clock;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub struct Pocl {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    folder: PathBuf,
}

impl Pocl {
    pub fn start(python: &OsStr, case: &Case, a: &[f32], b: &[f32]) -> Result<Self, Failure> {
        let folder = std::env::temp_dir().join(format!("cpu-bench-{}", std::process::id()));
        std::fs::create_dir_all(&folder)?;
        for (name, array) in [("a", a), ("b", b), ("out", &vec![0.0; case.len])] {
            std::fs::write(
                folder.join(name),
                array
                    .iter()
                    .flat_map(|x| x.to_ne_bytes())
                    .collect::<Vec<_>>(),
            )?;
        }
        let shape = [
            case.n as u32,
            case.grid.0,
            case.grid.1,
            case.block.0,
            case.block.1,
        ];
        let mut child = Command::new(python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/pocl.py"))
            .arg(&folder)
            .arg(case.name)
            .args(shape.map(|number| number.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = child.stdin.take().ok_or("no pipe to pocl.py")?;
        let answers = BufReader::new(child.stdout.take().ok_or("no pipe from pocl.py")?);
        Ok(Self {
            child,
            requests,
            answers,
            folder,
        })
    }

    /// The seconds of one run.
    pub fn time(&mut self, clock: Clock) -> Result<f64, Failure> {
        writeln!(self.requests, "{clock:?}")?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        Ok(answer.trim().parse().map_err(|_| "pocl.py failed")?)
    }

    /// The kernel's output.
    pub fn finish(mut self) -> Result<Vec<f32>, Failure> {
        drop(self.requests);
        self.child.wait()?;
        let bytes = std::fs::read(self.folder.join("out"))?;
        std::fs::remove_dir_all(&self.folder)?;
        Ok(bytes
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_ne_bytes(*bytes))
            .collect())
    }
}
