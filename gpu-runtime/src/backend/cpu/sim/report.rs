//! Puts findings into words. No address appears, since addresses differ from run to run.

use super::allocations::Allocation;
use super::objects::{Name, Objects};
use super::order::Order;
use crate::backend::cpu::execution::{Deadlock, Grid};
use crate::os::environment::SIM_STEPS;
use gpu_abi::sim::*;

/// An address below this came from a null pointer.
const NULL_REACH: u64 = 1 << 20;

const FOREIGN_FREE: &str = "free of a pointer that did not come from `malloc` or `new`";

pub(super) struct Access {
    pub actor: Actor,
    pub object: Object,
    pub address: u64,
    pub writes: bool,
}

/// Why a lane is not with the rest of its warp.
pub(super) enum Absence {
    Waiting(Actor),
    /// With the thread's linear index.
    Returned(usize),
    /// The block ends after this many lanes of the warp.
    ShortWarp(usize),
}

pub(super) enum Finding {
    /// Null, out of bounds, misaligned or read-only.
    Refused {
        access: Access,
        size: u64,
        align: u32,
    },
    Race {
        access: Access,
        earlier: Stamp,
        earlier_writes: bool,
    },
    /// No live allocation starts at the address.
    BadFree(Access),
    /// The use of an undefined value.
    Undefined(Actor, Token),
    BarriersDiffer([Actor; 2]),
    BarrierSkipped {
        waiting: Actor,
        past: Actor,
    },
    GridBarrierMissed(Actor, Deadlock),
    NotInMask(Actor, u64),
    /// Who waits, with what mask, and for whom.
    LaneAbsent(Actor, u64, Actor),
    /// Who reached the operation, and what became of a lane that did not.
    MatrixLaneAbsent(Actor, Absence),
    /// With the step limit.
    Endless(Actor, u64),
    TooDeep(Actor),
    BadCall(Actor),
}

pub(super) struct Reporter<'a> {
    pub table: &'static Table,
    pub grid: &'a Grid,
    pub objects: &'a Objects<'a>,
    pub order: &'a Order,
    /// Stands in for a site in our own headers.
    pub call_site: u32,
    /// Whether the launch has used an atomic with an order and a scope.
    pub states_orders: bool,
}

