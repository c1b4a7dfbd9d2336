//! Translates one `asm` statement: its operands, its scopes and its control flow.

use super::library::Library;
use super::operands::{Emitter, Operand, Refusal};
use super::scopes::Scopes;
use crate::llvm::{Block, Opcode, Value};
use crate::passes::legalize::assembly::{self, Operands, reinterpret};
use crate::passes::ptx::forms::{Registers, Type};
use crate::passes::ptx::syntax::{Expression, Instruction, Item};
use std::collections::HashMap;

/// The directives that change no result.
const IGNORED: [&str; 3] = ["pragma", "loc", "file"];

/// A `bra`. Its label may come later.
struct Jump<'a> {
    from: Block,
    label: &'a str,
    /// The numbers of the braces that it is in, from the outermost.
    braces: Vec<usize>,
}

/// Gives the mistakes in the operands.
pub(super) fn translate(
    library: &mut Library<'_>,
    scopes: &mut Scopes,
    call: Value,
    items: &[Item],
) -> Vec<String> {
    let constraints = call.assembly_constraints().unwrap_or_default();
    let operands = Operands::new(call, &constraints);
    let mut emitter = Emitter {
        library,
        scopes,
        call,
        numbered: Vec::new(),
    };
    emitter.enter(&operands);

    let (mut braces, mut labels, mut jumps) = (Vec::new(), HashMap::new(), Vec::new());
    let mut mistakes = Vec::new();
    for (number, item) in items.iter().enumerate() {
        match item {
            Item::Open => {
                emitter.scopes.open();
                braces.push(number);
            }
            Item::Close => {
                emitter.scopes.close();
                braces.pop();
            }
            Item::Registers { modifiers, names } => emitter.scopes.declare(modifiers, names),
            Item::Directive(name) if IGNORED.contains(&&**name) => {}
            Item::Directive(name) => emitter.refuse(&format!("`.{name}`")),
            Item::Label(name) => _ = labels.insert((braces.clone(), &**name), emitter.landing()),
            Item::Instruction(instruction) => match emitter.guarded(instruction) {
                Ok(jump) => jumps.extend(jump.map(|(from, label)| Jump {
                    from,
                    label,
                    braces: braces.clone(),
                })),
                Err(Refusal::Unsupported(reason)) => {
                    emitter.refuse(&format!("`{}`{reason}", instruction.mnemonic));
                }
                Err(Refusal::Malformed(reason)) => {
                    mistakes.push(format!("`{}`{reason}", instruction.mnemonic));
                }
            },
        }
    }
    for Jump {
        from,
        label,
        braces,
    } in jumps
    {
        let mut outwards = (0..=braces.len()).rev();
        match outwards.find_map(|depth| labels.get(&(braces[..depth].to_vec(), label))) {
            Some(target) => from.terminator().set_operand(0, target.as_value()),
            None => emitter.refuse(&format!("`bra` to `{label}`, outside its statement")),
        }
    }
    emitter.leave(&operands);
    mistakes
}

/// Removes a statement that no kernel will run.
pub(super) fn discard(call: Value) {
    if !call.ty().is_void() {
        call.replace_uses_with(call.ty().undefined());
    }
    call.erase();
}

impl Emitter<'_, '_> {
    fn refuse(&self, what: &str) {
        let what = format!("inline PTX that is not translated ({what})");
        assembly::mark_unsupported(self.module(), self.call, &what);
    }

