//! The two ways to time a run.

use rustix::time::{ClockId, clock_gettime};

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    Wall,
    /// The process's CPU time, which other programs disturb far less.
    Cpu,
}

impl Clock {
    /// Gives every contender one thread, since a second one's spinning would count as CPU time.
    ///
    /// # Safety
    /// The process has no other thread yet.
    pub unsafe fn for_one_thread() -> Self {
        for variable in [
            "GPU_CPU_THREADS",
            "RAYON_NUM_THREADS",
            "POCL_CPU_MAX_CU_COUNT",
        ] {
            // SAFETY: the caller's promise.
            unsafe { std::env::set_var(variable, "1") };
        }
        Self::Cpu
    }

    pub fn seconds(self) -> f64 {
        let time = clock_gettime(match self {
            Self::Wall => ClockId::Monotonic,
            Self::Cpu => ClockId::ProcessCPUTime,
        });
        time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
    }
}
