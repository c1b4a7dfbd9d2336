//! Runs `fixtures/back/amdgcn/products/`.

use super::{guard, is_marker, lower};
use crate::model::target::Target;
use crate::passes::harness::{AMDGCN, Folder};

const FOLDER: Folder = Folder {
    path: "back/amdgcn/products",
    target: AMDGCN,
    passes: &[
        ("guard", |it| {
            let mut blocks = it.function().blocks();
            blocks.retain(|block| block.instructions().into_iter().any(is_marker));
            for block in blocks {
                guard::split(it.module, block);
            }
        }),
        ("products", |it| {
            let target = Target::parse(&it.setting::<String>("arch")).unwrap();
            lower(
                it.module,
                target.architecture().unwrap(),
                it.setting("flush"),
            );
        }),
    ],
    not_passes: &["emitter", "markers"],
};

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
