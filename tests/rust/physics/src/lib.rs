//! Particles, which the host and the devices move with the same code.

#![no_std]

pub use glam;
use glam::{Quat, Vec3, Vec3A};
use gpu_kernel::{Output, kernel};

/// One definition serves both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Particle {
    /// How it turns in each step.
    pub spin: Quat,
    /// Where it is.
    pub position: Vec3,
    /// How it answers a force.
    pub mass: f32,
}

// SAFETY: its fields are floats, with nothing between them.
unsafe impl bytemuck::Zeroable for Particle {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Particle {}
gpu_kernel::impl_element!(Particle);

impl Particle {
    /// Turns it about the origin and pushes it, within a box.
    pub fn advance(&mut self, force: Vec3) {
        let moved = Vec3A::from(self.spin * self.position + force / libm::sqrtf(self.mass));
        let inside = moved.clamp(Vec3A::splat(-2.0), Vec3A::splat(2.0));
        self.position = Vec3A::select(inside.cmplt(Vec3A::ZERO), inside.floor(), inside).into();
        self.spin = (self.spin * Quat::from_rotation_y(self.mass)).normalize();
    }
}

/// Moves each particle by one step.
#[kernel]
pub fn advance(particles: Output<Particle>, force: Vec3) {
    if let Some(particle) = particles.own() {
        particle.advance(force);
    }
}

/// Hashes the first `global_id()` bytes of the message.
#[cfg(feature = "hashes")]
#[kernel]
pub fn hash_prefixes(digests: Output<[u8; 32]>, message: &[u8]) {
    use sha2::{Digest, Sha256};
    if let Some(digest) = digests.own() {
        *digest = Sha256::digest(&message[..gpu_kernel::global_id()]).into();
    }
}
