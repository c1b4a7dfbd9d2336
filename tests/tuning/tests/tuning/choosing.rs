//! Which variant runs, and what its trials leave behind.

use gpu_runtime::{Device, ErrorKind, Launch, Result, null};
use std::cell::Cell;
use tuning_tests::kernels::allocating;
use tuning_tests::kernels::marks::{self as k, Variant};

cases![
    each_variant_can_be_pinned,
    trials_leave_no_trace,
    each_trial_starts_from_the_callers_data,
    a_key_is_timed_once,
    a_winner_that_does_not_suit_gives_way,
    no_variant_can_launch,
    a_failing_trial_is_reported,
    a_failing_trial_prints_nothing,
    constants_reach_every_variant,
    writes_that_cannot_be_copied_are_refused,
    a_kernel_that_allocates_is_not_timed,
    a_graph_takes_the_known_winner,
];

pub fn mark(variant: Variant) -> i32 {
    variant.BLOCK as i32 * if variant.NEGATE { -1 } else { 1 }
}

fn single() -> Launch {
    Launch::new(1, 1)
}

/// Runs a stub that writes one number.
macro_rules! result {
    ($dev:ident, $stub:expr, $launch:expr) => {{
        let mut out = $dev.zeros(1)?;
        // SAFETY: one thread writes one element.
        unsafe { $stub($dev, $launch, &mut out) }.and_then(|()| Ok(out.to_vec()?[0]))
    }};
}

fn each_variant_can_be_pinned(dev: &Device) -> Result<()> {
    assert_eq!(Variant::ALL.map(mark), [2048, -2048, 32, -32, 64, -64]);
    assert_eq!(Variant::ALL[3].to_string(), "BLOCK=32 NEGATE=true");
    assert_eq!(result!(dev, k::store_int, single())?, 2048);
    for variant in Variant::ALL {
        assert_eq!(
            result!(dev, k::store::<f32>, variant.pinned(single()))?,
            mark(variant) as f32
        );
        assert_eq!(
            result!(dev, k::width, variant.pinned(single()))?,
            variant.BLOCK as i32
        );
    }
    assert_eq!(
        result!(dev, k::only_last, single()).unwrap_err().kind(),
        ErrorKind::NoImage
    );
    assert_eq!(
        result!(dev, k::only_last, Variant::fastest((), |_| single()))?,
        -64
    );
    Ok(())
}

fn trials_leave_no_trace(dev: &Device) -> Result<()> {
    let (mut sums, base) = (dev.upload(&[1000; 2048])?, dev.upload(&[7; 2048])?);
    let launch = Variant::fastest(2048, |v| Launch::new(2048 / v.BLOCK, v.BLOCK));
    // SAFETY: each thread has an element of both.
    let text =
        dev.capture_output(|| unsafe { k::add_mark(dev, launch, &mut sums, &base, &mut null()) })?;
    assert_eq!(text, "ran\n");
    let sums = sums.to_vec()?;
    assert!([32, 64].contains(&(sums[0] - 1007).abs()), "{}", sums[0]);
    assert_eq!(sums, [sums[0]; 2048]);
    Ok(())
}

fn each_trial_starts_from_the_callers_data(dev: &Device) -> Result<()> {
    let (mut count, mut list) = (dev.upload(&[1])?, dev.upload(&[-1; 6])?);
    let launch = Variant::fastest((), |_| single());
    // SAFETY: the count is below the list's length.
    unsafe { k::append(dev, launch, &mut count, &mut list.slice_mut(3..5))? };
    assert_eq!(
        (count.to_vec()?, list.to_vec()?),
        (vec![2], vec![-1, -1, -1, -1, 12, -1])
    );
    Ok(())
}

fn a_key_is_timed_once(dev: &Device) -> Result<()> {
    let asked = Cell::new(0);
    let run = |key| -> Result<(i32, usize)> {
        let counted = |_| {
            asked.set(asked.get() + 1);
            single()
        };
        Ok((
            result!(dev, k::store_int, Variant::fastest(("once", key), counted))?,
            asked.take(),
        ))
    };
    let (winner, shapes) = run(1)?;
    assert!(shapes > Variant::ALL.len());
    assert_eq!(run(1)?, (winner, 1));
    assert!(run(2)?.1 > Variant::ALL.len());
    Ok(())
}

