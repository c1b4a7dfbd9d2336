//! Times GPT-2's decoding beside numpy, each on one thread.

mod model;
mod numpy;

use crate::clock::Clock;
use crate::{Failure, ROUNDS, median};
use gpu_runtime::{Buffer, Device};
use model::{Form, Model};
use numpy::Numpy;

type Run = fn(&mut Model) -> gpu_runtime::Result<Buffer<f32>>;

/// Each with its title, and its name in `decode.py`.
const CASES: [(&str, &str, Run); 8] = [
    ("A step, by `float`", "step", |it| it.step(Form::Float)),
    ("A step, by `float4`", "step", |it| it.step(Form::Float4)),
    ("A step, by `__half`", "step", |it| it.step(Form::Half)),
    ("A step, by `__half2`", "step", |it| it.step(Form::Half2)),
    ("A step, by eight halves", "step", |it| it.step(Form::Half8)),
    ("Attention, 12 layers", "attention", Model::attention_alone),
    (
        "Layer norm, 1024 x 768",
        "layer_norm",
        Model::layer_norm_alone,
    ),
    ("Softmax, 1024 x 768", "softmax", Model::softmax_alone),
];

pub fn main() -> Result<(), Failure> {
    // SAFETY: there is no other thread yet.
    let clock = unsafe { Clock::for_one_thread() };
    let (dev, mut numpy) = (Device::open("cpu")?, Numpy::start()?);
    let mut model = Model::load(dev.clone(), &mut numpy)?;
    println!("| Work | Ours, ms | numpy, ms | Ours / numpy |");
    println!("|---|--:|--:|--:|");
    for (title, name, run) in CASES {
        let (got, expected) = (run(&mut model)?.to_vec()?, numpy.ask("result", name)?);
        let largest = expected.iter().fold(0.0, |most, x| x.abs().max(most));
        let is_near = |(x, y): (&f32, &f32)| (x - y).abs() <= 1e-4 * largest;
        if got.len() != expected.len() || !got.iter().zip(&expected).all(is_near) {
            return Err(format!("wrong results: {title}").into());
        }
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let start = clock.seconds();
            run(&mut model)?;
            dev.synchronize()?;
            ours.push(clock.seconds() - start);
            theirs.extend(numpy.ask("time", name)?.into_iter().map(f64::from));
        }
        let [ours, theirs] = [ours, theirs].map(|times| median(times) * 1e3);
        println!(
            "| {title} | {ours:.2} | {theirs:.2} | {:.2} |",
            ours / theirs
        );
    }
    Ok(())
}
