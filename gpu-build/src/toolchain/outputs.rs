//! Keeps what a tool has made, for the units of one build that would have it made again.

use crate::support::digest::Digest;
use crate::support::failure::Failure;
use crate::support::memo::Memo;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The outputs wait on disk, since a project may have thousands of modules.
pub(crate) struct Outputs {
    folder: PathBuf,
    /// Whether each file is whole. Its lock is held while it is made.
    is_kept: Memo<Digest, Arc<Mutex<bool>>>,
}

impl Outputs {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            is_kept: Memo::default(),
        }
    }

    /// `key` stands for all that `make` depends on. Keeping only saves time, so a full disk is no error.
    pub fn get(
        &self,
        key: Digest,
        make: impl FnOnce() -> Result<Vec<u8>, Failure>,
    ) -> Result<Vec<u8>, Failure> {
        let path = self.folder.join(format!("{key}.output"));
        let is_kept = self.is_kept.get(key, Arc::default);
        let mut is_kept = is_kept.lock().unwrap_or_else(PoisonError::into_inner);
        if *is_kept && let Ok(output) = std::fs::read(&path) {
            return Ok(output);
        }
        let output = make()?;
        *is_kept = std::fs::write(&path, &output).is_ok();
        Ok(output)
    }
}