    /// Gives each operand a register. An output that nothing writes is zero.
    fn enter(&mut self, operands: &Operands<'_>) {
        let (module, ir) = (self.module(), self.ir());
        let hold = |mut value: Value, constraint: &str| {
            // No register is as narrow as a byte. For AMD, every other class has become `r` by now.
            let least = match (constraint, value.ty().int_bits()) {
                ("n", _) | (_, Some(1)) => 64,
                (_, Some(8)) => 32,
                _ => 0,
            };
            if let Some(bits) = value.ty().int_bits().filter(|bits| *bits < least) {
                let extension = match constraint == "n" && bits > 1 {
                    true => Opcode::LLVMSExt,
                    false => Opcode::LLVMZExt,
                };
                value = ir.cast(extension, value, module.context.int(least));
            }
            let is_generic = !value.ty().is_pointer() || value.ty().address_space() == 0;
            (is_generic && !value.ty().is_aggregate()).then(|| {
                let register = self.variable(value.ty());
                ir.store(value, register.address);
                register
            })
        };
        let mut results = assembly::result_types(self.call).into_iter();
        let mut numbered = Vec::new();
        for (index, output) in operands.outputs.iter().enumerate() {
            let ty = (!output.is_in_memory).then(|| results.next()).flatten();
            let first = |ty| {
                operands
                    .tied_to(index)
                    .map(|it| reinterpret(module, &ir, it, ty))
            };
            numbered.push(ty.and_then(|ty| hold(first(ty).unwrap_or(ty.zero()), output.code)));
        }
        for input in &operands.inputs {
            let value = input.argument.filter(|_| !input.is_in_memory);
            numbered.push(match (input.code.parse::<usize>(), value) {
                (Ok(output), _) => numbered.get(output).copied().flatten(),
                _ => value.and_then(|it| hold(it, input.code)),
            });
        }
        self.numbered = numbered;
    }

    fn leave(&self, operands: &Operands<'_>) {
        let ir = self.ir();
        let outputs = operands.outputs.iter().zip(&self.numbered);
        let registers = outputs
            .filter(|(output, _)| !output.is_in_memory)
            .map(|(_, it)| it);
        let results = assembly::result_types(self.call).into_iter().zip(registers);
        let results = results.map(|(ty, register)| match register {
            Some(it) => reinterpret(self.module(), &ir, ir.load(it.ty, it.address), ty),
            None => {
                self.refuse("an output that fits no register");
                ty.zero()
            }
        });
        assembly::replace(&ir, self.call, results.collect());
    }

    /// Ends a block here, with a jump to what follows, and gives it.
    fn cut(&self) -> Block {
        Block::split_before(self.module().context, self.call)
    }

    /// An empty block that leads to what follows.
    fn landing(&self) -> Block {
        self.cut();
        self.cut()
    }

    /// For a `bra`, gives the block whose jump must lead to the label.
    fn guarded<'i>(
        &mut self,
        instruction: &'i Instruction,
    ) -> Result<Option<(Block, &'i str)>, Refusal> {
        let Some(guard) = &instruction.guard else {
            return self.unguarded(instruction);
        };
        let condition = match self.resolve(guard)? {
            it @ (Operand::Register(register) | Operand::Not(register))
                if register.is_predicate =>
            {
                self.read(&it, Registers::one(Type::PRED))?
            }
            _ => {
                return Err(Refusal::Malformed(
                    " has a guard that is no predicate".into(),
                ));
            }
        };
        let fork = self.cut();
        let jump = self.unguarded(instruction)?;
        let join = self.landing();
        let end = fork.terminator();
        let body = fork.successors()[0];
        end.erase();
        self.ir().at_end(fork).branch(condition, body, join);
        Ok(jump)
    }

    fn unguarded<'i>(
        &mut self,
        instruction: &'i Instruction,
    ) -> Result<Option<(Block, &'i str)>, Refusal> {
        match (&*instruction.mnemonic, &instruction.operands[..]) {
            ("bra" | "bra.uni", [Expression::Name(label)]) => return Ok(Some((self.cut(), label))),
            // Here, the trap keeps its line.
            ("trap" | "brkpt", []) => {
                _ = self
                    .ir()
                    .call(self.module().intrinsic("llvm.trap", &[]), &[])
            }
            (mnemonic, operands) => {
                let forms = self.library.forms(mnemonic);
                if forms.is_empty() {
                    return Err("".into());
                }
                let operands = operands.iter().map(|it| self.resolve(it));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                self.instruction(&forms, &operands)?;
            }
        }
        Ok(None)
    }
}
