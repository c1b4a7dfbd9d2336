//! The types and constants of LLVM's C API that we use, under their names there.
//!
//! `llvm-sys` has them too, but its build script and that script's crates would lengthen every
//! user's first build. So it is only a dependency of the tests, which do not compile if a number
//! here or a signature in the function table differs from its own.

#![allow(
    non_upper_case_globals,
    non_camel_case_types,
    clippy::enum_variant_names,
    clippy::upper_case_acronyms
)]

use std::ffi::{c_int, c_uint, c_void};

pub(crate) type LLVMBool = c_int;
pub(crate) type LLVMDiagnosticHandler = Option<extern "C" fn(LLVMDiagnosticInfoRef, *mut c_void)>;
/// LLVM takes any kind of its own here, and the C header lists only some.
pub(crate) type LLVMDWARFEmissionKind = c_uint;

macro_rules! handles {
    ($($handle:ident: $object:ident,)*) => {$(
        pub(crate) enum $object {}
        pub(crate) type $handle = *mut $object;
    )*};
}

handles! {
    LLVMAttributeRef: OpaqueAttribute,
    LLVMBasicBlockRef: OpaqueBasicBlock,
    LLVMBuilderRef: OpaqueBuilder,
    LLVMComdatRef: OpaqueComdat,
    LLVMContextRef: OpaqueContext,
    LLVMDIBuilderRef: OpaqueDIBuilder,
    LLVMDiagnosticInfoRef: OpaqueDiagnosticInfo,
    LLVMErrorRef: OpaqueError,
    LLVMMemoryBufferRef: OpaqueMemoryBuffer,
    LLVMMetadataRef: OpaqueMetadata,
    LLVMModuleRef: OpaqueModule,
    LLVMPassBuilderOptionsRef: OpaquePassBuilderOptions,
    LLVMTargetDataRef: OpaqueTargetData,
    LLVMTargetMachineRef: OpaqueTargetMachine,
    LLVMTypeRef: OpaqueType,
    LLVMUseRef: OpaqueUse,
    LLVMValueMetadataEntry: OpaqueValueMetadataEntry,
    LLVMValueRef: OpaqueValue,
}

macro_rules! constants {
    ($($name:ident: $ty:ty = $value:expr;)*) => {$(
        pub(crate) const $name: $ty = $value;
        #[cfg(test)]
        const _: () = assert!($name == reference::$name);
    )*};
}

constants! {
    LLVMAttributeFunctionIndex: c_uint = c_uint::MAX;
    LLVMAttributeReturnIndex: c_uint = 0;
    LLVMDIFlagZero: c_int = 0;
}

/// Most list only the variants that we name, so the function table reads such a result as an
/// integer. The two kinds of predicate are whole.
macro_rules! enums {
    ($($name:ident { $($variant:ident = $value:literal,)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(C)]
        #[allow(dead_code, reason = "LLVM makes values too")]
        pub(crate) enum $name {
            $($variant = $value,)*
        }
        #[cfg(test)]
        const _: () = {
            $(assert!(reference::$name::$variant as u32 == $value);)*
        };
    )*};
}

