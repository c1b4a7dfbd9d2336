//! Seeded random programs over 8 threads and 4 streams, against a serial model.
//!
//! The threads share their buffers. A lock around each gives the order that the model follows, and
//! nothing but the runtime's own tracking makes the streams keep to it.

use conformance::kernels::runtime as k;
use fastrand::Rng;
use gpu_runtime::{Buffer, Device, Launch, Result, Stream};
use std::sync::Mutex;
use std::thread;

cases![random_programs];

const THREADS: u64 = 8;
const STREAMS: usize = 4;
const BUFFERS: usize = 12;

struct Modelled {
    buffer: Buffer<u32>,
    model: Vec<u32>,
}

impl Modelled {
    fn new(stream: &Stream, len: usize, rng: &mut Rng) -> Result<Self> {
        let first = rng.u32(..);
        let model: Vec<_> = (0..len as u32).map(|i| first.wrapping_add(i)).collect();
        let buffer = stream.upload(&model)?;
        Ok(Self { buffer, model })
    }

    fn check(&self) -> Result<()> {
        assert!(self.buffer.to_vec()? == self.model);
        Ok(())
    }
}

fn model_mix(y: &mut [u32], x: &[u32], salt: u32) {
    for (y, x) in y.iter_mut().zip(x) {
        *y = y.wrapping_mul(3).wrapping_add(*x).wrapping_add(salt);
    }
}

fn step(streams: &[Stream], y: &mut Modelled, x: &Modelled, rng: &mut Rng) -> Result<()> {
    let [stream, other] = [(); 2].map(|()| &streams[rng.usize(..STREAMS)]);
    let (dev, len, salt) = (stream.device(), y.model.len(), rng.u32(..));
    let part = rng.usize(..len / 2)..len - rng.usize(..len / 2);
    let (mut target, source) = (
        y.buffer.slice_mut(part.clone()),
        x.buffer.slice(part.clone()),
    );
    let (model, model_source) = (&mut y.model[part.clone()], &x.model[part.clone()]);
    let (launch, n) = (Launch::for_len(part.len()), part.len() as i32);
    match rng.u32(..100) {
        0..40 => {
            // SAFETY: both views hold `n` elements.
            unsafe { k::mix(stream, launch, &mut target, &source, salt, n)? };
            model_mix(model, model_source, salt);
        }
        40..50 => {
            // Dropped while it is in use, on a stream that did not allocate it.
            let mut temporary = other.zeros(part.len())?;
            other.copy(&mut temporary, &source)?;
            // SAFETY: both hold `n` elements.
            unsafe { k::mix(stream, launch, &mut target, &temporary, salt, n)? };
            model_mix(model, model_source, salt);
        }
        50..56 => {
            // SAFETY: both views hold `n` elements.
            let graph = dev
                .record_graph(|it| unsafe { k::mix(it, launch, &mut target, &source, salt, n) })?;
            for stream in [stream, other] {
                graph.replay(stream)?;
                model_mix(model, model_source, salt);
            }
        }
        56..66 => {
            stream.copy(&mut target, &source)?;
            model.copy_from_slice(model_source);
        }
        66..72 => {
            let mut pinned = dev.pinned(part.len())?;
            other.copy(&mut pinned, &source)?;
            stream.copy(&mut target, &pinned)?;
            model.copy_from_slice(model_source);
            assert!(rng.bool() || pinned.as_slice()? == model_source);
        }
        72..78 => {
            stream.fill(&mut target, salt)?;
            model.fill(salt);
        }
        78..84 => {
            stream.write(&mut target, model_source)?;
            model.copy_from_slice(model_source);
        }
        84..88 => {
            y.check()?;
            *y = Modelled::new(stream, len, rng)?;
        }
        88..96 => x.check()?,
        96..98 => stream.wait_event(&other.record_event()?)?,
        98 => stream.synchronize()?,
        _ => dev.trim_memory()?,
    }
    Ok(())
}

fn run(dev: &Device, seed: u64, len: usize, steps: usize) -> Result<()> {
    let mut streams = vec![dev.default_stream()?.clone()];
    for _ in 1..STREAMS {
        streams.push(dev.new_stream()?);
    }
    let mut rng = Rng::with_seed(seed);
    let buffers = (0..BUFFERS).map(|_| Modelled::new(&streams[0], len, &mut rng).map(Mutex::new));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let program = |mut rng: Rng| {
        (0..steps).try_for_each(|_| {
            let high = rng.usize(1..BUFFERS);
            let [mut a, mut b] = [rng.usize(..high), high].map(|it| buffers[it].lock().unwrap());
            match rng.bool() {
                true => step(&streams, &mut a, &b, &mut rng),
                false => step(&streams, &mut b, &a, &mut rng),
            }
        })
    };
    thread::scope(|scope| {
        let rngs = (0..THREADS).map(|_| rng.fork());
        let threads: Vec<_> = rngs.map(|rng| scope.spawn(|| program(rng))).collect();
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })?;
    buffers.iter().try_for_each(|it| it.lock().unwrap().check())
}

fn random_programs(dev: &Device) -> Result<()> {
    match dev.kind() {
        gpu_runtime::DeviceKind::Sim => run(dev, 0, 64, 100),
        _ if dev.is_cpu() => (0..4).try_for_each(|seed| run(dev, seed, 128, 400)),
        // The longer buffers' uploads are staged.
        _ => [128, 4096, 40_000]
            .into_iter()
            .try_for_each(|len| run(dev, len as u64, len, 400)),
    }
}
