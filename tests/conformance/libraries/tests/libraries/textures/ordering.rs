//! Textures and surfaces are ordered, kept alive and recorded as buffers are.

use conformance_libraries::kernels::images::{self, Mix};
use gpu_runtime::texture::{Extent, Sampler, Surface, Texture, UntypedTexture};
use gpu_runtime::{Argument, Device, ErrorKind, Launch, Queue, Result, null};

cases![
    streams_take_turns_on_an_image,
    a_texture_follows_its_buffer_and_outlives_it,
    dropped_textures_last_until_their_work_has_run,
    a_graph_keeps_its_textures_and_copies,
    a_failure_reaches_what_is_computed_from_a_surface,
    handles_travel_in_structs_buffers_and_variables,
    a_kernel_that_is_chosen_at_run_time_takes_them,
];

pub const WIDTH: usize = 32;

pub fn row(dev: &Device, value: f32) -> Result<(Surface<f32>, Texture<f32>)> {
    let surface = Surface::upload(dev, Extent::plane(WIDTH, 1), &[value; WIDTH])?;
    let texture = surface.texture(Sampler::new())?;
    Ok((surface, texture))
}

pub fn add_one(
    queue: &dyn Queue,
    out: &mut Surface<f32>,
    texture: &dyn UntypedTexture,
) -> Result<()> {
    // SAFETY: each thread keeps to its own texel.
    unsafe { images::add_one(queue, Launch::new(1, WIDTH as u32), out, texture) }
}

fn streams_take_turns_on_an_image(dev: &Device) -> Result<()> {
    let streams = [dev.new_stream()?, dev.new_stream()?, dev.new_stream()?];
    let [(mut a, from_a), (mut b, from_b)] = [row(dev, 0.0)?, row(dev, 0.0)?];
    for turn in 0..100 {
        add_one(&streams[turn % 3], &mut b, &from_a)?;
        add_one(&streams[(turn + 1) % 3], &mut a, &from_b)?;
    }
    // A thread may also replace the texel that it has sampled.
    add_one(dev, &mut a, &from_a)?;
    assert_eq!(a.to_vec()?, [201.0; WIDTH]);
    Ok(())
}

fn a_texture_follows_its_buffer_and_outlives_it(dev: &Device) -> Result<()> {
    let (stream, mut buffer) = (dev.new_stream()?, dev.zeros::<f32>(WIDTH)?);
    let texture = Texture::over_rows(&buffer, (WIDTH, 1), WIDTH, Sampler::new())?;
    let mut out = row(dev, 0.0)?.0;
    for _ in 0..50 {
        add_one(&stream, &mut out, &texture)?;
        out.copy_to_buffer(dev, &mut buffer)?;
    }
    drop(buffer);
    let _successor = dev.upload(&[7.0f32; WIDTH])?;
    add_one(&stream, &mut out, &texture)?;
    assert_eq!(out.to_vec()?, [51.0; WIDTH]);
    Ok(())
}

fn dropped_textures_last_until_their_work_has_run(dev: &Device) -> Result<()> {
    let (stream, mut texture) = (dev.new_stream()?, None);
    for _ in 0..100 {
        let (mut surface, next) = row(dev, 0.0)?;
        add_one(&stream, &mut surface, &texture)?;
        texture = Some(next);
    }
    let mut out = row(dev, 0.0)?.0;
    add_one(dev, &mut out, &texture)?;
    assert_eq!(out.to_vec()?, [101.0; WIDTH]);
    Ok(())
}

fn a_graph_keeps_its_textures_and_copies(dev: &Device) -> Result<()> {
    let mut values = dev.zeros(WIDTH)?;
    let graph = dev.record_graph(|recorder| {
        let (mut input, texture) = row(dev, 0.0)?;
        let mut output = Surface::zeros(recorder, input.extent())?;
        input.copy_from_buffer(recorder, &values)?;
        add_one(recorder, &mut output, &texture)?;
        output.copy_to_buffer(recorder, &mut values)
    })?;
    dev.trim_memory()?;
    let _successor = row(dev, 100.0)?;
    for _ in 0..5 {
        graph.replay(&dev.new_stream()?)?;
    }
    drop(graph);
    assert_eq!(values.to_vec()?, [5.0; WIDTH]);
    Ok(())
}

