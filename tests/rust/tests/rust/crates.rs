//! A module that is a crate, with glam and sha2 as they are published.

use crate::harness::random;
use gpu_runtime::{Device, Launch, Result};
use physics::Particle;
use physics::glam::{Quat, Vec3};
use rust_tests::kernels::physics as k;

cases![
    a_struct_and_its_method_serve_both_sides,
    sha2_gives_the_standards_digests
];

fn a_struct_and_its_method_serve_both_sides(dev: &Device) -> Result<()> {
    let mut particles = random(100, |rng| {
        let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 6.0 - 3.0;
        Particle {
            spin: Quat::from_scaled_axis(vector()),
            position: vector(),
            mass: rng.f32() + 0.5,
        }
    });
    let mut on_device = dev.upload(&particles)?;
    let force = k::glam::f32::vec3::Vec3 {
        x: 0.5,
        y: -1.0,
        z: 0.25,
    };
    k::advance(dev, Launch::for_len(100), &mut on_device, force)?;
    particles
        .iter_mut()
        .for_each(|it| it.advance(Vec3::new(0.5, -1.0, 0.25)));
    // Nothing is fused, and `libm` is the same code on both sides, so every bit agrees.
    assert_eq!(on_device.to_vec()?, particles);
    Ok(())
}

fn sha2_gives_the_standards_digests(dev: &Device) -> Result<()> {
    let message = b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    let mut digests = dev.zeros::<[u8; 32]>(message.len() + 1)?;
    k::hash_prefixes(
        dev,
        Launch::for_len(digests.len()),
        &mut digests,
        &dev.upload(message)?,
    )?;
    let digests = digests.to_vec()?;
    let hex = |len: usize| String::from_iter(digests[len].map(|byte| format!("{byte:02x}")));
    // The examples of FIPS 180, and the digest of nothing.
    assert_eq!(
        hex(0),
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    );
    assert_eq!(
        hex(3),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(
        hex(56),
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"
    );
    Ok(())
}
