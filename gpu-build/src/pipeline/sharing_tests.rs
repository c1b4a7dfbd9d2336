//! Holds the scan that lets targets share their work against clang's own preprocessor.

use crate::back;
use crate::front::clang::arguments;
use crate::front::clang::target_dependence::TargetDependence;
use crate::manifest::{Document, Manifest};
use crate::model::paths::ProjectPaths;
use crate::model::spec::ModuleSpec;
use crate::model::target::Target;
use crate::toolchain::{Installation, Settings};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A folder with an empty .cu module and an empty .hip module.
struct Project {
    folder: TempDir,
    settings: Settings,
    modules: Vec<ModuleSpec>,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for name in ["a.cu", "b.hip"] {
            fs::write(root.join(name), "").unwrap();
        }
        let document = Document::new("gpu.toml", b"sources = ['a.cu', 'b.hip']");
        let modules = Manifest::parse(&document, root, &Default::default())
            .unwrap()
            .modules;
        let settings = Settings {
            toolchain: Installation::find(false, None, &mut Default::default())
                .unwrap()
                .tools,
            paths: ProjectPaths::new(root, root),
            headers: Path::new(env!("CARGO_MANIFEST_DIR")).join("include"),
            triple: env!("GPU_BUILD_HOST").into(),
            namespace: String::new(),
            rust: None,
            time_limit: Default::default(),
        };
        Self {
            folder,
            settings,
            modules,
        }
    }

    /// The output, also where a header stops with `#error`.
    fn preprocess(&self, module: &ModuleSpec, target: &Target, input: &[&str]) -> String {
        let flags = back::of(target).parser_flags(&self.settings, module);
        let output = Command::new(&self.settings.toolchain.clang)
            .args(arguments::for_editor(&self.settings, module, &flags))
            .args(["-E", "-ferror-limit=0"])
            .args(input)
            .current_dir(self.folder.path())
            .output()
            .unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(
            !messages.contains("fatal error") && !output.stdout.is_empty(),
            "{messages}"
        );
        String::from_utf8(output.stdout).unwrap()
    }
}

fn targets(names: &str) -> Vec<Target> {
    Vec::from_iter(names.split(' ').map(|name| Target::parse(name).unwrap()))
}

#[test]
fn every_macro_that_differs_between_targets_is_seen() {
    // These expand to attributes, which change no kernel's or variable's type.
    const HARMLESS: [&str; 5] = [
        "__launch_bounds__",
        "__grid_constant__",
        "__maxnreg__",
        "__cluster_dims__",
        "__managed__",
    ];
    let project = Project::new();
    let mut missed = BTreeSet::new();
    for module in &project.modules {
        let with_macros = |target| {
            let text = project.preprocess(module, &target, &["-dM", "/dev/null"]);
            (BTreeSet::from_iter(text.lines().map(String::from)), target)
        };
        let targets = targets("sm_75 sm_90 sm_90a gfx90a gfx942 gfx1030 gfx1201 cpu sim");
        let all = Vec::from_iter(targets.into_iter().map(with_macros));
        for ((of_a, a), (of_b, b)) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let lines = of_a.difference(of_b);
            let names = lines.filter_map(|line| line.split([' ', '(']).nth(1));
            let is_missed = |name: &&str| TargetDependence::of(name).confuses(module, a, b);
            missed.extend(names.filter(is_missed).map(String::from));
        }
    }
    missed.retain(|name| !HARMLESS.contains(&&**name));
    assert!(missed.is_empty(), "{missed:?}");
}

