//! Runs one launch, and follows its threads through their waits.

use super::held::HeldCopies;
use super::objects::Objects;
use super::order::{Order, bits};
use super::parked::Parking;
use super::report::{Absence, Finding, Reporter};
use super::{Job, callbacks};
use crate::backend::cpu::execution::{Arena, Event};
use gpu_abi::channel::Header;
use gpu_abi::sim::*;
use std::ops::Range;

/// What a wait costs, in steps. The scheduler is slower than a trip round a loop.
const WAIT_STEPS: i64 = 64;

/// The lanes that hold a matrix together, in a wave of any size.
const WARP_SIZE: usize = 32;

/// For so many steps past the limit, the outermost loop that still turns is looked for.
const GRACE_STEPS: u32 = 1 << 14;

/// How many steps a block gets while a [`Suspicion`] stands. Threads may be waiting for the one
/// that it ended.
const SUSPICION_STEPS: i64 = 1 << 20;

/// What one launch leaves for the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// No stamp in the cells is later.
    epoch: Epoch,
    cells: Vec<Arena>,
}

/// A use of unwritten memory. If a write turns up that races with the read, the real bug is a
/// missing barrier, and this thread only happened to go first.
struct Suspicion {
    report: String,
    read_site: u32,
    is_shared: bool,
}

/// Kernel code has the address of `state`, which is also that of the whole.
#[repr(C)]
pub(super) struct Checker<'a> {
    pub state: State,
    pub objects: Objects<'a>,
    pub order: Order,
    pub held: HeldCopies,
    job: &'a Job<'a>,
    table: &'static Table,
    /// No earlier access can race. It is the launch's start, or its latest grid barrier.
    launch_start: Epoch,
    parking: Parking,
    /// Set at the first finding. Every thread then ends at its next loop.
    outcome: Option<Result<(), String>>,
    suspicion: Option<Suspicion>,
    /// The steps taken past the limit, and the best guess at the endless loop.
    overrun: Option<(u32, Actor)>,
    next_recent: usize,
}

impl<'a> Checker<'a> {
    /// `call_bytes` is how much of this thread's stack the kernel may use.
    ///
    /// # Safety
    /// As for [`Job::run`].
    pub unsafe fn run(
        job: &'a Job<'a>,
        mut scratch: Scratch,
        call_bytes: usize,
    ) -> (Result<(), String>, Scratch) {
        let Some(table) = job.function.checks() else {
            return (
                Err("its code was not built for the simulator".into()),
                scratch,
            );
        };
        if scratch.epoch > Epoch::MAX / 16 {
            scratch = Scratch::default();
        }
        let (grid, launch_start) = (job.grid, scratch.epoch + 1);
        let threads = grid.threads.iter().product::<u32>() as usize;
        let objects = Objects::new(job, table, scratch.cells);
        let stack_limit = (&raw const threads as usize).saturating_sub(call_bytes) as u64;
        let mut checker = Self {
            state: State::new(
                (callbacks::ALL, callbacks::FOR_LIBRARIES),
                objects.first(),
                grid.wave_size,
                stack_limit,
            ),
            held: HeldCopies::default(),
            objects,
            order: Order::new(launch_start, threads, grid.wave_size as usize),
            job,
            table,
            launch_start,
            parking: Parking::default(),
            outcome: None,
            suspicion: None,
            overrun: None,
            next_recent: 0,
        };
        let ran = checker.objects.bind(job).and_then(|()| {
            let this = &raw mut checker;
            // SAFETY: the scheduler and kernel code take turns on this thread, so only one of them
            // uses the checker at a time. The checks keep the kernel to its memory.
            unsafe {
                let observe = |event: Event<'_>| (*this).observe(event);
                job.function.run_observed(grid, this.cast(), &observe)
            }
        });
        if grid.is_cooperative {
            checker.objects.forget_shared_cells();
        }
        let scratch = Scratch {
            epoch: checker.order.now,
            cells: checker.objects.into_cells(),
        };
        let suspected = checker.suspicion.map(|it| Err(it.report));
        (checker.outcome.or(suspected).unwrap_or(ran), scratch)
    }

