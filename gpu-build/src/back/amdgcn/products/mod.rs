//! Turns a warp's matrix products into the instructions that the architecture has.
//!
//! Architectures that share their optimised IR differ in those. So until now each product is a
//! marker: inline assembly with the registers of PTX's `m16n8k16`, which
//! `gpu/detail/ptx/matrix_amdgcn.h` builds every shape from. A whole warp must reach it together.

mod emitter;
#[cfg(test)]
mod fixtures;
mod guard;
mod markers;
mod mfma;
mod portable;
mod wmma;

pub(super) use markers::{define as define_markers, is_marker};

use crate::llvm::{Block, Module, Opcode, Value};
use crate::model::architectures::Architecture;
use emitter::Emitter;
use markers::{Elements, Product};
use mfma::Mfma;
use portable::Portable;
use std::collections::VecDeque;
use wmma::Wmma;

/// How many products back a chain may go on from. Each keeps eight more registers alive.
const OPEN_CHAINS: usize = 4;

/// A way to multiply. It keeps running sums in a layout of its own.
trait Multiplier {
    /// Adds A times B to the sums so far, if there are any.
    fn add(&self, emit: &Emitter<'_>, product: &Product, sums: Option<&[Value]>) -> Vec<Value>;

    /// The lane's four sums in NVIDIA's layout.
    fn deliver(&self, emit: &Emitter<'_>, sums: &[Value]) -> [Value; 4];
}

/// A product whose result may be the next one's C. Their sums then change layout only once.
struct Chain {
    elements: Elements,
    /// The C of its first product.
    start: [Value; 4],
    sums: Vec<Value>,
    result: [Value; 4],
}

/// For IR that has its schedulers. `may_flush` allows subnormal operands to count as zero.
pub(super) fn lower(module: &Module<'_>, arch: &Architecture, may_flush: bool) {
    let functions = module.definitions().into_iter();
    let mut blocks = Vec::from_iter(functions.flat_map(Value::blocks));
    blocks.retain(|block| block.instructions().into_iter().any(is_marker));
    for block in blocks {
        if let Some(mfma) = Mfma::of(arch.name, may_flush) {
            let arms = guard::split(module, block);
            expand(module, arch, arms.whole_wave, |_| &mfma);
            expand(module, arch, arms.one_warp, |_| &Portable {
                is_spare: true,
            });
        } else {
            expand(module, arch, block, |elements| {
                match Wmma::takes(arch.name, elements) {
                    true => &Wmma,
                    false => &Portable { is_spare: false },
                }
            });
        }
    }
}

/// The back end merges the exchanges of products that have an operand in common.
fn expand<'a>(
    module: &Module<'_>,
    arch: &Architecture,
    block: Block,
    choose: impl Fn(Elements) -> &'a dyn Multiplier,
) {
    let mut chains = VecDeque::<Chain>::new();
    let mut markers = block.instructions();
    markers.retain(|it| is_marker(*it));
    for marker in markers {
        let Some(product) = Product::of(marker) else {
            continue;
        };
        let (elements, multiplier) = (product.elements, choose(product.elements));
        let emit = Emitter::before(module, marker, arch.wave_size);
        let continues = |it: &Chain| it.elements == elements && it.result == product.c;
        let chain = chains.iter().position(continues);
        let chain = chain.and_then(|place| chains.remove(place));

        let sums = multiplier.add(&emit, &product, chain.as_ref().map(|it| &*it.sums));
        let start = chain.map_or(product.c, |it| it.start);
        let delivered = multiplier.deliver(&emit, &sums);
        let result = [0, 1, 2, 3].map(|it| emit.accumulate(start[it], delivered[it]));
        replace(&emit, marker, result);

        chains.truncate(OPEN_CHAINS - 1);
        chains.push_front(Chain {
            elements,
            start,
            sums,
            result,
        });
    }
}

fn replace(emit: &Emitter<'_>, marker: Value, result: [Value; 4]) {
    for user in marker.users() {
        if user.is(Opcode::LLVMExtractElement)
            && let Some(index) = user.operand(1).as_int()
            && let Some(element) = result.get(index as usize)
        {
            user.replace_with(*element);
        }
    }
    marker.replace_with(emit.vector(&result));
}
