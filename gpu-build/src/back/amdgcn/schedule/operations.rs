//! What instructions, and the functions that they call, mean to the other lanes of a wave.

use super::Waves;
use super::markers::{BARRIER, Meeting};
use crate::back::amdgcn::products;
use crate::llvm::{Module, Opcode, Place, Uses, Value};
use crate::model::spec::Language;
use crate::passes::legalize::printing;
use std::collections::HashSet;

const PRIVATE_SPACE: u32 = 5;

/// How the symbols of the heap's functions start. Their loops search, and wait for no other lane.
const ALLOCATOR: &str = "_ZN5__gpu4heap";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Meeting(Meeting),
    /// A wave operation with no mask. It involves the lanes that would run together in lockstep.
    Gathering,
    /// One that only asks which lanes those are.
    RollCall,
}

/// A snapshot of a module's call graph. What a function has includes what its callees have.
pub(super) struct Operations {
    pub waves: Waves,
    /// Each caller with a callee.
    calls: Vec<(Value, Value)>,
    polling: HashSet<Value>,
    meeting: HashSet<Value>,
    gathering: HashSet<Value>,
}

impl Operations {
    pub fn new(module: &Module<'_>, waves: Waves) -> Self {
        let functions = module.definitions();
        let mut found = Self {
            waves,
            calls: Vec::new(),
            polling: HashSet::new(),
            meeting: HashSet::new(),
            gathering: HashSet::new(),
        };
        let (mut polling, mut meeting, mut gathering) =
            <(HashSet<_>, HashSet<_>, HashSet<_>)>::default();
        for function in functions
            .into_iter()
            .filter(|it| !it.name().starts_with(ALLOCATOR) && !printing::writes_channel(*it))
        {
            for instruction in function.instructions() {
                found
                    .calls
                    .extend(callee(instruction).map(|it| (function, it)));
                polling.extend(found.is_poll(instruction).then_some(function));
                match found.role(instruction) {
                    Some(Role::Meeting(_)) => meeting.insert(function),
                    Some(_) => gathering.insert(function),
                    None => false,
                };
            }
        }
        found.polling = found.with_callers(polling);
        found.gathering = found.with_callers(&gathering | &meeting);
        found.meeting = found.with_callers(meeting);
        found
    }

    /// The functions, and all that may lead to them.
    pub fn with_callers(&self, mut functions: HashSet<Value>) -> HashSet<Value> {
        loop {
            let before = functions.len();
            for (caller, callee) in &self.calls {
                if functions.contains(callee) {
                    functions.insert(*caller);
                }
            }
            if functions.len() == before {
                return functions;
            }
        }
    }

    /// Whether the function has an instruction that [`Self::is_poll`].
    pub fn polls(&self, function: Value) -> bool {
        self.polling.contains(&function)
    }

    /// Whether the function has a meeting.
    pub fn meets(&self, function: Value) -> bool {
        self.meeting.contains(&function)
    }

    /// Whether the function has a wave operation or a barrier of any kind.
    pub fn involves_lanes(&self, function: Value) -> bool {
        self.gathering.contains(&function)
    }

    pub fn role(&self, instruction: Value) -> Option<Role> {
        let callee = instruction.callee()?;
        if let Some(meeting) = Meeting::of(instruction) {
            return Some(Role::Meeting(meeting));
        }
        // Its warp has just met, and must not wait for the wave's other one.
        if products::is_marker(instruction) {
            return None;
        }
        let has_result = !instruction.ty().is_void();
        let gathers = if let Some(text) = instruction.assembly() {
            has_result && !text.is_empty() && !has_address(instruction)
                || text.contains("s_barrier")
        } else if is_active_mask(instruction) {
            // CUDA promises nothing about which lanes are active together.
            return (self.waves.language == Language::Hip).then_some(Role::RollCall);
        } else if callee.is_intrinsic() {
            callee.has_attribute(Place::Function, "convergent")
                && (has_result || callee.name().starts_with(BARRIER))
        } else {
            self.involves_lanes(callee)
        };
        gathers.then_some(Role::Gathering)
    }

    /// Whether the instruction's result may show what another thread has just written.
    pub fn is_poll(&self, instruction: Value) -> bool {
        if instruction.is(Opcode::LLVMLoad) {
            let is_fresh = instruction.is_volatile() || instruction.is_atomic();
            return is_fresh && !is_private(instruction.operand(0));
        }
        callee(instruction).is_some_and(|it| self.polls(it))
            || is_opaque_access(instruction) && !instruction.users().is_empty()
    }
}

/// The function of the module that an instruction calls. No call goes through a pointer by now.
pub(super) fn callee(instruction: Value) -> Option<Value> {
    instruction
        .callee()
        .filter(|_| Uses::is_real_call(instruction))
}

/// The name of the intrinsic that an instruction calls.
pub(super) fn intrinsic_name(instruction: Value) -> Option<String> {
    let callee = instruction.callee()?;
    callee.is_intrinsic().then(|| callee.name())
}

/// The optimiser makes a read of `exec` from a ballot of `true`.
fn is_active_mask(instruction: Value) -> bool {
    intrinsic_name(instruction).is_some_and(|name| {
        name.starts_with("llvm.read_register")
            || name.starts_with("llvm.amdgcn.ballot") && instruction.operand(0).is_constant()
    })
}

pub(super) fn is_private(address: Value) -> bool {
    address.underlying_object().ty().address_space() == PRIVATE_SPACE
}

/// The pointers that an instruction takes, without the function that it calls.
pub(super) fn addresses(instruction: Value) -> Vec<Value> {
    if let Some((address, _)) = instruction.access() {
        return vec![address];
    }
    let mut operands = instruction.operands();
    let count = match instruction.callee() {
        Some(_) => operands.len() - 1,
        None => 1,
    };
    operands.truncate(count);
    operands.retain(|operand| operand.ty().is_pointer());
    operands
}

fn has_address(instruction: Value) -> bool {
    !addresses(instruction).is_empty()
}

/// An atomic update, or assembly that may be one.
fn is_opaque_access(instruction: Value) -> bool {
    let updates = [Opcode::LLVMAtomicRMW, Opcode::LLVMAtomicCmpXchg];
    instruction.opcode_among(&updates).is_some()
        || instruction.assembly().is_some_and(|text| !text.is_empty()) && has_address(instruction)
        || intrinsic_name(instruction).is_some_and(|name| name.contains(".atomic."))
}

/// Whether the instruction may change memory that another thread can see.
pub(super) fn writes(instruction: Value) -> bool {
    if instruction.is(Opcode::LLVMStore) {
        return !is_private(instruction.operand(1));
    }
    is_opaque_access(instruction)
        || Uses::is_real_call(instruction)
        || intrinsic_name(instruction).is_some_and(|name| {
            name.contains(".store")
                || name.starts_with("llvm.mem") && !is_private(instruction.operand(0))
        })
}
