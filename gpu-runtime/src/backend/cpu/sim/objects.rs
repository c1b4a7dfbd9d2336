//! The memory that one launch can reach, and the shadow that records its use.

mod allocated;

use super::Job;
use super::allocations::{Allocation, Allocations};
use super::heap::{Buffer, Snapshot};
use super::provenance::Provenance;
use crate::backend::Pointer;
use crate::backend::cpu::execution::Arena;
use crate::model::table::ParamKind;
use allocated::Allocated;
use gpu_abi::channel::{HEADER_BYTES, Header};
use gpu_abi::sim::*;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// A pointer this far outside an object, and in nothing else, is taken to belong to it.
const NARROW_MISS: u64 = 128;

/// The mark that `remember` leaves, for code that does not go on to mark each bit.
const COPY_OF_UNDEFINED: u8 = 2;

/// How a finding speaks of an object.
#[derive(Clone, Copy)]
pub(super) enum Name {
    None,
    /// Its name and position, and the address that it was given.
    Param(&'static str, usize, u64),
    Variable(&'static str, VariableKind),
    Buffer,
    Allocation(Allocation),
}

/// An object's label is the index of its entry.
struct Entry {
    /// Kernel code holds this address, and the object may change under it.
    object: *mut Object,
    name: Name,
    region: Option<usize>,
}

/// A whole buffer or variable. Several objects may be parts of it.
struct Region {
    buffer: Arc<Buffer>,
    is_shared: bool,
    marks: Option<Arc<Arena>>,
    /// With the bytes that each covers.
    cells: Option<(Arena, u32)>,
    /// The objects that have been placed in it.
    labels: Vec<usize>,
}

impl Region {
    /// Gives its memory back. No object is left in it.
    fn empty(&mut self) {
        self.buffer = Buffer::new(0, 0, true);
        (self.marks, self.cells, self.labels) = (None, None, Vec::new());
    }
}

/// Where one block has a shared variable.
pub(super) struct Placement {
    object: Object,
    region: Option<usize>,
}

pub(super) struct Objects<'a> {
    table: &'static Table,
    buffers: &'a Snapshot,
    allocations: &'static Mutex<Allocations>,
    allocated: Allocated,
    dynamic_shared_bytes: u64,
    /// The unknown object, the variables, the parameters, and those that were looked up.
    entries: Vec<Entry>,
    /// Own the objects, and never move them.
    _listed: Vec<Object>,
    found: BTreeMap<u64, Vec<Object>>,
    listed: usize,
    regions: Vec<Region>,
    region_at: BTreeMap<u64, usize>,
    /// Cells of an earlier launch. Their stamps are too old to matter, so they need no clearing.
    spare_cells: Vec<Arena>,
    pub provenance: Provenance,
}

impl<'a> Objects<'a> {
    pub fn new(job: &Job<'a>, table: &'static Table, spare_cells: Vec<Arena>) -> Self {
        let variables = table.variables.items().len();
        let mut listed = vec![Object::default(); 1 + variables + job.kernel.params.len() + 1];
        let first = listed.as_mut_ptr();
        let entry = |index| Entry {
            object: first.wrapping_add(index),
            name: Name::None,
            region: None,
        };
        Self {
            table,
            buffers: &job.setting.buffers,
            allocations: &job.setting.simulator.allocations,
            allocated: Allocated::default(),
            dynamic_shared_bytes: job.grid.dynamic_shared_bytes.into(),
            entries: (0..listed.len()).map(entry).collect(),
            listed: listed.len(),
            _listed: listed,
            found: BTreeMap::new(),
            regions: Vec::new(),
            region_at: BTreeMap::new(),
            spare_cells,
            provenance: Provenance::default(),
        }
    }

