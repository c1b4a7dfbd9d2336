//! `define!` reads the values of `tune`.

use gpu_runtime::{Device, Launch, Result};
use rust_tests::kernels::tuned::{Variant, raise};

cases![each_variant_has_its_own_constant];

fn each_variant_has_its_own_constant(dev: &Device) -> Result<()> {
    let mut found = Vec::new();
    for variant in Variant::ALL {
        let mut matrix = dev.zeros(8 * 3)?;
        let launch = Launch::new(1, (3, 8 / variant.HEIGHT));
        raise(dev, variant.pinned(launch), &mut matrix, 3)?;
        found.push(matrix.to_vec()?);
    }
    assert_eq!(found, [[2; 24], [4; 24]]);
    Ok(())
}
