//! What textures and surfaces ask of the drivers, and when they let go.

use crate::{assert_mentions, count, on_both_vendors, one_gpu};
use driver_tests::kernels::sampled;
use driver_tests::{Child, Double, isolated};
use gpu_runtime::texture::{AddressMode, Extent, Filter, Sampler, Surface, Texture};
use gpu_runtime::{Device, ErrorKind, Launch, Queue, Result};

fn blit<T>(queue: &dyn Queue, out: &mut Surface<T>, texture: &Texture<T>) -> Result<()> {
    // SAFETY: the doubles run no kernel.
    unsafe { sampled::blit(queue, Launch::new(1, 1), out, texture) }
}

/// Makes each of the new calls.
fn tour(dev: &Device) -> Result<()> {
    let mut values = dev.upload(&[1, 2, 3, 4, 5, 6, 7, 8])?;
    let mut mipmap = Surface::upload(dev, Extent::plane(2, 2).with_levels(2), &[9; 4])?;
    let mut line = Surface::zeros(dev, Extent::line(8))?;
    let sampler = Sampler::new().normalized_coordinates();
    blit(dev, &mut line, &mipmap.texture(sampler)?)?;
    blit(
        dev,
        &mut line,
        &Texture::over_rows(&values, (3, 1), 8, sampler)?,
    )?;
    let graph = dev.record_graph(|recorder| {
        blit(
            recorder,
            &mut line,
            &Texture::over_buffer(&values, Sampler::new())?,
        )?;
        line.copy_from_buffer(recorder, &values)?;
        (mipmap.level(1)?).copy_to_buffer(recorder, &mut values.slice_mut(..1))
    })?;
    graph.replay(dev)?;
    assert_eq!(line.to_vec()?, [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(values.slice(..2).to_vec()?, [0, 2]);
    Ok(())
}

/// Allocations and arrays, and then textures and surfaces.
fn left_over(double: &Double, dev: &Device) -> Result<[i64; 2]> {
    dev.synchronize()?;
    dev.trim_memory()?;
    Ok([double.live_objects()[0], double.live_image_objects()])
}

#[test]
fn a_failure_at_any_call_is_an_error_and_leaks_nothing() {
    on_both_vendors(|double, dev| {
        tour(dev)?;
        let clean = left_over(double, dev)?;
        assert_eq!(clean[1], 0);
        double.take_all_calls();
        tour(dev)?;
        let (calls, mut errors) = (double.take_all_calls().len() as i64, 0);
        for call in 0..calls {
            assert_eq!(left_over(double, dev)?, clean, "before failing call {call}");
            double.fail_call_after(call);
            if let Err(error) = tour(dev) {
                assert_mentions(error, &[dev.name(), "failed with DOUBLE_ERROR"]);
                errors += 1;
            }
            double.set("failing_call", 0);
        }
        // The rest are in releases.
        assert!(
            errors * 10 >= calls * 8,
            "{errors} errors from {calls} calls"
        );
        Ok(())
    });
}

#[test]
fn the_driver_hears_the_shape_and_the_sampler_and_the_kernel_gets_the_handles() {
    isolated(|| {
        let (double, dev) = (one_gpu("cuda"), Device::open("cuda")?);
        let mut cubes = Surface::<u8>::zeros(&dev, Extent::cube(4).with_layers(2))?;
        let lines = Surface::<u8>::zeros(&dev, Extent::line(5).with_layers(3))?;
        let sampler = Sampler::new().filter(Filter::Linear).normalized_reads();
        let texture = lines.texture(sampler.address_mode(AddressMode::Border))?;
        lines.texture(
            Sampler::new()
                .normalized_coordinates()
                .address_mode(AddressMode::Mirror),
        )?;
        double.log_arguments(&[8, 8]);
        blit(&dev, &mut cubes, &texture)?;
        let handles = [cubes.handle().to_bits(), texture.handle().to_bits()].map(u64::swap_bytes);
        let launch = format!("{:016x} {:016x}", handles[0], handles[1]);
        assert_mentions(
            double.take_calls().join("\n"),
            &[
                "cuArray3DCreate_v2 4 4 12 7\n",
                "cuArray3DCreate_v2 5 0 3 3\n",
                "cuTexObjectCreate mode 3 filter 1 flags 0\n",
                "cuTexObjectCreate mode 2 filter 0 flags 3\n",
                &launch,
            ],
        );
        Ok(())
    });
}

#[test]
fn a_drop_calls_nothing_and_the_release_waits_for_the_work() {
    isolated(|| {
        let (double, dev) = (one_gpu("cuda"), Device::open("cuda")?);
        let (stream, line) = (dev.new_stream()?, Extent::line(8));
        let mut surface = Surface::<i32>::zeros(&dev, line)?;
        let texture = surface.texture(Sampler::new())?;
        blit(&stream, &mut surface, &texture)?;
        double.set("busy", 1);
        double.take_all_calls();
        drop((surface, texture));
        assert_eq!(double.take_all_calls(), [""; 0]);

        let _other = Surface::<i32>::zeros(&dev, line)?;
        dev.default_stream()?.synchronize()?;
        assert_eq!(double.live_image_objects(), 3);
        stream.synchronize()?;
        assert_eq!(double.live_image_objects(), 1);
        assert_eq!(count(&double.take_calls(), "cuArrayDestroy"), 1);
        Ok(())
    });
}

#[test]
fn dropped_images_and_buffers_make_room_for_each_other() {
    on_both_vendors(|double, dev| {
        double.set("memory", 5 << 20);
        double.set("busy", 1);
        for _ in 0..5 {
            Surface::<u8>::zeros(dev, Extent::plane(2048, 1024))?;
            Surface::<u8>::zeros(dev, Extent::plane(2048, 1024))?;
            dev.zeros::<u8>(4 << 20)?;
        }
        let error = Surface::<u16>::zeros(dev, Extent::plane(2048, 2048)).unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::OutOfMemory { requested, .. } if requested == 8 << 20)
        );
        Ok(())
    });
}

#[test]
fn a_driver_without_the_functions_loses_only_textures() {
    let child = Child {
        without: Some("cuSurfObjectCreate"),
        ..Child::default()
    };
    child.run(|_| {
        let (_double, dev) = (one_gpu("cuda"), Device::open("cuda")?);
        assert_eq!(dev.upload(&[7])?.to_vec()?, [7]);
        assert_mentions(
            tour(&dev).unwrap_err(),
            &["making a surface", "no function `cuSurfObjectCreate`"],
        );
        Ok(())
    });
}
