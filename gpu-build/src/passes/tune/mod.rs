//! Passes that make GPU code faster, and change no result.

pub(crate) mod aligned_loops;
mod call_arguments;
pub(crate) mod cast_alignment;
pub(crate) mod convergence;
mod division;
pub(crate) mod early_loads;
mod effects;
#[cfg(test)]
mod fixtures;
mod guarded_loads;
mod kernel_parameters;
mod late_inlining;
pub(crate) mod load_batching;
pub(crate) mod local_arrays;
mod loop_copy;
pub(crate) mod optimiser;
mod picked_indices;
pub(crate) mod register_pressure;
pub(crate) mod unswitching;
pub(crate) mod whole_elements;
pub(crate) mod wide_copies;
