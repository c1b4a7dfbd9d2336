//! The part of LLVM's C API that we use, from a library opened at run time.

use super::sys::*;
use crate::support::library;
use libloading::Library;
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_longlong, c_uint, c_ulonglong, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

macro_rules! short_names {
    () => {
        type V = LLVMValueRef;
        type T = LLVMTypeRef;
        type B = LLVMBasicBlockRef;
        type M = LLVMModuleRef;
        type C = LLVMContextRef;
        type Ir = LLVMBuilderRef;
        type Di = LLVMDIBuilderRef;
        type Md = LLVMMetadataRef;
        type Text = *const c_char;
    };
}
short_names!();

/// Declares the function table. The tests check each signature against `llvm-sys`, by reading its
/// types' names as that crate's. `Enum as c_uint` reads a result as an integer, since LLVM may know
/// more variants.
macro_rules! table {
    ($($($module:ident)::+ { $($name:ident($($arg:ty),*) $(-> $ret:ty $(as $raw:ty)?)?;)* })*) => {
        #[allow(non_snake_case)]
        #[repr(C)]
        pub(super) struct Api {
            $($(pub $name: unsafe extern "C" fn($($arg),*) $(-> table!(@last $ret $(, $raw)?))?,)*)*
        }

        impl Api {
            fn resolve(library: &'static Library) -> Result<Self, libloading::Error> {
                let addresses = library::addresses(library, [$($(stringify!($name),)*)*])?;
                // SAFETY: the fields are in this order, the signatures are those of `llvm-sys`, and
                // the library stays loaded.
                Ok(unsafe { std::mem::transmute::<[*const (); _], Self>(addresses) })
            }
        }

        #[cfg(test)]
        #[allow(deprecated, reason = "LLVM 19 lacks the successors")]
        mod signatures {
            use crate::llvm::sys::reference::*;
            use std::ffi::*;
            short_names!();
            $(const _: () = {
                use llvm_sys::$($module)::+ as declared;
                $(const _: unsafe extern "C" fn($($arg),*) $(-> $ret)? = declared::$name;)*
            };)*
        }
    };
    (@last $only:ty) => { $only };
    (@last $first:ty, $second:ty) => { $second };
}