fn a_winner_that_does_not_suit_gives_way(dev: &Device) -> Result<()> {
    for only in Variant::ALL {
        let declined = Variant::fastest("suits", |v| (v == only).then(single));
        assert_eq!(result!(dev, k::store_int, declined)?, mark(only));
        let too_large = Variant::fastest("suits", |v| {
            Launch::new(1, if v == only { 1 } else { 5000 })
        });
        assert_eq!(result!(dev, k::store_int, too_large)?, mark(only));
    }
    assert_eq!(
        result!(
            dev,
            k::store_int,
            Variant::fastest("empty", |_| Launch::for_len(0))
        )?,
        0
    );
    Ok(())
}

fn no_variant_can_launch(dev: &Device) -> Result<()> {
    let error = result!(
        dev,
        k::store_int,
        Variant::fastest("none", |_| Launch::new(1, 5000))
    )
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
    let text = error.to_string();
    assert!(
        text.contains("5000 threads") && text.contains("BLOCK=2048 NEGATE=false"),
        "{text}"
    );
    let error = result!(dev, k::store_int, Variant::fastest("none", |_| None)).unwrap_err();
    assert!(
        error.to_string().contains("no variant was given a launch"),
        "{error}"
    );
    Ok(())
}

fn a_failing_trial_is_reported(dev: &Device) -> Result<()> {
    let mut out = dev.upload(&[5])?;
    // SAFETY: one thread writes one element.
    let error =
        unsafe { k::fails_in_one(dev, Variant::fastest((), |_| single()), &mut out) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelFailed);
    assert!(
        error.to_string().contains("BLOCK=32 NEGATE=true"),
        "{error}"
    );
    assert_eq!(out.to_vec()?, [5]);
    Ok(())
}

fn a_failing_trial_prints_nothing(dev: &Device) -> Result<()> {
    let (launch, mut out) = (
        allocating::Variant::fastest((), |_| single()),
        dev.zeros(1)?,
    );
    let text = dev.capture_output(|| {
        // SAFETY: one thread reads one element.
        assert!(unsafe { allocating::complain(dev, launch, &mut out) }.is_err());
        Ok(())
    })?;
    assert_eq!(text, "");
    Ok(())
}

fn constants_reach_every_variant(dev: &Device) -> Result<()> {
    k::scale.write(dev, &3)?;
    for variant in Variant::ALL {
        assert_eq!(
            result!(dev, k::scaled, variant.pinned(single()))?,
            3 * mark(variant)
        );
    }
    Ok(())
}

fn writes_that_cannot_be_copied_are_refused(dev: &Device) -> Result<()> {
    let out = dev.zeros::<i32>(1)?;
    let (mut pointer, fastest) = (out.device_ptr(), || Variant::fastest((), |_| single()));
    let indirect = k::Indirect { out: pointer };
    // SAFETY: the buffer outlives the wait, and one thread writes its element.
    unsafe {
        let error = k::store_int(dev, fastest(), &mut pointer).unwrap_err();
        assert!(
            error.to_string().contains("argument 1 is a raw pointer"),
            "{error}"
        );
        let error = k::through_pointer(dev, fastest(), indirect).unwrap_err();
        assert!(error.to_string().contains("holds a pointer"), "{error}");
        assert_eq!(out.to_vec()?, [0]);
        k::through_pointer(dev, Variant::ALL[2].pinned(single()), indirect)?;
    }
    dev.synchronize()?;
    assert_eq!(out.to_vec()?, [32]);
    Ok(())
}

fn a_kernel_that_allocates_is_not_timed(dev: &Device) -> Result<()> {
    let launch = allocating::Variant::fastest((), |_| single());
    let error = result!(dev, allocating::allocate, launch).unwrap_err();
    assert!(
        error.to_string().contains("would change the heap"),
        "{error}"
    );
    Ok(())
}

fn a_graph_takes_the_known_winner(dev: &Device) -> Result<()> {
    let replayed = || {
        let mut out = dev.zeros::<i32>(1)?;
        let launch = Variant::fastest("graph", |_| single());
        // SAFETY: one thread writes one element.
        let graph =
            dev.record_graph(|recorder| unsafe { k::store_int(recorder, launch, &mut out) })?;
        graph.replay(dev)?;
        Ok(out.to_vec()?[0])
    };
    assert_eq!(replayed()?, mark(Variant::ALL[0]));
    let last = Variant::ALL[5];
    result!(
        dev,
        k::store_int,
        Variant::fastest("graph", |v| (v == last).then(single))
    )?;
    assert_eq!(replayed()?, mark(last));
    Ok(())
}
