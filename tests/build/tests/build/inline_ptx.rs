//! What the build says of inline PTX that it cannot translate. `tests/ptx` runs the rest.

use crate::BuildScript;
use build_tests::{Outcome, Project};

fn build(source: &str, targets: &str) -> Outcome {
    Project::single("", source).build_with(&[("GPU_BUILD_TARGETS", targets)])
}

fn kernel((number, (ptx, _)): (usize, (&str, &str))) -> String {
    format!(
        "__global__ void k{number}(int* x) {{ asm volatile(\"{ptx}\" : \"+r\"(*x) : \"l\"(x)); }}\n"
    )
}

#[test]
fn malformed_ptx_is_an_error_on_every_target() {
    let source = r#"__device__ void unused() { asm("mov.u32 ,;"); }
__global__ void k(float* x) {
  asm("add.f32 %0, %0 %1;" : "+f"(*x) : "f"(2.0f));
}"#;
    for target in ["sm_75", "gfx1100", "cpu"] {
        let report = build(source, target).fails_with(&[
            "a.cu:3: error: malformed inline PTX: expected `;` at the end of the instruction, but found `%1`",
            "| add.f32 %0, %0 %1;",
        ]);
        assert!(!report.contains("a.cu:1"), "{report}");
    }
}

#[test]
fn a_wrong_operand_is_an_error_on_every_target() {
    let cases = [
        (
            "mad.lo.u32 %0, %0, %0;",
            "`mad.lo.u32` takes 4 operands, but is given 3",
        ),
        (
            "bar.sync 1, 32, 0;",
            "`bar.sync` takes 1 or 2 operands, but is given 3",
        ),
        (
            "add.u64 %0, %1, %1;",
            "`add.u64` needs a register of 64 bits, but is given one of 32",
        ),
        (
            "st.u64 [%1], %0;",
            "`st.u64` needs a register of 64 bits, but is given one of 32",
        ),
        (
            "ld.v2.u32 {%0}, [%1];",
            "`ld.v2.u32` is given an operand of the wrong kind, or a vector of the wrong length",
        ),
        ("@%0 trap;", "`trap` has a guard that is no predicate"),
    ];
    let source = String::from_iter(cases.into_iter().enumerate().map(kernel));
    let expected = (1..)
        .zip(cases)
        .map(|(line, (_, what))| format!("a.cu:{line}: error: malformed inline PTX: {what}"));
    let expected = Vec::from_iter(expected);
    for target in ["sm_75", "gfx1100", "cpu"] {
        build(&source, target).fails_with(&Vec::from_iter(expected.iter().map(String::as_str)));
    }
}

#[test]
fn what_is_not_translated_costs_only_its_kernel() {
    let cases = [
        ("wgmma.fence.sync.aligned;", "`wgmma.fence.sync.aligned`"),
        ("fma.rn.oob.f16x2 %0, %0, %0, %0;", "`fma.rn.oob.f16x2`"),
        ("mov.u32 %0, %%pm0;", "`mov.u32` with `%pm0`"),
        ("min.f32 %0, %0, %0, %0;", "`min.f32` with these operands"),
        ("add.f32 %0, %0, 1;", "`add.f32` with these operands"),
        ("ld.u32 %0, [%0];", "`ld.u32` with an address of 32 bits"),
        ("{ .reg .b32 t; } mov.b32 %0, t;", "`mov.b32` with `t`"),
        (
            "{ inner: } bra inner;",
            "`bra` to `inner`, outside its statement",
        ),
        ("{ .local .b32 x; }", "`.local`"),
    ];
    let source = String::from_iter(cases.into_iter().enumerate().map(kernel))
        + r#"__global__ void kept(long* x) { asm("popc.b64 %0, %0;" : "+l"(*x)); }"#;
    let warnings = build(&source, "gfx1100,cpu").ok().warnings();
    for (number, (_, what)) in cases.into_iter().enumerate() {
        let expected = format!(
            "leave out `k{number}`, because it reaches inline PTX that is not translated ({what}) at kernels/a.cu:{}",
            number + 1
        );
        assert!(
            warnings.contains(&expected),
            "no {expected:?} in:\n{warnings}"
        );
    }
    assert_eq!(warnings.lines().count(), cases.len(), "{warnings}");
}

/// No flag is left in memory, and shared addresses are seen to be shared.
#[test]
fn amd_gets_its_own_instructions() {
    let source = r#"
__device__ __forceinline__ void first(unsigned& a, unsigned b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); }
__device__ __forceinline__ void last(unsigned& a, unsigned b) { asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); }
extern "C" __global__ void k(uint2* x) {
  __shared__ uint2 tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  uint2 a, b = x[64 + threadIdx.x];
  const unsigned at = __cvta_generic_to_shared(tile + (threadIdx.x ^ 1));
  asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(a.x), "=r"(a.y) : "r"(at));
  first(a.x, b.x), last(a.y, b.y);
  x[threadIdx.x] = a;
}"#;
    let project = Project::single("", source);
    let built = project.build_with(&[("GPU_BUILD_TARGETS", "gfx942"), ("GPU_BUILD_DUMP", "asm")]);
    let files = build_tests::snapshot(&project.beside("target"));
    built.ok();
    let mut listings = files
        .iter()
        .filter(|(path, _)| path.extension().is_some_and(|it| it == "s"));
    let assembly = String::from_utf8_lossy(listings.next().unwrap().1);
    let has = |instruction| assembly.contains(instruction);
    assert!(has("ds_read_b64") && has("v_addc_co_u32"), "{assembly}");
    assert!(!has("flat_load") && !has("scratch_store"), "{assembly}");
}
