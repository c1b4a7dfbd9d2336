//! What the simulator keeps of a cooperative launch's blocks between their turns.

use super::objects::{Objects, Placement};
use gpu_abi::sim::{Object, State, Token};

/// By block. One that has not started has nothing.
#[derive(Default)]
pub(super) struct Parking {
    running: Option<usize>,
    blocks: Vec<Parked>,
}

#[derive(Default)]
struct Parked {
    threads: Vec<Thread>,
    shared: Vec<Placement>,
    steps_left: i64,
}

/// Defines a thread's part of each of the state's arrays.
macro_rules! thread {
    ($($field:ident: $ty:ty),*) => {
        struct Thread {
            $($field: $ty),*
        }

        impl Thread {
            fn save(state: &State, thread: usize) -> Self {
                Self { $($field: state.$field[thread]),* }
            }

            fn restore(&self, state: &mut State, thread: usize) {
                $(state.$field[thread] = self.$field;)*
            }
        }
    };
}

thread! {
    waits_at: u32, last_store: u32, barriers_passed: u64, locals: *mut Object,
    posted: Token, delivered: Token, partners: u64, posted_bits: u32, delivered_bits: u32
}

impl Parking {
    /// Puts the running block aside, and brings in another. One that starts gets `steps`.
    pub fn switch(
        &mut self,
        block: usize,
        state: &mut State,
        objects: &mut Objects<'_>,
        threads: usize,
        steps: i64,
    ) {
        if let Some(parked) = self.running.replace(block).map(|it| &mut self.blocks[it]) {
            parked.threads.clear();
            (parked.threads).extend((0..threads).map(|thread| Thread::save(state, thread)));
            parked.shared = objects.take_shared();
            parked.steps_left = state.steps_left;
        }
        if block >= self.blocks.len() {
            self.blocks.resize_with(block + 1, || Parked {
                steps_left: steps,
                ..Parked::default()
            });
        }
        let parked = &self.blocks[block];
        for (index, thread) in parked.threads.iter().enumerate() {
            thread.restore(state, index);
        }
        objects.restore_shared(&parked.shared);
        state.steps_left = parked.steps_left;
    }
}
