//! Reads and writes an instruction's operands.

use super::library::Library;
use super::scopes::{Register, Scopes};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, Type, Value};
use crate::passes::legalize::assembly::reinterpret;
use crate::passes::ptx::forms::{self, Form, Kind, Registers, Role};
use crate::passes::ptx::syntax::Expression;
use std::collections::BTreeSet;
use std::slice;

/// Why an instruction is not translated, in words that follow its mnemonic.
pub(super) enum Refusal {
    /// It may be valid PTX.
    Unsupported(String),
    Malformed(String),
}

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self::Unsupported(reason.into())
    }
}

const OTHER_OPERANDS: &str = " with these operands";

/// An expression whose names have been looked up.
pub(super) enum Operand {
    Register(Register),
    Not(Register),
    Integer(u64),
    Double(f64),
    Single(u32),
    /// `_`, which takes a result that is not wanted.
    Sink,
    Sum(Vec<Operand>),
    Pair(Box<[Operand; 2]>),
    Vector(Vec<Operand>),
    Address(Box<Operand>),
}

/// Builds code in front of one `asm` statement.
pub(super) struct Emitter<'a, 'm> {
    pub library: &'a mut Library<'m>,
    pub scopes: &'a mut Scopes,
    pub call: Value,
    /// `%0` and so on. `None` for one that is in memory.
    pub numbered: Vec<Option<Register>>,
}

