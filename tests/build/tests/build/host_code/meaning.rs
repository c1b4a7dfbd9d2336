//! What is left of a file means what it did, or the error stands.

use super::each_fails;

/// Without the broken declaration, each of these would compile, and do something else.
#[test]
fn no_kernel_falls_back_on_another_declaration() {
    each_fails(&[
        (
            "overload",
            "__device__ int f(long) { return 1; }\n__device__ int f(oops) { return 2; }\n\
             __global__ void k(int* p) { *p = f(0); }",
        ),
        (
            "overload_by_macro",
            "__device__ int f(long) { return 1; }\noops int f(int) { return 2; }\n\
             __global__ void k(int* p) { *p = f(0); }",
        ),
        (
            "function_specialisation",
            "template <class T> __device__ int f(T) { return 1; }\n\
             template <> __device__ int f(oops) { return 2; }\n__global__ void k(int* p) { *p = f(0); }",
        ),
        (
            "qualified_specialisation",
            "namespace a { template <class T> __device__ int f(T) { return 1; } }\nusing namespace a;\n\
             template <> __device__ int a::f(oops) { return 2; }\n__global__ void k(int* p) { *p = f(0); }",
        ),
        (
            "prototype",
            "__global__ void __launch_bounds__(oops) k();\n__global__ void k() {}",
        ),
        (
            "class_specialisation",
            "template <class T> struct Width { enum { value = 1 }; };\n\
             template <> struct Width<oops> { enum { value = 2 }; };\n\
             __global__ void k(int* p) { *p = Width<int>::value; }",
        ),
        (
            "operator",
            "struct S { __device__ operator int() { return 1; } };\n\
             __device__ int operator+(S, oops) { return 2; }\n__global__ void k(int* p) { *p = S() + 1; }",
        ),
        (
            "hidden_constant",
            "const int n = 1;\nnamespace inner { const int n = oops;\n__global__ void k(int* p) { *p = n; } }",
        ),
        (
            "hidden_member",
            "struct A { enum { n = 1 }; };\nstruct B : A { static const int n = oops; };\n\
             template <class T> __global__ void k(int* p) { *p = T::n; }\ntemplate __global__ void k<B>(int*);",
        ),
        (
            "found_by_a_library",
            "# 1 \"library.h\" 3\nnamespace library { __device__ int pick(...) { return 1; }\n\
             template <class T> __device__ int use(T x) { return pick(x); } }\n\
             # 5 \"kernels/found_by_a_library.cu\"\nstruct S {};\n\
             __device__ int pick(S, oops = 0) { return 2; }\n\
             __global__ void k(int* p) { *p = library::use(S()); }",
        ),
        (
            "using_declaration",
            "const int n = 1;\nnamespace inner { using oops::n;\n__global__ void k(int* p) { *p = n; } }",
        ),
        (
            "using_directive",
            "namespace a { __device__ int f(long) { return 1; }\n__device__ int f(oops) { return 2; } }\n\
             namespace b { using namespace a; }\n__global__ void k(int* p) { *p = b::f(0); }",
        ),
        (
            "other_base",
            "const int n = 1;\nstruct A { static const int n = 2; };\n\
             struct B : A, oops { static const int m = n; };\n__global__ void k(int* p) { *p = B::m; }",
        ),
        (
            "range",
            "struct R { int v[2]; __device__ oops* begin(); };\n\
             __device__ int* begin(R& r) { return r.v; }\n__device__ int* end(R& r) { return r.v + 2; }\n\
             __global__ void k(R r, int* p) { for (int x : r) *p += x; }",
        ),
        (
            "constant_function",
            "constexpr int f(int) { return oops; }\nconstexpr int f(long) { return 1; }\n\
             constexpr int n = f(0);\n__global__ void k(int* p) { *p = n; }",
        ),
    ]);
}

