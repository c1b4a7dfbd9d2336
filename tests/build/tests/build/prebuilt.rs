//! A crate that ships compiled kernels needs no clang, until they go stale.

use crate::{BuildScript, NOTHING};
use build_tests::{Project, kernel, repository, snapshot};
use std::fs;
use std::path::PathBuf;

const NO_CLANG: (&str, &str) = ("GPU_BUILD_CLANG", "/no/clang");
const WRITE: (&str, &str) = ("GPU_BUILD_WRITE_PREBUILT", "kernels");

/// The file that describes a project's prebuilt kernels.
fn index(project: &Project) -> PathBuf {
    let mut files = snapshot(&project.root).into_keys();
    files
        .find(|path| path.extension().is_some_and(|kind| kind == "json"))
        .unwrap()
}

#[test]
fn users_get_the_authors_bytes_and_staleness_is_named() {
    let author = Project::single(
        "prebuilt = 'prebuilt'\ndefines = { N = 1 }",
        &format!("#include \"v.h\"\n{}", kernel("a", "V")),
    );
    author.write("kernels/v.h", "#define V 5001\n");
    author.edit("gpu.toml", "cpu = false", "");
    let expected = snapshot(&author.build_alone(&[WRITE]).ok().output);
    let user = || {
        let user = Project::named("registry", &[]);
        snapshot(&author.root)
            .into_iter()
            .for_each(|(path, bytes)| user.write(path, bytes));
        user
    };

    let windows = user();
    windows.edit("kernels/v.h", "\n", "\r\n");
    windows.edit("gpu.toml", "defines", "# A comment.\ndefines");
    let build = windows.build_alone(&[NO_CLANG]).ok();
    assert!(snapshot(&build.output) == expected);
    assert_eq!(
        (
            build.warnings().as_str(),
            build.directives("rustc-link-search").len()
        ),
        ("", 1)
    );
    assert_eq!(
        windows
            .build_alone(&[NO_CLANG, ("GPU_BUILD_TARGETS", "sm_75")])
            .ok()
            .module("a")
            .images
            .len(),
        1
    );

    let other_platform = ("TARGET", "riscv64gc-unknown-linux-gnu");
    user()
        .build_alone(&[NO_CLANG, other_platform])
        .fails_with(&["no prebuilt kernels for riscv64gc"]);
    user()
        .build_alone(&[NO_CLANG, other_platform, ("DOCS_RS", "1")])
        .ok();

    type Change = fn(&Project);
    let changes: [(Change, &str); 7] = [
        (
            |user| user.write(index(user), "{\"version\": 2}"),
            "in format 2, which needs a newer",
        ),
        (
            |user| user.write(index(user), "{\"vers"),
            ".json is damaged",
        ),
        (
            |user| user.edit("kernels/v.h", "5001", "5002"),
            "stale: kernels/v.h changed",
        ),
        (
            |user| user.edit("gpu.toml", "N = 1", "N = 2"),
            "stale: [modules.a] changed",
        ),
        (
            |user| user.edit("gpu.toml", "sm_75", "sm_80"),
            "stale: [targets] changed",
        ),
        (
            |user| user.write("kernels/b.cu", ""),
            "stale: [modules.b] changed",
        ),
        (
            |user| {
                let mut files = snapshot(&user.root).into_keys();
                user.write(
                    files
                        .find(|path| path.extension().is_some_and(|kind| kind == "ptx"))
                        .unwrap(),
                    "",
                );
            },
            "missing or damaged",
        ),
    ];
    for (change, message) in changes {
        let user = user();
        change(&user);
        user.build_alone(&[NO_CLANG]).fails_with(&[message]);
        user.build_alone(&[("GPU_BUILD_PREBUILT", "require")])
            .fails_with(&[message, "cargo kernels build --prebuilt"]);
    }

    // With clang, stale kernels are compiled; renewing them drops the old files and no others.
    let before = snapshot(&author.root.join("prebuilt"));
    author.edit("kernels/v.h", "5001", "5002");
    let build = author
        .build_alone(&[("GPU_BUILD_WRITE_PREBUILT", "another-package")])
        .ok();
    assert!(build.warnings().contains("stale") && build.ptx("a").contains("5002"));
    assert!(snapshot(&author.root.join("prebuilt")) == before);
    author.write("prebuilt/README", "");
    assert_eq!(author.build_alone(&[WRITE]).ok().compiled, NOTHING);
    assert_eq!(
        fs::read_dir(author.root.join("prebuilt")).unwrap().count(),
        before.len() + 1
    );
    assert!(
        author
            .build_alone(&[NO_CLANG])
            .ok()
            .ptx("a")
            .contains("5002")
    );
}

#[test]
fn what_format_1_stored_needs_no_clang() {
    let user = Project::new(&[]);
    for (path, bytes) in snapshot(&repository().join("tests/released")) {
        user.write(path, bytes);
    }
    let platform = ("TARGET", "x86_64-unknown-linux-gnu");
    let build = user.build_alone(&[NO_CLANG, platform]).ok();
    let images = build.module("shapes").images.into_iter();
    let targets = Vec::from_iter(images.map(|image| image.target));
    assert_eq!(targets, ["sm_75", "gfx942", "cpu", "sim"]);
}

#[test]
fn other_default_targets_leave_prebuilt_kernels_fresh() {
    let manifest =
        "sources = 'a.cu'\nprebuilt = 'prebuilt'\n[targets]\namdgcn = false\ncpu = false";
    let project = Project::new(&[("gpu.toml", manifest), ("a.cu", &kernel("a", "1"))]);
    project.build_with(&[WRITE]).ok();
    // As if an earlier version, with another oldest architecture, had made them.
    project.edit(index(&project).to_str().unwrap(), "sm_75", "sm_70");

    let build = project.build_with(&[NO_CLANG]).ok();
    assert_eq!(build.module("a").images[0].target, "sm_70");
    project
        .build_with(&[NO_CLANG, ("GPU_BUILD_TARGETS", "sm_75")])
        .fails_with(&["lack sm_75"]);
}
