//! Contexts and modules: the handles that own memory.

use super::api::{self, llvm};
use super::sys::*;
use super::{Builder, Type, Value, c_string, linked, take_message, terminated_text};
use std::cell::RefCell;
use std::ffi::c_void;
use std::fmt;
use std::path::Path;
use std::ptr::null_mut;

/// Owns types and constants. A thread has one at a time.
pub(crate) struct Context {
    pub(super) raw: LLVMContextRef,
    /// Boxed, because LLVM holds its address.
    diagnostics: Box<RefCell<String>>,
}

impl Context {
    pub fn new(library: &Path) -> Result<Self, String> {
        // Without a handler, LLVM ends the process on an error.
        extern "C" fn record(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
            // SAFETY: this is the context's own box, which outlives it.
            let diagnostics = unsafe { &*diagnostics.cast::<RefCell<String>>() };
            *diagnostics.borrow_mut() = take_message(llvm!(LLVMGetDiagInfoDescription(info)));
        }
        api::select(library)?;
        let raw = llvm!(LLVMContextCreate());
        let diagnostics = Box::new(RefCell::new(String::new()));
        let address = std::ptr::from_ref(&*diagnostics).cast_mut().cast();
        llvm!(LLVMContextSetDiagnosticHandler(raw, Some(record), address));
        Ok(Self { raw, diagnostics })
    }

    /// Reads IR text or bitcode.
    pub fn parse(&self, ir: &[u8]) -> Result<Module<'_>, String> {
        let (mut raw, mut message) = (null_mut(), null_mut());
        if llvm!(LLVMParseIRInContext(
            self.raw,
            buffer(ir),
            &mut raw,
            &mut message
        )) != 0
        {
            return Err(take_message(message));
        }
        Ok(Module { raw, context: self })
    }

    pub fn builder(&self) -> Builder<'_> {
        Builder::new(self)
    }

    pub fn void(&self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.raw)))
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.raw, bits)))
    }

    pub fn half(&self) -> Type {
        Type(llvm!(LLVMHalfTypeInContext(self.raw)))
    }

    /// A constant array of bytes.
    pub fn bytes(&self, bytes: &[u8]) -> Value {
        let (start, len) = (bytes.as_ptr().cast(), bytes.len());
        Value(llvm!(LLVMConstStringInContext2(self.raw, start, len, 1)))
    }

    /// A constant struct, laid out as in C.
    pub fn record(&self, fields: &[Value]) -> Value {
        let mut fields: Vec<_> = fields.iter().map(|field| field.0).collect();
        let (start, len) = (fields.as_mut_ptr(), fields.len() as u32);
        Value(llvm!(LLVMConstStructInContext(self.raw, start, len, 0)))
    }

    /// The generic pointer type.
    pub fn pointer(&self) -> Type {
        self.pointer_in(0)
    }

    pub fn pointer_in(&self, address_space: u32) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.raw, address_space)))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.raw));
    }
}

fn buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    let (start, name) = (bytes.as_ptr().cast(), c"kernels".as_ptr());
    llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
        start,
        bytes.len(),
        name
    ))
}

/// Owns functions and variables.
pub(crate) struct Module<'c> {
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

impl<'c> Module<'c> {
    pub fn functions(&self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstFunction(self.raw));
        Value::list(linked(first, |f| llvm!(LLVMGetNextFunction(f))))
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value> {
        let mut functions = self.functions();
        functions.retain(|function| !function.is_declaration());
        functions
    }

