//! The instructions to try, from the translator's own table.

use gpu_build::__private::{PtxForm, PtxRegisters, PtxRole, PtxType};
use std::collections::HashSet;

/// Each kernel chooses among this many by its first argument.
pub const PROBES_IN_A_KERNEL: usize = 32;

/// A form, with a value for its constant operand if it has one.
#[derive(Clone)]
pub struct Probe {
    /// The mnemonic and the shape of the operands, such as `add.s32/dss`.
    pub name: String,
    /// Its [`PtxRole::Immediate`] has one value.
    pub form: PtxForm,
}

impl Probe {
    fn new(form: PtxForm) -> Self {
        let count = |it: &PtxRegisters| it.count.map(|it| it.to_string()).unwrap_or_default();
        let shape = form.roles.iter().map(|role| match role {
            PtxRole::Source(it) if it.ty.name == "pred" => "p".into(),
            PtxRole::Source(it) => format!("s{}", count(it)),
            PtxRole::Destination(it) => format!("d{}", count(it)),
            PtxRole::Address(_) => "a".into(),
            PtxRole::Immediate(values) => format!("#{}", values[0]),
            _ => String::new(),
        });
        let name = format!("{}/{}", form.mnemonic(), String::from_iter(shape));
        Self { name, form }
    }

    /// The registers that a thread fills first, in order.
    pub fn inputs(&self) -> Vec<PtxRegisters> {
        self.registers(|role| match role {
            PtxRole::Source(registers) => Some(*registers),
            PtxRole::Carry => Some(flag()),
            _ => None,
        })
    }

    /// The registers that it gives back.
    pub fn outputs(&self) -> Vec<PtxRegisters> {
        self.registers(|role| match role {
            PtxRole::Destination(registers) => Some(*registers),
            PtxRole::SecondDestination | PtxRole::Carry => Some(flag()),
            _ => None,
        })
    }

    fn registers(&self, pick: impl Fn(&PtxRole) -> Option<PtxRegisters>) -> Vec<PtxRegisters> {
        // One of 128 bits is made of two.
        let each = |it: PtxRegisters| match it.ty.bits() {
            128 => vec![PtxRegisters::one(PtxType::named("b64").unwrap()); 2],
            _ => vec![it; it.count.unwrap_or(1)],
        };
        self.form
            .roles
            .iter()
            .filter_map(pick)
            .flat_map(each)
            .collect()
    }

    /// Whether the memory at its first address is a part of its result.
    pub fn writes_memory(&self) -> bool {
        let is_address = |role: &PtxRole| matches!(role, PtxRole::Address(_));
        self.form.roles.iter().any(is_address) && !self.form.opcode.starts_with("ld")
    }
}

fn flag() -> PtxRegisters {
    PtxRegisters::one(PtxType::named("pred").unwrap())
}

/// `all`, or families, starts of names and `new` between commas. Nothing chooses a sample.
pub fn chosen(choice: &str) -> Vec<Probe> {
    let mut probes = all();
    if choice.is_empty() {
        return sample(probes);
    }
    let recorded = include_str!("../recorded.txt").lines();
    let recorded: HashSet<_> = recorded.filter_map(|it| it.split(' ').next()).collect();
    let is_named = |probe: &Probe, word| match word {
        "all" => true,
        "new" => !recorded.contains(&*probe.name),
        _ => word == probe.form.family || probe.name.starts_with(word),
    };
    probes.retain(|probe| choice.split(',').any(|word| is_named(probe, word)));
    probes
}

fn all() -> Vec<Probe> {
    let mut probes = Vec::new();
    let forms = PtxForm::all().into_iter();
    // The others give no value to compare, and `tests/answers` tries them. The conformance suite has
    // `wmma`, whose operands are whole matrices in memory.
    let gives_value = |form: &PtxForm| {
        !matches!(form.family, "control" | "spaces" | "barrier" | "wmma")
            && !form
                .modifiers
                .iter()
                .any(|it| it.starts_with("wait") || *it == "commit_group")
    };
    for mut form in forms.filter(gives_value) {
        let mut roles = form.roles.iter().enumerate();
        let constant = roles.find_map(|(place, role)| match role {
            PtxRole::Immediate(values) => Some((place, values.clone())),
            _ => None,
        });
        let Some((place, values)) = constant else {
            probes.push(Probe::new(form));
            continue;
        };
        for value in values {
            form.roles[place] = PtxRole::Immediate(vec![value]);
            probes.push(Probe::new(form.clone()));
        }
    }
    let mut names = HashSet::new();
    probes.retain(|probe| names.insert(probe.name.clone()));
    probes
}

/// Few enough for every run: each line of the table, and each opcode and modifier of each family.
fn sample(mut probes: Vec<Probe>) -> Vec<Probe> {
    probes.sort_by_key(|probe| digest(probe.name.bytes().map(u64::from)));
    let (mut rows, mut words) = (HashSet::new(), HashSet::new());
    probes.retain(|Probe { form, .. }| {
        let before = rows.len() + words.len();
        rows.insert(form.row);
        let own = form.modifiers.iter().chain([&form.opcode]);
        words.extend(own.map(|it| (form.family, *it)));
        rows.len() + words.len() > before
    });
    probes.sort_by_key(|probe| probe.form.row);
    probes
}

/// A hash that never changes, since recordings hold it.
pub fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash, word| mix(hash ^ word))
}

/// One step of SplitMix64.
pub fn mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