    /// Returns whether the launch goes on.
    fn observe(&mut self, event: Event<'_>) -> bool {
        if matches!(
            event,
            Event::Block(_) | Event::Turn(_) | Event::Barrier { .. }
        ) && let Some(suspicion) = self.suspicion.take_if(|it| it.is_shared)
        {
            self.stop(Err(suspicion.report));
        }
        if matches!(event, Event::GridBarrier | Event::Missed(..))
            && let Some(suspicion) = self.suspicion.take()
        {
            self.stop(Err(suspicion.report));
        }
        if self.outcome.is_some() {
            return false;
        }
        let steps = self.job.setting.step_limit.min(i64::MAX as u64) as i64;
        match event {
            Event::Block(number) => {
                self.order.start_block(number);
                self.objects.clear_shared();
                self.held.clear();
                self.overrun = None;
                self.state.steps_left = steps;
            }
            Event::Turn(number) => {
                let threads = self.threads();
                (self.parking).switch(number, &mut self.state, &mut self.objects, threads, steps);
                self.order.start_block(number as u64);
            }
            // An order cannot follow a block that stops and goes on, so it starts afresh there too.
            Event::GridBarrier | Event::Interrupted => {
                self.launch_start = self.order.now.saturating_add(1);
                let wave_size = self.job.grid.wave_size as usize;
                self.order = Order::new(self.launch_start, self.threads(), wave_size);
            }
            Event::Missed(deadlock, thread) => {
                let waiting = Actor::new(thread, self.state.waits_at[thread]);
                self.report(Finding::GridBarrierMissed(waiting, deadlock));
            }
            Event::Barrier { positions, counts } => {
                self.check_barrier(positions, counts);
                self.order.pass_barrier();
                self.state.steps_left -= WAIT_STEPS;
            }
            Event::Lanes {
                wave,
                lanes,
                live,
                mask,
                votes,
            } => {
                self.check_matrix_operation(&wave, lanes, live);
                self.check_mask(&wave, lanes, live, mask);
                self.exchange(&wave, lanes, votes);
                // Lanes that have ended can hold nobody up.
                let is_whole = lanes == live;
                let index = wave.start >> self.state.wave_shift;
                let all = u64::MAX >> (64 - wave.len());
                self.order.meet(index, if is_whole { all } else { lanes });
                if is_whole {
                    self.state.wave_met[index] = Stamp::start_of(self.order.now);
                }
                self.state.steps_left -= WAIT_STEPS;
            }
            Event::Polled { threads } => self.state.steps_left -= WAIT_STEPS + threads as i64,
        }
        if self.suspicion.is_some() {
            self.state.steps_left = self.state.steps_left.min(SUSPICION_STEPS);
        }
        self.show_clock();
        self.outcome.is_none()
    }

    fn threads(&self) -> usize {
        self.job.grid.threads.iter().product::<u32>() as usize
    }

    /// Copies the order's epochs to where kernel code reads them.
    pub fn show_clock(&mut self) {
        let (state, order) = (&mut self.state, &self.order);
        state.now = Stamp::start_of(order.now);
        state.block = Stamp::start_of(order.block_start);
        state.barrier = Stamp::start_of(order.barrier);
        state.floor[Space::Device as usize] = Stamp::start_of(self.launch_start);
        state.floor[Space::Shared as usize] = state.barrier;
        // A clock that has run out can no longer tell a race.
        if order.now == Epoch::MAX {
            state.floor = [Stamp::LAST; 5];
        }
    }

