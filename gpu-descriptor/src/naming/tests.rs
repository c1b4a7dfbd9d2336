use super::*;
use crate::{Family, Location, Param, Scalar};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn kernel(qualified: &str, params: &[Scalar]) -> Kernel {
    let (scope, name) = qualified.split_once("/").unwrap_or(("", qualified));
    let param = |scalar: &Scalar| Param {
        name: String::new(),
        spelling: scalar.name().to_owned(),
        ty: Type::Scalar(*scalar),
        size: scalar.size(),
        align: scalar.size(),
    };
    Kernel {
        symbol: format!("{qualified}{params:?}"),
        scope: scope.split_terminator("::").map(str::to_owned).collect(),
        name: name.to_owned(),
        alias: None,
        language: Default::default(),
        generated: false,
        doc: String::new(),
        location: Location::default(),
        params: params.iter().map(param).collect(),
    }
}

fn module(kernels: &[Kernel]) -> Module {
    Module {
        variant: None,
        name: "m".to_owned(),
        source: "m.cu".to_owned(),
        kernels: kernels.to_vec(),
        variables: Vec::new(),
        elementwise: Vec::new(),
        families: Vec::new(),
        images: Vec::new(),
    }
}

fn stubs(kernels: &[Kernel]) -> Vec<String> {
    let names = names(&module(kernels), &BTreeMap::new()).unwrap();
    let paths = names.kernels.iter().flatten();
    paths.map(Path::to_string).collect()
}

#[test]
fn any_name_becomes_an_identifier() {
    for (name, expected) in [
        ("saxpy", "saxpy"),
        ("MatMul", "MatMul"),
        ("2d-conv", "_2d_conv"),
        ("a b.c", "a_b_c"),
        ("größe", "größe"),
        ("type", "r#type"),
        ("gen", "r#gen"),
        ("self", "self_"),
        ("_", "__"),
        ("", "__"),
    ] {
        assert_eq!(identifier(name), expected);
    }
}

#[test]
fn template_arguments_join_the_name() {
    for (name, expected) in [
        ("sgemm<128, 8>", "sgemm_128_8"),
        ("fill<unsigned long long, 4UL>", "fill_u64_4"),
        ("shift<__half, -1, true>", "shift_f16_neg1_true"),
        (
            "map<ops::Add<double>, const int *>",
            "map_ops_Add_f64_const_i32_ptr",
        ),
        ("run<(anonymous namespace)::Op>", "run_Op"),
        ("Outer::Inner", "Outer_Inner"),
        ("type<>", "r#type"),
    ] {
        assert_eq!(flattened(name), expected);
    }
}

#[test]
fn a_name_that_needs_no_change_keeps_it() {
    let reserved = |name: &str| name == "None";
    assert_eq!(
        distinct(&["self", "self_", "in", "in", "None"], reserved),
        ["self__", "self_", "r#in", "in_", "None_"]
    );
}

#[test]
fn namespaces_are_modules_and_overloads_name_their_types() {
    let kernels = [
        kernel("blas::mod/scale", &[Scalar::F32]),
        kernel("scale", &[Scalar::F32, Scalar::I32]),
        kernel("scale", &[Scalar::F64, Scalar::I32]),
        kernel("scale", &[]),
    ];
    let expected = [
        "blas::r#mod::scale",
        "scale_f32_i32",
        "scale_f64_i32",
        "scale_void",
    ];
    assert_eq!(stubs(&kernels), expected);
}

#[test]
fn nobody_keeps_a_contested_name() {
    let mut kernels = [kernel("fill<float>", &[]), kernel("fill_f32", &[])];
    // FNV-1a's published values for these two strings are 0xe40c292c and 0xbf9cf968.
    kernels[0].symbol = "a".to_owned();
    kernels[1].symbol = "foobar".to_owned();
    assert_eq!(stubs(&kernels), ["fill_f32_e40c29", "fill_f32_bf9cf9"]);
    let names = names(&module(&kernels), &BTreeMap::new()).unwrap();
    assert!(names.warnings[0].ends_with("the kernel `fill<float>()` is `fill_f32_e40c29`"));

    kernels[0].alias = Some("fill_generic".to_owned());
    assert_eq!(stubs(&kernels), ["fill_generic", "fill_f32"]);
}

#[test]
fn the_manifest_wins_a_name_but_cannot_ask_for_it_twice() {
    let mut module = module(&[kernel("fill", &[]), kernel("MODULE", &[])]);
    module.families.push(Family {
        name: "fill".to_owned(),
        members: Vec::new(),
    });
    let found = names(&module, &BTreeMap::new()).unwrap();
    assert_eq!(found.families[0].function.to_string(), "fill");
    assert_eq!(found.families[0].element_trait.to_string(), "FillElement");
    assert_eq!(found.warnings.len(), 2);

    module.kernels[1].alias = Some("fill".to_owned());
    let error = names(&module, &BTreeMap::new()).unwrap_err();
    assert!(error.contains("the family `fill` both need the Rust name `fill`"));
}

fn rival() -> impl Strategy<Value = Kernel> {
    let names = &[
        "f",
        "f<float>",
        "f<int>",
        "f_f32",
        "f_f32_f32",
        "f/f",
        "self",
        "self_",
    ];
    let scalar = prop::sample::select(&[Scalar::F32, Scalar::I32]);
    (
        prop::sample::select(names),
        prop::collection::vec(scalar, 0..3),
    )
        .prop_map(|(name, params)| kernel(name, &params))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn names_are_distinct_and_do_not_depend_on_order(
        mut kernels in prop::collection::vec(rival(), 1..8),
    ) {
        let mut symbols = BTreeSet::new();
        kernels.retain(|kernel| symbols.insert(kernel.symbol.clone()));
        let mut forward = stubs(&kernels);
        prop_assert_eq!(forward.iter().collect::<BTreeSet<_>>().len(), kernels.len());
        kernels.reverse();
        forward.reverse();
        prop_assert_eq!(stubs(&kernels), forward);
    }

    #[test]
    fn a_new_kernel_never_hands_a_name_to_another(
        mut kernels in prop::collection::vec(rival(), 2..8),
    ) {
        let mut symbols = BTreeSet::new();
        kernels.retain(|kernel| symbols.insert(kernel.symbol.clone()));
        let after = stubs(&kernels);
        for (index, name) in stubs(&kernels[..kernels.len() - 1]).iter().enumerate() {
            let holder = after.iter().position(|other| other == name);
            prop_assert!(holder.is_none_or(|holder| holder == index), "{name} moved: {after:?}");
        }
    }
}
