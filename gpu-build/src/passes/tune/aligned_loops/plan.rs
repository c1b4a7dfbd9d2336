//! Which accesses of a loop would merge, and what must hold for that.

use super::address::Address;
use crate::llvm::{Block, Module, Opcode, Value};
use crate::passes::tune::effects::{Effect, Memory, Span, are_apart, effect, place};
use crate::passes::tune::loop_copy::Loop;
use std::collections::BTreeSet;

/// The sizes that a merged access can have, in order of preference.
const WIDTHS: [u32; 3] = [16, 8, 4];
/// A larger loop is not worth having twice.
const MOST_INSTRUCTIONS: usize = 600;
/// What a division by a variable becomes.
const INSTRUCTIONS_OF_A_DIVISION: usize = 25;
/// The twin must spare a trip this many accesses or waits, and one for each so many instructions.
const LEAST_SPARED: usize = 3;
const INSTRUCTIONS_FOR_EACH: usize = 40;
/// Accesses that are further apart belong to different rows.
const MOST_ROW_BYTES: u32 = 32 << 10;
/// Loads that go ahead of stores hold registers.
const MOST_EARLY_BYTES: u32 = 96;
/// Pairs of rows to compare.
const MOST_CHECKS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub instruction: Value,
    pub writes: bool,
    /// Among the block's instructions.
    position: usize,
    span: Span,
    /// From the row's address, with no constant.
    pub offset: i32,
    /// How many of the block's stores that might overlap it come before it.
    stores_before: usize,
}

impl Access {
    /// Whether it is a load that has to wait for a store.
    fn is_late(&self) -> bool {
        !self.writes && self.stores_before > 0
    }

    fn end(&self) -> i32 {
        self.offset + (self.span.end - self.span.start) as i32
    }
}

/// The accesses of one block whose addresses differ by small constants, in their order.
pub(super) struct Row {
    pub address: Address,
    pub accesses: Vec<Access>,
    /// The alignment to ask for, if that merges anything.
    pub width: Option<u32>,
}

impl Row {
    /// From the first byte to the end of the last.
    pub fn extent(&self) -> (i32, i32) {
        let join = |(low, high): (i32, i32), it: &Access| (low.min(it.offset), high.max(it.end()));
        self.accesses.iter().fold((i32::MAX, i32::MIN), join)
    }

    fn writes(&self) -> bool {
        self.accesses.iter().any(|access| access.writes)
    }

    /// Whether one of its loads would read what `other` has stored, if both had the same address.
    fn reads_from(&self, other: &Self) -> bool {
        self.accesses.iter().any(|read| {
            let overlaps = |it: &Access| it.offset < read.end() && read.offset < it.end();
            let feeds = |it: &Access| it.writes && it.position < read.position && overlaps(it);
            !read.writes && other.accesses.iter().any(feeds)
        })
    }

    /// Whether reordering is harmless where both have the same address, as in an update in place.
    pub fn may_coincide_with(&self, other: &Self) -> bool {
        let both_write = self.writes() && other.writes();
        !(both_write || self.reads_from(other) || other.reads_from(self))
    }

    /// How many accesses fewer there are at this alignment.
    fn spared(&self, width: u32, is_reordered: bool) -> usize {
        let piece = |it: &Access| {
            let number = it.offset.div_euclid(width as i32);
            (
                it.writes,
                number,
                if is_reordered { 0 } else { it.stores_before },
            )
        };
        let mut accesses = self.accesses.clone();
        accesses
            .retain(|it| (is_reordered || !it.writes) && it.instruction.alignment() < width.into());
        accesses.sort_by_key(|it| (piece(it), it.offset));
        let pieces = accesses.chunk_by(|a, b| piece(a) == piece(b));
        let is_whole = |piece: &&[Access]| {
            piece.windows(2).all(|pair| pair[0].end() == pair[1].offset)
                && piece[piece.len() - 1].end() - piece[0].offset == width as i32
        };
        pieces.filter(is_whole).map(|piece| piece.len() - 1).sum()
    }
}

/// One block of the loop.
pub(super) struct Part {
    pub rows: Vec<Row>,
    /// The pairs of rows that must not overlap, if the loads are to go first and the stores last.
    pub reordering: Option<Vec<(usize, usize)>>,
    spared: usize,
}

