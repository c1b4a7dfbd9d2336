//! The language on a device, against the same code on the host.

use crate::harness::random;
use crate::{assert_mentions, failure};
use gpu_runtime::{Device, ErrorKind, Launch, Result};
use half::{bf16, f16};
use rust_tests::kernels::language as k;

#[path = "../../kernels/language/features.rs"]
mod features;

cases![
    each_feature_gives_the_hosts_result,
    generic_kernels_have_instances_and_families,
    structs_tuples_and_enums_are_parameters,
    a_product_is_fused_only_on_request,
    math_is_methods,
    halves_round_each_operation;
    once: a_stub_has_its_kernels_signature
];

fn each_feature_gives_the_hosts_result(dev: &Device) -> Result<()> {
    let floats = [f32::NAN, f32::INFINITY, -1e30, 255.5, -0.5].map(|it| it.to_bits().into());
    let seeds = [
        &random(120, |rng| rng.u64(..))[..],
        &[0, 1, u64::MAX],
        &floats,
    ]
    .concat();
    let mut out = dev.zeros(seeds.len())?;
    k::evaluate(dev, Launch::new(2, 64), &mut out, &dev.upload(&seeds)?)?;
    for (found, seed) in out.to_vec()?.into_iter().zip(seeds) {
        assert_eq!(found, features::all(seed), "for {seed}");
    }
    Ok(())
}

fn generic_kernels_have_instances_and_families(dev: &Device) -> Result<()> {
    fn scaled<T: k::ScaleElement>(dev: &Device, values: &[T], by: T) -> Result<Vec<T>> {
        let mut values = dev.upload(values)?;
        k::scale(dev, Launch::for_len(values.len()), &mut values, by)?;
        values.to_vec()
    }
    assert_eq!(scaled(dev, &[1.0, -2.5], 2.0)?, [6.0, -15.0]);
    assert_eq!(
        scaled(dev, &[f16::ONE], f16::from_f32(0.5))?,
        [f16::from_f32(1.5)]
    );

    let (rows, mut sums) = (dev.upload(&[[1, 2, 3, 4, 5], [10; 5]])?, dev.zeros(2)?);
    k::sum_of_5(dev, Launch::new(1, 40), &mut sums, &rows)?;
    assert_eq!(sums.to_vec()?, [15, 50]);
    let too_wide = k::sum_of_5(dev, Launch::new(1, 41), &mut sums, &rows);
    assert_eq!(too_wide.unwrap_err().kind(), ErrorKind::InvalidLaunch);
    k::inner::nothing(dev, Launch::new(1, 1))
}

fn structs_tuples_and_enums_are_parameters(dev: &Device) -> Result<()> {
    let step = |mode, operand| k::Step {
        is_on: true,
        operand,
        mode,
        bias: k::u8_f32 { _0: 2, _1: 1.5 },
    };
    let pair = k::u8_u64 {
        _0: 10,
        _1: 1 << 40,
    };
    let mut out = dev.upload(&[5u128])?;
    let steps = [step(k::Mode::Add, 1 << 70), step(k::Mode::Multiply, 3)];
    k::apply(dev, Launch::new(1, 1), &mut out, steps, pair)?;
    assert_eq!(
        out.to_vec()?,
        [(5 + (1 << 70) + 3) * 3 + 3 + 10 + (1 << 40)]
    );

    let steps = [step(k::Mode::Add, 0), step(k::Mode(3), 0)];
    let message = failure(dev, k::apply(dev, Launch::new(1, 1), &mut out, steps, pair));
    assert_mentions(&message, &["each enum in steps", "kernels/language.rs:"]);
    Ok(())
}

fn a_product_is_fused_only_on_request(dev: &Device) -> Result<()> {
    let (x, mut out) = (1.0 + f32::EPSILON, dev.zeros(1)?);
    k::products(dev, Launch::new(1, 1), &mut out, x, x, -(x * x))?;
    assert_eq!(out.to_vec()?, [[0.0, f32::EPSILON * f32::EPSILON]]);
    Ok(())
}

fn math_is_methods(dev: &Device) -> Result<()> {
    let x = random(50, |rng| f64::from(rng.f32() + 0.25));
    let (mut singles, mut doubles) = (dev.zeros(50)?, dev.zeros(50)?);
    k::math(
        dev,
        Launch::for_len(50),
        &mut singles,
        &mut doubles,
        &dev.upload(&x)?,
    )?;
    for ((x, singles), doubles) in x.into_iter().zip(singles.to_vec()?).zip(doubles.to_vec()?) {
        let expected = [
            x.sqrt(),
            x.exp(),
            x.ln(),
            x.sin(),
            x.cos(),
            x.powi(-3),
            x.atan2(0.5),
            x / 2.0,
        ];
        for (index, expected) in expected.into_iter().enumerate() {
            let error = |found: f64| ((found - expected) / expected).abs();
            assert!(error(singles[index].into()) < 1e-6, "{index} of {x}");
            assert!(error(doubles[index]) < 2e-15, "{index} of {x}");
        }
    }
    Ok(())
}

fn halves_round_each_operation(dev: &Device) -> Result<()> {
    let x = random(200, |rng| (rng.f32() - 0.5) * 2f32.powi(rng.i32(-4..18)));
    let mut out = dev.zeros(200)?;
    k::halves(dev, Launch::for_len(200), &mut out, &dev.upload(&x)?)?;
    macro_rules! expected {
        ($ty:ident, $x:ident) => {{
            let exact = $ty::from_f32($x).to_f64() * $ty::from_f64(0.3).to_f64() - 1.0;
            $ty::from_f32(exact as f32) / $ty::from_f32(3.0)
        }};
    }
    for (x, found) in x.into_iter().zip(out.to_vec()?) {
        assert_eq!(
            (found._0, found._1),
            (expected!(f16, x), expected!(bf16, x)),
            "for {x}"
        );
    }
    Ok(())
}

fn a_stub_has_its_kernels_signature() -> Result<()> {
    let signature = k::MODULE.kernel("scale_f16")?.signature();
    assert_eq!(signature, "scale<f16>(values: Output<f16>, by: f16)");
    Ok(())
}
