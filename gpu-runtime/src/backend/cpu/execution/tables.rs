//! Reads the tables of a CPU image, which another release may have built.

use crate::model::table::NativeTable;
use crate::os::machine::has_x86_64_v3;
use gpu_abi::cpu::{self, Run, Wait};
use gpu_abi::{UnknownNumber, read_table, sim};
use std::collections::HashMap;

/// The program of an image that suits this processor.
pub(super) struct Tables {
    /// Of the linked table, which tells programs apart.
    pub address: usize,
    pub kernels: Vec<Kernel>,
    pub variables: Vec<cpu::Variable>,
    pub variable_bytes: usize,
    pub checks: Option<&'static sim::Table>,
}

pub(super) struct Kernel {
    pub table: cpu::Kernel,
    /// The first is the kernel's start.
    pub sites: Vec<Site>,
    /// How many threads its code runs as one.
    pub lanes: u32,
    /// The same kernel from [`cpu::Module::waves`].
    pub by_wave: Option<Box<Kernel>>,
}

/// A [`cpu::Site`] that was checked.
pub(super) struct Site {
    pub run: Run,
    pub wait: Wait,
    pub key_words: u32,
}

impl Tables {
    /// The error says why the image cannot run.
    pub fn read(module: NativeTable) -> Result<Self, String> {
        // SAFETY: it is the address of a module table.
        let module = unsafe { read_module(module.address()) }?;
        let address = match module.extended {
            extended if !extended.is_null() && has_x86_64_v3() => extended,
            _ => module.baseline,
        };
        // SAFETY: a module leads to tables of the sizes that it gives, here and below.
        let program = unsafe { read_table(address, module.program_size) };
        // SAFETY: as above.
        let mut kernels = unsafe { read_kernels(&module, address, 1) }?;
        if !module.waves.is_null() && has_x86_64_v3() {
            // SAFETY: as above.
            let waves = unsafe { read_kernels(&module, module.waves, cpu::WAVE_LANES) }?;
            let named = waves.into_iter().map(|it| (it.table.symbol.bytes(), it));
            let mut waves: HashMap<_, _> = named.collect();
            for kernel in &mut kernels {
                kernel.by_wave = waves.remove(kernel.table.symbol.bytes()).map(Box::new);
            }
        }
        Ok(Self {
            address: address.addr(),
            kernels,
            // SAFETY: as above.
            variables: unsafe { program.variables.read(module.variable_size) }.collect(),
            variable_bytes: program.variable_bytes,
            // SAFETY: as above.
            checks: unsafe { read_checks(program.checks, module.sim_version) }?,
        })
    }
}

/// # Safety
/// There is a module table at the address, of any version.
unsafe fn read_module(address: *const u8) -> Result<cpu::Module, String> {
    // SAFETY: every version starts with its number, and has a second word.
    let size = match unsafe { address.cast::<[u32; 2]>().read() } {
        [1, _] => cpu::Module::default().size,
        [cpu::VERSION, size] => size,
        [version, _] => return Err(too_new(format_args!("format {version}"))),
    };
    // SAFETY: the table has that size.
    Ok(unsafe { read_table(address.cast(), size as usize) })
}

/// # Safety
/// The address is that of one of the module's programs.
unsafe fn read_kernels(
    module: &cpu::Module,
    address: *const cpu::Program,
    lanes: u32,
) -> Result<Vec<Kernel>, String> {
    let kernel = |table: cpu::Kernel| {
        // SAFETY: a module leads to tables of the sizes that it gives.
        let sites = unsafe { table.sites.read(module.site_size) }.map(Site::new);
        Ok(Kernel {
            table,
            sites: sites.collect::<Result<_, String>>()?,
            lanes,
            by_wave: None,
        })
    };
    // SAFETY: as above.
    let kernels = unsafe {
        read_table(address, module.program_size)
            .kernels
            .read(module.kernel_size)
    };
    kernels.map(kernel).collect()
}

