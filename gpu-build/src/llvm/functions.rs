//! Calls, signatures and the addresses of functions.

use super::api::llvm;
use super::sys::LLVMValueKind;
use super::{Linkage, Module, Place, Type, Uses, Value};

impl Type {
    /// Of a function type.
    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self.0)) != 0
    }
}

impl Value {
    pub fn is_alias(self) -> bool {
        llvm!(LLVMGetValueKind(self.0)) == LLVMValueKind::LLVMGlobalAliasValueKind as u32
    }

    /// An integer constant as an address.
    pub fn as_pointer(self, ty: Type) -> Value {
        Value(llvm!(LLVMConstIntToPtr(self.0, ty.0)))
    }

    /// Of a call.
    pub fn arguments(self) -> Vec<Value> {
        let mut operands = self.operands();
        operands.pop();
        operands
    }

    /// The signature that a call expects.
    pub fn called_type(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    /// Whether it calls the function of this name directly.
    pub fn calls_function(self, name: &str) -> bool {
        (self.callee()).is_some_and(|callee| callee.is_function() && callee.name() == name)
    }

    /// Whether it calls an intrinsic whose name starts so. An overloaded one's ends in its types.
    pub fn calls_intrinsic(self, prefix: &str) -> bool {
        let callee = self.callee().filter(|callee| callee.is_intrinsic());
        callee.is_some_and(|callee| callee.name().starts_with(prefix))
    }

    /// Whether a function can lead back to itself.
    pub fn is_recursive(self) -> bool {
        Uses::reaching(self.calls()).contains(self)
    }

    /// Of a function.
    pub fn forbid_inlining(self) {
        self.remove_attribute(Place::Function, "alwaysinline");
        self.add_attribute(Place::Function, "noinline", 0);
    }

    /// Of a function that has no landing pads.
    pub fn remove_personality(self) {
        llvm!(LLVMSetPersonalityFn(self.0, std::ptr::null_mut()));
    }

    /// The `!type` marks of a table of virtual functions: offsets, each with what names a class.
    pub fn type_marks(self) -> Vec<(u64, Value)> {
        let context = self.context();
        let wanted = llvm!(LLVMGetMDKindIDInContext(context, c"type".as_ptr(), 4));
        let mut count = 0;
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let mark = |index: u32| {
            (llvm!(LLVMValueMetadataEntriesGetKind(entries, index)) == wanted).then_some(())?;
            let node = llvm!(LLVMValueMetadataEntriesGetMetadata(entries, index));
            let node = Value(llvm!(LLVMMetadataAsValue(context, node)));
            let [offset, class] = node.node_operands().try_into().ok()?;
            Some((offset.as_int()?, class))
        };
        let marks = (0..count as u32).filter_map(mark).collect();
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        marks
    }
}

impl Module<'_> {
    /// Replaces a function by one with a further parameter and no variable ones, and returns both.
    /// Its calls are left for the caller to mend.
    pub fn append_param(&self, old: Value, ty: Type) -> (Value, Value) {
        let (name, old_params) = (old.name(), old.params());
        let types = old_params.iter().map(|param| param.ty()).chain([ty]);
        let types: Vec<Type> = types.collect();
        let new = self.add_function("", Type::function(old.value_type().result(), &types));
        new.copy_attributes(old);
        new.set_calling_convention(old.calling_convention());
        match old.is_exported() {
            true => new.export(),
            false => new.set_linkage(Linkage::LLVMInternalLinkage),
        }
        llvm!(LLVMSetSubprogram(new.0, llvm!(LLVMGetSubprogram(old.0))));
        old.blocks()
            .into_iter()
            .for_each(|block| block.move_to(new));
        let params = new.params();
        for (old, new) in old_params.iter().zip(&params) {
            old.replace_uses_with(*new);
        }
        old.replace_uses_with(new);
        old.delete();
        new.set_name(&name);
        (new, params[old_params.len()])
    }
}