#[test]
fn a_declaration_that_swallows_the_next_stays_an_error() {
    each_fails(&[
        (
            "overload",
            "__device__ int f(long) { return 1; }\nconst int oops = 3\n__device__ int f(int) { return 2; }\n\
             const int n = 4;\n__global__ void k(int* p) { *p = f(0); }",
        ),
        (
            "alias",
            "struct S { int a; using T = int\nint oops; };\n__global__ void k(int* p) { *p = sizeof(S); }",
        ),
        ("variable", "int oops = 3\n__device__ int counter;"),
        (
            "field",
            "struct S { int a; static int oops\nint b; };\n__global__ void k(int* p) { *p = sizeof(S); }",
        ),
        (
            "kernel",
            "void f() { if (1) {\n}\n__global__ void oops() {}\n}",
        ),
    ]);
}

#[test]
fn no_trait_answers_otherwise() {
    const DETECT: &str = "template <class T> constexpr auto has(int) -> decltype(T().f(0), 1) { return 1; }\n\
                          template <class T> constexpr int has(long) { return 0; }\n\
                          __global__ void k(int* p) { *p = has<S>(0); }";
    each_fails(&[
        (
            "method",
            &format!("struct S {{ void f(oops); }};\n{DETECT}"),
        ),
        (
            "result",
            &format!("struct S {{ auto f(int) {{ return oops; }} }};\n{DETECT}"),
        ),
        (
            "member_type",
            "struct S { typedef oops type; };\n\
             template <class T, class = typename T::type> constexpr int has(int) { return 1; }\n\
             template <class T> constexpr int has(long) { return 0; }\n\
             __global__ void k(int* p) { *p = has<S>(0); }",
        ),
        (
            "constructor",
            "#include <type_traits>\nstruct S { S(oops); };\n\
             __global__ void k(int* p) { *p = std::is_constructible<S, int>::value; }",
        ),
        (
            "size_of_a_call",
            "char f(long);\nlong f(oops);\n__global__ void k(int* p) { *p = sizeof(f(0)); }",
        ),
    ]);
}

#[test]
fn no_kernel_sees_another_layout() {
    const USE: &str = "__global__ void k(S s, int* p) { *p = s.x; }";
    const LAUNCH: &str = "template <class T> __global__ void k(T s, int* p) { *p = s.x; }";
    each_fails(&[
        (
            "field",
            &format!("struct S {{ oops handle; int x; }};\n{USE}"),
        ),
        ("base", &format!("struct S : oops {{ int x; }};\n{USE}")),
        (
            "macro_call",
            &format!("struct S {{ oops(a, b); int x; }};\n{USE}"),
        ),
        (
            "macro_word",
            &format!("struct S {{ oops void f(); int x; }};\n{USE}"),
        ),
        (
            "virtual_method",
            &format!("struct S {{ virtual void f(oops); int x; }};\n{USE}"),
        ),
        (
            "nested",
            &format!("struct A {{ oops a; }};\ntypedef A B;\nstruct S {{ B b; int x; }};\n{USE}"),
        ),
        (
            "template_argument",
            &format!(
                "struct S {{ oops a; int x; }};\n{LAUNCH}\nvoid run(S s) {{ k<<<1, 1>>>(s, 0); }}"
            ),
        ),
        (
            "local_class",
            &format!(
                "struct S {{ oops a; }};\n{LAUNCH}\n\
                 void run() {{ struct L {{ S s; int x; }}; k<<<1, 1>>>(L(), 0); }}"
            ),
        ),
        (
            "captured",
            "struct S { oops a; int x; };\ntemplate <class F> __global__ void k(F f) { f(); }\n\
             void run(S* s) { auto t = s; k<<<1, 1>>>([=] __device__ { t->x = 1; }); }",
        ),
        (
            "temporary",
            "struct S { __device__ operator float() { return 1; }\n\
             __device__ operator oops() { return 2; } };\n__global__ void k(int* p) { *p = S(); }",
        ),
        (
            "inner_type",
            "struct S { oops a; int x; typedef S Self; struct Inner { Self* s; }; };\n\
             __global__ void k(S::Inner i) { i.s->x = 1; }",
        ),
        (
            "size",
            "struct S { oops a; };\nS s;\nconst int n = sizeof(s);\n__global__ void k(int* p) { *p = n; }",
        ),
    ]);
}
