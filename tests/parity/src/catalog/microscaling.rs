//! The floats of 4 and 6 bits, and the 8-bit scales that go with them.

use super::Family;

const SOURCES: [(&str, &str); 4] = [
    ("f32", "float_to_#(a"),
    ("f64", "double_to_#(a"),
    ("raw_bf16", "bfloat16raw_to_#(a"),
    ("f32x2", "float2_to_#x2(a"),
];

pub(super) fn all(family: &mut Family) {
    for (bits, format) in [("4", "e2m1"), ("6", "e2m3"), ("6", "e3m2"), ("8", "e8m0")] {
        let [one, two, four] =
            ["", "x2", "x4"].map(|count| format!("__nv_fp{bits}{count}_{format}"));
        family.sweep("{f16|bf16|f32|f64|i32|u64}", &format!("{one}(a).__x"));
        family.sweep("{f16x2|f32x2}", &format!("{two}(a).__x"));
        family.sweep("bf16x2 bf16x2", &format!("{four}(a, b).__x"));
        family.sweep(
            "f64 f64",
            &format!("{four}(double4{{a, b, b * 3, a * 5}}).__x"),
        );
        family.sweep("u8", &format!("{{f16|bf16|f32|f64}}(from_bits<{one}>(a))"));
        family.sweep("u16", &format!("{{f16x2|f32x2}}(from_bits<{two}>(a))"));
        family.sweep("u32", &format!("f32x4(from_bits<{four}>(a))"));

        let (name, kind) = (
            format!("fp{bits}"),
            format!("__NV_{}", format.to_uppercase()),
        );
        let (name, options) = match bits {
            "8" => (
                format,
                "__NV_{NOSAT|SATFINITE}, cudaRound{Zero|PosInf}".to_owned(),
            ),
            _ => (&*name, format!("{kind}, cudaRound{{Nearest|Zero}}")),
        };
        let mut add = |operands: &str, call: &str| {
            family.sweep(operands, &format!("__nv_cvt_{}", call.replace('#', name)));
        };
        for (operands, call) in SOURCES {
            add(operands, &format!("{call}, {options})"));
        }
        add(
            "f64 f64",
            &format!("double2_to_#x2(make_double2(a, b), {options})"),
        );
        if bits == "8" {
            add("raw_bf16x2", &format!("bfloat162raw_to_#x2(a, {options})"));
            add("u8", "#_to_bf16raw(a)");
            add("u16", "#x2_to_bf162raw(a)");
        } else {
            add("raw_f16", &format!("halfraw_to_#(a, {options})"));
            add("raw_f16x2", &format!("halfraw2_to_#x2(a, {options})"));
            add("raw_bf16x2", &format!("bfloat16raw2_to_#x2(a, {options})"));
            add("u8", &format!("#_to_halfraw(a, {kind})"));
            add("u16", &format!("#x2_to_halfraw2(a, {kind})"));
        }
    }
    family.sweep(
        "u8",
        "{flag|i8|u16|i32|u32|i64|u64}(from_bits<__nv_fp8_e8m0>(a))",
    );
    family.sweep("u16", "bf16x2(from_bits<__nv_fp8x2_e8m0>(a))");
}
