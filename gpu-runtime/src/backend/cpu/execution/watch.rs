//! Ends the waits that a failed thread would have ended.
//!
//! A failed assertion ends only its thread, which may hold a lock or owe a flag. GPU code has the
//! same rules compiled into its loops.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A block gets this many rounds between two looks, so a kernel that would end anyway mostly does.
const ROUNDS_PER_LOOK: u32 = 256;

/// How long a block may poll, once an earlier launch has failed and may have left a lock taken.
/// It may be limited while the launch runs.
#[derive(Default)]
pub(crate) struct Patience(
    /// In milliseconds, or 0 for no limit.
    AtomicU32,
);

impl Patience {
    pub fn lift(&self) {
        self.0.store(0, Relaxed);
    }

    /// Keeps a shorter limit.
    pub fn limit(&self, milliseconds: u32) {
        let shorten = |old| (old == 0 || milliseconds < old).then_some(milliseconds);
        let _ = self.0.fetch_update(Relaxed, Relaxed, shorten);
    }

    fn get(&self) -> Option<Duration> {
        let milliseconds = self.0.load(Relaxed);
        (milliseconds != 0).then(|| Duration::from_millis(milliseconds.into()))
    }
}

/// Decides when the blocks of one launch stop waiting.
pub(crate) struct Watch {
    /// Nonzero once a thread of this launch has failed. Null if none can.
    failed: *const AtomicU32,
    /// Null if blocks may poll for ever.
    patience: *const Patience,
    has_given_up: AtomicBool,
}

/// One block's part in a [`Watch`].
pub(super) struct Lookout<'a> {
    watch: &'a Watch,
    rounds: u32,
    polling_rounds: u32,
    polling_since: Option<Instant>,
}

impl Watch {
    /// # Safety
    /// Each pointer is null, or valid while the launch runs.
    pub unsafe fn new(failed: *const AtomicU32, patience: *const Patience) -> Self {
        Self {
            failed,
            patience,
            has_given_up: AtomicBool::new(false),
        }
    }

    /// Whether some block was left unfinished.
    pub fn has_given_up(&self) -> bool {
        self.has_given_up.load(Relaxed)
    }

    pub(super) fn lookout(&self) -> Lookout<'_> {
        Lookout {
            watch: self,
            rounds: 0,
            polling_rounds: 0,
            polling_since: None,
        }
    }
}

impl Lookout<'_> {
    /// Counts a round of the scheduler, of which `polling_rounds` have polled so far. Returns
    /// whether to leave the block unfinished.
    #[inline]
    pub fn gives_up(&mut self, polling_rounds: u32) -> bool {
        self.rounds = self.rounds.wrapping_add(1);
        self.watch.has_given_up()
            || (self.rounds.is_multiple_of(ROUNDS_PER_LOOK) && self.look(polling_rounds))
    }

    /// The same, but it looks at once.
    #[cold]
    pub fn look(&mut self, polling_rounds: u32) -> bool {
        // SAFETY: whoever made the watch vouched for both.
        let (failed, patience) =
            unsafe { (self.watch.failed.as_ref(), self.watch.patience.as_ref()) };
        if std::mem::replace(&mut self.polling_rounds, polling_rounds) == polling_rounds {
            self.polling_since = None;
        }
        let is_stuck = patience.and_then(Patience::get).is_some_and(|patience| {
            (self.polling_since.get_or_insert_with(Instant::now)).elapsed() > patience
        });
        let gives_up = is_stuck || failed.is_some_and(|flag| flag.load(Relaxed) != 0);
        if gives_up {
            self.watch.has_given_up.store(true, Relaxed);
        }
        gives_up
    }
}