impl Part {
    /// `None` if the block must not be copied.
    fn new(module: &Module<'_>, body: &Loop, block: Block) -> Option<Self> {
        let (mut rows, mut stores, mut knows_all) = (Vec::<Row>::new(), Vec::new(), true);
        let mut is_on_chip = false;
        for (position, instruction) in block.instructions().into_iter().enumerate() {
            let (span, writes) = match effect(module, instruction)? {
                Effect::Read(span) => (span, false),
                Effect::Write(span) => (span, true),
                Effect::Nothing => {
                    // Assembly with an address often does not declare that it touches memory.
                    knows_all &= !instruction.assembly().is_some_and(|it| it.contains('['));
                    continue;
                }
            };
            if place(span) == Memory::OnChip {
                is_on_chip = true;
                stores.extend(writes.then_some(span));
                continue;
            }
            let is_plain = !instruction.is(Opcode::LLVMAtomicRMW);
            let pointer = instruction.operand((writes && is_plain).into());
            let address = Address::new(module, body, pointer).filter(|_| is_plain);
            let stores_before = stores.iter().filter(|it| !are_apart(span, **it)).count();
            stores.extend(writes.then_some(span));
            let Some(address) =
                address.filter(|it| (it.start.constant as i32).unsigned_abs() < 1 << 30)
            else {
                knows_all = false;
                continue;
            };
            let access = Access {
                instruction,
                writes,
                position,
                span,
                offset: address.start.constant as i32,
                stores_before,
            };
            let is_near = |row: &&mut Row| {
                row.address.start.has_terms_of(&address.start)
                    && row.address.moves_with(&address)
                    && row.accesses[0].offset.abs_diff(access.offset) <= MOST_ROW_BYTES
            };
            match rows.iter_mut().find(is_near) {
                Some(row) => row.accesses.push(access),
                None => rows.push(Row {
                    address,
                    accesses: vec![access],
                    width: None,
                }),
            }
        }
        // A pointer of unknown origin may lead to the chip's own memory too.
        knows_all &= !(is_on_chip && rows.iter().any(is_of_unknown_origin));
        let reordering = hazards(&rows).filter(|_| knows_all);
        let mut spared = 0;
        for row in &mut rows {
            let widths = WIDTHS.into_iter().rev();
            let widths = widths.filter(|width| row.address.step.is_multiple_of(*width));
            let gains = widths.map(|width| (row.spared(width, reordering.is_some()), width));
            if let Some((gain @ 1.., width)) = gains.max() {
                (spared, row.width) = (spared + gain, Some(width));
            }
        }
        if reordering.is_some() {
            // The loads that follow one store are issued together anyway.
            let accesses = rows.iter().flat_map(|row| &row.accesses);
            let late = accesses
                .filter(|it| it.is_late())
                .map(|it| it.stores_before);
            spared += BTreeSet::from_iter(late).len();
        }
        Some(Self {
            reordering: reordering.filter(|_| spared > 0),
            rows,
            spared,
        })
    }
}

fn is_of_unknown_origin(row: &Row) -> bool {
    place(row.accesses[0].span) == Memory::Unknown
}

/// The rows whose accesses reordering would swap. `None` if no test before the loop can allow it.
fn hazards(rows: &[Row]) -> Option<Vec<(usize, usize)>> {
    let accesses = rows.iter().flat_map(|row| &row.accesses);
    let loads = accesses.filter(|access| access.is_late());
    let bytes: u32 = loads.map(|it| it.end().abs_diff(it.offset)).sum();
    if bytes > MOST_EARLY_BYTES
        || !rows.iter().any(Row::writes)
        || rows.iter().any(|it| it.reads_from(it))
    {
        return None;
    }
    let mut pairs = Vec::from_iter((0..rows.len()).flat_map(|b| (0..b).map(move |a| (a, b))));
    pairs.retain(|(a, b)| {
        let (a, b) = (&rows[*a], &rows[*b]);
        (a.writes() || b.writes()) && !are_apart(a.accesses[0].span, b.accesses[0].span)
    });
    let keeps_distance = |(a, b): &(usize, usize)| rows[*a].address.moves_with(&rows[*b].address);
    (pairs.len() <= MOST_CHECKS && pairs.iter().all(keeps_distance)).then_some(pairs)
}

fn cost(instruction: Value) -> usize {
    use Opcode::*;
    match instruction.opcode_among(&[LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem]) {
        Some(_) if !instruction.operand(1).is_constant() => INSTRUCTIONS_OF_A_DIVISION,
        _ => 1,
    }
}

pub(super) struct Plan {
    pub body: Loop,
    pub parts: Vec<Part>,
}

impl Plan {
    pub fn new(module: &Module<'_>, body: Loop) -> Option<Self> {
        let size = Some(body.instructions().map(cost).sum::<usize>())
            .filter(|size| *size <= MOST_INSTRUCTIONS)?;
        let parts = body
            .blocks
            .iter()
            .map(|block| Part::new(module, &body, *block));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        let spared: usize = parts.iter().map(|part| part.spared).sum();
        (spared >= LEAST_SPARED.max(size / INSTRUCTIONS_FOR_EACH)).then_some(Self { body, parts })
    }
}