    /// `positions` has 0 for each thread that has ended.
    fn check_barrier(&mut self, positions: &[u32], counts: bool) {
        let Some(first) = positions.iter().position(|position| *position != 0) else {
            return;
        };
        let state = &self.state;
        let sites = &state.waits_at[..positions.len()];
        let is_together = sites[1..] == sites[..sites.len() - 1]
            && positions[1..] == positions[..positions.len() - 1];
        if is_together && !counts {
            return;
        }
        let waiting = Actor::new(first, sites[first]);
        // A site's place in `barriers_passed`, and its number in PTX.
        let numbers = |thread: usize| match self.table.site(sites[thread]) {
            site if site.kind == SiteKind::NumberedBarrier => {
                (site.number / PTX_BARRIERS, Some(site.number % PTX_BARRIERS))
            }
            site => (site.number, None),
        };
        let (place, own) = numbers(first);
        let bit = 1u64.checked_shl(place);
        let is_same_number =
            |other: Option<u32>| own.or(other).is_some() && own.unwrap_or(0) == other.unwrap_or(0);
        let finding = (0..positions.len()).find_map(|thread| {
            let here = Actor::new(thread, sites[thread]);
            if positions[thread] == 0 {
                let past = Actor::new(thread, state.last_store[thread]);
                (state.barriers_passed[thread] & bit? != 0)
                    .then_some(Finding::BarrierSkipped { waiting, past })
            } else if sites[thread] != sites[first] && !is_same_number(numbers(thread).1) {
                Some(Finding::BarriersDiffer([waiting, here]))
            } else {
                let token = state.posted[thread];
                (counts && token != Token::NONE).then_some(Finding::Undefined(here, token))
            }
        });
        if let Some(finding) = finding {
            self.report(finding);
        }
    }

    /// If one of `lanes` is at a matrix operation, its whole warp must be at that one.
    fn check_matrix_operation(&mut self, wave: &Range<usize>, lanes: u64, live: u64) {
        let sites = &self.state.waits_at[wave.clone()];
        let is_matrix = |lane: &usize| self.table.site(sites[*lane]).kind == SiteKind::Matrix;
        let asked = match sites[1..] == sites[..sites.len() - 1] {
            true => 1,
            false => sites.len(),
        };
        let Some(there) = bits(lanes).take(asked).find(is_matrix) else {
            return;
        };
        let first = there - there % WARP_SIZE;
        let is_absent = |lane: &usize| lanes >> lane & 1 == 0 || sites[*lane] != sites[there];
        let Some(lane) = (first..first + WARP_SIZE).find(is_absent) else {
            return;
        };
        let actor = |lane: usize| Actor::new(wave.start + lane, sites[lane]);
        let absence = match lane < sites.len() {
            true if live >> lane & 1 == 1 => Absence::Waiting(actor(lane)),
            true => Absence::Returned(wave.start + lane),
            false => Absence::ShortWarp(lane - first),
        };
        self.report(Finding::MatrixLaneAbsent(actor(there), absence));
    }

    fn check_mask(&mut self, wave: &Range<usize>, lanes: u64, live: u64, mask: Option<u64>) {
        let Some(mask) = mask else { return };
        let actor = |lanes: u64| {
            let thread = wave.start + lanes.trailing_zeros() as usize;
            Actor::new(thread, self.state.waits_at[thread])
        };
        if lanes & !mask != 0 {
            self.report(Finding::NotInMask(actor(lanes & !mask), mask));
        } else if mask & live & !lanes != 0 {
            let (waiting, absent) = (actor(lanes), actor(mask & live & !lanes));
            self.report(Finding::LaneAbsent(waiting, mask, absent));
        }
    }