/// # Safety
/// The address is null, or that of a constant table of this version.
unsafe fn read_checks(
    address: *const sim::Table,
    version: u64,
) -> Result<Option<&'static sim::Table>, String> {
    if address.is_null() {
        return Ok(None);
    }
    if version != sim::VERSION.into() {
        return Err(format!(
            "its prebuilt code is for version {version} of the simulator, not version {}; \
             install clang, so that the build can compile it again",
            sim::VERSION
        ));
    }
    // SAFETY: a table of this version has today's layout.
    let table = unsafe { &*address };
    check_kinds(table).map_err(too_new)?;
    Ok(Some(table))
}

impl Site {
    fn new(site: cpu::Site) -> Result<Self, String> {
        if site.key_words as usize > cpu::MAX_KEY_WORDS {
            return Err(too_new(format_args!("a key of {} words", site.key_words)));
        }
        Ok(Self {
            run: (site.run).ok_or_else(|| too_new("a site with no function"))?,
            wait: site.wait.get().map_err(too_new)?,
            key_words: site.key_words,
        })
    }
}

fn check_kinds(table: &sim::Table) -> Result<(), UnknownNumber> {
    (table.sites.items().iter()).try_for_each(|site| site.kind.get().map(drop))?;
    (table.variables.items().iter()).try_for_each(|variable| variable.kind.get().map(drop))
}

