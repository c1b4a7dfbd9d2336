//! Compares one kernel on a device with the interpreter.

use gpu_runtime::{Argument, Device, Launch};
use random_tests::inputs::{self, Buffers, Call};
use random_tests::program::{self, ast::Kernel};
use random_tests::{interpret, kernels};
use std::error::Error;
use std::sync::OnceLock;

pub struct Case {
    pub kernel: Kernel,
    initial: Buffers,
    /// Interpreting takes longer than running, so the devices share the results.
    expected: OnceLock<Vec<(Call, Buffers)>>,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let kernel = program::generate(seed);
        Self {
            initial: Buffers::initial(&kernel),
            expected: OnceLock::new(),
            kernel,
        }
    }

    pub fn check(&self, device: &Device) -> Result<(), String> {
        let (kernel, seed) = (&self.kernel, self.kernel.seed);
        for (call, expected) in self.expected.get_or_init(|| self.interpret()) {
            self.check_call(device, *call, expected).map_err(|error| {
                format!(
                    "{error}\nin {call:?}\n\
                     To build it alone: RANDOM_KERNELS_SEED={seed} RANDOM_KERNELS_COUNT=1\n\n{kernel}"
                )
            })?;
        }
        Ok(())
    }

    fn interpret(&self) -> Vec<(Call, Buffers)> {
        let with_result = |call| {
            let mut buffers = self.initial.clone();
            interpret::run(&self.kernel, call, &mut buffers);
            (call, buffers)
        };
        inputs::calls(&self.kernel)
            .into_iter()
            .map(with_result)
            .collect()
    }

    fn check_call(
        &self,
        device: &Device,
        call: Call,
        expected: &Buffers,
    ) -> Result<(), Box<dyn Error>> {
        let input = device.upload(&self.initial.input)?;
        let mut output = device.upload(&self.initial.output)?;
        let source = device.upload(&self.initial.source)?;
        let mut target = device.upload(&self.initial.target)?;
        let target_again = target.device_ptr();
        let [n, few, base, bound] = call.scalars.each_ref().map(Argument::value);
        let arguments = [
            Argument::read(&input),
            Argument::write(&mut output),
            match call.in_place {
                true => Argument::read(&target_again),
                false => Argument::read(&source),
            },
            Argument::write(&mut target),
            n,
            few,
            base,
            bound,
        ];
        let kernel = kernels::random::MODULE.kernel(&self.kernel.name())?;
        // SAFETY: the interpreter has made the same accesses, with bounds checks, and the generator
        // allows no race. The launch borrows the buffer that `target_again` points to.
        unsafe { kernel.launch(device, Launch::new(call.blocks, call.block), arguments)? };
        compare("output", &output.to_vec()?, &expected.output)?;
        Ok(compare("target", &target.to_vec()?, &expected.target)?)
    }
}

fn compare(buffer: &str, found: &[u32], expected: &[u32]) -> Result<(), String> {
    if found == expected {
        return Ok(());
    }
    let wrong = Vec::from_iter((0..expected.len()).filter(|at| found[*at] != expected[*at]));
    let (count, at) = (wrong.len(), wrong[0]);
    Err(format!(
        "{buffer}[{at}] is {:#x} and should be {:#x}; wrong elements: {count}",
        found[at], expected[at]
    ))
}