impl Reporter<'_> {
    /// The kind of finding, and then a line for each fact.
    pub fn describe(&self, finding: Finding) -> String {
        let lines = match finding {
            Finding::Refused {
                access,
                size,
                align,
            } => self.refused(&access, size, align.into()),
            Finding::Race {
                access,
                earlier,
                earlier_writes,
            } => self.race(&access, earlier, earlier_writes),
            Finding::BadFree(access) => self.bad_free(&access),
            Finding::Undefined(actor, token) => self.undefined(actor, token),
            Finding::BarriersDiffer([one, other]) => vec![
                "divergent barrier".into(),
                self.event("one barrier reached", one),
                self.event("another reached", other),
            ],
            Finding::BarrierSkipped { waiting, past } => vec![
                "divergent barrier".into(),
                self.event("reached", waiting),
                self.event("skipped on the way to a store", past),
            ],
            Finding::GridBarrierMissed(waiting, deadlock) => vec![
                "a block misses a grid barrier".into(),
                self.event("reached", waiting),
                deadlock.describe(self.grid),
            ],
            Finding::NotInMask(actor, mask) => vec![
                "lane outside its own mask".into(),
                self.event(&format!("mask {mask:#010x} given"), actor),
            ],
            Finding::LaneAbsent(waiting, mask, absent) => vec![
                "mask names a lane that never arrives".into(),
                self.event(&format!("mask {mask:#010x} given"), waiting),
                self.event("another wait reached", absent),
            ],
            Finding::MatrixLaneAbsent(waiting, absence) => vec![
                "matrix operation that not all lanes of the warp reach".into(),
                self.event("reached", waiting),
                match absence {
                    Absence::Waiting(absent) => self.event("another wait reached", absent),
                    Absence::Returned(thread) => {
                        let thread = coordinates(thread as u64, self.grid.threads);
                        format!("thread {thread} has returned")
                    }
                    Absence::ShortWarp(lanes) => {
                        format!("the block has only {lanes} threads for this warp, which needs 32")
                    }
                },
            ],
            Finding::Endless(actor, limit)
                if self.table.site(actor.site()).kind == SiteKind::CountingBarrier =>
            {
                vec![
                    format!("barrier that does not fill: the step limit of {limit} was reached"),
                    self.event("still awaited", actor),
                    "fewer threads arrive than its count, in which each warp stands for 32".into(),
                    format!(
                        "if the others are only slow, raise {} or call `Device::set_step_limit`",
                        SIM_STEPS.variable
                    ),
                ]
            }
            Finding::Endless(actor, limit) => vec![
                format!("step limit reached: the block did not end in {limit} steps"),
                self.event("a loop is still run", actor),
                format!(
                    "if it would end, raise {} or call `Device::set_step_limit`",
                    SIM_STEPS.variable
                ),
            ]
            .into_iter()
            .chain((!self.grid.is_cooperative).then(|| {
                "blocks run in order, so one that waits for a later block never ends".into()
            }))
            .collect(),
            Finding::TooDeep(actor) => vec![
                "stack overflow".into(),
                self.event("recursion continued", actor),
            ],
            Finding::BadCall(actor) => vec![
                "call through a pointer that is null or leads to no function".into(),
                self.event("called", actor),
            ],
        };
        lines.join("\n  ")
    }

    fn refused(&self, access: &Access, size: u64, align: u64) -> Vec<String> {
        let (object, address) = (&access.object, access.address);
        let operation = if access.writes { "write" } else { "read" };
        let offset = address.wrapping_sub(object.start);
        let subject = self.subject(object, address, Some(size));
        let (kind, subject) = match self.objects.name(object) {
            Name::Param(name, position, 0) => (
                format!("null pointer {operation}"),
                format!(
                    "{}, and it is null",
                    self.subject_in_param(name, position, object, offset)
                ),
            ),
            Name::Allocation(it) if it.freed_at.is_some() => {
                (format!("{operation} of freed memory"), subject)
            }
            _ if object.space == Space::Unknown && address < NULL_REACH => (
                format!("null pointer {operation}"),
                format!("{} at offset {address}", bytes(size)),
            ),
            _ if object.space == Space::Unknown => (
                format!("out-of-bounds {operation}"),
                format!("{} in no live buffer or variable", bytes(size)),
            ),
            _ if offset >= object.size || size > object.size - offset => {
                (format!("out-of-bounds {operation}"), subject)
            }
            _ if !address.is_multiple_of(align) => (
                format!("misaligned {operation}"),
                format!("{subject}: the address is not a multiple of {align}"),
            ),
            Name::Param(..) => (
                "write through a parameter that was passed as `&`".into(),
                subject,
            ),
            _ => ("write to a constant".into(), subject),
        };
        vec![
            kind,
            subject,
            self.access(access.writes, access.actor, self.order.now),
        ]
    }

    fn bad_free(&self, access: &Access) -> Vec<String> {
        let (object, address) = (&access.object, access.address);
        let subject = self.subject(object, address, None);
        let (kind, subject) = match self.objects.name(object) {
            Name::Allocation(it) if it.start == address => ("double free", subject),
            Name::Allocation(_) => (
                "free of a pointer that is not its allocation's start",
                subject,
            ),
            _ if object.space == Space::Unknown => (FOREIGN_FREE, "it is in no allocation".into()),
            _ => (FOREIGN_FREE, subject),
        };
        vec![
            kind.into(),
            subject,
            self.event("passed to `free`", access.actor),
        ]
    }

    fn race(&self, access: &Access, earlier: Stamp, earlier_writes: bool) -> Vec<String> {
        let memory = match access.object.space.get() {
            Ok(Space::Shared) => "shared",
            _ => "global",
        };
        let wave = |actor: Actor| actor.thread() / self.grid.wave_size as usize;
        let is_other_block = earlier.epoch() < self.order.block_start;
        let missing = if is_other_block && self.grid.is_cooperative {
            "no `grid.sync()` lies between them"
        } else if is_other_block {
            "only an atomic after `__threadfence()` orders two blocks"
        } else if wave(earlier.actor()) == wave(access.actor) {
            "no `__syncthreads()` or `__syncwarp()` lies between them"
        } else {
            "no `__syncthreads()` lies between them"
        };
        let is_atomic = |actor: Actor| self.table.site(actor.site()).kind == SiteKind::Atomic;
        let missing = match self.states_orders {
            _ if self.table.site(access.actor.site()).kind == SiteKind::Sample => {
                "a texture does not see what its own launch writes, even after a barrier"
            }
            true if is_atomic(earlier.actor()) && is_atomic(access.actor) => {
                "an atomic with the scope of a block is not atomic for other blocks"
            }
            true => {
                "no barrier lies between them, nor a release and an acquire with scopes that hold both"
            }
            false => missing,
        };
        vec![
            format!("data race in {memory} memory"),
            self.subject(&access.object, access.address, None),
            self.access(earlier_writes, earlier.actor(), earlier.epoch()),
            self.access(access.writes, access.actor, self.order.now),
            missing.into(),
        ]
    }

    /// The object and the address, if the undefined value came from shared or device memory.
    pub fn memory_behind(&self, token: Token) -> Option<(Object, u64)> {
        match self.table.site(token.site()).kind.get() {
            Ok(SiteKind::Shuffle | SiteKind::Local | SiteKind::Copy) => None,
            _ => self.objects.source_of(token),
        }
    }

    fn undefined(&self, user: Actor, token: Token) -> Vec<String> {
        let site = self.table.site(token.site());
        let mut lines = match site.kind.get() {
            Ok(SiteKind::Shuffle) => {
                let reader = Actor::new((token.address() >> 6) as usize, token.site());
                let lane = token.address() % 64;
                vec![
                    "shuffle from a lane outside the mask".into(),
                    format!("lane {lane} of the wave is not in the mask, or is not running"),
                    self.event("read", reader),
                ]
            }
            Ok(SiteKind::Copy) => vec![
                "use of data that an asynchronous copy has not delivered".into(),
                "it was read before the wait for that copy".into(),
                self.at("copied", token.site(), ""),
            ],
            Ok(SiteKind::Local) => vec![
                "use of uninitialised local memory".into(),
                format!("an element of local `{}`", self.table.text(site.text)),
            ],
            _ => {
                let source = self.memory_behind(token);
                let memory = match source.map(|(object, _)| object.space.get()) {
                    Some(Ok(Space::Shared)) => "shared",
                    _ => "device",
                };
                let mut lines = vec![format!("use of uninitialised {memory} memory")];
                lines.extend(source.map(|(object, address)| self.subject(&object, address, None)));
                lines.push(self.at("read", token.site(), ""));
                lines
            }
        };
        lines.push(self.event("used", user));
        lines
    }

    /// Such as "index 8 of `y`, whose length is 8".
    fn subject(&self, object: &Object, address: u64, size: Option<u64>) -> String {
        let (name, base) = match self.objects.name(object) {
            Name::None if object.space == Space::Local => {
                let name = self.table.text(self.table.site(object.label).text);
                (format!("local `{name}`"), object.start)
            }
            Name::Param(name, position, address) => (param(name, position), address),
            Name::Variable("", _) => ("a literal".into(), object.start),
            Name::Variable(name, VariableKind::Shared) => {
                (format!("shared `{name}`"), object.start)
            }
            Name::Variable(name, VariableKind::DynamicShared) => {
                (format!("dynamic shared `{name}`"), object.start)
            }
            Name::Variable(name, _) => (format!("`{name}`"), object.start),
            Name::Allocation(it) => return allocation(it, address, size),
            Name::Buffer | Name::None => ("a buffer".into(), object.start),
        };
        let offset = address.wrapping_sub(base);
        let length = (object.start + object.size).saturating_sub(base);
        let element = element_size(object);
        let extent = size.filter(|size| element.is_some_and(|it| it != *size));
        let extent = extent.map_or(String::new(), |size| format!("{} at ", bytes(size)));
        let length = element.map_or(bytes(length), |size| (length / size).to_string());
        format!(
            "{extent}{} of {name}, whose length is {length}",
            position(object, offset)
        )
    }

    fn subject_in_param(&self, name: &str, index: usize, object: &Object, offset: u64) -> String {
        format!("{} of {}", position(object, offset), param(name, index))
    }

    fn access(&self, writes: bool, actor: Actor, epoch: Epoch) -> String {
        let verb = match (self.table.site(actor.site()).kind.get(), writes) {
            (Ok(SiteKind::Atomic), _) => "accessed atomically",
            (Ok(SiteKind::Sample), _) => "sampled",
            (_, true) => "written",
            (_, false) => "read",
        };
        self.event_in(verb, actor, epoch)
    }

    fn event(&self, what: &str, actor: Actor) -> String {
        self.event_in(what, actor, self.order.now)
    }

    fn event_in(&self, what: &str, actor: Actor, epoch: Epoch) -> String {
        let block = coordinates(self.order.block_at(epoch), self.grid.blocks);
        let thread = coordinates(actor.thread() as u64, self.grid.threads);
        self.at(
            what,
            actor.site(),
            &format!(" by block {block}, thread {thread}"),
        )
    }

    fn at(&self, what: &str, site: u32, who: &str) -> String {
        let text = |site| self.table.text(self.table.site(site).text);
        let stack = Some(text(site)).filter(|it| !it.is_empty());
        at_stack(what, stack.unwrap_or(text(self.call_site)), who)
    }
}

