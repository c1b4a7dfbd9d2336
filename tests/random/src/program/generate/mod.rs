//! Makes a kernel from a seed.
//!
//! Each kernel has one right result. Only unsigned arithmetic can wrap, and indices stay in bounds.
//! An element that may be written belongs to one thread, and only shared memory is read by others,
//! between two barriers. [`Scope`] knows which threads are sure to reach a statement together.

mod collectives;
mod expressions;
mod loops;
mod statements;

use super::ast::{Array, Expr, Kernel, Statement, Type, Variable};
use super::interface::*;
use super::operators::{cast, load};
use fastrand::Rng;

/// The thread's number in its block, and how many the block has.
const RANK: Variable = Variable::new("rank", Type::U32);
const SIZE: Variable = Variable::new("size", Type::U32);
/// The same for the grid.
const GRID_RANK: Variable = Variable::new("grid_rank", Type::U32);
const GRID_SIZE: Variable = Variable::new("grid_size", Type::U32);
/// Always the same in all of a block's threads.
const UNIFORM: Variable = Variable::new("uniform", Type::U32);
/// These grow by one from thread to thread, until they wrap or threads diverge.
const LINEAR: [Variable; 2] = [
    Variable::new("linear", Type::U32),
    Variable::new("wide_linear", Type::U64),
];
/// These gather results.
const SUMS: [Variable; 3] = [
    Variable::new("a", Type::U32),
    Variable::new("b", Type::U32),
    Variable::new("wide", Type::U64),
];

/// The rows of [`Array::Output`] that the body writes. The variables' last values follow them.
const BODY_ROWS: u32 = 4;

/// The kernel for a seed.
pub fn generate(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        has_rows: rng.u32(..3) == 0,
        returns_early: rng.u32(..3) == 0,
        strides_by_grid: rng.bool(),
        indexes_local_by_data: rng.bool(),
        local_len: rng.choice([4, 4, 5, 8, 8, 13, 24, 48]).expect("not empty"),
        rng,
    };
    // These are slow to compile, so any run of seeds has the same small share of them.
    let has_register_tile = seed % 16 == 7;
    if has_register_tile {
        (generator.local_len, generator.indexes_local_by_data) = (26, false);
    }
    let mut body = generator.prologue();
    if has_register_tile {
        body.push(generator.register_tile());
    }
    for _ in 0..generator.rng.u32(5..9) {
        body.extend(generator.statement(&Scope::default()));
    }
    body.extend(generator.epilogue());
    Kernel {
        seed,
        has_rows: generator.has_rows,
        local_len: generator.local_len,
        body,
    }
}

/// The choices that hold for a whole kernel.
struct Generator {
    rng: Rng,
    has_rows: bool,
    /// Such a kernel has no shuffles or votes, since a lane might be gone.
    returns_early: bool,
    /// Whether [`Array::Target`] is dealt out among the grid's threads, or first among its blocks.
    strides_by_grid: bool,
    /// One such index keeps the array out of registers.
    indexes_local_by_data: bool,
    local_len: u32,
}

/// The threads that are sure to reach a place together.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Together {
    #[default]
    Block,
    Warp,
    Thread,
}

/// What may be done at a place in the kernel.
#[derive(Clone, Default)]
struct Scope {
    depth: usize,
    together: Together,
    /// Whether threads may read all of shared memory, and so must not write their own elements.
    tile_is_published: bool,
    /// Whether threads may leave the innermost loop one by one.
    may_break: bool,
    /// The enclosing loops' counters that are the same in all threads.
    uniform_counters: Vec<Variable>,
    /// Their other counters.
    varying_counters: Vec<Variable>,
}

impl Scope {
    fn nested(&self, together: Together) -> Self {
        Self {
            depth: self.depth + 1,
            together: self.together.max(together),
            ..self.clone()
        }
    }
}

impl Generator {
    fn prologue(&mut self) -> Vec<Statement> {
        let (rank, size) = match self.has_rows {
            true => (THREAD_Y * WIDTH + THREAD_X, WIDTH * HEIGHT),
            false => (THREAD_X.into(), WIDTH.into()),
        };
        let wide_start = cast(self.pick([Type::U32, Type::I32]), BASE + THREAD_X);
        let variables = [
            (RANK, rank),
            (SIZE, size),
            (GRID_RANK, BLOCK * SIZE + RANK),
            (GRID_SIZE, BLOCKS * SIZE),
            (UNIFORM, self.pick([BASE, N]).into()),
            (LINEAR[0], BASE + THREAD_X),
            (LINEAR[1], wide_start),
            (SUMS[0], load(Array::Input, GRID_RANK)),
            (SUMS[1], self.pick([RANK, FEW]).into()),
            (SUMS[2], BOUND.into()),
        ];
        let mut body = Vec::from(variables.map(|(new, value)| Statement::Declare(new, value)));
        body.push(Statement::Store(Array::Shared, RANK.into(), RANK ^ N));
        body.push(self.over_local(&Scope::default(), |_, index| {
            Statement::Store(Array::Local, index.into(), index * FEW + RANK)
        }));
        body
    }

    fn epilogue(&mut self) -> Vec<Statement> {
        let [a, b, wide] = SUMS;
        let fold = self.over_local(&Scope::default(), |_, index| {
            Statement::Assign(b, b * 3 + load(Array::Local, index))
        });
        let results = [
            a.into(),
            b.into(),
            halves(wide),
            LINEAR[0] * 3 + UNIFORM,
            halves(LINEAR[1]),
            load(Array::Shared, RANK),
        ];
        let stores = (BODY_ROWS..)
            .zip(results)
            .map(|(row, value)| Statement::Store(Array::Output, own_output(row), value));
        [fold].into_iter().chain(stores).collect()
    }

    fn pick<T, const LEN: usize>(&mut self, choices: [T; LEN]) -> T {
        self.rng.choice(choices).expect("there is a choice")
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }
}

/// The index of this thread's element in a row of [`Array::Output`].
fn own_output(row: u32) -> Expr {
    // The CPU target treats a kernel that never reads the grid's width differently.
    GRID_RANK + row * MAX_BLOCKS * MAX_BLOCK_THREADS
}

/// 32 bits that depend on all 64.
fn halves(value: impl Into<Expr>) -> Expr {
    let value = cast(Type::U64, value);
    cast(Type::U32, value.clone()) + (value >> 32) * 7
}
