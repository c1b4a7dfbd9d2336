//! Cooperative, clustered and overlapping launches, and tensor maps.

use crate::{assert_mentions, count, on_both_vendors, one_gpu, touch};
use driver_tests::kernels::{modes, probe, tuned_map};
use driver_tests::{Child, Double, Vendor, isolated};
use gpu_runtime::{Argument, Buffer, Device, DeviceKind, ErrorKind, Launch, Queue, Result, Tiling};

fn meet(queue: &dyn Queue, launch: Launch) -> Result<()> {
    // SAFETY: the kernel takes no memory.
    unsafe { modes::meet(queue, launch) }
}

fn follow(queue: &dyn Queue, launch: Launch) -> Result<()> {
    // SAFETY: the kernel takes no memory.
    unsafe { modes::follow(queue, launch) }
}

fn map(queue: &dyn Queue, values: &mut Buffer<f32>) -> Result<()> {
    let tiling = Tiling::new([2, 5, 12], [1, 4, 8]).strides([96, 16, 1]);
    let map = tiling.swizzle(64).fill_with_nan().write(values)?;
    // SAFETY: the kernel does nothing.
    unsafe { modes::mapped(queue, Launch::new(1, 1), map) }
}

#[test]
fn a_grid_that_fits_is_launched_cooperatively_and_the_room_is_asked_for_once() {
    on_both_vendors(|double, dev| {
        let most = 8 * dev.multiprocessors();
        meet(dev, Launch::new(1, 256))?;
        assert_eq!(count(&double.take_calls(), "OccupancyMaxActiveBlocks"), 1);
        meet(dev, Launch::new((most / 2, 2), 256))?;
        let [call] = &double.take_calls()[..] else {
            panic!("one call is enough")
        };
        assert_mentions(
            call,
            &[
                "LaunchCooperativeKernel meet",
                &format!("{} 2 1 256 1 1 0", most / 2),
            ],
        );

        let error = meet(dev, Launch::new(most + 1, 256)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
        assert_mentions(error, &[&format!("room for {most} blocks of 256 threads")]);
        assert_eq!(double.take_calls(), [""; 0]);
        let kernel = modes::MODULE.kernel("meet")?;
        assert_eq!(kernel.max_resident_blocks(dev, Launch::for_len(0))?, most);
        assert_eq!(
            kernel.max_resident_blocks(dev, Launch::new(1, 1024))?,
            most / 4
        );
        Ok(())
    });
}

#[test]
fn much_shared_memory_is_asked_for_before_the_room_is() {
    isolated(|| {
        let (_double, dev) = (one_gpu("cuda"), Device::open("cuda")?);
        meet(&dev, Launch::new(90, 64).shared_bytes(100_000))
    });
}

#[test]
fn hip_replays_a_cooperative_launch_without_capturing_it() {
    on_both_vendors(|double, dev| {
        let graph = dev.record_graph(|recorder| meet(recorder, Launch::new(4, 64)))?;
        double.take_calls();
        graph.replay(dev)?;
        let calls = double.take_calls();
        let is_hip = dev.kind() == DeviceKind::Hip;
        assert_eq!(count(&calls, "LaunchCooperativeKernel"), is_hip.into());
        assert_eq!(count(&calls, "GraphLaunch"), (!is_hip).into());

        // SAFETY: the double keeps the stream until the process ends.
        let foreign = unsafe { dev.adopt_stream(double.create_stream())? };
        meet(&foreign, Launch::new(4, 64))?;
        double.set_capturing(&foreign, true);
        let captured = meet(&foreign, Launch::new(4, 64));
        double.set_capturing(&foreign, false);
        match captured {
            Err(error) if is_hip => assert_mentions(error, &["cannot capture"]),
            other => assert!(other.is_ok() && !is_hip),
        }
        Ok(())
    });
}

#[test]
fn attributes_reach_the_driver() {
    isolated(|| {
        let (double, dev) = (one_gpu("cuda"), Device::open("cuda")?);
        let last_call =
            |launched: Result<()>| launched.map(|()| double.take_calls().pop().unwrap());
        let launch = Launch::new((24, 2), 64);
        for (launched, expected) in [
            (
                last_call(follow(&dev, launch.cluster((3, 2))))?,
                "Ex cluster 3 2 1 follow",
            ),
            (
                last_call(follow(&dev, launch.cluster(12)))?,
                "Ex cluster 12 1 1 follow",
            ),
            (
                last_call(follow(&dev, launch.overlap_previous()))?,
                "Ex overlapping follow",
            ),
            (
                last_call(meet(&dev, launch.cluster(2)))?,
                "Ex cluster 2 1 1 cooperative meet",
            ),
        ] {
            assert_mentions(
                launched,
                &[&format!("cuLaunchKernel{expected} on 0 24 2 1 64 1 1 0")],
            );
        }
        let error = follow(&dev, launch.cluster((8, 2))).unwrap_err();
        assert_mentions(error, &["no room for a cluster of 16 blocks of 64 threads"]);
        Ok(())
    });
}

#[test]
fn a_launch_overlaps_only_where_that_is_safe() {
    for input in ["sm_90 13000", "sm_90 12020", "sm_86 13000"] {
        Child {
            input,
            ..Child::default()
        }
        .run(|input| {
            let (target, version) = input.split_once(' ').unwrap();
            let double = Double::new(Vendor::Cuda, &[target]);
            double.set("version", version.parse().unwrap());
            let (dev, launch) = (Device::open("cuda")?, Launch::new(1, 1).overlap_previous());
            follow(&dev, launch)?;
            let overlaps = usize::from(input == "sm_90 13000");
            assert_eq!(count(&double.take_calls(), "overlapping"), overlaps);
            follow(&dev, launch.cooperative())?;
            // SAFETY: the one buffer holds an element.
            unsafe {
                modes::follow_and_check(&dev, launch, 1)?;
                probe::touch(&dev, launch, &mut dev.zeros(1)?)?;
            }
            let calls = double.take_calls();
            assert_eq!(
                (count(&calls, "Launch"), count(&calls, "overlapping")),
                (3, 0)
            );
            Ok(())
        });
    }
}

#[test]
fn a_tensor_map_reaches_the_kernel_and_orders_its_buffer() {
    on_both_vendors(|double, dev| {
        let (first, second) = (dev.new_stream()?, dev.new_stream()?);
        let mut values = first.zeros(192)?;
        let is_cuda = dev.kind() == DeviceKind::Cuda;
        let word = if is_cuda {
            values.device_ptr().address()
        } else {
            0
        };
        let words = format!("{:016x}", word.swap_bytes()).repeat(16);
        double.log_arguments(&[128]);
        map(&second, &mut values)?;
        let calls = double.take_calls();
        let encoded = "cuTensorMapEncodeTiled type 7 swizzle 2 fill 1 8/12 4/5@64 1/2@384";
        assert_eq!(count(&calls, encoded), is_cuda.into(), "{calls:?}");
        assert_eq!(
            (count(&calls, "StreamWaitEvent"), count(&calls, &words)),
            (1, 1)
        );

        let argument = Argument::tensor_map(Tiling::new([192], [64]).read(&values)?);
        // SAFETY: the kernel does nothing.
        unsafe { (modes::MODULE.kernel("mapped")?).launch(&first, Launch::new(1, 1), [argument])? };
        let calls = double.take_calls();
        assert_eq!(
            (count(&calls, "StreamWaitEvent"), count(&calls, &words)),
            (1, 1)
        );

        let elsewhere = map(dev, &mut Device::open("cpu")?.zeros(192)?).unwrap_err();
        assert_mentions(elsewhere, &["the buffer is on cpu"]);
        Ok(())
    });
}

/// A map holds its buffer's address, so a trial could not be given a copy.
#[test]
fn no_trial_writes_through_a_tensor_map() {
    on_both_vendors(|double, dev| {
        let (mut values, launch) = (dev.zeros::<f32>(64)?, Launch::new(1, 1));
        let map = Tiling::new([64], [64]).write(&mut values)?;
        let fastest = tuned_map::Variant::fastest((), |_| Some(launch));
        // SAFETY: the kernel does nothing.
        let error = unsafe { tuned_map::store(dev, fastest, map) }.unwrap_err();
        assert_mentions(error, &["a tensor map", "pin a variant"]);
        assert_eq!(count(&double.take_calls(), "Launch"), 0);
        Ok(())
    });
}

/// Makes one launch that needs the function of this name.
fn launch_needing(function: &str, dev: &Device) -> Result<()> {
    let launch = Launch::new(4, 64);
    match function {
        "cuTensorMapEncodeTiled" => map(dev, &mut dev.zeros(192)?),
        "cuLaunchKernelEx" | "cuOccupancyMaxActiveClusters" => follow(dev, launch.cluster(2)),
        _ => meet(dev, launch),
    }
}

const FUNCTIONS: [&str; 7] = [
    "cuLaunchCooperativeKernel",
    "cuLaunchKernelEx",
    "cuOccupancyMaxActiveBlocksPerMultiprocessor",
    "cuOccupancyMaxActiveClusters",
    "cuTensorMapEncodeTiled",
    "hipModuleLaunchCooperativeKernel",
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor",
];

fn device_with(function: &str) -> Result<(Double, Device)> {
    let vendor = if function.starts_with("cu") {
        "cuda"
    } else {
        "hip"
    };
    Ok((one_gpu(vendor), Device::open(vendor)?))
}

#[test]
fn an_old_driver_costs_only_the_launches_that_need_what_it_lacks() {
    for input in FUNCTIONS {
        Child {
            input,
            without: Some(input),
            ..Child::default()
        }
        .run(|function| {
            let (_double, dev) = device_with(function)?;
            let error = launch_needing(function, &dev).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Driver);
            assert_mentions(error, &[&format!("no function `{function}`"), "update"]);
            follow(&dev, Launch::new(1, 1))?;
            touch(&dev, &mut dev.zeros(1)?)
        });
    }
}

#[test]
fn a_failure_of_each_function_is_an_error_and_is_not_remembered() {
    for input in FUNCTIONS {
        Child {
            input,
            ..Child::default()
        }
        .run(|function| {
            let (double, dev) = device_with(function)?;
            modes::MODULE.load(&dev)?;
            dev.zeros::<f32>(192)?;
            // Each try lets one more call succeed, until the function is the one to fail.
            let fails_there = |calls| {
                modes::MODULE
                    .kernel("meet")?
                    .max_resident_blocks(&dev, Launch::new(1, 32))?;
                modes::MODULE
                    .kernel("follow")?
                    .max_resident_blocks(&dev, Launch::new(1, 32))?;
                double.fail_call_after(calls);
                let error = launch_needing(function, &dev).expect_err("it was never called");
                Result::Ok(
                    error
                        .to_string()
                        .contains(&format!("{function} failed with DOUBLE_ERROR")),
                )
            };
            let mut calls = 0;
            while !fails_there(calls)? {
                calls += 1;
            }
            launch_needing(function, &dev)?;
            dev.synchronize()
        });
    }
}