    /// Fills in the variables, the parameters and the channel.
    pub fn bind(&mut self, job: &Job<'_>) -> Result<(), String> {
        let variables = self.table.variables.items();
        for (label, variable) in (1..).zip(variables) {
            let own_copy = || job.function.variable(self.table.text(variable.symbol));
            let start = match (kind_of(variable)?, variable.address) {
                (VariableKind::Shared | VariableKind::DynamicShared, _) => continue,
                (_, 0) => own_copy().map_or(0, |(address, _)| address as u64),
                (_, address) => address,
            };
            self.bind_variable(label, start)?;
        }
        let first_param = 1 + variables.len();
        for pointer in job.pointers {
            self.bind_param(first_param + pointer.param, job, pointer)?;
        }
        // What is only read cannot race, unless a raw pointer to it may be written through.
        let params = first_param..self.listed - 1;
        for label in params.clone() {
            let object = self.get(label);
            let overlaps = |other: Object| {
                other.is_writable != 0
                    && other.start < object.start + object.size
                    && object.start < other.start + other.size
            };
            if object.space == Space::Device && !params.clone().any(|it| overlaps(self.get(it))) {
                let space = Space::Untracked.into();
                self.set(label, Object { space, ..object });
            }
        }
        if !job.grid.channel.is_null() {
            // SAFETY: a channel starts with a header.
            let capacity = unsafe { (*job.grid.channel.cast::<Header>()).capacity };
            let channel = Object {
                start: job.grid.channel as u64,
                size: HEADER_BYTES as u64 + u64::from(capacity),
                space: Space::Untracked.into(),
                is_writable: 1,
                element_size: 1,
                ..Object::default()
            };
            self.set(self.listed - 1, channel);
        }
        Ok(())
    }

    /// Also places a shared variable, whose address only the kernel knows.
    pub fn bind_variable(&mut self, label: usize, start: u64) -> Result<(), String> {
        let variable = &self.table.variables.items()[label - 1];
        let kind = kind_of(variable)?;
        let (space, size) = match kind {
            VariableKind::Constant => (Space::Untracked, variable.size),
            VariableKind::Device => (Space::Device, variable.size),
            VariableKind::Shared => (Space::Shared, variable.size),
            VariableKind::DynamicShared => (Space::Shared, self.dynamic_shared_bytes),
        };
        let object = Object {
            start,
            size,
            space: space.into(),
            is_writable: (space != Space::Untracked).into(),
            element_size: variable.element_size,
            ..Object::default()
        };
        let name = Name::Variable(self.table.text(variable.name), kind);
        self.define(label, object, name)
    }

    fn bind_param(&mut self, label: usize, job: &Job<'_>, given: &Pointer) -> Result<(), String> {
        let param = &job.kernel.params[given.param];
        let (start, size) = match given.len {
            _ if given.address == 0 => (0, 0),
            Pointer::UNKNOWN_LEN => match self.buffers.near(given.address) {
                Some(buffer) => (buffer.start, buffer.size),
                // It may still be offset into a buffer.
                None => return Ok(()),
            },
            len => (given.address, len * u64::from(param.element_size.max(1))),
        };
        let object = Object {
            start,
            size,
            space: Space::Device.into(),
            is_writable: matches!(param.kind, ParamKind::Write | ParamKind::WriteSpan).into(),
            element_size: match param.element_size {
                0 => UNTYPED,
                size => size,
            },
            ..Object::default()
        };
        self.define(
            label,
            object,
            Name::Param(param.name, given.param, given.address),
        )
    }

    fn define(&mut self, label: usize, object: Object, name: Name) -> Result<(), String> {
        self.set(label, object);
        self.entries[label].name = name;
        if object.size == 0 || object.space == Space::Untracked {
            return Ok(());
        }
        let is_shared = object.space == Space::Shared;
        let buffer = (self.buffers.holding(object.start, object.size).cloned())
            .unwrap_or_else(|| Buffer::new(object.start, object.size, !is_shared));
        self.place_in(label, buffer, is_shared)
    }

    /// Gives an object the shadow of the buffer that it is a part of.
    fn place_in(
        &mut self,
        label: usize,
        buffer: Arc<Buffer>,
        is_shared: bool,
    ) -> Result<(), String> {
        // Views of memory that is not ours may start together and differ in length.
        let known = self.region_at.get(&buffer.start).copied();
        let index = match known.filter(|it| self.regions[*it].buffer.size >= buffer.size) {
            Some(index) => index,
            None => {
                self.region_at.insert(buffer.start, self.regions.len());
                self.regions.push(Region {
                    marks: (!buffer.is_written()).then(|| buffer.marks()).transpose()?,
                    buffer,
                    is_shared,
                    cells: None,
                    labels: Vec::new(),
                });
                self.regions.len() - 1
            }
        };
        self.entries[label].region = Some(index);
        self.regions[index].labels.push(label);
        self.show_shadow(label, index);
        Ok(())
    }

