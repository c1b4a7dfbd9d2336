//! The random programs of `build/programs.rs`, as kernels.

#![no_std]

use gpu_kernel::{Output, Shared, block, kernel, shared, thread_id, wave};

#[path = "meetings/team.rs"]
mod team;
use team::{Path, SyncOnDrop, THREADS, Team, around};

struct Block(&'static [Shared<u32>; THREADS]);

impl Team for Block {
    fn id(&self) -> u32 {
        thread_id() as u32
    }

    fn sync(&self) {
        block::sync();
    }

    fn count(&self, predicate: bool) -> u32 {
        block::sync_count(predicate) as u32
    }

    fn pass(&self, value: u32) -> u32 {
        let own = thread_id() % THREADS;
        self.0[own].set(value);
        block::sync();
        let other = self.0[THREADS - 1 - own].get();
        block::sync();
        other
    }

    fn shuffle_xor(&self, value: u32, bits: usize) -> u32 {
        wave::shuffle_xor(value, bits)
    }

    fn ballot(&self, predicate: bool) -> u32 {
        wave::ballot(predicate) as u32
    }
}

macro_rules! programs {
    ($($name:ident, $sites:expr, |$team:ident, $n:ident, $x:ident| $body:block)*) => {$(
        #[kernel]
        #[allow(unused, clippy::all, reason = "it is generated")]
        fn $name(values: Output<u32>, $n: u32) {
            let Some(value) = values.own() else { return };
            let ($team, mut $x) = (&Block(shared()), *value);
            $body
            *value = $x;
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
