//! Drives `decode.py`, so that numpy's runs can take turns with ours.

use crate::Failure;
use gpu_runtime::bytemuck::cast_slice_mut;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

pub struct Numpy(Child);

impl Numpy {
    pub fn start() -> Result<Self, Failure> {
        let python = std::env::var_os("NUMPY_PYTHON").unwrap_or("python3".into());
        let child = Command::new(python)
            .args(["-c", include_str!("../../decode.py")])
            .envs(["OMP", "OPENBLAS", "MKL"].map(|library| (format!("{library}_NUM_THREADS"), "1")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Self(child))
    }

    pub fn ask(&mut self, request: &str, name: &str) -> Result<Vec<f32>, Failure> {
        let pipes = self.0.stdin.as_mut().zip(self.0.stdout.as_mut());
        let (requests, answers) = pipes.ok_or("no pipes to decode.py")?;
        writeln!(requests, "{request} {name}")?;
        let mut len = [0; 8];
        (answers.read_exact(&mut len)).map_err(|_| "decode.py failed")?;
        let mut values = vec![0.0; usize::from_ne_bytes(len)];
        answers.read_exact(cast_slice_mut(&mut values))?;
        Ok(values)
    }
}

impl Drop for Numpy {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.0.wait();
    }
}