    /// The array that kernel code indexes.
    pub fn first(&self) -> *mut Object {
        self.entries[0].object
    }

    fn get(&self, label: usize) -> Object {
        // SAFETY: this owns the object, and kernel code is not running while the runtime is.
        unsafe { *self.entries[label].object }
    }

    fn set(&mut self, label: usize, mut object: Object) {
        object.label = label as u32;
        // SAFETY: as in `get`.
        unsafe { *self.entries[label].object = object };
    }

    /// The parameters first: they have the better names and the tighter bounds.
    fn listed(&self) -> impl Iterator<Item = usize> + use<> {
        let first_param = 1 + self.table.variables.items().len();
        (first_param..self.listed).chain(1..first_param)
    }

    /// The object for a pointer whose origin is lost. It is the unknown object if there is none.
    pub fn find(&mut self, address: u64) -> Result<*mut Object, String> {
        if let Some(object) = self.find_allocated(address)? {
            return Ok(object);
        }
        let within = |label: &usize, reach: u64| {
            let object = self.get(*label);
            let offset = address.wrapping_sub(object.start).wrapping_add(reach);
            object.start != 0 && offset < object.size + 2 * reach
        };
        let is_astray = self.buffers.holding(address, 1).is_none();
        let narrowly_missed = |label: &usize| {
            // Where the linker puts variables is no fact about the kernel.
            let is_linked = matches!(
                self.entries[*label].name,
                Name::None | Name::Variable(_, VariableKind::Constant | VariableKind::Device)
            );
            is_astray && !is_linked && within(label, NARROW_MISS)
        };
        let listed = (self.listed().find(|label| within(label, 0)))
            .or_else(|| self.listed().find(narrowly_missed));
        let (None, Some(buffer)) = (listed, self.buffers.near(address)) else {
            return Ok(self.entries[listed.unwrap_or(0)].object);
        };
        if let Some(known) = self.found.get_mut(&buffer.start) {
            return Ok(known.as_mut_ptr());
        }
        let object = Object {
            start: buffer.start,
            size: buffer.size,
            space: Space::Device.into(),
            is_writable: 1,
            element_size: UNTYPED,
            ..Object::default()
        };
        let home = self.found.entry(object.start).or_insert(vec![object]);
        let home = home.as_mut_ptr();
        self.entries.push(Entry {
            object: home,
            name: Name::Buffer,
            region: None,
        });
        self.define(self.entries.len() - 1, object, Name::Buffer)?;
        Ok(home)
    }

    pub fn name(&self, object: &Object) -> Name {
        match object.space == Space::Local {
            true => Name::None,
            false => self.entries[object.label as usize].name,
        }
    }

    /// The object and the whole address that a token's value was read from.
    pub fn source_of(&self, token: Token) -> Option<(Object, u64)> {
        let labels = self.listed().chain(self.listed..self.entries.len());
        labels.map(|label| self.get(label)).find_map(|object| {
            let offset = token.address().wrapping_sub(object.start) & TOKEN_ADDRESS_BITS;
            (offset < object.size).then_some((object, object.start + offset))
        })
    }

    /// Gives an object's memory cells of `granule` bytes, each with the history of the larger
    /// cell that it was part of.
    pub fn refine(&mut self, object: &Object, granule: u32, floor: Stamp) -> Result<(), String> {
        let Some(index) = self.entries[object.label as usize].region else {
            return Ok(());
        };
        let region = &mut self.regions[index];
        let (start, last) = (
            region.buffer.start,
            region.buffer.start + region.buffer.size - 1,
        );
        let span = |granule: u32| start / u64::from(granule)..last / u64::from(granule) + 1;
        let new = span(granule);
        let bytes = (new.end - new.start) as usize * size_of::<Cell>();
        let fitting = (0..self.spare_cells.len()).filter(|it| self.spare_cells[*it].len() >= bytes);
        let cells = match fitting.min_by_key(|it| self.spare_cells[*it].len()) {
            Some(best) => self.spare_cells.swap_remove(best),
            None => Arena::new(bytes)?,
        };
        if let Some((old, old_granule)) = region.cells.take() {
            let parts = u64::from(old_granule / granule);
            let (from, to) = (old.start().cast::<Cell>(), cells.start().cast::<Cell>());
            for (index, number) in span(old_granule).enumerate() {
                // SAFETY: each arena has a cell for each number of its span.
                unsafe {
                    let cell = *from.add(index);
                    if [cell.write, cell.first, cell.last]
                        .iter()
                        .any(|stamp| stamp.epoch() >= floor.epoch())
                    {
                        (number * parts..(number + 1) * parts)
                            .filter(|part| new.contains(part))
                            .for_each(|part| *to.add((part - new.start) as usize) = cell);
                    }
                }
            }
        }
        region.cells = Some((cells, granule));
        self.show_region(index);
        Ok(())
    }

