//! The CUDA that runs a probe.
//!
//! Each thread takes one case. It has a word for each input and output register, and 16 bytes of
//! `memory` for each of up to two addresses.

use crate::probe::Probe;
use gpu_build::__private::{PtxPlace, PtxRegisters, PtxRole, PtxType};

pub fn kernel(number: usize, probes: &[Probe]) -> String {
    let case = |(index, probe)| format!("    case {index}: {{\n{}    }} break;\n", code(probe));
    let cases = String::from_iter(probes.iter().enumerate().map(case));
    format!(
        "extern \"C\" __global__ void probes_{number}(unsigned which, const unsigned long long* in,
    unsigned long long* out, ulonglong2* memory) {{
  __shared__ ulonglong2 shared[64];
  const unsigned t = blockIdx.x * 64 + threadIdx.x;
  switch (which) {{\n{cases}  }}\n}}\n"
    )
}

/// One `asm` statement, and the C++ around it.
#[derive(Default)]
struct Statement {
    before: Vec<String>,
    ptx_before: String,
    operands: String,
    ptx_after: String,
    after: Vec<String>,
    /// The constraints with their expressions.
    outputs: Vec<String>,
    inputs: Vec<String>,
    /// How many outputs there will be, which the inputs' numbers start after.
    output_count: usize,
    words_read: usize,
    words_written: usize,
    addresses: usize,
}

fn code(probe: &Probe) -> String {
    let (form, outputs) = (&probe.form, probe.outputs().len());
    let mut it = Statement {
        output_count: outputs - usize::from(form.roles.contains(&PtxRole::Carry)),
        ..Statement::default()
    };
    let inputs = probe.inputs().len();
    it.before
        .push(format!("in += {inputs} * t, out += {outputs} * t;"));
    form.roles.iter().for_each(|role| it.add(probe, role));
    if form.opcode == "cp" {
        it.ptx_after += "cp.async.wait_all; ";
    }
    let assembly = format!(
        "asm volatile(\"{{ {}{} {}; {}}}\" : {} : {} : \"memory\");",
        it.ptx_before,
        form.mnemonic(),
        it.operands.trim_start_matches(", "),
        it.ptx_after,
        it.outputs.join(", "),
        it.inputs.join(", ")
    );
    let lines = [it.before, vec![assembly], it.after].concat();
    String::from_iter(lines.iter().map(|line| format!("      {line}\n")))
}

/// The constraint and the C++ type. Bytes lie in wider registers.
fn register_class(ty: PtxType) -> (char, &'static str) {
    match (ty.name, ty.bits()) {
        ("f32", _) => ('f', "float"),
        ("f64", _) => ('d', "double"),
        (_, 64) => ('l', "unsigned long long"),
        (_, 16) => ('h', "unsigned short"),
        _ => ('r', "unsigned"),
    }
}

impl Statement {
    fn add(&mut self, probe: &Probe, role: &PtxRole) {
        let mut list = |it: &PtxRegisters, add: fn(&mut Self, PtxType, bool) -> String| {
            let is_exact = probe.form.opcode == "mov";
            let mut names = (0..it.count.unwrap_or(1)).map(|_| add(self, it.ty, is_exact));
            match it.count {
                // ptxas 13.0 loads only the low half of a `b128` in braces.
                Some(_) if it.ty.bits() < 128 => {
                    format!("{{{}}}", Vec::from_iter(names).join(", "))
                }
                _ => names.next().unwrap(),
            }
        };
        let operand = match role {
            PtxRole::Source(registers) => list(registers, Self::source),
            PtxRole::Destination(registers) => list(registers, Self::destination),
            PtxRole::SecondDestination => {
                let name = self.destination(PtxType::named("pred").unwrap(), true);
                return self.operands += &format!("|{name}");
            }
            PtxRole::Address(place) => self.address(probe, *place),
            PtxRole::Mask => "0xffffffff".into(),
            PtxRole::Immediate(values) => values[0].to_string(),
            PtxRole::Policy => {
                self.ptx_before +=
                    ".reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy; ";
                "policy".into()
            }
            PtxRole::Carry => return self.carry(),
        };
        self.operands += &format!(", {operand}");
    }

