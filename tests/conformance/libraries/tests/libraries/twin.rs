//! Runs a kernel as we build it and, where nvcc and its GPU exist, as nvcc does with the real libraries.
//!
//! Each such kernel is `extern "C"`, and takes a buffer of zeros to write and one to read, both of `u64`.

use gpu_runtime::{Argument, Device, DeviceKind, Launch, Module, Result};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use tempfile::TempDir;

/// Takes a kernel's name, the blocks, the threads and the length of `out`. Reads `in`, and writes `out`.
const LAUNCHER: &str = r#"
#include <cstdio>
#include <cstdlib>
#include <cstring>
int main(int, char** words) {
  unsigned long long *twin_out, *twin_in;
  const size_t room = 1 << 24, length = atoi(words[4]);
  void* host = calloc(room, 1);
  cudaMalloc(&twin_out, room), cudaMalloc(&twin_in, room), cudaMemset(twin_out, 0, room);
  cudaMemcpy(twin_in, host, fread(host, 1, room, stdin), cudaMemcpyHostToDevice);
#define LAUNCH(name) \
  if (!strcmp(words[1], #name)) name<<<atoi(words[2]), atoi(words[3])>>>(twin_out, twin_in);
  LAUNCHES
  cudaMemcpy(host, twin_out, 8 * length, cudaMemcpyDeviceToHost);
  if (cudaError_t error = cudaGetLastError()) return fputs(cudaGetErrorString(error), stderr), 1;
  fwrite(host, 8, length, stdout);
}
"#;

pub struct File {
    module: &'static Module,
    source: &'static str,
    /// Holds nvcc's program, unless there is no nvcc.
    built: OnceLock<Option<TempDir>>,
}

impl File {
    pub const fn new(module: &'static Module, source: &'static str) -> Self {
        Self {
            module,
            source,
            built: OnceLock::new(),
        }
    }

    /// Each build must leave `expected` in `out`.
    pub fn expect(
        &self,
        device: &Device,
        kernel: &str,
        shape: (u32, u32),
        input: &[u64],
        expected: &[u64],
    ) -> Result<()> {
        for (builder, out) in self.run(device, kernel, shape, input, expected.len())? {
            assert_eq!(out, expected, "`{kernel}` as {builder} builds it");
        }
        Ok(())
    }

    /// Gives each builder's name and `out`.
    pub fn run(
        &self,
        device: &Device,
        kernel: &str,
        (blocks, threads): (u32, u32),
        input: &[u64],
        len: usize,
    ) -> Result<Vec<(&'static str, Vec<u64>)>> {
        let (mut out, uploaded) = (device.zeros::<u64>(len)?, device.upload(input)?);
        let arguments = &mut [Argument::write(&mut out), Argument::read(&uploaded)];
        let launch = Launch::new(blocks, threads);
        // SAFETY: each case gives its kernel the shape and the lengths that it is written for.
        unsafe { (self.module.kernel(kernel)?).launch(device, launch, arguments)? };
        let mut results = vec![("gpu-build", out.to_vec()?)];

        if device.kind() == DeviceKind::Cuda
            && let Some(folder) = self.built.get_or_init(|| self.build_with_nvcc())
        {
            let mut program = Command::new(folder.path().join("a.out"))
                .arg(kernel)
                .args([blocks as usize, threads as usize, len].map(|it| it.to_string()))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let bytes = bytemuck::cast_slice(input);
            program.stdin.take().unwrap().write_all(bytes).unwrap();
            let output = program.wait_with_output().unwrap();
            assert!(output.status.success(), "nvcc's `{kernel}` failed");
            let words = output.stdout.as_chunks().0.iter();
            results.push(("nvcc", words.map(|it| u64::from_ne_bytes(*it)).collect()));
        }
        Ok(results)
    }

    fn build_with_nvcc(&self) -> Option<TempDir> {
        let folder = TempDir::new().unwrap();
        let kernels = self.module.kernels();
        let launches = String::from_iter(kernels.map(|it| format!("LAUNCH({}) ", it.name())));
        let source = self.source.to_owned() + &LAUNCHER.replace("LAUNCHES", &launches);
        std::fs::write(folder.path().join("main.cu"), source).unwrap();
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-arch=native", "-std=c++17", "-O3", "-w", "main.cu"]);
        let status = nvcc.current_dir(&folder).status().ok()?;
        assert!(status.success(), "nvcc refuses {}", self.module.source());
        println!("nvcc has built {} too", self.module.source());
        Some(folder)
    }
}
