//! Runs one program of the toolchain.

use super::process_group::ProcessGroup;
use super::{IGNORED_VARIABLES, Settings, hardening};
use crate::support::failure::Failure;
use std::ffi::OsStr;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;

/// Starts the last line of the messages of a tool that was killed.
pub(super) const ENDED_BY_SIGNAL: &str = "error: the compiler ended with";

/// Runs tools for one unit, in gpu.toml's folder.
pub(crate) struct Tools<'a> {
    pub settings: &'a Settings,
    /// The unit's own folder for working files.
    pub scratch: &'a Path,
}

/// What a tool that ended in time left behind.
pub(crate) struct Outcome {
    pub succeeded: bool,
    pub output: Vec<u8>,
    pub messages: String,
}

impl Outcome {
    pub fn into_text(self) -> String {
        String::from_utf8(self.output)
            .unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into_owned())
    }
}

impl Tools<'_> {
    pub fn clang(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Outcome, Failure> {
        self.run(&self.settings.toolchain.clang, arguments, input)
    }

    /// Input and output go through the standard streams, so no working file's name reaches the code.
    pub fn run(
        &self,
        program: &Path,
        arguments: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Outcome, Failure> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.settings.paths.root);
        // clang prefers this name for its folder, and the shell's may lead through a link.
        command.env("PWD", &self.settings.paths.root);
        for name in IGNORED_VARIABLES {
            command.env_remove(name);
        }
        command.env(hardening::EDITS_VARIABLE, hardening::edits(arguments));
        self.wait_for(command, input)
            .map_err(|error| Failure::Tool(format!("cannot run {}: {error}", program.display())))
    }

    /// Runs a program that is none of clang's, as `command` says.
    pub fn run_command(&self, command: Command) -> Result<Outcome, Failure> {
        let program = command.get_program().display().to_string();
        (self.wait_for(command, &[]))
            .map_err(|error| Failure::Tool(format!("cannot run {program}: {error}")))
    }

    fn wait_for(&self, mut command: Command, input: &[u8]) -> io::Result<Outcome> {
        let mut stdin = tempfile::tempfile_in(self.scratch)?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut stdout = tempfile::tempfile_in(self.scratch)?;
        let group = ProcessGroup::around(&mut command);
        let mut child = command
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(Stdio::piped())
            .spawn()?;

        let (sender, receiver) = mpsc::channel();
        let stderr = child.stderr.take();
        std::thread::Builder::new().spawn(move || {
            let mut messages = Vec::new();
            let read = stderr.map_or(Ok(0), |mut stderr| stderr.read_to_end(&mut messages));
            sender.send(read.map(|_| messages))
        })?;
        let limit = self.settings.time_limit;
        let Ok(messages) = receiver.recv_timeout(limit) else {
            child.kill()?;
            child.wait()?;
            let cause = format!(
                "it was stopped at the time limit of {} s for one compile (GPU_BUILD_TIME_LIMIT)",
                limit.as_secs_f32()
            );
            return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
        };

        let status = child.wait()?;
        group.dissolve();
        let mut messages = String::from_utf8_lossy(&messages?).into_owned();
        if status.code().is_none() {
            messages += &format!("\n{ENDED_BY_SIGNAL} {status}");
        }
        let mut output = Vec::new();
        stdout.rewind()?;
        stdout.read_to_end(&mut output)?;
        Ok(Outcome {
            succeeded: status.success(),
            output,
            messages,
        })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Failure> {
        let path = self.scratch.join(name);
        std::fs::read(&path).map_err(|error| Failure::io("read", &path, &error))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.scratch.join(name);
        std::fs::write(&path, bytes).map_err(|error| Failure::io("write", &path, &error))
    }
}