impl<'m> Emitter<'_, 'm> {
    pub fn module(&self) -> &'m Module<'m> {
        self.library.module
    }

    pub fn ir(&self) -> Builder<'m> {
        self.module().context.builder().before(self.call)
    }

    pub fn variable(&self, ty: Type) -> Register {
        Register::new(self.module(), self.call.block().function(), ty)
    }

    fn int(&self, bits: u32) -> Type {
        self.module().context.int(bits)
    }

    pub fn resolve(&mut self, expression: &Expression) -> Result<Operand, Refusal> {
        let mut all =
            |items: &[Expression]| Result::from_iter(items.iter().map(|it| self.resolve(it)));
        Ok(match expression {
            Expression::Integer { bits, .. } => Operand::Integer(*bits),
            Expression::Double(x) => Operand::Double(*x),
            Expression::Single(bits) => Operand::Single(*bits),
            Expression::Sum(terms) => Operand::Sum(all(terms)?),
            Expression::Vector(items) => Operand::Vector(all(items)?),
            Expression::Pair(pair) => {
                Operand::Pair([self.resolve(&pair[0])?, self.resolve(&pair[1])?].into())
            }
            Expression::Address(parts) if parts.len() == 1 => {
                Operand::Address(self.resolve(&parts[0])?.into())
            }
            Expression::Not(inner) => match self.resolve(inner)? {
                Operand::Register(register) if register.is_predicate => Operand::Not(register),
                _ => return Err(OTHER_OPERANDS.into()),
            },
            Expression::Name(name) => {
                let unknown = || Refusal::Unsupported(format!(" with `{name}`"));
                self.named(name).ok_or_else(unknown)?
            }
            _ => return Err(OTHER_OPERANDS.into()),
        })
    }

    fn named(&mut self, name: &str) -> Option<Operand> {
        if name == "_" {
            return Some(Operand::Sink);
        }
        if let Some(number) = name
            .strip_prefix('%')
            .and_then(|it| it.parse::<usize>().ok())
        {
            return self.numbered.get(number)?.map(Operand::Register);
        }
        let (module, function) = (self.module(), self.call.block().function());
        let (whole, selector) = name.split_once('.').unwrap_or((name, ""));
        match (self.scopes.find(module, function, whole), selector) {
            (Some([only]), "") => Some(Operand::Register(*only)),
            (Some(lanes), "") => Some(Operand::Vector(
                lanes.iter().copied().map(Operand::Register).collect(),
            )),
            (Some(lanes @ [_, _, ..]), _) => {
                let lane = ["x", "y", "z", "w", "r", "g", "b", "a"]
                    .iter()
                    .position(|it| *it == selector)?;
                lanes.get(lane % 4).copied().map(Operand::Register)
            }
            (Some(_), _) => None,
            (None, _) => self.special_register(name),
        }
    }

    /// The table has each as an instruction with one destination.
    fn special_register(&mut self, name: &str) -> Option<Operand> {
        let forms = self.library.forms(name);
        let form = forms.first().filter(|_| name.starts_with('%'))?;
        let [Role::Destination(result)] = form.roles[..] else {
            return None;
        };
        let register = self.variable(self.int(result.ty.bits()));
        self.run(form, &[register.address]);
        Some(Operand::Register(register))
    }

    fn run(&mut self, form: &Form, variables: &[Value]) {
        let (ir, pointer) = (self.ir(), self.module().context.pointer());
        let generic = variables
            .iter()
            .map(|it| ir.cast(LLVMAddrSpaceCast, *it, pointer));
        ir.call(self.library.entry(form), &Vec::from_iter(generic));
    }

    /// Reads all sources, runs the first form that the operands fit, and writes its results.
    pub fn instruction(&mut self, forms: &[Form], operands: &[Operand]) -> Result<(), Refusal> {
        let mut fitting = forms
            .iter()
            .filter_map(|form| Some((form, pair_up(form, operands)?)));
        let (form, pairs) = fitting.next().ok_or_else(|| mismatch(forms, operands))?;
        let (mut variables, mut results) = (Vec::new(), Vec::new());
        for (role, parts) in pairs {
            let (registers, is_result) = match role {
                Role::Source(registers) => (*registers, false),
                Role::Mask | Role::Immediate(_) => (Registers::one(forms::Type::B32), false),
                Role::Destination(registers) => (*registers, true),
                Role::SecondDestination => (Registers::one(forms::Type::PRED), true),
                Role::Address(place) => {
                    let address = self.address(&parts[0], form.window(*place).is_some())?;
                    let variable = self.variable(address.ty()).address;
                    self.ir().store(address, variable);
                    variables.push(variable);
                    continue;
                }
                Role::Policy | Role::Carry => continue,
            };
            let bits = registers.ty.bits().max(8);
            let variable = self.variable(self.int(bits * parts.len() as u32)).address;
            variables.push(variable);
            for (offset, part) in (0..).step_by(bits as usize / 8).zip(parts) {
                let slot = self.ir().offset(variable, offset);
                if is_result {
                    results.push((part, registers.ty, slot));
                } else {
                    let value = self.read(part, registers)?;
                    self.ir()
                        .store(self.ir().resize(value, self.int(bits)), slot);
                }
            }
        }
        self.run(form, &variables);
        results
            .into_iter()
            .try_for_each(|(operand, ty, slot)| self.write(operand, ty, slot))
    }

    /// All the bits of a register, as an integer.
    fn contents(&self, register: Register) -> Value {
        let (ir, module) = (self.ir(), self.module());
        reinterpret(
            module,
            &ir,
            ir.load(register.ty, register.address),
            self.int(self.width(register)),
        )
    }

    fn width(&self, register: Register) -> u32 {
        match register.is_predicate {
            true => 1,
            false => 8 * self.module().stored_size_of(register.ty) as u32,
        }
    }

    /// An integer of the role's size. A wider register gives its low bits.
    pub fn read(&self, operand: &Operand, role: Registers) -> Result<Value, Refusal> {
        let (ir, bits) = (self.ir(), role.ty.bits());
        let ty = self.int(bits);
        let is_number = matches!(role.element.kind, Kind::Float(_)) && role.element.bits() == bits;
        Ok(match operand {
            Operand::Register(register) if self.width(*register) >= bits => {
                ir.resize(self.contents(*register), ty)
            }
            Operand::Register(it) => return Err(too_narrow(self.width(*it), bits)),
            Operand::Not(register) => ir.binary(LLVMXor, self.contents(*register), ty.all_ones()),
            Operand::Integer(value) if bits == 1 => ty.constant((*value != 0).into()),
            Operand::Integer(value) if !is_number => {
                ty.constant(value & u64::MAX >> 64u32.saturating_sub(bits))
            }
            Operand::Single(value) if bits == 32 => ty.constant((*value).into()),
            Operand::Double(x) if bits == 64 => ty.constant(x.to_bits()),
            Operand::Double(x) if role.element.name == "f32" => {
                ty.constant((*x as f32).to_bits().into())
            }
            Operand::Sum(terms) if !is_number => {
                let add = |sum, term| Ok(ir.binary(LLVMAdd, sum, self.read(term, role)?));
                return terms.iter().try_fold(ty.zero(), add);
            }
            _ => return Err(OTHER_OPERANDS.into()),
        })
    }

    /// A wider register is filled with the sign of a signed type, and otherwise with zeros.
    fn write(&self, operand: &Operand, ty: forms::Type, slot: Value) -> Result<(), Refusal> {
        let register = match operand {
            Operand::Sink => return Ok(()),
            Operand::Register(register) if self.width(*register) >= ty.bits() => *register,
            Operand::Register(it) => return Err(too_narrow(self.width(*it), ty.bits())),
            _ => return Err(OTHER_OPERANDS.into()),
        };
        let ir = self.ir();
        let mut value = ir.load(self.int(ty.bits().max(8)), slot);
        if ty.kind == Kind::Signed {
            value = ir.cast(LLVMSExt, value, self.int(self.width(register)));
        }
        ir.store(
            reinterpret(self.module(), &ir, value, register.ty),
            register.address,
        );
        Ok(())
    }

    /// A pointer, or 64 bits for an address within a space. The sum wraps at the size of the base.
    fn address(&self, operand: &Operand, is_windowed: bool) -> Result<Value, Refusal> {
        let terms = match operand {
            Operand::Sum(terms) => terms,
            only => slice::from_ref(only),
        };
        let [Operand::Register(base), offsets @ ..] = terms else {
            return Err(" with an address that is in no register".into());
        };
        let (ir, long, context) = (self.ir(), self.int(64), self.module().context);
        let mut offset = long.zero();
        for term in offsets {
            let term = match term {
                Operand::Integer(value) => long.constant(*value),
                // An `n` that is a constant only after inlining.
                Operand::Register(it) if self.width(*it) <= 64 => {
                    ir.cast(LLVMSExt, self.contents(*it), long)
                }
                _ => return Err(OTHER_OPERANDS.into()),
            };
            offset = ir.binary(LLVMAdd, offset, term);
        }
        match self.width(*base) {
            32 | 64 if is_windowed => {
                let base = self.contents(*base);
                Ok(ir.resize(ir.binary(LLVMAdd, base, ir.resize(offset, base.ty())), long))
            }
            64 => {
                let base = ir.load(base.ty, base.address);
                let base = reinterpret(self.module(), &ir, base, context.pointer());
                let sum = ir.element(self.int(8), base, &[offset]);
                sum.allow_any_offset();
                Ok(sum)
            }
            bits => Err(Refusal::Unsupported(format!(
                " with an address of {bits} bits"
            ))),
        }
    }
}

