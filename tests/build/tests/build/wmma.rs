//! What WMMA's kernels become on NVIDIA. The conformance suite has their results.

use crate::BuildScript;
use build_tests::Project;

#[test]
fn a_matrix_is_read_in_its_space_and_an_older_gpu_loses_only_newer_types() {
    let project = Project::single(
        "",
        "#define M 16\n#define N 16\n#define K 16\n#include <mma.h>\n\
         using namespace nvcuda::wmma;\n\
         template <class T> __device__ void product(float* c, const T* a) {\n\
           __shared__ T tile[256];\n\
           tile[threadIdx.x] = *a;\n\
           fragment<matrix_a, M, N, K, T, row_major> left;\n\
           fragment<matrix_b, M, N, K, T, col_major> right;\n\
           fragment<accumulator, M, N, K, float> sums = {};\n\
           load_matrix_sync(left, a, 16);\n\
           load_matrix_sync(right, tile, 16);\n\
           mma_sync(sums, left, right, sums);\n\
           store_matrix_sync(c, sums, 16, mem_row_major);\n\
         }\n\
         __global__ void halves(float* c, const half* a) { product(c, a); }\n\
         __global__ void brains(float* c, const nv_bfloat16* a) { product(c, a); }\n",
    );
    let build = project.build().ok();
    let (warnings, ptx) = (build.warnings(), build.ptx("a"));
    for part in ["`brains`", "bf16", "kernels/a.cu:18", "sm_80"] {
        assert!(warnings.contains(part), "{warnings}");
    }
    assert!(!warnings.contains("halves"), "{warnings}");
    for part in [
        "wmma.load.a.sync.aligned.row.m16n16k16.global.f16",
        "wmma.load.b.sync.aligned.col.m16n16k16.shared.f16",
        "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32",
        "wmma.store.d.sync.aligned.row.m16n16k16.global.f32",
        ".shared .align 32",
    ] {
        assert!(ptx.contains(part), "{part}");
    }
}

#[test]
fn a_fragment_that_does_not_exist_is_an_error() {
    let project = Project::single(
        "",
        "#include <mma.h>\nusing namespace nvcuda::wmma;\n\
         __global__ void k() { fragment<matrix_a, 16, 16, 16, float, row_major> a; }\n",
    );
    let parts = ["WMMA has no fragment of this shape", "kernels/a.cu:3"];
    project.build().fails_with(&parts);
}

#[test]
fn a_cast_into_a_tile_moves_whole_vectors_and_a_packed_struct_does_not() {
    let project = Project::single(
        "",
        "#include <cuda_bf16.h>\n\
         template <class T, int n> struct alignas(n * sizeof(T)) Pack { T all[n]; };\n\
         struct Tiles { nv_bfloat16 a[512]; char b[512]; };\n\
         extern \"C\" __global__ void staged(int4* out, const int4* in, int i, int j) {\n\
           __shared__ char bytes[512];\n\
           __shared__ Tiles tiles;\n\
           *reinterpret_cast<int4*>(&bytes[i]) = in[0];\n\
           __syncthreads();\n\
           *(Pack<nv_bfloat16, 8>*)&tiles.a[i] = *(Pack<nv_bfloat16, 8>*)(bytes + j);\n\
           __syncthreads();\n\
           out[0] = reinterpret_cast<int4*>(tiles.b)[j];\n\
         }\n",
    );
    project.write(
        "kernels/b.cu",
        "struct __attribute__((packed)) Packed { char tag; int4 one, many[2]; int words[2]; };\n\
         __global__ void unaligned(int4* out, const Packed* in, int i) {\n\
           __shared__ char bytes[512];\n\
           out[0] = in->one, out[1] = in->many[i], out[2].x = in->words[i];\n\
           __builtin_memcpy(&bytes[i], &in->one, 16);\n\
           __syncthreads();\n\
           __builtin_memcpy(out + 3, &bytes[threadIdx.x], 16);\n\
         }\n",
    );
    let build = project.build().ok();
    let accesses = |module: &str, kinds: [&str; 3]| {
        let ptx = build.ptx(module);
        let words = ptx.split_whitespace().map(String::from);
        Vec::from_iter(words.filter(|word| kinds.iter().any(|kind| word.starts_with(kind))))
    };
    let kinds = ["ld.global", "ld.shared", "st.shared"];
    let is_whole = |it: &String| {
        it.contains(".v4.") && it.ends_with("32") || it.contains(".v2.") && it.ends_with("64")
    };
    let (wide, narrow) = (accesses("a", kinds), accesses("b", kinds));
    assert!(wide.len() == 5 && wide.iter().all(is_whole), "{wide:?}");
    assert!(
        narrow.len() > 50 && narrow.iter().all(|it| it.ends_with('8')),
        "{narrow:?}"
    );
}