    /// Passes on the shadows of what the lanes posted.
    fn exchange(&mut self, wave: &Range<usize>, lanes: u64, votes: bool) {
        let state = &mut self.state;
        let first = wave.start + lanes.trailing_zeros() as usize;
        let run = first..first + lanes.count_ones() as usize;
        if run.end == wave.start + 64 - lanes.leading_zeros() as usize {
            state.delivered[run.clone()].copy_from_slice(&state.posted[run.clone()]);
            state.delivered_bits[run.clone()].copy_from_slice(&state.posted_bits[run.clone()]);
            state.partners[run].fill(lanes);
        } else {
            for thread in bits(lanes).map(|lane| wave.start + lane) {
                (state.delivered[thread], state.partners[thread]) = (state.posted[thread], lanes);
                state.delivered_bits[thread] = state.posted_bits[thread];
            }
        }
        let mut voters = bits(if votes { lanes } else { 0 }).map(|lane| wave.start + lane);
        if let Some(thread) = voters.find(|thread| state.posted[*thread] != Token::NONE) {
            let actor = Actor::new(thread, state.waits_at[thread]);
            let finding = Finding::Undefined(actor, state.posted[thread]);
            self.report(finding);
        }
    }

    /// A step past the limit. Returns whether the thread must end.
    pub fn overrun(&mut self, actor: Actor) -> bool {
        if let Some(suspicion) = self.suspicion.take() {
            self.stop(Err(suspicion.report));
        } else if self.outcome.is_none() {
            let depth = |actor: Actor| self.table.site(actor.site()).number;
            let (steps, known) = self.overrun.unwrap_or((0, actor));
            let outermost = if depth(actor) <= depth(known) {
                actor
            } else {
                known
            };
            self.overrun = Some((steps + 1, outermost));
            let limit = self.job.setting.step_limit;
            if u64::from(steps) >= limit.min(GRACE_STEPS.into()) {
                self.report(Finding::Endless(outermost, limit));
            }
        }
        self.outcome.is_some()
    }

    /// The text of the actor's site, which outlasts the launch.
    pub fn place_of(&self, actor: Actor) -> &'static str {
        self.table.text(self.table.site(actor.site()).text)
    }

    pub fn is_sampling(&self, actor: Actor) -> bool {
        self.table.site(actor.site()).kind == SiteKind::Sample
    }

    /// Lets kernel code find an object again without asking.
    pub fn keep_recent(&mut self, object: *mut Object) {
        self.state.recent[self.next_recent] = object;
        self.next_recent = (self.next_recent + 1) % self.state.recent.len();
    }

    pub fn report(&mut self, finding: Finding) {
        if self.outcome.is_some() {
            return;
        }
        if let Some(Suspicion { read_site, .. }) = self.suspicion
            && !matches!(finding, Finding::Race { earlier, .. } if earlier.actor().site() == read_site)
        {
            return;
        }
        let channel = self.job.grid.channel;
        // SAFETY: a channel starts with a header.
        let has_failed = || unsafe { (*channel.cast::<Header>()).failed != 0 };
        // A failed assertion ends its thread, and is the cause of whatever the others then meet.
        if !channel.is_null() && has_failed() {
            return self.stop(Ok(()));
        }
        let reporter = Reporter {
            table: self.table,
            grid: self.job.grid,
            objects: &self.objects,
            order: &self.order,
            call_site: self.state.call_site,
            states_orders: self.state.states_orders != 0,
        };
        let unwritten = match finding {
            Finding::Undefined(_, token) => reporter.memory_behind(token).zip(Some(token.site())),
            _ => None,
        };
        let report = reporter.describe(finding);
        let Some(((object, _), read_site)) = unwritten else {
            return self.stop(Err(report));
        };
        self.state.steps_left = self.state.steps_left.min(SUSPICION_STEPS);
        self.suspicion = Some(Suspicion {
            report,
            read_site,
            is_shared: object.space == Space::Shared,
        });
    }

    /// Ends the launch if the host ran out of memory.
    pub fn unless_failed<T>(&mut self, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.stop(Err(cause))).ok()
    }

    fn stop(&mut self, outcome: Result<(), String>) {
        self.outcome.get_or_insert(outcome);
        self.state.steps_left = -1;
    }
}
