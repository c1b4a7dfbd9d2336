//! The template kernels that broken host code launches.

use super::{each_fails, kernels};
use crate::BuildScript;
use build_tests::Project;

#[test]
fn broken_host_code_still_instantiates_what_it_launches() {
    let source = r#"
#include <thrust/device_vector.h>
template <int N, class T> __global__ void k(T* p) { *p = N; }
template <int N, class T> void wrapper(Handle handle, T* p) { check(handle); k<N><<<1, 1, 0, handle.stream>>>(p); }
template <class T> class Solver : Base {
  Handle handle; T* data;
 public:
  Solver(Options options) : handle(options) { k<6><<<1, 1>>>(data); }
  Status step(Handle other);
};
template <class T> Status Solver<T>::step(Handle other) { k<7><<<1, 1>>>(data); return OK; }
template <class T> Status checked(T* p) { k<0><<<1, 1>>>(p); return OK; }
Status run(thrust::device_vector<float>& values, double* known) {
  if (auto status = values.empty()) checked(known);
  auto size = values.size();
  k<1, float><<<size, 1>>>(thrust::raw_pointer_cast(values.data()));
  int* typed = allocate(size);
  for (int i = 0; i < size; i++) k<2><<<1, 1>>>(typed + i);
  switch (kind(values)) { case SHORT: k<3><<<1, 1>>>(static_cast<short*>(values.data())); }
  if (size > 0) CHECK(wrapper<4>(handle(), known));
  DISPATCH(values.kind(), [&] { k<5, char><<<1, 1>>>(values.data<char>()); });
  Solver<long> solver(options());
  solver.step(handle());
  setAttribute(k<8, bool>, LIMIT);
  auto generic = [&](auto* p, int) { k<9><<<size, 1>>>(p); };
  generic(known, size);
  return OK;
}"#;
    let project = Project::single("", source);
    let build = project.build().ok();
    let types = "double float int short double char long long bool double".split(' ');
    let expected = Vec::from_iter((0..).zip(types).map(|(n, it)| format!("k<{n}, {it}>")));
    assert_eq!(kernels(&build), expected);
    assert_eq!(build.warnings(), "");
}

#[test]
fn a_launch_in_an_operator_outlives_an_error_beside_its_use() {
    let source = "template <class T> __global__ void add(T* p) {}
template <class T> struct Matrix { T* p; };
template <class T> void operator+=(Matrix<T> a, Matrix<T> b) { add<<<1, 1>>>(a.p); }
int main() { oops(); Matrix<float> a, b; a += b; }";
    let project = Project::single("", source);
    let build = project.build().ok();
    assert_eq!(kernels(&build), ["add<float>"]);
    assert_eq!(build.warnings(), "");
}

#[test]
fn a_kernel_may_use_what_is_whole_of_a_broken_class() {
    let source = "#include <memory>
template <class F> __global__ void each(F f) { f(); }
template <class T> __global__ void fill(T* p) {}
struct Plan { static const int TILE = 42; struct Sizes { int n; }; Handle handle; };
template <class T> struct Buffer : Base { T* p; void clear() { fill<<<1, 1>>>(p); } };
__global__ void k(Plan::Sizes sizes, int* p) { p[sizes.n] = Plan::TILE; }
void run(int* p) {
  std::make_unique<Buffer<char>>()->clear();
  each<<<1, 1>>>([=] __device__ { *p = 1; });
}";
    let project = Project::single("", source);
    let build = project.build().ok();
    assert!(matches!(&kernels(&build)[..], [_, fill, k] if fill == "fill<char>" && k == "k"));
    assert!(build.ptx("a").contains(", 42;"));
}

#[test]
fn a_launch_with_unknown_arguments_is_named_and_never_guessed() {
    let source = r#"template <class T> __global__ void deduced(T* p) {}
template <class T = float> __global__ void defaulted(T* p) {}
template <int N> __global__ void sized() {}
template <int N> __global__ void chosen() {}
template <class T> __global__ void wrapped(T* p) {}
template <class T> void wrapper(T* p) { wrapped<<<1, 1>>>(p); }
struct Plan { Handle handle; };
const int n = 1;
void run() {
  auto p = oops();
  deduced<<<1, 1>>>(p);
  defaulted<<<1, 1>>>(p);
  const int n = oops;
  sized<n><<<1, 1>>>();
  sized<sizeof(Plan)><<<1, 1>>>();
  if constexpr (oops) chosen<1><<<1, 1>>>(); else chosen<2><<<1, 1>>>();
  wrapper(p);
}"#;
    let project = Project::single("[modules.a.instances]\nnamed = 'chosen<3>'", source);
    let build = project.build().ok();
    assert_eq!(kernels(&build), ["chosen<3>"]);
    let warnings = build.warnings();
    for (line, name) in [(11, "deduced"), (12, "defaulted"), (17, "wrapped")] {
        let warning = format!("a.cu:{line}: warning: this use of the template kernel `{name}`");
        assert!(warnings.contains(&warning), "{warnings}");
    }
    assert!(warnings.contains("`sized`") && warnings.contains("`instances`"));
    assert!(!warnings.contains("chosen"), "{warnings}");
}

#[test]
fn no_instance_depends_on_the_layout_of_a_broken_class() {
    let source = r#"#include <type_traits>
#include <utility>
template <int N> __global__ void sized() {}
template <int N> __global__ void chosen() {}
template <int N> __global__ void helped() {}
template <int N> __global__ void local() {}
template <bool B> __global__ void copied() {}
template <class T> __global__ void typed(T* p) {}
struct Plan { Handle handle; int n; };
template <class T> constexpr int words = sizeof(T) >> 2;
template <class T> void by_size(T x) { sized<sizeof(x)><<<1, 1>>>(); }
template <class T> void by_test(T x) { if constexpr (sizeof x == 16) chosen<1><<<1, 1>>>(); else chosen<2><<<1, 1>>>(); }
template <class T> void by_helper(T) { helped<words<T>><<<1, 1>>>(); }
template <class T> void by_trait(T) { copied<std::is_trivially_copyable<T>::value><<<1, 1>>>(); }
template <class T, class U> void beside(T x, U* p) { cudaMemset(&x, 0, sizeof(T)); typed<<<1, 1, sizeof(U)>>>(p); }
template <class T> void whole(T) { sized<sizeof(T) + std::is_empty<T>::value><<<1, 1>>>(); }
void run(Plan plan, float* p) {
  by_size(plan);
  by_test(std::make_pair(plan, 1));
  by_helper(plan);
  by_trait(plan);
  local<sizeof(plan)><<<1, 1>>>();
  beside(plan, p);
  whole('a');
}"#;
    let project = Project::single("", source);
    let build = project.build().ok();
    assert_eq!(kernels(&build), ["sized<1>", "typed<float>"]);
    let warnings = build.warnings();
    for name in ["sized", "chosen", "helped", "local", "copied"] {
        assert!(
            warnings.contains(&format!("kernel `{name}` gets no stub")),
            "{warnings}"
        );
    }
}

#[test]
fn a_kernel_that_measures_a_broken_class_has_its_error() {
    each_fails(&[(
        "measured",
        "template <class T> struct Width { enum { value = sizeof(T) }; };\n\
         template <class T> __global__ void k(int* p) { *p = Width<T>::value; }\n\
         struct S { oops a; };\ntemplate <class T> void go(T) { k<T><<<1, 1>>>(0); }\nvoid run(S s) { go(s); }",
    )]);
}
