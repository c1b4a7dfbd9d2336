//! A panic is an error, with the message and the line that it has on the host.

use crate::{assert_mentions, failure, line_of};
use gpu_runtime::{Device, Launch, Result};
use rust_tests::kernels::panics as k;
use std::cell::RefCell;
use std::panic;
use std::sync::Once;

#[path = "../../kernels/panics/ways.rs"]
mod ways;

cases![
    each_way_has_the_hosts_message_and_line,
    a_long_message_is_cut,
    the_other_threads_go_on_and_the_device_lives,
    endless_recursion_is_an_error,
];

const VALUES: [u32; 4] = [10, 11, 12, 13];

thread_local! {
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The result, or how the runtime should word the panic.
fn on_host(way: u32, a: usize, b: usize) -> std::result::Result<u32, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(at) if at.file().ends_with("ways.rs") => {
                let payload = info.payload();
                let owned = payload.downcast_ref::<String>().map(String::as_str);
                let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap();
                LAST_PANIC.set(Some(format!(
                    "\"{message}\" at kernels/panics/ways.rs:{},",
                    at.line()
                )));
            }
            _ => usual(info),
        }));
    });
    panic::catch_unwind(|| ways::attempt(&VALUES, way, a, b))
        .map_err(|_| LAST_PANIC.take().unwrap())
}

fn each_way_has_the_hosts_message_and_line(dev: &Device) -> Result<()> {
    let values = dev.upload(&VALUES)?;
    for way in (0..10).chain([11]) {
        for (a, b) in [(3, 3), (2, 0), (4, 9), (1 << 40, 5)] {
            let mut out = dev.zeros(40)?;
            let launched = k::attempt(dev, Launch::new(1, 40), &mut out, &values, way, a, b);
            match on_host(way, a, b) {
                Ok(expected) => assert_eq!(launched.and_then(|()| out.to_vec())?, [expected; 40]),
                Err(expected) => assert_mentions(&failure(dev, launched), &[&expected]),
            }
        }
    }
    Ok(())
}

fn a_long_message_is_cut(dev: &Device) -> Result<()> {
    let launched = k::attempt(
        dev,
        Launch::new(1, 1),
        &mut dev.zeros(1)?,
        &dev.zeros(0)?,
        10,
        900,
        0,
    );
    assert_mentions(
        &failure(dev, launched),
        &[&format!("\"{}...\" at", " ".repeat(479))],
    );
    Ok(())
}

fn the_other_threads_go_on_and_the_device_lives(dev: &Device) -> Result<()> {
    let mut values = [1; 300];
    values[2 * 100 + 77] = 0;
    let launch = Launch::new(3, 100);
    let message = failure(dev, k::check_positive(dev, launch, &dev.upload(&values)?));
    let line = line_of(include_str!("../../kernels/panics.rs"), "assert!(value");
    let place = format!("kernels/panics.rs:{line}");
    assert_mentions(
        &message,
        &["value > 0", &place, "block (2, 0, 0)", "thread (77, 0, 0)"],
    );
    k::check_positive(dev, launch, &dev.upload(&[1; 300])?)?;
    dev.synchronize()
}

fn endless_recursion_is_an_error(dev: &Device) -> Result<()> {
    let message = failure(
        dev,
        k::descend(dev, Launch::new(2, 2), &mut dev.zeros(4)?, 1 << 40),
    );
    assert_mentions(&message, &["stack"]);
    let mut out = dev.zeros(4)?;
    k::descend(dev, Launch::new(2, 2), &mut out, 30)?;
    assert_eq!(out.to_vec()?, [30; 4]);
    Ok(())
}
