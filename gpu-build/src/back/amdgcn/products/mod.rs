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
use emitter::{Emitter, Lanes};
use markers::{Elements, Product};
use mfma::Mfma;
use portable::Portable;
use std::collections::{HashSet, VecDeque};
use wmma::Wmma;

/// How many products back a chain may go on from. Each keeps eight more registers alive.
const OPEN_CHAINS: usize = 4;

/// The most products behind one guard. A warp's tile of 64 by 64 has as many for each step of k.
/// With more, registers spill, and compile time grows faster than the code.
const MOST_IN_PIECE: usize = 32;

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

/// For IR that has its schedulers. `may_flush` allows subnormal operands to count as zero. Returns the
/// names of the functions that had products.
pub(super) fn lower(module: &Module<'_>, arch: &Architecture, may_flush: bool) -> HashSet<String> {
    let functions = module.definitions().into_iter();
    let mut blocks = Vec::from_iter(functions.flat_map(Value::blocks));
    blocks.retain(|block| block.instructions().into_iter().any(is_marker));
    let names = blocks.iter().map(|it| it.function().name()).collect();
    let mfma = Mfma::of(arch.name, may_flush);
    let portable = Portable::new(arch.name, mfma.is_some());
    for block in blocks {
        if let Some(mfma) = &mfma {
            for piece in pieces(module, block) {
                let arms = guard::split(module, piece);
                expand(module, arch, arms.whole_wave, |_| mfma);
                expand(module, arch, arms.one_warp, |_| &portable);
            }
        } else {
            expand(module, arch, block, |elements| {
                match Wmma::takes(arch.name, elements) {
                    true => &Wmma,
                    false => &portable,
                }
            });
        }
    }
    names
}

/// Cuts a block so that no piece has more than [`MOST_IN_PIECE`] products.
fn pieces(module: &Module<'_>, block: Block) -> Vec<Block> {
    let markers = block.instructions().into_iter().filter(|it| is_marker(*it));
    let starts = markers.step_by(MOST_IN_PIECE).skip(1);
    let heads = starts.map(|start| Block::split_before(module.context, start));
    heads.chain([block]).collect()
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
    let Some(first) = markers.first() else { return };
    let lanes = Lanes::before(module, *first, arch.wave_size);
    for marker in markers {
        let Some(product) = Product::of(marker) else {
            continue;
        };
        let (elements, multiplier) = (product.elements, choose(product.elements));
        let emit = Emitter::before(module, marker, &lanes);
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
