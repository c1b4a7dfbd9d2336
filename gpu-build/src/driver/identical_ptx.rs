//! Embeds PTX once where several architectures got the same instructions.
//!
//! Such texts differ only in the lines that name the architecture and the PTX version. The driver
//! makes the same machine code of each, so the oldest serves them all.

use super::units::Built;
use std::collections::BTreeMap;

/// For the units of one module.
pub(super) fn share(units: &mut [Built]) {
    let mut units = Vec::from_iter(units);
    // sm_90 comes before sm_90a, whose PTX no other architecture takes.
    units.sort_by_key(|unit| (unit.target.cuda_arch(), unit.target.name()));
    let mut oldest = BTreeMap::new();
    for Built { target, record, .. } in units {
        for image in &mut record.images {
            let Some(body) = &image.ptx_body else {
                continue;
            };
            let first = oldest.entry(body.clone());
            let (lender, blob) = first.or_insert_with(|| (target.clone(), image.blob.clone()));
            if lender.runs_on(target) {
                image.blob = blob.clone();
            }
        }
    }
}