    fn input(&mut self, constraint: char, expression: &str) -> String {
        self.inputs.push(format!("\"{constraint}\"({expression})"));
        format!("%{}", self.output_count + self.inputs.len() - 1)
    }

    fn source(&mut self, ty: PtxType, is_exact: bool) -> String {
        if ty.bits() == 128 {
            let name = format!("s{}", self.words_read);
            let [low, high] = [(); 2].map(|()| self.source(PtxType::named("b64").unwrap(), true));
            self.ptx_before += &format!(".reg .b128 {name}; mov.b128 {name}, {{{low}, {high}}}; ");
            return name;
        }
        let ((constraint, cpp), word) = (register_class(ty), self.words_read);
        self.words_read += 1;
        let name = self.input(constraint, &format!("*(const {cpp}*)(in + {word})"));
        self.ptx_before += &match ty.bits() {
            1 => format!(".reg .pred s{word}; setp.ne.u32 s{word}, {name}, 0; "),
            8 if is_exact => format!(".reg .b8 s{word}; cvt.u8.u32 s{word}, {name}; "),
            _ => return name,
        };
        format!("s{word}")
    }

    fn destination(&mut self, ty: PtxType, is_exact: bool) -> String {
        if ty.bits() == 128 {
            let name = format!("d{}", self.words_written);
            let [low, high] =
                [(); 2].map(|()| self.destination(PtxType::named("b64").unwrap(), true));
            self.ptx_before += &format!(".reg .b128 {name}; ");
            self.ptx_after += &format!("mov.b128 {{{low}, {high}}}, {name}; ");
            return name;
        }
        let ((constraint, cpp), word) = (register_class(ty), self.words_written);
        self.words_written += 1;
        self.outputs
            .push(format!("\"={constraint}\"(*({cpp}*)(out + {word}))"));
        let (class, read) = match ty.bits() {
            1 => ("pred", format!("selp.u32 %{word}, 1, 0, d{word}; ")),
            8 if is_exact => ("b8", format!("cvt.u32.u8 %{word}, d{word}; ")),
            _ => return format!("%{word}"),
        };
        self.ptx_before += &format!(".reg .{class} d{word}; ");
        self.ptx_after += &read;
        format!("d{word}")
    }

    /// The flag is set and read by other statements.
    fn carry(&mut self) {
        self.before.push(format!(
            "asm volatile(\"{{ .reg .u32 t; add.cc.u32 t, %0, -1; }}\" : : \"r\"(unsigned(in[{}])));",
            self.words_read
        ));
        self.after.push(format!(
            "asm volatile(\"addc.u32 %0, 0, 0;\" : \"=r\"(*(unsigned*)(out + {})));",
            self.words_written
        ));
    }

    fn address(&mut self, probe: &Probe, place: PtxPlace) -> String {
        let case = if place == PtxPlace::Uniform {
            "t / 32 * 32"
        } else {
            "t"
        };
        let mut pointer = format!("memory + 2 * ({case}) + {}", self.addresses);
        self.addresses += 1;
        let is_shared_address = probe.form.window(place).is_some();
        if is_shared_address || place == PtxPlace::Shared {
            let meet = if probe.form.family == "matrix" {
                "__syncwarp();"
            } else {
                ""
            };
            self.before
                .push(format!("shared[t % 64] = *({pointer}); {meet}"));
            self.after
                .push(format!("{meet} *({pointer}) = shared[t % 64];"));
            pointer = "shared + t % 64".into();
        }
        let base = match is_shared_address {
            true => self.input(
                'r',
                &format!("unsigned(__cvta_generic_to_shared({pointer})) + 48"),
            ),
            false => self.input('l', &format!("{pointer} + 3")),
        };
        format!("[{base} + -48]")
    }
}
