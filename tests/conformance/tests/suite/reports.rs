//! What a kernel reports about itself, and failures deep in its calls.

use conformance::kernels::{blocks, failures, minmax};
use gpu_runtime::{Device, ErrorKind, Launch, Result};

cases![an_assertion_in_a_recursive_function; once: signatures_and_resources, assembly_is_there_when_asked_for];

fn an_assertion_in_a_recursive_function(dev: &Device) -> Result<()> {
    // A stream of its own keeps the failure away from the other tests.
    let stream = dev.new_stream()?;
    let mut out = dev.zeros::<i32>(8)?;
    let mut run = |floor| {
        // SAFETY: one element for each thread.
        unsafe { failures::recursive_assert(&stream, Launch::new(1, 8), &mut out, 10, floor)? };
        stream.synchronize()
    };
    let error = run(4).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelFailed);
    let message = error.to_string();
    assert!(
        ["n >= floor", "kernels/failures.cu:4", "(3, 0, 0)"]
            .iter()
            .all(|part| message.contains(part)),
        "{message}"
    );
    run(0)?;
    assert_eq!(out.to_vec()?, [55; 8]);
    Ok(())
}

fn signatures_and_resources() -> Result<()> {
    let product = blocks::MODULE.kernel("tiled_product")?;
    assert!(
        product
            .signature()
            .contains("tiled_product(float* c, const float* a, const float* b, int n)"),
        "{}",
        product.signature()
    );
    for target in blocks::MODULE.targets().filter(|target| *target != "sim") {
        let resources = |name| {
            blocks::MODULE
                .kernel(name)
                .map(|kernel| kernel.resources(target).unwrap())
        };
        // Two tiles of 8 by 8 floats. Dynamic shared memory does not count.
        assert_eq!(
            resources("tiled_product")?.static_shared_bytes,
            512,
            "{target}"
        );
        assert_eq!(resources("tree_sum")?.static_shared_bytes, 0, "{target}");
        assert_eq!(resources("real_calls")?.static_shared_bytes, 4, "{target}");
        assert_eq!(
            resources("bounded")?.max_block_threads,
            Some(64),
            "{target}"
        );
        let product = resources("tiled_product")?;
        assert!(product.max_block_threads.is_none(), "{target}");
        // NVIDIA's are known only where ptxas ran.
        if target.starts_with("gfx") || product.registers.is_some() {
            assert!(
                matches!(
                    (product.registers, product.spill_bytes),
                    (Some(8..=128), Some(0))
                ),
                "{target}: {product:?}"
            );
        }
    }
    Ok(())
}

fn assembly_is_there_when_asked_for() -> Result<()> {
    for target in blocks::MODULE.targets() {
        assert_eq!(
            blocks::MODULE.assembly(target).is_some(),
            target.starts_with("sm"),
            "{target}"
        );
        let asked_for = minmax::MODULE.assembly(target).unwrap_or_default();
        assert!(asked_for.contains("min_f32_f32"), "{target}");
    }
    assert_eq!(blocks::MODULE.assembly("sm_10"), None);
    Ok(())
}