fn too_narrow(width: u32, needed: u32) -> Refusal {
    Refusal::Malformed(format!(
        " needs a register of {needed} bits, but is given one of {width}"
    ))
}

/// Why the operands fit none of the forms.
fn mismatch(forms: &[Form], operands: &[Operand]) -> Refusal {
    // PTX has these with one operand more than the table does.
    let has_more = |form: &Form| form.family == "video" || matches!(form.opcode, "min" | "max");
    if operands.len() == 4 && forms.iter().any(has_more) {
        return OTHER_OPERANDS.into();
    }
    let is_written = |role: &&Role| !matches!(role, Role::Carry | Role::SecondDestination);
    let count = |form: &Form| form.roles.iter().filter(is_written).count();
    let counts = BTreeSet::from_iter(forms.iter().map(count));
    if counts.contains(&operands.len()) {
        return Refusal::Malformed(
            " is given an operand of the wrong kind, or a vector of the wrong length".into(),
        );
    }
    let noun = if counts == [1].into() {
        "operand"
    } else {
        "operands"
    };
    let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
    Refusal::Malformed(format!(
        " takes {counts} {noun}, but is given {}",
        operands.len()
    ))
}

/// Each role of the form with its operand, or with those in its braces. `None` if they do not fit.
fn pair_up<'a>(form: &'a Form, operands: &'a [Operand]) -> Option<Vec<(&'a Role, &'a [Operand])>> {
    let (mut operands, mut second, mut pairs) = (operands.iter(), None, Vec::new());
    for role in &form.roles {
        let mut operand = match role {
            Role::Carry => continue,
            Role::SecondDestination => second.take().unwrap_or(&Operand::Sink),
            _ => operands.next()?,
        };
        if let (Role::Destination(_), Operand::Pair(pair)) = (role, operand) {
            (operand, second) = (&pair[0], Some(&pair[1]));
        }
        let (count, ty) = match role {
            Role::Source(it) | Role::Destination(it) => (it.count, it.ty),
            Role::SecondDestination => (None, forms::Type::PRED),
            _ => (None, forms::Type::B32),
        };
        let parts = match (role, operand) {
            (Role::Address(_), Operand::Address(inner)) => slice::from_ref(&**inner),
            (Role::Address(_), _) => return None,
            (_, Operand::Vector(items)) => items,
            (_, only) => slice::from_ref(only),
        };
        let fits = |part: &Operand| match part {
            Operand::Register(it) | Operand::Not(it) => {
                it.is_predicate == (ty.kind == Kind::Predicate)
            }
            _ => true,
        };
        (parts.len() == count.unwrap_or(1) && parts.iter().all(fits)).then_some(())?;
        pairs.push((role, parts));
    }
    (operands.next().is_none() && second.is_none()).then_some(pairs)
}
