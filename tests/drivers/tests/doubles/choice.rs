//! Which device and which image are chosen, and what is said of the others.

use crate::{assert_mentions, best, one_gpu, require_all_targets, touch};
use driver_tests::kernels::probe;
use driver_tests::{Child, Double, Vendor, isolated};
use gpu_runtime::__private::{self, Blob, Code, ImageTable, ModuleTable};
use gpu_runtime::{Device, ErrorKind, Module};

#[test]
fn without_a_gpu_the_cpu_is_chosen_in_silence() {
    let printed = isolated(|| {
        assert_eq!(Device::all(), [best()?]);
        assert_eq!(best()?, Device::open(" CPU ")?);
        let kinds: Vec<_> = Device::unavailable().iter().map(|it| it.kind()).collect();
        assert_eq!(kinds, [ErrorKind::NoDevice; 2]);
        Ok(())
    });
    assert_eq!(printed.stderr, "");
}

#[test]
fn listing_starts_no_gpu_and_the_largest_usable_one_wins() {
    let printed = isolated(|| {
        require_all_targets();
        let double = Double::new(Vendor::Cuda, &["sm_61", "sm_75", "sm_89"]);
        Double::new(Vendor::Hip, &["gfx942"]);
        let all: Vec<_> = Device::all()
            .iter()
            .map(|it| it.name().to_owned())
            .collect();
        assert_eq!(all, ["cuda:0", "cuda:1", "cuda:2", "hip:0", "cpu"]);
        assert!(!double.take_calls().concat().contains("Ctx"));
        assert_eq!([best()?.name(), best()?.name()], ["cuda:2"; 2]);
        Ok(())
    });
    assert_eq!(printed.stderr.lines().count(), 1, "{}", printed.stderr);
    assert_mentions(
        printed.stderr,
        &["warning: not using cuda:0", "add \"sm_61\" to `nvptx`"],
    );
}

#[test]
fn a_driver_too_old_for_the_ptx_says_so() {
    let printed = isolated(|| {
        one_gpu("cuda").set("version", 9_000);
        let dev = Device::open("cuda:0")?;
        let error = touch(&dev, &mut dev.zeros(1)?).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoImage);
        assert_mentions(
            error,
            &[
                "`probe` on cuda:0",
                "CUDA 9.0",
                "update",
                "sm_90 PTX",
                "sm_75 PTX",
                "222",
            ],
        );
        // A cubin may load where the PTX cannot, so only without one is the GPU ruled out early.
        let has_cubin = probe::MODULE
            .kernel("touch")?
            .resources("sm_90")
            .unwrap()
            .registers
            .is_some();
        assert_eq!(best()?.is_cpu(), !has_cubin);
        print!("{has_cubin}");
        Ok(())
    });
    assert_eq!(
        printed.stderr.contains("too old for the PTX"),
        printed.stdout == "false"
    );
}

#[test]
fn the_override_is_obeyed_or_is_an_error() {
    let outcome = |name| {
        let child = Child {
            variables: &[("GPU_DEVICE", name)],
            ..Child::default()
        };
        let printed = child.run(|_| {
            require_all_targets();
            Double::new(Vendor::Hip, &["gfx942", "gfx803"]);
            print!(
                "{}",
                best().map_or_else(|it| it.to_string(), |it| it.name().into())
            );
            Ok(())
        });
        printed.stdout
    };
    assert_eq!(
        ["", "hip", "cpu:wave64"].map(outcome),
        ["hip:0", "hip:0", "cpu:wave64"]
    );
    let devices =
        "the devices are: hip:0 (Double, gfx942), hip:1 (Double, gfx803), cpu, cpu:wave64";
    assert_mentions(
        outcome("hip:2"),
        &["GPU_DEVICE=hip:2", "the last is hip:1", devices],
    );
    assert_mentions(outcome("cuda:0"), &["reports no device", devices]);
    assert_mentions(outcome("tpu"), &["no device has that name", devices]);
    assert_mentions(outcome("hip:1"), &["add \"gfx803\" to `amdgcn`"]);
    assert_mentions(outcome("sim"), &["set `sim = true`"]);
}

const fn image(target: &'static str, bytes: &'static [u8]) -> ImageTable {
    let blob = Blob {
        bytes,
        unpacked_size: None,
    };
    ImageTable {
        target,
        code: if bytes[0] == 0x7f {
            Code::Cubin(blob)
        } else {
            Code::Ptx(blob)
        },
        assembly: None,
        entries: &[],
        absences: &[],
    }
}

#[test]
fn a_refused_image_gives_way_to_the_next() {
    static IMAGES: [ImageTable; 4] = [
        image("sm_75", b".version 6.3\n.target sm_75\n"),
        image("sm_90", b".version 8.7\n.target sm_90\n"),
        image("sm_90", b"\x7fELF"),
        image("sm_100", b".version 8.6\n.target sm_100\n"),
    ];
    static MODULE: Module = __private::module(ModuleTable {
        name: "made",
        source: "",
        kernels: &[],
        images: &IMAGES,
    });
    isolated(|| {
        let double = one_gpu("cuda");
        double.set("version", 12_000);
        let dev = Device::open("cuda:0")?;
        double.take_calls();
        MODULE.load(&dev)?;
        let tried =
            ["cubin", "PTX sm_90", "PTX sm_75"].map(|it| format!("cuModuleLoadDataEx {it}"));
        assert_eq!(double.take_calls(), tried);
        Ok(())
    });
}

#[test]
fn borrowed_code_is_loaded_under_the_devices_name() {
    isolated(|| {
        let _double = Double::new(Vendor::Hip, &["gfx1101"]);
        let dev = Device::open("hip:0")?;
        driver_tests::kernels::self_pointing::MODULE.load(&dev)?;
        Ok(())
    });
}

#[test]
fn two_devices_never_share_a_variable() {
    use driver_tests::kernels::self_pointing;
    isolated(|| {
        let (first, second) = (Device::open("cpu")?, Device::open("cpu:wave64")?);
        self_pointing::target.write(&first, &5)?;
        let error = self_pointing::target.write(&second, &6).unwrap_err();
        assert_mentions(error, &["on cpu:wave64", "`target`", "another device"]);
        assert_eq!(self_pointing::target.read(&first)?, 5);
        Ok(())
    });
}

#[test]
#[expect(clippy::mutable_key_type, reason = "they hash by identity")]
fn devices_and_kernels_are_keys() -> gpu_runtime::Result<()> {
    let mut keys = std::collections::HashSet::new();
    for (device, kernel, is_new) in [
        ("cpu", "touch", true),
        ("cpu", "greet", true),
        ("cpu:wave64", "touch", true),
        ("CPU", "touch", false),
    ] {
        let key = (Device::open(device)?, probe::MODULE.kernel(kernel)?);
        assert_eq!(keys.insert(key), is_new);
    }
    Ok(())
}

#[test]
#[ignore = "runs cargo, and needs a static C library"]
fn a_static_program_keeps_out_of_the_driver() {
    isolated(|| {
        let output = std::process::Command::new(env!("CARGO"))
            .args(["rustc", "--offline", "--example", "round_trip"])
            .args(["--message-format=json-render-diagnostics"])
            .args(["--", "-Ctarget-feature=+crt-static"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let messages = String::from_utf8(output.stdout).unwrap();
        let (_, rest) = messages.rsplit_once(r#""executable":""#).unwrap();
        let program = rest.split('"').next().unwrap();
        let output = std::process::Command::new(program).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_mentions(printed, &["linked statically", "cpu: Ok(true)"]);
        Ok(())
    });
}