fn too_new(what: impl std::fmt::Display) -> String {
    format!("its CPU code has {what}, which needs a newer gpu-runtime")
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpu_abi::{List, Stored, Symbol};
    use std::mem::offset_of;
    use std::ptr::null;

    /// An image of two kernels with two sites each, and two variables.
    struct Image {
        /// It lacks only its programs.
        module: cpu::Module,
        module_size: usize,
        site: cpu::Site,
        checks: *const sim::Table,
    }

    extern "C" fn run(
        _: &cpu::Block,
        _: *const u8,
        _: &cpu::Outcome,
        _: *mut u32,
        _: u32,
        end: u32,
        _: &mut cpu::Outcome,
    ) -> u32 {
        end
    }

    /// Cuts each table to `size` or pads it. All other bytes, and some after the last, are ones.
    fn store<T>(tables: &[T], size: usize) -> gpu_abi::Tables<T> {
        let len = tables.len();
        let start: *mut T = vec![u64::MAX; len * size / 8 + 16]
            .leak()
            .as_mut_ptr()
            .cast();
        for (index, table) in tables.iter().enumerate() {
            let (from, count) = (std::ptr::from_ref(table), size.min(size_of::<T>()));
            // SAFETY: there is room for `size` bytes of each.
            unsafe {
                from.cast::<u8>()
                    .copy_to(start.byte_add(index * size).cast(), count)
            };
        }
        gpu_abi::Tables { start, len }
    }

    impl Image {
        /// As a release whose tables all have `extra` more bytes would build it.
        fn new(extra: usize) -> Self {
            let module_size = size_of::<cpu::Module>() + extra;
            Self {
                module: cpu::Module {
                    version: cpu::VERSION,
                    size: module_size as u32,
                    baseline: null(),
                    extended: null(),
                    program_size: size_of::<cpu::Program>() + extra,
                    kernel_size: size_of::<cpu::Kernel>() + extra,
                    variable_size: size_of::<cpu::Variable>() + extra,
                    site_size: size_of::<cpu::Site>() + extra,
                    sim_version: sim::VERSION.into(),
                    waves: null(),
                },
                module_size,
                site: cpu::Site {
                    run: Some(run),
                    wait: Wait::Retry.into(),
                    key_words: 3,
                },
                checks: null(),
            }
        }

        fn read(mut self) -> Result<Tables, String> {
            let names = [c"first", c"second"].map(Symbol::new);
            let kernels = names.map(|symbol| cpu::Kernel {
                symbol,
                sites: store(&[self.site; 2], self.module.site_size),
                frame_bytes: 40,
                is_streaming: 1,
                ..Default::default()
            });
            let variables = names.map(|symbol| cpu::Variable {
                symbol,
                offset: 8,
                ..Default::default()
            });
            let program = cpu::Program {
                kernels: store(&kernels, self.module.kernel_size),
                variables: store(&variables, self.module.variable_size),
                variable_bytes: 16,
                checks: self.checks,
            };
            self.module.baseline = store(&[program], self.module.program_size).start;
            let address = store(&[self.module], self.module_size).start;
            // SAFETY: those are the tables of an image, and they are never freed.
            Tables::read(unsafe { NativeTable::new(address.cast()) })
        }

        #[track_caller]
        fn expect_whole(self, is_streaming: u64) {
            let tables = self.read().unwrap();
            let (Kernel { table, sites, .. }, variable) = (&tables.kernels[1], tables.variables[1]);
            assert_eq!(
                [table.symbol.bytes(), variable.symbol.bytes()],
                [b"second"; 2]
            );
            assert_eq!((table.frame_bytes, table.is_streaming), (40, is_streaming));
            assert_eq!((sites[1].wait, sites[1].key_words), (Wait::Retry, 3));
            assert_eq!((variable.offset, tables.variable_bytes), (8, 16));
            assert!(tables.checks.is_none());
        }
    }

    fn checks(site_kind: u32, variable_kind: u32) -> &'static sim::Table {
        let site = sim::Site {
            text: 0,
            kind: Stored(site_kind),
            number: 0,
        };
        let variable = sim::Variable {
            address: 0,
            size: 4,
            name: 0,
            symbol: 0,
            kind: Stored(variable_kind),
            element_size: 4,
        };
        Box::leak(Box::new(sim::Table {
            sites: List::new(vec![site].leak()),
            variables: List::new(vec![variable].leak()),
            text: List::new(b"\0"),
        }))
    }

    #[test]
    fn longer_tables_are_read() {
        Image::new(0).expect_whole(1);
        Image::new(24).expect_whole(1);
    }

    #[test]
    fn shorter_tables_get_defaults() {
        let mut image = Image::new(0);
        image.module.kernel_size = offset_of!(cpu::Kernel, is_streaming);
        image.module.program_size = offset_of!(cpu::Program, checks);
        image.expect_whole(0);
    }

    #[test]
    fn version_1_has_no_sizes() {
        let mut image = Image::new(0);
        image.module = cpu::Module::default();
        // What is now the size was padding.
        (image.module.size, image.module_size) = (u32::MAX, 24);
        image.expect_whole(1);
    }

    #[test]
    fn what_is_unknown_is_refused_by_name() {
        type Change = fn(&mut Image);
        let changes: [(Change, &str); 5] = [
            (|it| it.module.version = 3, "format 3"),
            (
                |it| it.site.wait = Stored(99),
                "an unknown reason to wait (number 99)",
            ),
            (|it| it.site.key_words = 17, "a key of 17 words"),
            (
                |it| it.checks = checks(98, 0),
                "an unknown kind of site (number 98)",
            ),
            (
                |it| it.checks = checks(0, 97),
                "an unknown kind of variable (number 97)",
            ),
        ];
        for (change, cause) in changes {
            let mut image = Image::new(0);
            change(&mut image);
            let expected = format!("its CPU code has {cause}, which needs a newer gpu-runtime");
            assert_eq!(image.read().err(), Some(expected));
        }
    }

    #[test]
    fn another_simulators_table_is_never_read() {
        let mut image = Image::new(0);
        image.checks = checks(0, 0);
        assert!(image.read().unwrap().checks.is_some());
        for version in [sim::VERSION - 1, sim::VERSION + 1] {
            let image = |checks| {
                let mut image = Image::new(0);
                (image.module.sim_version, image.checks) = (version.into(), checks);
                image
            };
            let error = image(std::ptr::dangling()).read().err().unwrap();
            assert!(error.contains(&format!("version {version} of the simulator")));
            assert!(error.contains("install clang"));
            image(null()).expect_whole(1);
        }
    }
}
