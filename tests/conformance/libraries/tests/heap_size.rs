//! The heap's size, and what happens when it is full. That takes a process with no other kernels.

use conformance_libraries::kernels::{allocating, freeing};
use gpu_runtime::{Buffer, Device, DeviceKind, ErrorKind, Launch, Result};

/// The least that NVIDIA's driver gives.
const HEAP_BYTES: u64 = 4 << 20;

/// Has so many threads allocate `size` bytes each. Gives their addresses, and how many got one.
fn take(device: &Device, threads: u32, size: u64) -> Result<(Buffer<u64>, u64)> {
    let mut addresses = device.zeros(threads as usize)?;
    let size_buffer = device.upload(&[size])?;
    // SAFETY: there is an element for each thread.
    unsafe { allocating::take(device, launch(&addresses), &mut addresses, &size_buffer)? };
    let mut starts = addresses.to_vec()?;
    starts.retain(|it| *it != 0);
    starts.sort();
    assert!(starts.windows(2).all(|pair| pair[0] + size <= pair[1]));
    Ok((addresses, starts.len() as u64))
}

fn launch(addresses: &Buffer<u64>) -> Launch {
    let threads = addresses.len() as u32;
    Launch::new(threads.div_ceil(64), threads.min(64))
}

fn give_back(device: &Device, addresses: Buffer<u64>) -> Result<()> {
    // SAFETY: each is null or a live allocation, and there is one for each thread.
    unsafe { freeing::give_back(device, launch(&addresses), &addresses) }
}

fn check(device: &Device) -> Result<()> {
    assert_eq!(device.heap_size()?, 8 << 20);
    let error = device.set_heap_size(usize::MAX).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::OutOfMemory { .. }));
    device.set_heap_size(HEAP_BYTES as usize)?;
    assert_eq!(device.heap_size()? as u64, HEAP_BYTES);

    // The driver keeps its books inside the heap.
    let is_drivers = device.kind() == DeviceKind::Cuda;
    for (threads, size) in [(6400, 1024), (128, 65536), (3, HEAP_BYTES / 2)] {
        let (addresses, count) = take(device, threads, size)?;
        let least = if is_drivers {
            1
        } else {
            HEAP_BYTES / size * 9 / 10
        };
        assert!(
            (least..=HEAP_BYTES / size).contains(&count),
            "{count} of {size}"
        );
        if size == 1024 {
            let mut objects = device.zeros(2048)?;
            // SAFETY: there is an element for each thread.
            unsafe { allocating::construct(device, launch(&objects), &mut objects, &addresses)? };
            assert!(objects.to_vec()?.contains(&0));
            give_back(device, objects)?;
        }
        give_back(device, addresses)?;
    }
    // Nothing is lost, and what is free is one piece. Ten rounds outlast the simulator's quarantine.
    for _ in 0..if is_drivers { 0 } else { 10 } {
        assert_eq!(take(device, 1, HEAP_BYTES + 1)?.1, 0);
        let (whole, count) = take(device, 1, HEAP_BYTES)?;
        assert_eq!((count, take(device, 64, 1)?.1), (1, 0));
        give_back(device, whole)?;
    }

    device.synchronize()?;
    device.set_heap_size(HEAP_BYTES as usize)?;
    let error = device.set_heap_size(16 << 20).unwrap_err().to_string();
    assert!(error.contains("is in use already"), "{error}");
    Ok(())
}

#[test]
fn a_full_heap_gives_null_until_something_is_freed() -> Result<()> {
    let mut devices = Device::all();
    devices.push(Device::open("sim")?);
    let is_built = |device: &Device| {
        let family = |target: &str| target.chars().take(2).collect::<String>();
        (allocating::MODULE.targets()).any(|it| family(it) == family(device.target()))
    };
    devices.retain(is_built);
    assert!(!devices.is_empty());
    for device in devices {
        println!("on {device}");
        check(&device)?;
    }
    Ok(())
}