enums! {
    LLVMAtomicOrdering {
        LLVMAtomicOrderingNotAtomic = 0, LLVMAtomicOrderingUnordered = 1,
        LLVMAtomicOrderingMonotonic = 2, LLVMAtomicOrderingAcquire = 4,
        LLVMAtomicOrderingRelease = 5, LLVMAtomicOrderingAcquireRelease = 6,
        LLVMAtomicOrderingSequentiallyConsistent = 7,
    }
    LLVMAtomicRMWBinOp {
        LLVMAtomicRMWBinOpXchg = 0, LLVMAtomicRMWBinOpAdd = 1, LLVMAtomicRMWBinOpSub = 2,
        LLVMAtomicRMWBinOpAnd = 3, LLVMAtomicRMWBinOpNand = 4, LLVMAtomicRMWBinOpOr = 5,
        LLVMAtomicRMWBinOpXor = 6, LLVMAtomicRMWBinOpMax = 7, LLVMAtomicRMWBinOpMin = 8,
        LLVMAtomicRMWBinOpUMax = 9, LLVMAtomicRMWBinOpUMin = 10, LLVMAtomicRMWBinOpFAdd = 11,
        LLVMAtomicRMWBinOpUIncWrap = 15, LLVMAtomicRMWBinOpUDecWrap = 16,
    }
    LLVMDWARFSourceLanguage {
        LLVMDWARFSourceLanguageC_plus_plus = 3,
    }
    LLVMInlineAsmDialect {
        LLVMInlineAsmDialectATT = 0,
    }
    LLVMIntPredicate {
        LLVMIntEQ = 32, LLVMIntNE = 33, LLVMIntUGT = 34, LLVMIntUGE = 35, LLVMIntULT = 36,
        LLVMIntULE = 37, LLVMIntSGT = 38, LLVMIntSGE = 39, LLVMIntSLT = 40, LLVMIntSLE = 41,
    }
    LLVMLinkage {
        LLVMExternalLinkage = 0, LLVMLinkOnceODRLinkage = 3, LLVMWeakODRLinkage = 6,
        LLVMInternalLinkage = 8, LLVMPrivateLinkage = 9,
    }
    LLVMOpcode {
        LLVMRet = 1, LLVMBr = 2, LLVMSwitch = 3, LLVMIndirectBr = 4, LLVMInvoke = 5,
        LLVMUnreachable = 7, LLVMCallBr = 67, LLVMFNeg = 66, LLVMAdd = 8, LLVMFAdd = 9,
        LLVMSub = 10, LLVMFSub = 11, LLVMMul = 12, LLVMFMul = 13, LLVMUDiv = 14, LLVMSDiv = 15,
        LLVMFDiv = 16, LLVMURem = 17, LLVMSRem = 18, LLVMFRem = 19, LLVMShl = 20, LLVMLShr = 21,
        LLVMAShr = 22, LLVMAnd = 23, LLVMOr = 24, LLVMXor = 25, LLVMAlloca = 26, LLVMLoad = 27,
        LLVMStore = 28, LLVMGetElementPtr = 29, LLVMTrunc = 30, LLVMZExt = 31, LLVMSExt = 32,
        LLVMFPToUI = 33, LLVMFPToSI = 34, LLVMUIToFP = 35, LLVMSIToFP = 36, LLVMFPTrunc = 37,
        LLVMFPExt = 38, LLVMPtrToInt = 39, LLVMPtrToAddr = 69, LLVMIntToPtr = 40, LLVMBitCast = 41,
        LLVMAddrSpaceCast = 60, LLVMICmp = 42, LLVMFCmp = 43, LLVMPHI = 44, LLVMCall = 45,
        LLVMSelect = 46, LLVMUserOp1 = 47, LLVMUserOp2 = 48, LLVMVAArg = 49,
        LLVMExtractElement = 50, LLVMInsertElement = 51, LLVMShuffleVector = 52,
        LLVMExtractValue = 53, LLVMInsertValue = 54, LLVMFreeze = 68, LLVMFence = 55,
        LLVMAtomicCmpXchg = 56, LLVMAtomicRMW = 57, LLVMResume = 58, LLVMLandingPad = 59,
        LLVMCleanupRet = 61, LLVMCatchRet = 62, LLVMCatchPad = 63, LLVMCleanupPad = 64,
        LLVMCatchSwitch = 65,
    }
    LLVMRealPredicate {
        LLVMRealPredicateFalse = 0, LLVMRealOEQ = 1, LLVMRealOGT = 2, LLVMRealOGE = 3,
        LLVMRealOLT = 4, LLVMRealOLE = 5, LLVMRealONE = 6, LLVMRealORD = 7, LLVMRealUNO = 8,
        LLVMRealUEQ = 9, LLVMRealUGT = 10, LLVMRealUGE = 11, LLVMRealULT = 12, LLVMRealULE = 13,
        LLVMRealUNE = 14, LLVMRealPredicateTrue = 15,
    }
    LLVMTailCallKind {
        LLVMTailCallKindMustTail = 2,
    }
    LLVMTypeKind {
        LLVMVoidTypeKind = 0, LLVMHalfTypeKind = 1, LLVMFloatTypeKind = 2, LLVMDoubleTypeKind = 3,
        LLVMIntegerTypeKind = 8, LLVMStructTypeKind = 10, LLVMArrayTypeKind = 11,
        LLVMPointerTypeKind = 12, LLVMVectorTypeKind = 13, LLVMBFloatTypeKind = 18,
    }
    LLVMValueKind {
        LLVMArgumentValueKind = 0, LLVMFunctionValueKind = 5, LLVMGlobalAliasValueKind = 6,
        LLVMGlobalVariableValueKind = 8, LLVMConstantExprValueKind = 10,
        LLVMConstantDataArrayValueKind = 16, LLVMConstantIntValueKind = 18,
        LLVMInlineAsmValueKind = 23, LLVMInstructionValueKind = 24,
    }
    LLVMVerifierFailureAction {
        LLVMReturnStatusAction = 2,
    }
    LLVMVisibility {
        LLVMDefaultVisibility = 0, LLVMProtectedVisibility = 2,
    }
}

/// The same names, as `llvm-sys` defines them.
#[cfg(test)]
pub(super) mod reference {
    pub use llvm_sys::analysis::LLVMVerifierFailureAction;
    pub use llvm_sys::debuginfo::{LLVMDIFlagZero, LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage};
    pub use llvm_sys::error::LLVMErrorRef;
    pub use llvm_sys::prelude::*;
    pub use llvm_sys::target::LLVMTargetDataRef;
    pub use llvm_sys::target_machine::LLVMTargetMachineRef;
    pub use llvm_sys::transforms::pass_builder::LLVMPassBuilderOptionsRef;
    pub use llvm_sys::*;
}