    pub fn variables(&self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstGlobal(self.raw));
        Value::list(linked(first, |g| llvm!(LLVMGetNextGlobal(g))))
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        let name = c_string(name);
        Value::optional(llvm!(LLVMGetNamedFunction(self.raw, name.as_ptr())))
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        let name = c_string(name);
        Value::optional(llvm!(LLVMGetNamedGlobal(self.raw, name.as_ptr())))
    }

    /// The calls to the named function, if the module has it.
    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    pub fn add_function(&self, name: &str, ty: Type) -> Value {
        let name = c_string(name);
        Value(llvm!(LLVMAddFunction(self.raw, name.as_ptr(), ty.0)))
    }

    /// Finds or declares a function.
    pub fn declare(&self, name: &str, result: Type, params: &[Type]) -> Value {
        self.function(name)
            .unwrap_or_else(|| self.add_function(name, Type::function(result, params)))
    }

    /// Adds a variable that other modules cannot see.
    pub fn add_variable(&self, name: &str, initial: Value, space: u32) -> Value {
        let (name, ty) = (c_string(name), initial.ty().0);
        let variable = llvm!(LLVMAddGlobalInAddressSpace(
            self.raw,
            ty,
            name.as_ptr(),
            space
        ));
        llvm!(LLVMSetInitializer(variable, initial.0));
        Value(variable).set_linkage(super::Linkage::LLVMInternalLinkage);
        Value(variable)
    }

    /// Adds a variable that is defined elsewhere.
    pub fn declare_variable(&self, name: &str, ty: Type, space: u32) -> Value {
        let name = c_string(name);
        Value(llvm!(LLVMAddGlobalInAddressSpace(
            self.raw,
            ty.0,
            name.as_ptr(),
            space
        )))
    }

    /// Declares one instance of an overloaded intrinsic, such as `llvm.smax`.
    pub fn intrinsic(&self, name: &str, overloads: &[Type]) -> Value {
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        let mut types: Vec<_> = overloads.iter().map(|ty| ty.0).collect();
        let (start, len) = (types.as_mut_ptr(), types.len());
        Value(llvm!(LLVMGetIntrinsicDeclaration(self.raw, id, start, len)))
    }

    /// The operands of each node of a named metadata list. Null operands are left out.
    pub fn named_metadata(&self, name: &str) -> Vec<Vec<Value>> {
        let name = c_string(name);
        let count = llvm!(LLVMGetNamedMetadataNumOperands(self.raw, name.as_ptr()));
        let mut nodes = vec![null_mut(); count as usize];
        llvm!(LLVMGetNamedMetadataOperands(
            self.raw,
            name.as_ptr(),
            nodes.as_mut_ptr()
        ));
        nodes
            .into_iter()
            .map(Value)
            .map(Value::node_operands)
            .collect()
    }

    /// The distance between array elements of this type.
    pub fn size_of(&self, ty: Type) -> u64 {
        llvm!(LLVMABISizeOfType(
            llvm!(LLVMGetModuleDataLayout(self.raw)),
            ty.0
        ))
    }

    /// How many bytes a load or a store of this type touches.
    pub fn stored_size_of(&self, ty: Type) -> u64 {
        let layout = llvm!(LLVMGetModuleDataLayout(self.raw));
        llvm!(LLVMStoreSizeOfType(layout, ty.0))
    }

    pub fn align_of(&self, ty: Type) -> u64 {
        llvm!(LLVMABIAlignmentOfType(
            llvm!(LLVMGetModuleDataLayout(self.raw)),
            ty.0
        ))
        .into()
    }

    /// Takes the triple and the data layout of `other`, so that the two can be linked.
    pub fn copy_target(&self, other: &Module<'_>) {
        llvm!(LLVMSetTarget(self.raw, llvm!(LLVMGetTarget(other.raw))));
        llvm!(LLVMSetDataLayout(
            self.raw,
            llvm!(LLVMGetDataLayoutStr(other.raw))
        ));
    }

    pub fn strip_debug_info(&self) {
        llvm!(LLVMStripModuleDebugInfo(self.raw));
    }

    /// Moves `other` into this module. Handles to declarations that it defines become invalid.
    pub fn link(&self, other: Module<'c>) -> Result<(), String> {
        other.copy_target(self);
        let other = std::mem::ManuallyDrop::new(other);
        match llvm!(LLVMLinkModules2(self.raw, other.raw)) {
            0 => Ok(()),
            _ => Err(self.context.diagnostics.take()),
        }
    }

    /// Runs a pipeline in `opt`'s syntax. Broken IR is an error here rather than a crash there.
    pub fn run_passes(&self, pipeline: &str) -> Result<(), String> {
        self.verify()?;
        let pipeline = c_string(pipeline);
        let options = llvm!(LLVMCreatePassBuilderOptions());
        let error = llvm!(LLVMRunPasses(
            self.raw,
            pipeline.as_ptr(),
            null_mut(),
            options
        ));
        llvm!(LLVMDisposePassBuilderOptions(options));
        if error.is_null() {
            return Ok(());
        }
        let message = llvm!(LLVMGetErrorMessage(error));
        let text = terminated_text(message);
        llvm!(LLVMDisposeErrorMessage(message));
        Err(text)
    }

    pub fn verify(&self) -> Result<(), String> {
        self.renew_lines();
        let (action, mut message) = (
            LLVMVerifierFailureAction::LLVMReturnStatusAction,
            null_mut(),
        );
        let broken = llvm!(LLVMVerifyModule(self.raw, action, &mut message)) != 0;
        let message = take_message(message);
        if broken { Err(message) } else { Ok(()) }
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        self.renew_lines();
        let buffer = llvm!(LLVMWriteBitcodeToMemoryBuffer(self.raw));
        let (start, len) = (
            llvm!(LLVMGetBufferStart(buffer)),
            llvm!(LLVMGetBufferSize(buffer)),
        );
        // SAFETY: the buffer holds `len` bytes until it is disposed of below.
        let bytes = unsafe { std::slice::from_raw_parts(start.cast::<u8>(), len) }.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        bytes
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&take_message(llvm!(LLVMPrintModuleToString(self.raw))))
    }
}

impl Clone for Module<'_> {
    fn clone(&self) -> Self {
        Self {
            raw: llvm!(LLVMCloneModule(self.raw)),
            context: self.context,
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeModule(self.raw));
    }
}