/// Ways in which a user's file may look at the architecture, a file for each.
fn probes() -> Vec<String> {
    let mut conditions = Vec::new();
    for operator in ["<", "<=", ">", ">=", "==", "!="] {
        for number in ["800", "860", "875", "890", "900", "900L", "0x384", "1000"] {
            let test = format!("__CUDA_ARCH__ {operator} {number}");
            conditions.extend([
                format!("defined(__CUDA_ARCH__) && ({test})"),
                format!("!({test}) // note"),
                format!("{test} - 20"),
                format!("{test} ? 0 : 1"),
                format!("10 + {test}"),
                format!("({test}) + 1 == 2"),
                test,
            ]);
        }
    }
    conditions.extend(
        [
            "(__CUDA_ARCH__) / 100 == 9",
            "(__CUDA_ARCH__ /* or less */ % 100)",
            "(__CUDA_ARCH__) /* one */ % 100",
            "__CUDA_ARCH__ >= 800 /* and */ + 90",
            "(__CUDA_ARCH__) * 1 > 880",
            "__CUDA_ARCH__ \\\n >= 890",
            "defined __gfx942__",
            "defined(__GFX11__)",
            "__AMDGCN_WAVEFRONT_SIZE == 64",
            "defined(__HIP_NO_IMAGE_SUPPORT)",
            "__has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)",
            "__has_builtin(__nvvm_is_explicit_cluster)",
        ]
        .map(String::from),
    );
    let conditional = |condition| format!("#if {condition}\nyes\n#else\nno\n#endif\n");
    let uses = [
        "int a = __CUDA_ARCH__;\n",
        "int b = __CUDA_ARCH_LIST__;\n",
        "int c = warpSize;\n",
        "#define is_defined(arch) (arch > 800)\n#if is_defined(__CUDA_ARCH__)\nyes\n#endif\nend\n",
        "#define motif(arch) (arch > 800)\n#if motif(__CUDA_ARCH__)\nyes\n#endif\nend\n",
    ];
    conditions
        .into_iter()
        .map(conditional)
        .chain(uses.map(String::from))
        .collect()
}

/// What each file contributes to preprocessed text.
fn by_file(text: &str) -> BTreeMap<String, String> {
    let (mut files, mut current) = (BTreeMap::<String, String>::new(), "");
    for line in text.lines() {
        match line
            .strip_prefix("# ")
            .and_then(|marker| marker.split('"').nth(1))
        {
            Some(file) => current = file,
            None => *files.entry(current.to_owned()).or_default() += line,
        }
    }
    files.retain(|file, _| !file.starts_with('<'));
    files
}

#[test]
fn a_file_that_preprocesses_differently_is_never_shared() {
    const END_OF_PRELUDE: &str = "end_of_prelude";
    let project = Project::new();
    let (root, headers) = (project.folder.path(), &project.settings.headers);
    let mut text = format!("{END_OF_PRELUDE}\n");
    for (number, probe) in probes().iter().enumerate() {
        fs::write(root.join(format!("{number}.h")), probe).unwrap();
        text += &format!("#include \"{number}.h\"\n");
    }
    for entry in walkdir::WalkDir::new(headers).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.is_file() && !path.starts_with(headers.join("gpu/detail")) {
            text += &format!(
                "#include <{}>\n",
                path.strip_prefix(headers).unwrap().display()
            );
        }
    }
    fs::write(root.join("all.h"), text).unwrap();

    let (mut missed, mut seen) = (BTreeSet::new(), 0);
    let cuda = "sm_80 sm_86 sm_87 sm_89 sm_90 gfx90a gfx942 gfx1030 gfx1201";
    let hip = "sm_80 sm_90 gfx90a gfx942 gfx1030 gfx1100 gfx1151 gfx1201";
    for (module, names) in project.modules.iter().zip([cuda, hip]) {
        let outputs = BTreeMap::from_iter(targets(names).into_iter().map(|target| {
            let text = project.preprocess(module, &target, &["all.h"]);
            let (prelude, rest) = text.split_once(END_OF_PRELUDE).unwrap();
            (target, [by_file(prelude), by_file(rest)])
        }));
        for (target, [prelude, rest]) in &outputs {
            let base = target.sharing_base().unwrap();
            let [base_prelude, base_rest] = &outputs[&base];
            let differing = |ours: &BTreeMap<String, String>, theirs: &BTreeMap<String, String>| {
                // A file that only one of them includes is the doing of the file that includes it.
                let differs =
                    |file: &&String| theirs.get(*file).is_some_and(|text| *text != ours[*file]);
                Vec::from_iter(ours.keys().filter(differs).cloned())
            };
            // The prelude is never scanned, so it must not differ at all.
            missed.extend(
                differing(prelude, base_prelude)
                    .into_iter()
                    .map(|file| (file, target.name())),
            );
            for file in differing(rest, base_rest) {
                let path = root.join(&file);
                let text = fs::read_to_string(&path).unwrap();
                let dependence = match path.starts_with(headers) {
                    true => TargetDependence::of_ours(&text),
                    false if TargetDependence::is_standard_header(&path) => {
                        TargetDependence::default()
                    }
                    false => TargetDependence::of(&text),
                };
                if dependence.parses_alike(module, &base, target) {
                    let what = if path.starts_with(root) { text } else { file };
                    missed.insert((what, target.name()));
                } else {
                    seen += 1;
                }
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
    assert!(seen > 100, "only {seen} files differed");
}
