//! Line tables that outlast our passes.
//!
//! Those move instructions between functions, and add calls that have no place in the source. LLVM
//! refuses both once a module has debug info. So before LLVM sees such a module, its debug info is
//! made anew from nothing but each instruction's file and line, and no pass need take care of it.

use super::api::llvm;
use super::sys::{LLVMDIBuilderRef, LLVMDIFlagZero, LLVMDWARFSourceLanguage, LLVMMetadataRef};
use super::{Module, Opcode, Value};
use gpu_descriptor::Location;
use std::collections::HashMap;
use std::ffi::c_uint;
use std::ptr::null_mut;

/// The named metadata that holds a module's [`LineTables`].
const MARK: &std::ffi::CStr = c"gpu.line.tables";

/// How the back end writes them. The numbers are LLVM's kinds of emission.
#[derive(Clone, Copy)]
pub(crate) enum LineTables {
    /// As DWARF's sections.
    Sections = 2,
    /// As `.loc` directives alone. ptxas would take any more for a request not to optimise.
    Directives = 3,
}

impl Module<'_> {
    /// Drops all debug info but the lines, and keeps those from now on.
    pub fn keep_lines(&self, form: LineTables) {
        let node = self
            .context
            .node(&[self.context.int(32).constant(form as u64)]);
        llvm!(LLVMAddNamedMetadataOperand(self.raw, MARK.as_ptr(), node.0));
        self.renew_lines();
    }

    /// Does nothing unless the module [keeps its lines](Self::keep_lines).
    pub(super) fn renew_lines(&self) {
        let marks = self.named_metadata(&MARK.to_string_lossy());
        let Some(form) = marks.first().and_then(|mark| mark.first()?.as_int()) else {
            return;
        };
        let places = |function: Value| {
            let instructions = function.instructions().into_iter();
            (
                function,
                Vec::from_iter(instructions.map(|it| it.call_stack().into_iter().next())),
            )
        };
        let functions = Vec::from_iter(self.definitions().into_iter().map(places));
        self.strip_debug_info();
        let Some(first) = functions.iter().flat_map(|it| &it.1).flatten().next() else {
            return;
        };
        let writer = Writer::new(self, &first.file, form as c_uint);
        for (function, places) in &functions {
            writer.describe(*function, places);
        }
    }
}

struct Writer<'a> {
    module: &'a Module<'a>,
    builder: LLVMDIBuilderRef,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module<'a>, file: &str, form: c_uint) -> Self {
        let builder = llvm!(LLVMCreateDIBuilder(module.raw));
        let writer = Self { module, builder };
        let (language, none) = (
            LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC_plus_plus,
            c"".as_ptr(),
        );
        llvm!(LLVMDIBuilderCreateCompileUnit(
            builder,
            language,
            writer.file(file),
            none,
            0,
            1,
            none,
            0,
            0,
            none,
            0,
            form,
            0,
            0,
            0,
            none,
            0,
            none,
            0,
        ));
        writer
    }

    fn file(&self, path: &str) -> LLVMMetadataRef {
        llvm!(LLVMDIBuilderCreateFile(
            self.builder,
            path.as_ptr().cast(),
            path.len(),
            c"".as_ptr(),
            0
        ))
    }

    /// `places` has one for each instruction.
    fn describe(&self, function: Value, places: &[Option<Location>]) {
        let Some(first) = places.iter().flatten().next() else {
            return;
        };
        let (file, name, line) = (self.file(&first.file), function.name(), first.line);
        let ty = llvm!(LLVMDIBuilderCreateSubroutineType(
            self.builder,
            file,
            null_mut(),
            0,
            LLVMDIFlagZero
        ));
        let (start, len) = (name.as_ptr().cast(), name.len());
        let program = llvm!(LLVMDIBuilderCreateFunction(
            self.builder,
            file,
            start,
            len,
            start,
            len,
            file,
            line,
            ty,
            0,
            1,
            line,
            LLVMDIFlagZero,
            1
        ));
        llvm!(LLVMSetSubprogram(function.0, program));

        let mut scopes = HashMap::from([(&first.file, program)]);
        for (instruction, place) in function.instructions().into_iter().zip(places) {
            let (line, scope) = match place {
                Some(Location { file, line }) => {
                    let in_file = || {
                        llvm!(LLVMDIBuilderCreateLexicalBlockFile(
                            self.builder,
                            program,
                            self.file(file),
                            0
                        ))
                    };
                    (*line, *scopes.entry(file).or_insert_with(in_file))
                }
                None if instruction.is(Opcode::LLVMCall) => (0, program),
                None => continue,
            };
            let place = llvm!(LLVMDIBuilderCreateDebugLocation(
                self.module.context.raw,
                line,
                0,
                scope,
                null_mut()
            ));
            llvm!(LLVMInstructionSetDebugLoc(instruction.0, place));
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDIBuilderFinalize(self.builder));
        llvm!(LLVMDisposeDIBuilder(self.builder));
    }
}
