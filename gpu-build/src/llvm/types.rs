//! IR types, and constants of them.

use super::Value;
use super::api::llvm;
use super::sys::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub fn function(result: Type, params: &[Type]) -> Type {
        let mut params: Vec<_> = params.iter().map(|ty| ty.0).collect();
        let (start, len) = (params.as_mut_ptr(), params.len() as u32);
        Type(llvm!(LLVMFunctionType(result.0, start, len, 0)))
    }

    pub fn array(self, len: u64) -> Type {
        Type(llvm!(LLVMArrayType2(self.0, len)))
    }

    pub fn vector(self, len: u32) -> Type {
        Type(llvm!(LLVMVectorType(self.0, len)))
    }

    fn is(self, kind: LLVMTypeKind) -> bool {
        llvm!(LLVMGetTypeKind(self.0)) == kind as u32
    }

    pub fn is_void(self) -> bool {
        self.is(LLVMTypeKind::LLVMVoidTypeKind)
    }

    pub fn is_double(self) -> bool {
        self.is(LLVMTypeKind::LLVMDoubleTypeKind)
    }

    /// Whether it is a floating-point number of any width.
    pub fn is_float(self) -> bool {
        use LLVMTypeKind::*;
        let kinds = [
            LLVMHalfTypeKind,
            LLVMBFloatTypeKind,
            LLVMFloatTypeKind,
            LLVMDoubleTypeKind,
        ];
        kinds.into_iter().any(|kind| self.is(kind))
    }

    pub fn is_pointer(self) -> bool {
        self.is(LLVMTypeKind::LLVMPointerTypeKind)
    }

    /// Whether it is a struct or an array.
    pub fn is_aggregate(self) -> bool {
        self.is(LLVMTypeKind::LLVMStructTypeKind) || self.is(LLVMTypeKind::LLVMArrayTypeKind)
    }

    pub fn is_vector(self) -> bool {
        self.is(LLVMTypeKind::LLVMVectorTypeKind)
    }

    /// The element type of an array.
    pub fn array_element(self) -> Option<Type> {
        self.is(LLVMTypeKind::LLVMArrayTypeKind)
            .then(|| Type(llvm!(LLVMGetElementType(self.0))))
    }

    /// The width of an integer type.
    pub fn int_bits(self) -> Option<u32> {
        self.is(LLVMTypeKind::LLVMIntegerTypeKind)
            .then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The width of an integer, a float, or a vector of those.
    pub fn number_bits(self) -> Option<u32> {
        match self.lanes() {
            Some((lane, count)) => Some(lane.number_bits()? * count),
            None if self.is_double() => Some(64),
            None if self.is(LLVMTypeKind::LLVMFloatTypeKind) => Some(32),
            None if self.is_float() => Some(16),
            None => self.int_bits(),
        }
    }

    /// Of a pointer type.
    pub fn address_space(self) -> u32 {
        llvm!(LLVMGetPointerAddressSpace(self.0))
    }

    /// Of a function type.
    pub fn result(self) -> Type {
        Type(llvm!(LLVMGetReturnType(self.0)))
    }

    /// A constant of an integer type.
    pub fn constant(self, value: u64) -> Value {
        Value(llvm!(LLVMConstInt(self.0, value, 0)))
    }

    /// Of an integer type.
    pub fn signed_constant(self, value: i64) -> Value {
        Value(llvm!(LLVMConstInt(self.0, value as u64, 1)))
    }

    pub fn poison(self) -> Value {
        Value(llvm!(LLVMGetPoison(self.0)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn all_ones(self) -> Value {
        Value(llvm!(LLVMConstAllOnes(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(llvm!(LLVMGetUndef(self.0)))
    }
}
