//! AMD architectures that run another's code.
//!
//! The build generates and embeds such code once. HIP loads a code object only if it names the very
//! architecture of the device, so the runtime changes that name first.

/// An architecture that runs another's code.
pub struct Borrower {
    /// Such as `gfx1201`.
    pub name: &'static str,
    /// The architecture whose code it runs. Its name is as long.
    pub lender: &'static str,
    /// Whether it has two thirds of the lender's registers. Nothing else differs that kernels see.
    pub has_fewer_registers: bool,
    /// Its `EF_AMDGPU_MACH`.
    machine: u8,
}

/// All of them.
pub const BORROWERS: &[Borrower] = &[
    borrower("gfx1031", "gfx1030", false, 0x37),
    borrower("gfx1032", "gfx1030", false, 0x38),
    borrower("gfx1033", "gfx1030", false, 0x39),
    borrower("gfx1034", "gfx1030", false, 0x3e),
    borrower("gfx1035", "gfx1030", false, 0x3d),
    borrower("gfx1036", "gfx1030", false, 0x45),
    borrower("gfx1101", "gfx1100", false, 0x46),
    borrower("gfx1102", "gfx1100", true, 0x47),
    borrower("gfx1103", "gfx1100", true, 0x44),
    borrower("gfx1201", "gfx1200", false, 0x4e),
];

/// Where an ELF file has the lowest byte of `e_flags`.
const MACHINE_OFFSET: usize = 48;
/// Precedes the architecture in the metadata, which precedes the code and its data.
const TRIPLE: &[u8] = b"amdgcn-amd-amdhsa--";

const fn borrower(
    name: &'static str,
    lender: &'static str,
    has_fewer_registers: bool,
    machine: u8,
) -> Borrower {
    Borrower {
        name,
        lender,
        has_fewer_registers,
        machine,
    }
}

impl Borrower {
    /// `None` for an architecture that always has code of its own.
    pub fn named(name: &str) -> Option<&'static Self> {
        BORROWERS.iter().find(|it| it.name == name)
    }

    /// Makes a linked code object of the lender's name this architecture. Any other stays as it is.
    pub fn relabel(&self, code_object: &mut [u8]) {
        let triple = code_object
            .windows(TRIPLE.len())
            .position(|it| it == TRIPLE);
        let Some(start) = triple.map(|it| it + TRIPLE.len()) else {
            return;
        };
        if start > MACHINE_OFFSET && code_object[start..].starts_with(self.lender.as_bytes()) {
            code_object[start..][..self.name.len()].copy_from_slice(self.name.as_bytes());
            code_object[MACHINE_OFFSET] = self.machine;
        }
    }
}
