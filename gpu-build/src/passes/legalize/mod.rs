//! Passes that give IR the meaning that nvcc gives the source, in a form that the target can run.

pub(crate) mod acquiring_loads;
pub(crate) mod assembly;
pub(crate) mod attributes;
pub(crate) mod call_graph;
pub(crate) mod capabilities;
pub(crate) mod contraction;
pub(crate) mod cooperative;
pub(crate) mod direct_calls;
pub(crate) mod dynamic_shared;
pub(crate) mod empty_assembly;
#[cfg(test)]
mod fixtures;
pub(crate) mod heap;
pub(crate) mod index_variables;
pub(crate) mod internalize;
pub(crate) mod local_statics;
pub(crate) mod narrow_casts;
pub(crate) mod primitives;
pub(crate) mod printing;
pub(crate) mod prune;
pub(crate) mod references;
pub(crate) mod restrict;
pub(crate) mod routines;
pub(crate) mod shared_tables;
pub(crate) mod stack_guard;
pub(crate) mod struct_arguments;
pub(crate) mod variadic;
pub(crate) mod watchdog;
