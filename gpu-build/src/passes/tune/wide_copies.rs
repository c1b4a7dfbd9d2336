//! Copies and clears structs in pieces as wide as their alignment allows.
//!
//! clang uses `memcpy` and `memset`. The NVPTX back end cuts a short one into pieces of at most
//! 8 bytes, and makes a loop of a long one, a byte at a time. It also leaves on the stack the part
//! of a struct that is only copied in and out, whereas loads and stores let it use registers.
//!
//! Each side of a piece keeps the alignment that the call promises, so the back end cuts the piece
//! again for a side that has less. Volatile copies stay as they are.

use crate::llvm::{Block, Builder, Module, Opcode, Place, Predicate, Value};

const WIDEST: u64 = 16;
/// From this size on, the back end goes byte by byte.
const LONG: u64 = 128;
/// More pieces than this take a loop.
const MOST_UNROLLED: u64 = 32;
/// A load cannot pass a store that might alias it, so this many go first.
const GROUP: u64 = 4;

/// For optimised IR, where the copies that remain are those that reach memory.
pub(crate) fn widen(module: &Module<'_>) {
    for function in module.functions() {
        let name = function.name();
        if name.starts_with("llvm.memcpy.p") || name.starts_with("llvm.memset.p") {
            for call in function.calls() {
                Transfer::new(call).inspect(|transfer| transfer.replace(module));
            }
        }
    }
}

struct Transfer {
    call: Value,
    size: u64,
    width: u64,
    /// Of the target and the source.
    alignments: [u64; 2],
    /// The byte that `memset` writes.
    fill: Option<u8>,
}

impl Transfer {
    /// `None` where the back end does as well.
    fn new(call: Value) -> Option<Self> {
        let size = call.operand(2).as_int()?;
        let fill = match call.operand(1) {
            source if source.ty().is_pointer() => None,
            byte => Some(byte.as_int()? as u8),
        };
        let alignments = [0, usize::from(fill.is_none())].map(|index| {
            let promised = call.int_attribute(Place::Param(index), "align");
            promised.unwrap_or(1).min(WIDEST)
        });
        let [to, from] = alignments;
        // One aligned side is worth it, as when a `float4` goes into an array of `float`.
        let width = match to.min(from) {
            4.. => to.max(from),
            narrow => narrow,
        };
        let width = width.min(1 << size.trailing_zeros().min(WIDEST.ilog2()));
        let is_local = |side| {
            call.operand(side)
                .underlying_object()
                .is(Opcode::LLVMAlloca)
        };
        let frees_stack = width >= 4 && fill.is_none() && (is_local(0) || is_local(1));
        let gains = width == WIDEST || (width > 1 && size >= LONG) || frees_stack;
        (gains && call.operand(3).as_int() == Some(0)).then_some(Self {
            call,
            size,
            width,
            alignments: alignments.map(|alignment| alignment.min(width)),
            fill,
        })
    }

    fn replace(&self, module: &Module<'_>) {
        let (context, pieces) = (module.context, self.size / self.width);
        let mut done = 0;
        if pieces > MOST_UNROLLED {
            done = pieces - pieces % GROUP;
            self.emit_loop(module, done * self.width);
        }
        let builder = context.builder().before(self.call);
        for first in (done..pieces).step_by(GROUP as usize) {
            let start = context.int(64).constant(first * self.width);
            self.emit_group(module, &builder, start, GROUP.min(pieces - first));
        }
        self.call.erase();
    }

    fn emit_loop(&self, module: &Module<'_>, bytes: u64) {
        let (context, long) = (module.context, module.context.int(64));
        let before = Block::split_before(context, self.call);
        let body = self.call.block().insert_before(context);
        before.terminator().erase();
        context.builder().at_end(before).jump(body);

        let builder = context.builder().at_end(body);
        let start = builder.phi(long, &[(long.zero(), before)]);
        self.emit_group(module, &builder, start, GROUP);
        let next = builder.binary(Opcode::LLVMAdd, start, long.constant(GROUP * self.width));
        start.add_incoming(next, body);
        let repeats = builder.compare(Predicate::LLVMIntULT, next, long.constant(bytes));
        builder.branch(repeats, body, self.call.block());
    }

    fn emit_group(&self, module: &Module<'_>, builder: &Builder<'_>, start: Value, pieces: u64) {
        let context = module.context;
        let piece = match self.width {
            ..=4 => context.int(self.width as u32 * 8),
            wide => context.int(32).vector(wide as u32 / 4),
        };
        let address = |side: u32, index: u64| {
            let base = builder.element(context.int(8), self.call.operand(side), &[start]);
            builder.offset(base, (index * self.width) as i64)
        };
        let read = |index| match self.fill {
            Some(byte) => {
                let bytes = context.int(8).constant(byte.into()).repeated(self.width);
                builder.cast(Opcode::LLVMBitCast, bytes, piece)
            }
            None => {
                let load = builder.load(piece, address(1, index));
                load.set_alignment(self.alignments[1]);
                load
            }
        };
        let values: Vec<_> = (0..pieces).map(read).collect();
        for (index, value) in (0..).zip(values) {
            let store = builder.store(value, address(0, index));
            store.set_alignment(self.alignments[0]);
        }
    }
}
