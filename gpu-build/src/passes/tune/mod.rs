//! Passes that make GPU code faster, and change no result.

mod call_arguments;
pub(crate) mod cast_alignment;
mod division;
#[cfg(test)]
mod fixtures;
mod kernel_parameters;
pub(crate) mod load_batching;
pub(crate) mod local_arrays;
pub(crate) mod optimiser;
mod picked_indices;
pub(crate) mod register_pressure;
pub(crate) mod wide_copies;