fn a_failure_reaches_what_is_computed_from_a_surface(dev: &Device) -> Result<()> {
    let [(_, negative), (mut spoilt, from_spoilt), (mut out, _)] =
        [row(dev, -1.0)?, row(dev, 0.0)?, row(dev, 0.0)?];
    let stream = dev.new_stream()?;
    add_one(&stream, &mut spoilt, &negative)?;
    // On another thread, so that only the texels lead to the failure.
    let derive = || add_one(dev, &mut out, &from_spoilt).and_then(|()| out.to_vec());
    let error = std::thread::scope(|scope| scope.spawn(derive).join().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::KernelFailed);
    assert!(error.to_string().contains("value >= 0"), "{error}");

    // Or it would go to another test, once this thread has ended.
    let _ = stream.synchronize();
    spoilt.copy_from_slice(&[2.0; WIDTH])?;
    assert_eq!(spoilt.to_vec()?, [2.0; WIDTH]);
    Ok(())
}

fn handles_travel_in_structs_buffers_and_variables(dev: &Device) -> Result<()> {
    let [offsets, first, second] = [row(dev, 1000.0)?.1, row(dev, 1.0)?.1, row(dev, 2.0)?.1];
    images::offsets.write(dev, &offsets.handle())?;
    let layers = dev.upload(&[first.handle(), second.handle()])?;
    dev.default_stream()?.synchronize()?;

    let (stream, (mut base, from_base), mut out) =
        (dev.new_stream()?, row(dev, 0.0)?, row(dev, 0.0)?.0);
    for _ in 0..100 {
        add_one(dev, &mut base, &from_base)?;
    }
    let launch = |base, out| {
        let mix = Mix {
            gain: 10.0,
            base,
            out,
        };
        // SAFETY: there are two layers. Those and the offsets are written, and outlive the wait below.
        unsafe { images::mix(&stream, Launch::new(1, WIDTH as u32), mix, &layers, 2) }
    };
    from_base.lend(&stream, |base| out.lend(&stream, |out| launch(base, out)))???;
    drop((base, from_base));
    assert_eq!(out.to_vec()?, [1130.0; WIDTH]);
    Ok(())
}

fn a_kernel_that_is_chosen_at_run_time_takes_them(dev: &Device) -> Result<()> {
    let (kernel, launch) = (
        images::MODULE.kernel("add_one")?,
        Launch::new(1, WIDTH as u32),
    );
    let ((mut out, _), (_, texture)) = (row(dev, 0.0)?, row(dev, 4.0)?);
    // SAFETY: each thread keeps to its own texel.
    let run = |arguments: [Argument<'_>; 2]| unsafe { kernel.launch(dev, launch, arguments) };
    run([Argument::surface(&mut out), Argument::texture(&texture)])?;
    assert_eq!(out.to_vec()?, [5.0; WIDTH]);
    run([Argument::surface(&mut out), Argument::texture(null())])?;
    assert_eq!(out.to_vec()?, [1.0; WIDTH]);

    let swapped = run([Argument::texture(&texture), Argument::surface(&mut out)]).unwrap_err();
    assert!(
        swapped
            .to_string()
            .ends_with("`cudaSurfaceObject_t out` was given a texture"),
        "{swapped}"
    );
    let mut buffer = dev.zeros::<f32>(WIDTH)?;
    let plain = run([Argument::write(&mut buffer), Argument::texture(&texture)]).unwrap_err();
    assert!(
        plain.to_string().contains("argument 1 does not fit"),
        "{plain}"
    );
    Ok(())
}
