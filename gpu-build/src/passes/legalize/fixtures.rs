//! Runs `fixtures/passes/legalize/`.

use super::assembly::Dialect;
use super::call_graph::CallGraph;
use super::capabilities::Capabilities;
use super::*;
use crate::model::target::Target;
use crate::passes::harness::{Case, Folder, NVPTX};

const FOLDER: Folder = Folder {
    path: "passes/legalize",
    target: NVPTX,
    passes: &[
        ("acquiring_loads", |it| acquiring_loads::pin(it.module)),
        ("assembly", dialect),
        ("attributes", attributes),
        ("call_graph", candidates),
        ("contraction", |it| contraction::forbid(it.module)),
        ("cooperative", |it| {
            it.answer_all(cooperative::find(it.module, &it.interface.kernels))
        }),
        ("direct_calls", direct_calls),
        ("dynamic_shared", |it| {
            dynamic_shared::join(it.module, &it.interface)
        }),
        ("empty_assembly", |it| {
            empty_assembly::adapt(it.module, own_assembly(it))
        }),
        ("forget_unused_roots", |it| {
            internalize::forget_unused_roots(it.module)
        }),
        ("heap", heap),
        ("index_variables", |it| {
            index_variables::lower(it.module).unwrap()
        }),
        ("internalize", |it| {
            internalize::keep_only_interface(it.module, &it.interface).unwrap()
        }),
        ("local_statics", |it| {
            it.answer(local_statics::refuse(it.module).map_or("refused", |()| "accepted"))
        }),
        ("narrow_casts", |it| narrow_casts::widen(it.module)),
        ("primitives", primitives),
        ("printing", printing),
        ("prune", prune),
        ("references", |it| references::distrust(it.module)),
        ("restrict", |it| restrict::limit(it.module, &it.interface)),
        ("routines", routines),
        ("shared_tables", |it| {
            it.answer(shared_tables::make_local(it.module).map_or("refused", |()| "accepted"))
        }),
        ("stack_guard", |it| {
            it.answer_all(stack_guard::add(it.module, &it.interface.kernels, 100))
        }),
        ("struct_arguments", |it| {
            struct_arguments::pass_by_address(it.module, &it.kernels())
        }),
        ("variadic", |it| variadic::pass_in_buffers(it.module)),
        ("watchdog", watchdog),
    ],
    not_passes: &["capabilities"],
};

/// A target that runs PTX, has no `malloc`, and has an instruction for `exp2`.
const TARGET: Capabilities = Capabilities {
    assembly: Some(Dialect::Ptx),
    lacks: |function| function.name() == "malloc",
    supplies: &[],
    has_instruction: |name| name.starts_with("llvm.exp2."),
    bad_call: direct_calls::BAD_CALL,
    passes_variadic_arguments: false,
    reads_source: false,
    recursion_budget: None,
    limit_registers: |_, kernel, count| kernel.add_setting("registers", &count.to_string()),
    mark_managed: |_, _| {},
};

fn own_assembly(case: &Case<'_>) -> Option<Dialect> {
    match &*case.setting::<String>("target") {
        "nvptx" => Some(Dialect::Ptx),
        "amdgcn" => Some(Dialect::Amdgcn),
        _ => None,
    }
}

fn dialect(case: &Case<'_>) {
    let template = case.function().instructions()[0].assembly().unwrap();
    let obstacle = Dialect::of(&template).obstacle_beside(own_assembly(case));
    case.answer_all(obstacle);
}

fn attributes(case: &Case<'_>) {
    let target = Target::parse(&case.setting::<String>("target")).unwrap();
    let paths = &case.tools.settings.paths;
    let findings = &mut Default::default();
    let omissions = attributes::apply(case.module, &target, &TARGET, paths, None, findings);
    case.answer_all(omissions.unwrap().0.values());
}

fn candidates(case: &Case<'_>) {
    let graph = CallGraph::new(case.module, &case.interface.kernels);
    let candidates = graph.candidates(case.value("result")).unwrap();
    case.answer_all(candidates.iter().map(|it| it.name()));
    case.start_from(case.module);
}

fn direct_calls(case: &Case<'_>) {
    let graph = CallGraph::new(case.module, &case.interface.kernels);
    if graph.has_pointers() {
        let reach = graph.reach([case.function()]);
        direct_calls::make_calls_direct(case.module, &graph, &reach, TARGET.bad_call);
    }
}

fn heap(case: &Case<'_>) {
    let library = b"define ptr @__gpu_heap_malloc(i64) { ret ptr null }";
    heap::supply(case.module, &TARGET, |_| Ok(library[..].into())).unwrap();
    case.answer_all(heap::users(case.module, &case.interface.kernels));
}

fn primitives(case: &Case<'_>) {
    let library = b"define void @__gpu_block_sync() { ret void }";
    let supplied = primitives::supply(case.module, |_| Ok(library[..].into()));
    case.answer(supplied.map_or("refused", |()| "accepted"));
}

fn printing(case: &Case<'_>) {
    let changed = printing::add_argument(case.module, &case.kernels(), printing::ADDRESS);
    case.answer_all(changed.unwrap());
}

fn prune(case: &Case<'_>) {
    let omissions = prune::remove_kernels(case.module, &case.interface, &TARGET);
    case.answer_all(omissions.0.keys());
}

fn routines(case: &Case<'_>) {
    let library = b"define float @__gpu_routine_expf(float %x) { ret float %x }";
    routines::supply(case.module, &TARGET, |_| Ok(library[..].into())).unwrap();
}

fn watchdog(case: &Case<'_>) {
    let (context, bitcode) = (case.module.context, case.module.to_bitcode());
    case.start_from(&context.parse(&bitcode).unwrap());
    let numbered = case.kernels().into_iter().map(String::from).collect();
    let style = watchdog::Style {
        tick_shift: 20,
        marks_early: false,
    };
    let is_asked = watchdog::is_asked(case.module);
    let watched = watchdog::add(context, bitcode, &numbered, is_asked, style).unwrap();
    case.end_with(&context.parse(&watched).unwrap());
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
