//! The program as its user meets it.

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, ExtendedColorType, GrayImage, ImageDecoder, ImageEncoder, ImageFormat,
    ImageReader, Luma, Rgba, RgbaImage,
};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Output};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_example-app");

/// A filter that changes nothing.
const UNCHANGED: &str = "--filters=ink=0";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn open(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(PROGRAM);
        command.current_dir(&self.0).env("GPU_DEVICE", "cpu");
        command.args(arguments).output().unwrap()
    }

    #[track_caller]
    fn succeeds(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &[&str], message: &str) {
        let output = self.run(arguments);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
        assert!(errors.contains(message), "{errors}");
        assert!(!self.path("filtered.png").exists());
    }
}

fn gradient() -> RgbaImage {
    RgbaImage::from_fn(19, 7, |x, y| {
        Rgba([x * 13, y * 30, 77, 255 - x * y].map(|value| value as u8))
    })
}

#[test]
fn with_no_argument_it_filters_its_own_photograph() {
    let folder = Folder::new();
    let report = folder.succeeds(&[]);
    assert!(report.starts_with("Running on cpu"), "{report}");
    for step in ["upload", "equalize", "blur", "ink", "download"] {
        let is_timed = |line: &str| line.trim().starts_with(step) && line.ends_with(" ms");
        assert!(report.lines().any(is_timed), "{report}");
    }

    let brightness = |image: DynamicImage| {
        assert_eq!((image.width(), image.height()), (640, 427));
        image.as_bytes().iter().map(|&v| f64::from(v)).sum::<f64>()
    };
    let dusk = image::load_from_memory(include_bytes!("../assets/rocket.jpg")).unwrap();
    assert!(brightness(folder.open("filtered.png")) > 1.1 * brightness(dusk));
}

#[test]
fn it_lists_the_devices() {
    let list = Folder::new().succeeds(&["--list-devices"]);
    assert!(list.lines().any(|line| line.starts_with("cpu")), "{list}");
}

#[test]
fn transparency_survives_whatever_the_file_is_called() {
    let folder = Folder::new();
    let path = folder.path("día 1.jpg");
    gradient().save_with_format(path, ImageFormat::Png).unwrap();
    folder.succeeds(&["día 1.jpg", UNCHANGED]);
    assert_eq!(folder.open("filtered.png").into_rgba8(), gradient());
}

#[test]
fn a_grey_jpeg_comes_back_as_a_jpeg() {
    let folder = Folder::new();
    let grey = GrayImage::from_pixel(9, 5, Luma([100]));
    grey.save(folder.path("in.jpg")).unwrap();
    folder.succeeds(&["in.jpg", "-o", "out.JPEG", UNCHANGED]);
    let result = folder.open("out.JPEG");
    assert_eq!((result.width(), result.height()), (9, 5));
    assert!(result.as_bytes().iter().all(|v| v.abs_diff(100) <= 2));
}

#[test]
fn a_camera_s_orientation_is_applied_and_its_profile_kept() {
    // Big-endian TIFF with one entry: tag 0x112, Orientation, is 6, a quarter turn clockwise.
    let exif = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let profile = [&[0; 16][..], b"RGB ", &[7; 120]].concat();
    let folder = Folder::new();
    let mut encoder = PngEncoder::new(File::create(folder.path("in.png")).unwrap());
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.set_icc_profile(profile.clone()).unwrap();
    let written = encoder.write_image(&gradient(), 19, 7, ExtendedColorType::Rgba8);
    written.unwrap();

    folder.succeeds(&["in.png", UNCHANGED]);
    let upright = image::imageops::rotate90(&gradient());
    assert_eq!(folder.open("filtered.png").into_rgba8(), upright);
    let reader = ImageReader::open(folder.path("filtered.png")).unwrap();
    let kept = reader.into_decoder().unwrap().icc_profile().unwrap();
    assert_eq!(kept, Some(profile));
}

#[test]
fn a_bad_input_is_named() {
    let folder = Folder::new();
    gradient().save(folder.path("whole.png")).unwrap();
    let png = fs::read(folder.path("whole.png")).unwrap();
    let jpeg = include_bytes!("../assets/rocket.jpg");
    let files: [(&str, &[u8], &str); 4] = [
        ("empty.png", b"", "not a PNG or JPEG"),
        ("text.png", b"not a picture\n", "not a PNG or JPEG"),
        ("cut.png", &png[..png.len() / 2], "cannot read cut.png"),
        ("cut.jpg", &jpeg[..100], "cannot read cut.jpg"),
    ];
    for (name, bytes, message) in files {
        fs::write(folder.path(name), bytes).unwrap();
        folder.fails(&[name], message);
    }
    folder.fails(&["missing.png"], "cannot read missing.png");
    folder.fails(&["."], "cannot read .");
}

#[test]
fn a_header_that_claims_gigabytes_is_refused() {
    let folder = Folder::new();
    GrayImage::new(8, 8).save(folder.path("in.jpg")).unwrap();
    let mut jpeg = fs::read(folder.path("in.jpg")).unwrap();
    let frame = jpeg.windows(2).position(|m| m == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0xf0);
    fs::write(folder.path("in.jpg"), jpeg).unwrap();
    folder.fails(&["in.jpg"], "limit");
}

#[test]
fn a_bad_option_says_what_would_do() {
    let folder = Folder::new();
    folder.fails(
        &["-f", "blurr"],
        "equalize, blur, sharpen, edges, ink, rotate",
    );
    for filter in ["blur=0", "blur=26", "blur=NaN", "blur=", "blur=wide"] {
        folder.fails(&["-f", filter], "blur takes a number from 0.1 to 25");
    }
    folder.fails(&["-o", "out.gif"], "must end in .png, .jpg or .jpeg");
    folder.fails(&["--device", "cuda:99"], "cpu");
    gradient().save(folder.path("in.png")).unwrap();
    folder.fails(&["in.png", "-o", "no/out.png"], "cannot write no/out.png");
}

#[test]
#[cfg(target_os = "linux")]
fn it_links_no_gpu_or_llvm_library() {
    let output = Command::new("readelf").args(["-d", PROGRAM]).output();
    let listing = String::from_utf8(output.expect("readelf runs").stdout).unwrap();
    let needed: Vec<_> = listing.lines().filter(|l| l.contains("(NEEDED)")).collect();
    assert!(needed.iter().any(|l| l.contains("[libc.")), "{listing}");
    let system = [
        "libc.",
        "libm.",
        "libgcc_s.",
        "libdl.",
        "libpthread.",
        "ld-",
    ];
    for line in needed {
        let is_system = |name| line.contains(&format!("[{name}"));
        assert!(system.iter().any(is_system), "{line}");
    }
}
