//! A driver that fails, lacks functions, or runs out.

use crate::{assert_mentions, best, mixed, one_gpu, touch};
use driver_tests::{Child, isolated};
use gpu_runtime::{Device, ErrorKind, Result};
use std::collections::BTreeSet;

/// Uses every part of the runtime once.
fn tour(name: &str) -> Result<()> {
    let dev = Device::open(name)?;
    let stream = dev.new_stream()?;
    let start = stream.record_event()?;
    let (mut values, mut out) = (dev.upload(&[7; 20_000])?, stream.zeros(1)?);
    mixed(&stream, &mut out, &values)?;
    let mut pinned = dev.pinned(1)?;
    let graph = dev.record_graph(|recorder| {
        recorder.fill(&mut values.slice_mut(1..), 0x0102_0102)?;
        mixed(recorder, &mut out, &values)
    })?;
    graph.replay(&dev)?;
    stream.copy(&mut pinned, &values.slice(..1))?;
    assert_eq!(pinned.as_slice()?, [7]);
    assert_eq!(values.slice(..2).to_vec()?, [7, 0x0102_0102]);
    assert_eq!(
        stream.record_event()?.elapsed_since(&start)?.as_micros(),
        1500
    );
    dev.synchronize()?;
    dev.trim_memory()
}

#[test]
fn a_failure_at_any_call_is_an_error_and_leaks_nothing() {
    let run = |vendor: &str, call: usize| {
        let input = &format!("{vendor} {call}");
        let printed = Child {
            input,
            ..Child::default()
        }
        .run(|input| {
            let (vendor, call) = input.split_once(' ').unwrap();
            let double = one_gpu(vendor);
            double.set("failing_call", call.parse().unwrap());
            let first = tour(vendor);
            let calls = double.take_all_calls().len();
            if let Err(error) = &first {
                assert_mentions(
                    error,
                    &[vendor, "failed with DOUBLE_ERROR (999: as the test asked)"],
                );
            }
            // The devices are listed once, so a failure there is for good.
            if let Ok(dev) = Device::open(vendor) {
                tour(vendor)?;
                dev.synchronize()?;
                dev.trim_memory()?;
            }
            let [memory, streams, events, modules, graphs] = double.live_objects();
            print!(
                "{calls} {} {memory} {streams} {events} {modules} {graphs}",
                u8::from(first.is_err())
            );
            Ok(())
        });
        printed
            .stdout
            .split(' ')
            .map(|it| it.parse().unwrap())
            .collect::<Vec<usize>>()
    };
    for vendor in ["cuda", "hip"] {
        let clean = run(vendor, 0);
        let mut errors = 0;
        for call in 1..=clean[0] {
            let failed = run(vendor, call);
            errors += failed[1];
            let is_within = failed[2..]
                .iter()
                .zip(&clean[2..])
                .all(|(it, clean)| it <= clean);
            assert!(
                is_within,
                "{vendor}, call {call}: {failed:?} against {clean:?}"
            );
        }
        // The rest are in drops, or have a fallback.
        assert!(
            errors * 10 >= clean[0] * 9,
            "{errors} errors from {} calls",
            clean[0]
        );
    }
}

#[test]
fn a_missing_function_is_an_error_or_has_a_fallback() {
    let run = |vendor: &str, without: Option<&str>| {
        Child {
            input: vendor,
            without,
            ..Child::default()
        }
        .run(|vendor| {
            let double = one_gpu(vendor);
            match tour(vendor) {
                Ok(()) => print!("{}", double.take_all_calls().join("\n")),
                Err(error) => print!("{error} {}", best()?.name()),
            }
            Ok(())
        })
    };
    for vendor in ["cuda", "hip"] {
        let calls = run(vendor, None).stdout;
        let functions: BTreeSet<_> = calls
            .lines()
            .filter_map(|it| it.split(' ').next())
            .collect();
        assert!(functions.len() > 30, "{functions:?}");
        for function in functions {
            let printed = run(vendor, Some(function));
            if ["Graph", "Captur", "R0600"]
                .iter()
                .any(|it| function.contains(it))
            {
                assert_mentions(printed.stdout, &["LaunchKernel mixed"]);
            } else {
                let cause = format!("no function `{function}`, so it is too old; update it");
                assert!(printed.stdout.contains(&cause) && printed.stdout.ends_with(" cpu"));
                assert_mentions(printed.stderr, &["warning: not using", &cause]);
            }
        }
    }
}

