//! `print!` and `println!`, against the host's formatting.

use crate::assert_mentions;
use gpu_runtime::{Device, Launch, Result};
use rust_tests::kernels::printing as k;

include!("../../kernels/formats.in");

cases![
    values_are_printed_in_order,
    formats_are_the_hosts,
    lines_stay_whole,
    a_long_line_stays_whole,
    a_full_buffer_drops_whole_messages_and_says_so,
];

fn values_are_printed_in_order(dev: &Device) -> Result<()> {
    let text = dev.capture_output(|| k::print_values(dev, Launch::new(1, 1)))?;
    assert_eq!(text, "0 23 34.75 321\n0 hop! 999\n\n0.25\n");
    Ok(())
}

fn formats_are_the_hosts(dev: &Device) -> Result<()> {
    for (single, double, count) in [
        (0.1f32, -2.5f64, 42i64),
        (f32::NAN, f64::NEG_INFINITY, -1),
        (-0.0, 1e-300, i64::MIN),
        (f32::MAX, 12345.678, 0),
    ] {
        let mut expected = String::new();
        macro_rules! append {
            ($($arguments:tt)*) => { expected += &(format!($($arguments)*) + "\n") };
        }
        formats!(append, single, double, count);
        let launch = Launch::new(1, 1);
        let text = dev.capture_output(|| k::print_formats(dev, launch, single, double, count))?;
        assert_eq!(text, expected);
    }
    Ok(())
}

fn lines_stay_whole(dev: &Device) -> Result<()> {
    let text = dev.capture_output(|| k::print_twice(dev, Launch::new(2, 3)))?;
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    let expected =
        std::iter::repeat_n("-42".to_owned(), 6).chain((0..6).map(|i| format!("{i} 999")));
    assert_eq!(lines, Vec::from_iter(expected));
    Ok(())
}

fn a_long_line_stays_whole(dev: &Device) -> Result<()> {
    let numbers = Vec::from_iter(500..600);
    let values = dev.upload(&numbers)?;
    let text = dev.capture_output(|| k::print_many(dev, Launch::new(1, 3), &values))?;
    assert_eq!(text, format!("{numbers:?}\n").repeat(3));
    Ok(())
}

fn a_full_buffer_drops_whole_messages_and_says_so(dev: &Device) -> Result<()> {
    const THREADS: usize = 200 * 256;
    let text = dev.capture_output(|| k::flood(dev, Launch::new(200, 256)))?;
    let (printed, notes): (Vec<_>, Vec<_>) =
        text.lines().partition(|line| line.starts_with("thread "));
    assert!(
        printed
            .iter()
            .all(|line| line.ends_with("in a single line"))
    );
    assert_eq!(notes.len(), 1, "{notes:?}");
    assert_mentions(
        notes[0],
        &[&format!("{} ", THREADS - printed.len()), "GPU_"],
    );
    lines_stay_whole(dev)
}
