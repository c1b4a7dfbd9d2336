//! The lanes of vectors, and the members of structs in registers.

use super::api::llvm;
use super::builder::UNNAMED;
use super::{Builder, Type, Value};

impl Type {
    /// For a vector, the type of a lane and how many there are.
    pub fn lanes(self) -> Option<(Type, u32)> {
        self.is_vector().then(|| {
            let lane = Type(llvm!(LLVMGetElementType(self.0)));
            (lane, llvm!(LLVMGetVectorSize(self.0)))
        })
    }

    /// The type of a vector's lanes. Any other type is its own.
    pub fn lane(self) -> Type {
        self.lanes().map_or(self, |(lane, _)| lane)
    }
}

impl Value {
    /// The vector of these constants.
    pub fn vector(lanes: &[Value]) -> Value {
        let mut lanes = Vec::from_iter(lanes.iter().map(|lane| lane.0));
        Value(llvm!(LLVMConstVector(
            lanes.as_mut_ptr(),
            lanes.len() as u32
        )))
    }

    /// For each lane of a `shufflevector`, the lane of the joined operands that it takes, if any.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        (0..llvm!(LLVMGetNumMaskElements(self.0)))
            .map(|lane| llvm!(LLVMGetMaskValue(self.0, lane)).try_into().ok())
            .collect()
    }
}

impl Builder<'_> {
    /// Picks lanes from one vector, or from two of one type as if they were joined.
    pub fn shuffle(&self, vectors: &[Value], sources: impl IntoIterator<Item = usize>) -> Value {
        let (first, word) = (vectors[0], self.context.int(32));
        let second = vectors.get(1).copied().unwrap_or(first.ty().poison());
        let mask = Vec::from_iter(sources.into_iter().map(|it| word.constant(it as u64)));
        let mask = Value::vector(&mask);
        Value(llvm!(LLVMBuildShuffleVector(
            self.raw, first.0, second.0, mask.0, UNNAMED
        )))
    }

    /// A vector with `value` in each lane.
    pub fn splat(&self, value: Value, lanes: usize) -> Value {
        let empty = value.ty().vector(lanes as u32).poison();
        let first = self.insert_lane(empty, value, self.context.int(32).zero());
        self.shuffle(&[first], vec![0; lanes])
    }

    pub fn extract_lane(&self, vector: Value, index: Value) -> Value {
        Value(llvm!(LLVMBuildExtractElement(
            self.raw, vector.0, index.0, UNNAMED
        )))
    }

    pub fn insert_lane(&self, vector: Value, lane: Value, index: Value) -> Value {
        Value(llvm!(LLVMBuildInsertElement(
            self.raw, vector.0, lane.0, index.0, UNNAMED
        )))
    }

    pub fn extract_member(&self, aggregate: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildExtractValue(
            self.raw,
            aggregate.0,
            index,
            UNNAMED
        )))
    }
}