#[test]
fn the_pool_gives_way_when_memory_runs_out() {
    isolated(|| {
        one_gpu("cuda").set("memory", 1 << 20);
        let dev = best()?;
        let kept = dev.zeros::<u8>(512 << 10)?;
        dev.zeros::<u8>(128 << 10)?;
        assert_eq!(dev.free_memory()?, 384 << 10);
        dev.zeros::<u8>(448 << 10)?;
        let error = dev.zeros::<u8>(600_000).unwrap_err();
        assert_mentions(
            error,
            &[
                "allocating on cuda:0",
                "600000 bytes asked for, 524288 bytes free",
            ],
        );
        drop(kept);
        // Over a quarter of the device, so it does not stay in the pool.
        dev.synchronize()?;
        assert_eq!(dev.free_memory()?, 1 << 20);
        dev.zeros::<u8>(600_000).map(drop)
    });
}

#[test]
fn after_a_fault_every_call_is_an_error_and_the_driver_is_left_alone() {
    for input in ["cuda", "hip"] {
        Child {
            input,
            ..Child::default()
        }
        .run(|vendor| {
            let double = one_gpu(vendor);
            let dev = best()?;
            let (stream, mut out, mut pinned) = (dev.new_stream()?, dev.zeros(1)?, dev.pinned(1)?);
            let graph = dev.record_graph(|recorder| touch(recorder, &mut out))?;
            touch(&stream, &mut out)?;
            stream.copy(&mut pinned, &out)?;
            let event = stream.record_event()?;
            double.set("faulted", 1);
            let first = out.to_vec().map(drop);
            double.take_all_calls();
            let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
            let std::task::Poll::Ready(awaited) = std::pin::pin!(stream.completion()).poll(context)
            else {
                panic!("it would never be woken");
            };
            for result in [
                first,
                awaited,
                dev.synchronize(),
                event.synchronize(),
                touch(&dev, &mut out),
                graph.replay(&stream),
                pinned.as_slice().map(drop),
                dev.zeros::<u8>(1 << 20).map(drop),
            ] {
                let error = result.unwrap_err();
                assert_eq!(
                    (error.kind(), error.driver_code()),
                    (ErrorKind::DeviceLost, Some(700))
                );
                assert_mentions(error, &[dev.name(), "`touch`", "GPU_DEVICE=sim"]);
            }
            drop((graph, event, stream, out, pinned));
            assert_eq!(double.take_all_calls(), [""; 0]);
            Ok(())
        });
    }
}

#[test]
fn a_failed_elementwise_call_shows_nothing_of_the_last_owner() {
    isolated(|| {
        let dev = Device::open("cpu")?;
        let input = dev.upload(&[-1; 8])?;
        driver_tests::kernels::scalars::MODULE.load(&dev)?;
        dev.upload(&[77; 8])?;
        let out = driver_tests::kernels::scalars::positive(&dev, &input)?;
        assert_eq!(out.to_vec().unwrap_err().kind(), ErrorKind::KernelFailed);
        assert_eq!(out.to_vec()?, [0; 8]);
        Ok(())
    });
}

#[test]
fn a_device_that_cannot_start_is_not_reported_as_absent() {
    let child = Child {
        variables: &[("GPU_DEVICE", "cuda:0")],
        ..Child::default()
    };
    child.run(|_| {
        one_gpu("cuda").set("failing_call", 1);
        for error in [Device::open("cuda:0"), best()].map(Result::unwrap_err) {
            assert_eq!(
                (error.kind(), error.driver_code()),
                (ErrorKind::Driver, Some(999))
            );
        }
        assert_eq!(Device::open("tpu").unwrap_err().kind(), ErrorKind::NoDevice);
        Ok(())
    });
}
