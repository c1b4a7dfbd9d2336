//! GPT-2's smallest model, with random weights, and the launches of one step.

use super::numpy::Numpy;
use crate::Failure;
use crate::kernels::decode;
use gpu_runtime::half::{f16, vec::HalfFloatVecExt};
use gpu_runtime::{Buffer, Device, DeviceRead, Launch, Result, null};

const LAYERS: usize = 12;
const WIDTH: usize = 768;
const HEADS: u32 = 12;
const TOKENS: i32 = 512;

/// How a lane of the matrix-vector product reads its weights.
#[derive(Clone, Copy)]
pub enum Form {
    Float,
    Float4,
    Half,
    Half2,
    Half8,
}

struct Matrix {
    floats: Buffer<f32>,
    halves: Buffer<f16>,
    bias: Option<Buffer<f32>>,
}

struct Layer {
    /// Before attention, and after it.
    norms: [Buffer<f32>; 2],
    qkv: Matrix,
    mix: Matrix,
    up: Matrix,
    down: Matrix,
    keys: Buffer<f32>,
    values: Buffer<f32>,
}

pub struct Model {
    dev: Device,
    layers: Vec<Layer>,
    norm: Buffer<f32>,
    words: Matrix,
    /// The input of a step, and those of the kernels that are also timed alone.
    x: Vec<f32>,
    rows: Buffer<f32>,
    qkv: Buffer<f32>,
}

impl Model {
    pub fn load(dev: Device, numpy: &mut Numpy) -> Result<Self, Failure> {
        let mut loader = Loader { dev: &dev, numpy };
        let layers = (0..LAYERS).map(|layer| loader.layer(layer));
        Ok(Self {
            layers: layers.collect::<Result<_, _>>()?,
            norm: loader.array("norm")?,
            words: loader.matrix("words", None)?,
            rows: loader.array("rows")?,
            qkv: loader.array("qkv")?,
            x: numpy.ask("array", "x")?,
            dev,
        })
    }

    /// The probability of each word.
    pub fn step(&mut self, form: Form) -> Result<Buffer<f32>> {
        let dev = &self.dev;
        let mut x = dev.upload(&self.x)?;
        for layer in &mut self.layers {
            let normal = layer_norm(dev, &x, &layer.norms[0])?;
            let qkv = layer.qkv.times(dev, form, &normal)?;
            let heads = layer.attend(dev, &qkv)?;
            add(dev, &mut x, &layer.mix.times(dev, form, &heads)?)?;
            let normal = layer_norm(dev, &x, &layer.norms[1])?;
            let mut hidden = layer.up.times(dev, form, &normal)?;
            let len = hidden.len();
            // SAFETY: it keeps within `len`.
            unsafe { decode::gelu(dev, threads(len), &mut hidden, len as i32)? };
            add(dev, &mut x, &layer.down.times(dev, form, &hidden)?)?;
        }
        let normal = layer_norm(dev, &x, &self.norm)?;
        let logits = self.words.times(dev, form, &normal)?;
        softmax(dev, &logits, logits.len())
    }

    pub fn layer_norm_alone(&mut self) -> Result<Buffer<f32>> {
        layer_norm(&self.dev, &self.rows, &self.norm)
    }

    pub fn softmax_alone(&mut self) -> Result<Buffer<f32>> {
        softmax(&self.dev, &self.rows, WIDTH)
    }

    /// Runs every layer's, and gives the last result.
    pub fn attention_alone(&mut self) -> Result<Buffer<f32>> {
        let start = self.dev.zeros(0)?;
        (self.layers.iter_mut()).try_fold(start, |_, layer| layer.attend(&self.dev, &self.qkv))
    }
}

impl Layer {
    fn attend(&mut self, dev: &Device, qkv: &Buffer<f32>) -> Result<Buffer<f32>> {
        let (mut out, launch) = (dev.zeros(WIDTH)?, Launch::new(HEADS, 256));
        let (keys, values) = (&mut self.keys, &mut self.values);
        // SAFETY: the caches have this many heads and tokens.
        unsafe { decode::attention(dev, launch, &mut out, qkv, keys, values, TOKENS)? };
        Ok(out)
    }
}