/// `stack` has a source line, and then those of its callers.
fn at_stack(what: &str, stack: &str, who: &str) -> String {
    let mut stack = stack.lines();
    let place = stack.next().map_or(String::new(), |it| format!(" at {it}"));
    let callers: String = stack.map(|it| format!("\n    called from {it}")).collect();
    format!("{what}{place}{who}{callers}")
}

/// Where the address lies in it, and then its history.
fn allocation(it: Allocation, address: u64, size: Option<u64>) -> String {
    let extent = size.map_or(String::new(), |size| format!("{} at ", bytes(size)));
    let offset = address.wrapping_sub(it.start) as i64;
    let mut lines = vec![
        format!(
            "{extent}byte {offset} of an allocation of {}",
            bytes(it.size)
        ),
        at_stack("allocated", it.made_at, ""),
    ];
    lines.extend(it.freed_at.map(|place| at_stack("freed", place, "")));
    lines.join("\n  ")
}

fn param(name: &str, index: usize) -> String {
    match name {
        "" => format!("parameter {}", index + 1),
        name => format!("`{name}`"),
    }
}

fn element_size(object: &Object) -> Option<u64> {
    (1..u32::MAX)
        .contains(&object.element_size)
        .then_some(object.element_size.into())
}

/// An offset, which may be negative, in elements if they have a size.
fn position(object: &Object, offset: u64) -> String {
    let offset = offset as i64;
    let Some(size) = element_size(object).map(|size| size as i64) else {
        return format!("byte {offset}");
    };
    match (offset.div_euclid(size), offset.rem_euclid(size)) {
        (index, 0) => format!("index {index}"),
        (index, byte) => format!("byte {byte} of index {index}"),
    }
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

fn coordinates(linear: u64, sizes: [u32; 3]) -> String {
    let [width, height, _] = sizes.map(u64::from);
    let (x, y, z) = (
        linear % width,
        linear / width % height,
        linear / width / height,
    );
    format!("({x}, {y}, {z})")
}
