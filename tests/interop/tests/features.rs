//! An application's own cudarc keeps its CUDA version and its way of linking.

use std::path::Path;
use std::process::Command;

const VERSIONS: [&str; 3] = ["cuda-11040", "cuda-12080", "cuda-13000"];
const LINKING: [&str; 4] = [
    "dynamic-loading",
    "fallback-dynamic-loading",
    "dynamic-linking",
    "static-linking",
];

/// Runs cargo in an application with these features of cudarc, and returns what it printed.
fn cargo(arguments: &str, version: &str, linking: &str, with_interop: bool) -> String {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let app = tempfile::tempdir().unwrap();
    let (ours, main) = match with_interop {
        true => (
            "'cudarc-0-19'",
            "fn main() { let _ = gpu_runtime::cudarc_0_19::adopt_stream; }",
        ),
        false => ("", "fn main() { let _ = gpu_runtime::Device::all; }"),
    };
    let manifest = format!(
        "package = {{ name = 'app', edition = '2024' }}
         bin = [{{ name = 'app', path = 'main.rs' }}]
         [dependencies]
         gpu-runtime = {{ path = {:?}, features = [{ours}] }}
         [dependencies.cudarc]
         version = '0.19'
         default-features = false
         features = ['std', 'driver', '{version}', '{linking}']",
        repository.join("gpu-runtime")
    );
    std::fs::write(app.path().join("Cargo.toml"), manifest).unwrap();
    std::fs::write(app.path().join("main.rs"), main).unwrap();
    std::fs::copy(repository.join("Cargo.lock"), app.path().join("Cargo.lock")).unwrap();
    // To link, cudarc wants a folder that looks like a toolkit, though `check` links nothing.
    let work = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cudarc-features");
    std::fs::create_dir_all(work.join("lib64")).unwrap();
    for library in ["stdc++", "cudart_static", "culibos"] {
        std::fs::write(work.join(format!("lib64/lib{library}.a")), "!<arch>\n").unwrap();
    }
    let output = Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .arg("--offline")
        .current_dir(&app)
        .env("CUDA_HOME", &work)
        .env("CARGO_TARGET_DIR", &work)
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{version}, {linking}, {with_interop}:\n{errors}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn we_add_no_feature_to_it() {
    for (version, linking) in VERSIONS.into_iter().cycle().zip(LINKING) {
        for with_interop in [false, true] {
            let tree = cargo(
                "tree -p cudarc --depth 0 -f {f}",
                version,
                linking,
                with_interop,
            );
            let mut expected = [version, linking, "driver", "std"];
            expected.sort();
            assert_eq!(tree.trim(), expected.join(","));
        }
    }
}

#[test]
#[ignore = "compiles cudarc four times"]
fn it_builds_with_each_version_and_way_of_linking() {
    for (version, linking) in VERSIONS.into_iter().cycle().zip(LINKING) {
        for with_interop in [false, true] {
            cargo("check", version, linking, with_interop);
        }
    }
}
