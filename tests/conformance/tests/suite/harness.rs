//! Pairs each case with each device.

use gpu_runtime::{Device, ErrorKind, Module, Result};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

/// The devices that are listed whether or not this machine has them.
const EXPECTED: [&str; 6] = ["cpu", "cpu:wave64", "sim", "sim:wave64", "cuda:0", "hip:0"];

#[derive(Clone, Copy)]
pub enum Body {
    OnEachDevice(fn(&Device) -> Result<()>),
    /// Looks only at what was built, such as assembly.
    Once(fn() -> Result<()>),
}

pub struct Case {
    pub path: &'static str,
    pub body: Body,
    /// The start of the names of devices that it does not apply to.
    pub except: &'static [&'static str],
}

/// Lists a file's cases: `cases![plain, racy except ["sim"]; once: reads_assembly];`.
macro_rules! cases {
    ($($case:ident $(except $except:expr)?),* $(,)? $(; once: $($once:ident),* $(,)?)?) => {
        pub const CASES: &[$crate::harness::Case] = &[
            $($crate::harness::Case {
                path: concat!(module_path!(), "::", stringify!($case)),
                body: $crate::harness::Body::OnEachDevice($case),
                except: cases!(@except $($except)?),
            },)*
            $($($crate::harness::Case {
                path: concat!(module_path!(), "::", stringify!($once)),
                body: $crate::harness::Body::Once($once),
                except: &[],
            },)*)?
        ];
    };
    (@except) => { &[] };
    (@except $except:expr) => { &$except };
}

/// Seeded, so that a failure repeats.
pub fn random<T>(len: usize, mut draw: impl FnMut(&mut fastrand::Rng) -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| draw(&mut rng)).collect()
}

/// The device, if it is there and the kernels were built for it.
fn usable(name: &str, modules: &[&'static Module]) -> std::result::Result<Device, String> {
    let device = Device::open(name).map_err(|error| error.to_string())?;
    let mut reason = String::from("there are no kernels");
    for module in modules {
        match module.load(&device) {
            Err(error) if error.kind() == ErrorKind::NoImage => reason = error.to_string(),
            // Any other failure to load is for the cases to report.
            _ => return Ok(device),
        }
    }
    Err(reason)
}

pub fn run(modules: &[&'static Module], files: &[&'static [Case]]) -> ExitCode {
    let arguments = Arguments::from_args();
    let cases = || files.iter().copied().flatten();
    let title = |place: &str, case: &Case| {
        format!(
            "{place}{}",
            case.path.trim_start_matches(env!("CARGO_CRATE_NAME"))
        )
    };
    let mut trials = Vec::new();

    let mut names = Vec::from(EXPECTED.map(String::from));
    let further = Device::all()
        .into_iter()
        .map(|device| device.name().to_owned());
    names.extend(further.filter(|name| !EXPECTED.contains(&&**name)));
    let mut skipped = Vec::new();
    for name in &names {
        let device = usable(name, modules);
        if let Err(reason) = &device {
            skipped.push(format!(
                "{name} was skipped: {}",
                reason.lines().next().unwrap_or_default()
            ));
        }
        for case in cases().filter(|case| !case.except.iter().any(|start| name.starts_with(start)))
        {
            let Body::OnEachDevice(body) = case.body else {
                continue;
            };
            let (absent, device) = (device.is_err(), device.clone());
            trials.push(
                Trial::test(title(name, case), move || Ok(body(&device?)?))
                    .with_ignored_flag(absent),
            );
        }
    }
    for case in cases() {
        if let Body::Once(body) = case.body {
            trials.push(Trial::test(title("build", case), move || Ok(body()?)));
        }
    }

    let conclusion = libtest_mimic::run(&arguments, trials);
    if !arguments.list {
        skipped.iter().for_each(|line| println!("{line}"));
    }
    conclusion.exit_code()
}