impl Matrix {
    fn times(&self, dev: &Device, form: Form, x: &Buffer<f32>) -> Result<Buffer<f32>> {
        let (rows, columns) = (self.floats.len() / x.len(), x.len() as i32);
        let (mut out, launch) = (dev.zeros(rows)?, threads(32 * rows));
        let bias: &dyn DeviceRead<f32> = match &self.bias {
            Some(bias) => bias,
            None => &null(),
        };
        macro_rules! run {
            ($kernel:ident, $weights:expr) => {
                // SAFETY: the matrix has this shape, and each width is a multiple of 256.
                unsafe {
                    decode::$kernel(
                        dev,
                        launch,
                        &mut out,
                        $weights,
                        x,
                        bias,
                        rows as i32,
                        columns,
                    )?
                }
            };
        }
        match form {
            Form::Float => run!(matvec_float, &self.floats),
            Form::Float4 => run!(matvec_float4, &self.floats),
            Form::Half => run!(matvec_half, &self.halves),
            Form::Half2 => run!(matvec_half2, &self.halves),
            Form::Half8 => run!(matvec_half8, &self.halves),
        }
        Ok(out)
    }
}

fn threads(count: usize) -> Launch {
    Launch::new(count.div_ceil(256) as u32, 256)
}

fn add(dev: &Device, x: &mut Buffer<f32>, y: &Buffer<f32>) -> Result<()> {
    // SAFETY: both have this length.
    unsafe { decode::add(dev, threads(WIDTH), x, y, WIDTH as i32) }
}

fn layer_norm(dev: &Device, x: &Buffer<f32>, affine: &Buffer<f32>) -> Result<Buffer<f32>> {
    let (mut out, rows) = (dev.zeros(x.len())?, x.len() / WIDTH);
    let launch = Launch::new(rows.div_ceil(4) as u32, (32, 4));
    // SAFETY: both have this shape, and `affine` has two rows.
    unsafe { decode::layer_norm(dev, launch, &mut out, x, affine, rows as i32, WIDTH as i32)? };
    Ok(out)
}

fn softmax(dev: &Device, x: &Buffer<f32>, columns: usize) -> Result<Buffer<f32>> {
    let mut out = dev.zeros(x.len())?;
    let launch = Launch::new((x.len() / columns) as u32, 256);
    // SAFETY: both have a row for each block.
    unsafe { decode::softmax(dev, launch, &mut out, x, columns as i32)? };
    Ok(out)
}

struct Loader<'a> {
    dev: &'a Device,
    numpy: &'a mut Numpy,
}

impl Loader<'_> {
    fn array(&mut self, name: &str) -> Result<Buffer<f32>, Failure> {
        Ok(self.dev.upload(&self.numpy.ask("array", name)?)?)
    }

    fn matrix(&mut self, name: &str, bias: Option<&str>) -> Result<Matrix, Failure> {
        let weights = self.numpy.ask("array", name)?;
        Ok(Matrix {
            floats: self.dev.upload(&weights)?,
            halves: self.dev.upload(&Vec::from_f32_slice(&weights))?,
            bias: bias.map(|name| self.array(name)).transpose()?,
        })
    }

    fn layer(&mut self, layer: usize) -> Result<Layer, Failure> {
        let own = |name: &str| format!("{name}.{layer}");
        let mut matrix = |name| self.matrix(&own(name), Some(&own(&format!("{name}_bias"))));
        Ok(Layer {
            qkv: matrix("qkv")?,
            mix: matrix("mix")?,
            up: matrix("up")?,
            down: matrix("down")?,
            norms: [self.array(&own("norm1"))?, self.array(&own("norm2"))?],
            keys: self.array(&own("keys"))?,
            values: self.array(&own("values"))?,
        })
    }
}
