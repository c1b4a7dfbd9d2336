//! `GPU_PROFILE`. Each run is a process of its own.

use gpu_runtime::{Device, Launch, Result};
use serde_json::Value;
use std::process::{Command, Output};
use tuning_tests::kernels::marks as k;

cases![the_table_counts_all_work, the_timeline_has_each_stream_in_order, trials_have_a_row_of_their_own; once: a_bad_setting_is_an_error];

/// Makes this program do some work on the device of this name.
pub const DEVICE: &str = "PROFILE_TEST_DEVICE";
/// Makes that work one tuned launch.
const TUNES: &str = "PROFILE_TEST_TUNES";

pub fn child(device: &str) -> Result<()> {
    let dev = Device::open(device)?;
    if std::env::var_os(TUNES).is_some() {
        let launch = k::Variant::fastest((), |_| Launch::new(1, 1));
        // SAFETY: one thread writes one element.
        return unsafe { k::store_int(&dev, launch, &mut dev.zeros(1)?) };
    }
    let (x, mut y, mut float) = (dev.upload(&[1; 100])?, dev.zeros(100)?, dev.zeros(1)?);
    let graph = dev.record_graph(|recorder| {
        recorder.copy(&mut y, &x)?;
        // SAFETY: one thread writes one element.
        unsafe { k::store_int(recorder, Launch::new(1, 1), &mut y) }
    })?;
    (0..3).try_for_each(|_| graph.replay(&dev))?;
    assert_eq!(y.to_vec()?[..2], [2048, 1]);
    // Nothing waits for this one, and its stream is gone before the end.
    // SAFETY: as above.
    unsafe { k::store_float(&dev.new_stream()?, Launch::new(1, 1), &mut float) }
}

fn run(device: &str, setting: impl AsRef<std::ffi::OsStr>) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .env(DEVICE, device)
        .env("GPU_PROFILE", setting)
        .output()
        .unwrap()
}

fn the_table_counts_all_work(dev: &Device) -> Result<()> {
    let output = run(dev.name(), "1");
    let text = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && text.starts_with(&format!("\n{} worked for", dev.name())),
        "{text}"
    );
    let row = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        format!("{} {}", words[2], words[5..words.len().min(7)].join(" "))
    };
    let mut rows: Vec<_> = text.lines().skip(3).map(row).collect();
    rows.sort();
    assert_eq!(
        rows,
        [
            "1 [download] 400",
            "1 [upload] 400",
            "1 marks::store_float",
            "2 [fill] 404",
            "3 [copy] 1200",
            "3 marks::store_int"
        ],
        "{text}"
    );
    assert_eq!(run(dev.name(), "0").stderr, b"");
    Ok(())
}

fn the_timeline_has_each_stream_in_order(dev: &Device) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    assert_eq!(String::from_utf8_lossy(&run(dev.name(), &path).stderr), "");
    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(events[0]["args"]["name"], dev.name());
    let spans: Vec<_> = events.iter().filter(|it| it["ph"] == "X").collect();
    let names = spans.iter().map(|it| it["name"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(names).join(" "),
        "[upload] [fill] [fill] [copy] marks::store_int [copy] marks::store_int \
         [copy] marks::store_int [download] marks::store_float"
    );
    assert_ne!(spans[9]["tid"], spans[10]["tid"]);
    for pair in spans.windows(2) {
        let [start, length, next] =
            [&pair[0]["ts"], &pair[0]["dur"], &pair[1]["ts"]].map(|it| it.as_f64().unwrap());
        // Each piece of work depends on the one before. The slack is for rounding.
        assert!(start + length <= next + 1.0, "{pair:?}");
    }
    Ok(())
}

fn trials_have_a_row_of_their_own(dev: &Device) -> Result<()> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.envs([(DEVICE, dev.name()), (TUNES, "1"), ("GPU_PROFILE", "1")]);
    let text = String::from_utf8(command.output().unwrap().stderr).unwrap();
    let calls = |name| {
        let rows = text.lines().filter(|line| line.contains(name));
        Vec::from_iter(rows.map(|row| row.split_whitespace().nth(2).unwrap()))
    };
    assert_eq!(
        (calls("store_int"), calls("[copy]")),
        (vec!["1"], vec![]),
        "{text}"
    );
    assert!(calls("[tuning]")[0].parse::<u32>().unwrap() >= 12, "{text}");
    Ok(())
}

fn a_bad_setting_is_an_error() -> Result<()> {
    for (setting, part) in [
        ("yes", "set it to 1 for a table"),
        ("/no/such/folder/trace.json", "cannot be written"),
    ] {
        let output = run("cpu", setting);
        let text = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && text.contains(part), "{text}");
    }
    Ok(())
}