    /// Notes that these bytes of an object hold an undefined value.
    pub fn remember(
        &mut self,
        object: &Object,
        address: u64,
        size: u64,
        token: Token,
    ) -> Result<(), String> {
        let Some(index) = self.entries[object.label as usize].region else {
            return Ok(());
        };
        let region = &mut self.regions[index];
        let (marks, offset) = (region.buffer.marks()?, address - region.buffer.start);
        // SAFETY: the bytes are within the object, which is within the buffer.
        unsafe { (marks.start().add(offset as usize)).write_bytes(COPY_OF_UNDEFINED, size as _) };
        if region.marks.replace(marks).is_none() {
            self.show_region(index);
        }
        self.provenance.set(address..address + size, token);
        Ok(())
    }

    /// The token that was remembered at this address in this launch.
    pub fn recall(&self, address: u64) -> Token {
        self.provenance.at(address)
    }

    /// Shared memory starts each block unwritten.
    pub fn clear_shared(&mut self) {
        for region in self.regions.iter().filter(|region| region.is_shared) {
            let start = region.buffer.start;
            self.provenance.clear(start..start + region.buffer.size);
            if let Some(marks) = &region.marks {
                // SAFETY: there is a mark for each byte.
                unsafe {
                    (marks.start()).write_bytes(mark::UNWRITTEN, region.buffer.size as usize)
                };
            }
        }
    }

    /// Makes the shared variables unplaced, for a block that has memory of its own.
    pub fn take_shared(&mut self) -> Vec<Placement> {
        let mut placements = Vec::new();
        for label in 1..=self.table.variables.items().len() {
            let object = self.get(label);
            if object.space == Space::Shared {
                let region = self.entries[label].region.take();
                placements.push(Placement { object, region });
                self.set(label, Object::default());
            }
        }
        placements
    }

    pub fn restore_shared(&mut self, placements: &[Placement]) {
        for &Placement { object, region } in placements {
            self.set(object.label as usize, object);
            self.entries[object.label as usize].region = region;
        }
    }

    /// Frees the cells of shared memory, which each block of a cooperative launch has had.
    pub fn forget_shared_cells(&mut self) {
        let shared = self.regions.iter_mut().filter(|region| region.is_shared);
        shared.for_each(|region| region.cells = None);
    }

    pub fn into_cells(self) -> Vec<Arena> {
        let cells = self.regions.into_iter().filter_map(|region| region.cells);
        let used: Vec<Arena> = cells.map(|(arena, _)| arena).collect();
        if used.is_empty() {
            self.spare_cells
        } else {
            used
        }
    }

    fn show_region(&mut self, index: usize) {
        for position in 0..self.regions[index].labels.len() {
            let label = self.regions[index].labels[position];
            if self.entries[label].region == Some(index) {
                self.show_shadow(label, index);
            }
        }
    }

    /// Points an object at the marks and cells of its region.
    fn show_shadow(&mut self, label: usize, index: usize) {
        let (mut object, region) = (self.get(label), &self.regions[index]);
        let start = region.buffer.start;
        if let Some(marks) = &region.marks {
            object.marks = (marks.start() as u64).wrapping_sub(start);
        }
        if let Some((cells, granule)) = &region.cells {
            let before = start / u64::from(*granule) * size_of::<Cell>() as u64;
            (object.cells, object.granule) =
                ((cells.start() as u64).wrapping_sub(before), *granule);
        }
        self.set(label, object);
    }
}

fn kind_of(variable: &Variable) -> Result<VariableKind, String> {
    variable.kind.get().map_err(|unknown| unknown.to_string())
}