table! {
    analysis {
        LLVMVerifyModule(M, LLVMVerifierFailureAction, *mut *mut c_char) -> LLVMBool;
    }
    bit_writer {
        LLVMWriteBitcodeToMemoryBuffer(M) -> LLVMMemoryBufferRef;
    }
    comdat {
        LLVMSetComdat(V, LLVMComdatRef);
    }
    core {
        LLVMAddAttributeAtIndex(V, c_uint, LLVMAttributeRef);
        LLVMAddCallSiteAttribute(V, c_uint, LLVMAttributeRef);
        LLVMAddCase(V, V, B);
        LLVMAddFunction(M, Text, T) -> V;
        LLVMAddGlobalInAddressSpace(M, T, Text, c_uint) -> V;
        LLVMAddIncoming(V, *mut V, *mut B, c_uint);
        LLVMAppendBasicBlockInContext(C, V, Text) -> B;
        LLVMAppendExistingBasicBlock(V, B);
        LLVMArrayType2(T, u64) -> T;
        LLVMBasicBlockAsValue(B) -> V;
        LLVMBuildAlloca(Ir, T, Text) -> V;
        LLVMBuildArrayAlloca(Ir, T, V, Text) -> V;
        LLVMBuildAtomicCmpXchg(Ir, V, V, V, LLVMAtomicOrdering, LLVMAtomicOrdering, LLVMBool) -> V;
        LLVMBuildBinOp(Ir, LLVMOpcode, V, V, Text) -> V;
        LLVMBuildBr(Ir, B) -> V;
        LLVMBuildCall2(Ir, T, V, *mut V, c_uint, Text) -> V;
        LLVMBuildCast(Ir, LLVMOpcode, V, T, Text) -> V;
        LLVMBuildCondBr(Ir, V, B, B) -> V;
        LLVMBuildExtractElement(Ir, V, V, Text) -> V;
        LLVMBuildExtractValue(Ir, V, c_uint, Text) -> V;
        LLVMBuildFCmp(Ir, LLVMRealPredicate, V, V, Text) -> V;
        LLVMBuildFPCast(Ir, V, T, Text) -> V;
        LLVMBuildFNeg(Ir, V, Text) -> V;
        LLVMBuildFreeze(Ir, V, Text) -> V;
        LLVMBuildGEP2(Ir, T, V, *mut V, c_uint, Text) -> V;
        LLVMBuildICmp(Ir, LLVMIntPredicate, V, V, Text) -> V;
        LLVMBuildInBoundsGEP2(Ir, T, V, *mut V, c_uint, Text) -> V;
        LLVMBuildInsertElement(Ir, V, V, V, Text) -> V;
        LLVMBuildInsertValue(Ir, V, V, c_uint, Text) -> V;
        LLVMBuildIntCast2(Ir, V, T, LLVMBool, Text) -> V;
        LLVMBuildLoad2(Ir, T, V, Text) -> V;
        LLVMBuildMemCpy(Ir, V, c_uint, V, c_uint, V) -> V;
        LLVMBuildPhi(Ir, T, Text) -> V;
        LLVMBuildRet(Ir, V) -> V;
        LLVMBuildRetVoid(Ir) -> V;
        LLVMBuildSelect(Ir, V, V, V, Text) -> V;
        LLVMBuildShuffleVector(Ir, V, V, V, Text) -> V;
        LLVMBuildStore(Ir, V, V) -> V;
        LLVMBuildSwitch(Ir, V, B, c_uint) -> V;
        LLVMBuildUnreachable(Ir) -> V;
        LLVMCanValueUseFastMathFlags(V) -> LLVMBool;
        LLVMCloneModule(M) -> M;
        LLVMConstAllOnes(T) -> V;
        LLVMConstInt(T, c_ulonglong, LLVMBool) -> V;
        LLVMConstIntGetSExtValue(V) -> c_longlong;
        LLVMConstIntGetZExtValue(V) -> c_ulonglong;
        LLVMConstIntToPtr(V, T) -> V;
        LLVMConstNull(T) -> V;
        LLVMConstVector(*mut V, c_uint) -> V;
        LLVMConstStringInContext2(C, Text, usize, LLVMBool) -> V;
        LLVMConstStructInContext(C, *mut V, c_uint, LLVMBool) -> V;
        LLVMContextCreate() -> C;
        LLVMContextDispose(C);
        LLVMContextSetDiagnosticHandler(C, LLVMDiagnosticHandler, *mut c_void);
        LLVMCountParams(V) -> c_uint;
        LLVMCreateBuilderInContext(C) -> Ir;
        LLVMCreateEnumAttribute(C, c_uint, u64) -> LLVMAttributeRef;
        LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> LLVMMemoryBufferRef;
        LLVMCreateStringAttribute(C, Text, c_uint, Text, c_uint) -> LLVMAttributeRef;
        LLVMDeleteFunction(V);
        LLVMDeleteGlobal(V);
        LLVMDisposeBuilder(Ir);
        LLVMDisposeMemoryBuffer(LLVMMemoryBufferRef);
        LLVMDisposeMessage(*mut c_char);
        LLVMDisposeModule(M);
        LLVMDisposeValueMetadataEntries(*mut LLVMValueMetadataEntry);
        LLVMFunctionType(T, *mut T, c_uint, LLVMBool) -> T;
        LLVMGEPSetNoWrapFlags(V, c_uint);
        LLVMGetAggregateElement(V, c_uint) -> V;
        LLVMGetAlignment(V) -> c_uint;
        LLVMGetAllocatedType(V) -> T;
        LLVMGetAsString(V, *mut usize) -> Text;
        LLVMGetAtomicRMWBinOp(V) -> LLVMAtomicRMWBinOp as c_uint;
        LLVMGetAttributeCountAtIndex(V, c_uint) -> c_uint;
        LLVMGetAttributesAtIndex(V, c_uint, *mut LLVMAttributeRef);
        LLVMGetBasicBlockParent(B) -> V;
        LLVMGetBasicBlockTerminator(B) -> V;
        LLVMGetBufferSize(LLVMMemoryBufferRef) -> usize;
        LLVMGetBufferStart(LLVMMemoryBufferRef) -> Text;
        LLVMGetCallSiteEnumAttribute(V, c_uint, c_uint) -> LLVMAttributeRef;
        LLVMGetCalledFunctionType(V) -> T;
        LLVMGetCalledValue(V) -> V;
        LLVMGetCmpXchgFailureOrdering(V) -> LLVMAtomicOrdering as c_uint;
        LLVMGetCmpXchgSuccessOrdering(V) -> LLVMAtomicOrdering as c_uint;
        LLVMGetConstOpcode(V) -> LLVMOpcode as c_uint;
        LLVMGetDataLayoutStr(M) -> Text;
        LLVMGetDebugLocFilename(V, *mut c_uint) -> Text;
        LLVMGetDebugLocLine(V) -> c_uint;
        LLVMGetDiagInfoDescription(LLVMDiagnosticInfoRef) -> *mut c_char;
        LLVMGetElementType(T) -> T;
        LLVMGetEntryBasicBlock(V) -> B;
        LLVMGetEnumAttributeAtIndex(V, c_uint, c_uint) -> LLVMAttributeRef;
        LLVMGetEnumAttributeKindForName(Text, usize) -> c_uint;
        LLVMGetEnumAttributeValue(LLVMAttributeRef) -> u64;
        LLVMGetFCmpPredicate(V) -> LLVMRealPredicate;
        LLVMGetFastMathFlags(V) -> c_uint;
        LLVMGetFirstBasicBlock(V) -> B;
        LLVMGetFirstFunction(M) -> V;
        LLVMGetFirstGlobal(M) -> V;
        LLVMGetFirstInstruction(B) -> V;
        LLVMGetFirstUse(V) -> LLVMUseRef;
        LLVMGetFunctionCallConv(V) -> c_uint;
        LLVMGetGEPSourceElementType(V) -> T;
        LLVMGetICmpPredicate(V) -> LLVMIntPredicate;
        LLVMGetIncomingBlock(V, c_uint) -> B;
        LLVMGetInitializer(V) -> V;
        LLVMGetInlineAsm(T, Text, usize, Text, usize, LLVMBool, LLVMBool, LLVMInlineAsmDialect, LLVMBool) -> V;
        LLVMGetInlineAsmAsmString(V, *mut usize) -> Text;
        LLVMGetInlineAsmConstraintString(V, *mut usize) -> Text;
        LLVMGetInlineAsmHasSideEffects(V) -> LLVMBool;
        LLVMGetInstructionOpcode(V) -> LLVMOpcode as c_uint;
        LLVMGetInstructionParent(V) -> B;
        LLVMGetIntTypeWidth(T) -> c_uint;
        LLVMGetIntrinsicDeclaration(M, c_uint, *mut T, usize) -> V;
        LLVMGetIntrinsicID(V) -> c_uint;
        LLVMGetIsDisjoint(V) -> LLVMBool;
        LLVMGetLinkage(V) -> LLVMLinkage as c_uint;
        LLVMGetMDKindIDInContext(C, Text, c_uint) -> c_uint;
        LLVMGetMDNodeNumOperands(V) -> c_uint;
        LLVMGetMDNodeOperands(V, *mut V);
        LLVMGetMDString(V, *mut c_uint) -> Text;
        LLVMGetMaskValue(V, c_uint) -> c_int;
        LLVMGetMetadata(V, c_uint) -> V;
        LLVMGetNamedFunction(M, Text) -> V;
        LLVMGetNamedGlobal(M, Text) -> V;
        LLVMAddNamedMetadataOperand(M, Text, V);
        LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
        LLVMValueAsMetadata(V) -> LLVMMetadataRef;
        LLVMGetNamedMetadataNumOperands(M, Text) -> c_uint;
        LLVMGetNamedMetadataOperands(M, Text, *mut V);
        LLVMGetNextBasicBlock(B) -> B;
        LLVMGetNextFunction(V) -> V;
        LLVMGetNextGlobal(V) -> V;
        LLVMGetNextInstruction(V) -> V;
        LLVMGetNextUse(LLVMUseRef) -> LLVMUseRef;
        LLVMGetNumMaskElements(V) -> c_uint;
        LLVMGetNumOperands(V) -> c_int;
        LLVMGetNumSuccessors(V) -> c_uint;
        LLVMGetOperand(V, c_uint) -> V;
        LLVMGetOrdering(V) -> LLVMAtomicOrdering as c_uint;
        LLVMGetParam(V, c_uint) -> V;
        LLVMGetParamParent(V) -> V;
        LLVMGetPointerAddressSpace(T) -> c_uint;
        LLVMGetPoison(T) -> V;
        LLVMGetReturnType(T) -> T;
        LLVMGetStringAttributeAtIndex(V, c_uint, Text, c_uint) -> LLVMAttributeRef;
        LLVMGetStringAttributeValue(LLVMAttributeRef, *mut c_uint) -> Text;
        LLVMGetSuccessor(V, c_uint) -> B;
        LLVMGetTailCallKind(V) -> LLVMTailCallKind as c_uint;
        LLVMGetTarget(M) -> Text;
        LLVMGetTypeAttributeValue(LLVMAttributeRef) -> T;
        LLVMGetTypeContext(T) -> C;
        LLVMGetTypeKind(T) -> LLVMTypeKind as c_uint;
        LLVMGetUndef(T) -> V;
        LLVMGetUser(LLVMUseRef) -> V;
        LLVMGetValueKind(V) -> LLVMValueKind as c_uint;
        LLVMGetValueName2(V, *mut usize) -> Text;
        LLVMGetVectorSize(T) -> c_uint;
        LLVMGetVolatile(V) -> LLVMBool;
        LLVMGlobalCopyAllMetadata(V, *mut usize) -> *mut LLVMValueMetadataEntry;
        LLVMGlobalGetValueType(V) -> T;
        LLVMHalfTypeInContext(C) -> T;
        LLVMInsertBasicBlockInContext(C, B, Text) -> B;
        LLVMInsertIntoBuilder(Ir, V);
        LLVMInstructionClone(V) -> V;
        LLVMInstructionEraseFromParent(V);
        LLVMInstructionRemoveFromParent(V);
        LLVMIntTypeInContext(C, c_uint) -> T;
        LLVMIsAtomicSingleThread(V) -> LLVMBool;
        LLVMIsConstant(V) -> LLVMBool;
        LLVMIsConstantString(V) -> LLVMBool;
        LLVMIsDeclaration(V) -> LLVMBool;
        LLVMIsFunctionVarArg(T) -> LLVMBool;
        LLVMIsGlobalConstant(V) -> LLVMBool;
        LLVMIsThreadLocal(V) -> LLVMBool;
        LLVMIsInBounds(V) -> LLVMBool;
        LLVMIsUndef(V) -> LLVMBool;
        LLVMLookupIntrinsicID(Text, usize) -> c_uint;
        LLVMMDNodeInContext2(C, *mut LLVMMetadataRef, usize) -> LLVMMetadataRef;
        LLVMMDStringInContext2(C, Text, usize) -> LLVMMetadataRef;
        LLVMMetadataAsValue(C, LLVMMetadataRef) -> V;
        LLVMPointerTypeInContext(C, c_uint) -> T;
        LLVMPositionBuilderAtEnd(Ir, B);
        LLVMPositionBuilderBefore(Ir, V);
        LLVMPositionBuilderBeforeInstrAndDbgRecords(Ir, V);
        LLVMPrintModuleToString(M) -> *mut c_char;
        LLVMPrintValueToString(V) -> *mut c_char;
        LLVMRemoveBasicBlockFromParent(B);
        LLVMRemoveCallSiteEnumAttribute(V, c_uint, c_uint);
        LLVMRemoveEnumAttributeAtIndex(V, c_uint, c_uint);
        LLVMRemoveStringAttributeAtIndex(V, c_uint, Text, c_uint);
        LLVMReplaceAllUsesWith(V, V);
        LLVMSetAlignment(V, c_uint);
        LLVMSetCurrentDebugLocation2(Ir, Md);
        LLVMSetDataLayout(M, Text);
        LLVMSetExternallyInitialized(V, LLVMBool);
        LLVMSetFastMathFlags(V, c_uint);
        LLVMSetFunctionCallConv(V, c_uint);
        LLVMSetInstructionCallConv(V, c_uint);
        LLVMSetGlobalConstant(V, LLVMBool);
        LLVMSetInitializer(V, V);
        LLVMSetInstrParamAlignment(V, c_uint, c_uint);
        LLVMSetLinkage(V, LLVMLinkage);
        LLVMSetMetadata(V, c_uint, V);
        LLVMSetPersonalityFn(V, V);
        LLVMSetOperand(V, c_uint, V);
        LLVMSetOrdering(V, LLVMAtomicOrdering);
        LLVMSetSuccessor(V, c_uint, B);
        LLVMSetTailCall(V, LLVMBool);
        LLVMSetTarget(M, Text);
        LLVMSetThreadLocal(V, LLVMBool);
        LLVMSetValueName2(V, Text, usize);
        LLVMSetVisibility(V, LLVMVisibility);
        LLVMSetVolatile(V, LLVMBool);
        LLVMTypeOf(V) -> T;
        LLVMValueMetadataEntriesGetKind(*mut LLVMValueMetadataEntry, c_uint) -> c_uint;
        LLVMValueMetadataEntriesGetMetadata(*mut LLVMValueMetadataEntry, c_uint) -> LLVMMetadataRef;
        LLVMVectorType(T, c_uint) -> T;
        LLVMVoidTypeInContext(C) -> T;
    }
    debuginfo {
        LLVMCreateDIBuilder(M) -> Di;
        LLVMDIBuilderCreateCompileUnit(Di, LLVMDWARFSourceLanguage, Md, Text, usize, LLVMBool, Text, usize, c_uint, Text, usize,
            LLVMDWARFEmissionKind, c_uint, LLVMBool, LLVMBool, Text, usize, Text, usize) -> Md;
        LLVMDIBuilderCreateDebugLocation(C, c_uint, c_uint, Md, Md) -> Md;
        LLVMDIBuilderCreateFile(Di, Text, usize, Text, usize) -> Md;
        LLVMDIBuilderCreateFunction(Di, Md, Text, usize, Text, usize, Md, c_uint, Md, LLVMBool, LLVMBool, c_uint, c_int, LLVMBool) -> Md;
        LLVMDIBuilderCreateLexicalBlockFile(Di, Md, Md, c_uint) -> Md;
        LLVMDIBuilderCreateSubroutineType(Di, Md, *mut Md, c_uint, c_int) -> Md;
        LLVMDIBuilderFinalize(Di);
        LLVMDisposeDIBuilder(Di);
        LLVMInstructionSetDebugLoc(V, Md);
        LLVMDIFileGetFilename(LLVMMetadataRef, *mut c_uint) -> Text;
        LLVMDILocationGetInlinedAt(LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDILocationGetLine(LLVMMetadataRef) -> c_uint;
        LLVMDILocationGetScope(LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMDIScopeGetFile(LLVMMetadataRef) -> LLVMMetadataRef;
        LLVMGetSubprogram(V) -> LLVMMetadataRef;
        LLVMSetSubprogram(V, LLVMMetadataRef);
        LLVMInstructionGetDebugLoc(V) -> LLVMMetadataRef;
        LLVMMetadataReplaceAllUsesWith(LLVMMetadataRef, LLVMMetadataRef);
        LLVMTemporaryMDNode(C, *mut LLVMMetadataRef, usize) -> LLVMMetadataRef;
        LLVMStripModuleDebugInfo(M) -> LLVMBool;
    }
    error {
        LLVMDisposeErrorMessage(*mut c_char);
        LLVMGetErrorMessage(LLVMErrorRef) -> *mut c_char;
    }
    ir_reader {
        LLVMParseIRInContext(C, LLVMMemoryBufferRef, *mut M, *mut *mut c_char) -> LLVMBool;
    }
    linker {
        LLVMLinkModules2(M, M) -> LLVMBool;
    }
    target {
        LLVMABIAlignmentOfType(LLVMTargetDataRef, T) -> c_uint;
        LLVMABISizeOfType(LLVMTargetDataRef, T) -> c_ulonglong;
        LLVMGetModuleDataLayout(M) -> LLVMTargetDataRef;
        LLVMOffsetOfElement(LLVMTargetDataRef, T, c_uint) -> c_ulonglong;
        LLVMStoreSizeOfType(LLVMTargetDataRef, T) -> c_ulonglong;
    }
    transforms::pass_builder {
        LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef;
        LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef);
        LLVMRunPasses(M, Text, LLVMTargetMachineRef, LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
    }
}

thread_local! {
    static CURRENT: Cell<Option<&'static Api>> = const { Cell::new(None) };
}

/// Makes the library at `path` the one that this thread calls. Libraries are never closed.
pub(super) fn select(path: &Path) -> Result<(), String> {
    static OPEN: Mutex<Vec<(PathBuf, &'static Api)>> = Mutex::new(Vec::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    let api = match open.iter().find(|(known, _)| known == path) {
        Some((_, api)) => *api,
        None => {
            let describe = |error: libloading::Error| {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                let cause = cause.unwrap_or_else(|| error.to_string());
                format!("cannot use LLVM's library {}: {cause}", path.display())
            };
            // SAFETY: this is the library that the chosen clang runs on; loading it is as safe as
            // running that clang.
            let library = unsafe { Library::new(path) }.map_err(describe)?;
            let api = Api::resolve(Box::leak(Box::new(library))).map_err(describe)?;
            let api = &*Box::leak(Box::new(api));
            open.push((path.to_owned(), api));
            api
        }
    };
    CURRENT.set(Some(api));
    Ok(())
}

pub(super) fn current() -> &'static Api {
    CURRENT
        .get()
        .expect("handles come from a context, which selects a library and stays on its thread")
}

/// Calls a function of the table.
macro_rules! llvm {
    ($name:ident($($arg:expr),* $(,)?)) => {{
        let function = $crate::llvm::api::current().$name;
        #[allow(unused_unsafe, reason = "calls nest")]
        // SAFETY: every handle is live and of the kind that the function takes, which is the rule
        // for using this module's types. Strings and arrays are borrowed for the call.
        unsafe { function($($arg),*) }
    }};
}
pub(super) use llvm;
