//! Results on disk, and the environment's settings. Each run is a process of its own.

use crate::choosing::mark;
use gpu_runtime::{Device, Launch, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use tuning_tests::kernels::marks::{self as k, Variant};

cases![; once:
    the_fastest_is_stored_and_used_again,
    a_file_of_version_1_is_read,
    damage_costs_only_its_lines,
    writers_at_once_lose_nothing,
    a_folder_that_cannot_be_written_is_no_error,
    the_environment_pins_variants,
];

/// Makes this program launch once for each of these keys, and print the marks.
pub const KEYS: &str = "TUNING_TEST_KEYS";

pub fn child(keys: &str) -> ExitCode {
    let run = |key: &str| {
        let dev = Device::open("cpu")?;
        let mut out = dev.zeros(1)?;
        // SAFETY: one thread writes one element.
        unsafe { k::store_int(&dev, Variant::fastest(key, |_| Launch::new(1, 1)), &mut out)? };
        Ok(out.to_vec()?[0].to_string())
    };
    let outcomes = keys
        .split(' ')
        .map(|key| run(key).unwrap_or_else(|error: gpu_runtime::Error| error.to_string()));
    print!("{}", Vec::from_iter(outcomes).join(" "));
    ExitCode::SUCCESS
}

fn start(folder: &Path, keys: &str, pin: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .env("GPU_TUNE_DIR", folder)
        .env("GPU_TUNE_PIN", pin)
        .env(KEYS, keys);
    command.stdout(Stdio::piped()).spawn().unwrap()
}

fn output(child: Child) -> String {
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

fn run(folder: &Path, keys: &str) -> String {
    output(start(folder, keys, ""))
}

fn only_file(folder: &Path) -> PathBuf {
    let files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    assert_eq!(files.len(), 1);
    files[0].clone()
}

/// The marks of a key's variants, with their times, as the file's last line for it has them.
fn stored(folder: &Path, key: &str) -> Vec<(i32, u64)> {
    let text = String::from_utf8_lossy(&fs::read(only_file(folder)).unwrap()).into_owned();
    let line = text
        .lines()
        .rfind(|line| line.contains(&format!("\t{key:?}\t")))
        .unwrap();
    let fields: Vec<_> = line.split('\t').skip(3).collect();
    let variant = |label| {
        Variant::ALL
            .into_iter()
            .find(|it| it.to_string() == label)
            .unwrap()
    };
    fields
        .chunks_exact(2)
        .map(|pair| (mark(variant(pair[0])), pair[1].parse().unwrap()))
        .collect()
}

fn the_fastest_is_stored_and_used_again() -> Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("new/folder");
    let winner = run(&folder, "a");
    let times = stored(&folder, "a");
    assert_eq!((times.len(), times[0].0.to_string()), (6, winner.clone()));
    assert!(times.is_sorted_by_key(|it| it.1));
    assert_eq!(run(&folder, "a"), winner);
    assert_eq!(stored(&folder, "a"), times);
    Ok(())
}

/// A folder whose file holds `text`.
fn with_file(text: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "first");
    fs::write(only_file(folder.path()), text).unwrap();
    folder
}

fn a_file_of_version_1_is_read() -> Result<()> {
    let text = "1\t_Z9store_intPi\t\"a\"\tBLOCK=32 NEGATE=false\t9\t.\n\
                1\t_Z9store_intPi\t\"a\"\tBLOCK=64 NEGATE=true\t10\tBLOCK=32 NEGATE=true\t20\t.\n\
                2\t_Z9store_intPi\t\"a\"\tBLOCK=32 NEGATE=false\t9\t.\n";
    let folder = with_file(text.as_bytes());
    // Users' results are found by this name, so neither its form nor its hash may change.
    let name = only_file(folder.path());
    assert!(
        name.file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .starts_with("marks-098f97649ad0-"),
        "{name:?}"
    );
    assert_eq!(run(folder.path(), "a"), "-64");
    assert_eq!(fs::read_to_string(name).unwrap(), text);
    Ok(())
}

fn damage_costs_only_its_lines() -> Result<()> {
    let text = b"\xff\0\xfe\n1\t_Z9store_intPi\t\"a\"\tBLOCK=32 NEGATE=true\t9\t.\n1\t_Z9store_intPi\t\"b\"\tBLOCK=32 NEGATE=true\t9";
    let folder = with_file(text);
    let marks = run(folder.path(), "a b");
    let times = stored(folder.path(), "b");
    assert_eq!((times.len(), &marks), (6, &format!("-32 {}", times[0].0)));
    assert_eq!(run(folder.path(), "a b"), marks);
    assert_eq!(stored(folder.path(), "b"), times);
    Ok(())
}

fn writers_at_once_lose_nothing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let keys = ["a b c d", "e f g h", "i j k l", "m n o p"];
    let marks = keys
        .map(|keys| start(folder.path(), keys, ""))
        .map(output)
        .join(" ");
    let keys = keys.join(" ");
    let winners = keys
        .split(' ')
        .map(|key| stored(folder.path(), key)[0].0.to_string());
    assert_eq!(Vec::from_iter(winners).join(" "), marks);
    Ok(())
}

fn a_folder_that_cannot_be_written_is_no_error() -> Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let marks = run(file.path(), "a a");
    let (first, second) = marks.split_once(' ').unwrap();
    assert!(first.parse::<i32>().is_ok() && first == second, "{marks}");
    Ok(())
}

fn the_environment_pins_variants() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let pinned = |pin| output(start(folder.path(), "a", pin));
    assert_eq!(pinned("NEGATE=true,OTHER=1,BLOCK=64"), "-64");
    assert_eq!(pinned("BLOCK=32"), "32");
    assert!(pinned("BLOCK=3").contains("asks for BLOCK=3, and no variant has that"));
    assert!(pinned("BLOCK").contains("not a setting"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    Ok(())
}
