//! Runs `fixtures/back/cpu/`.

use super::address::Address;
use super::program::Form;
use super::region::Region;
use super::shape::Shapes;
use super::step::Step;
use super::values::Keeping;
use super::*;
use crate::llvm::Cfg;
use crate::model::findings::Omissions;
use crate::passes::harness::{Case, Folder, NVPTX};

const FOLDER: Folder = Folder {
    path: "back/cpu",
    target: NVPTX,
    passes: &[
        ("add_waits", |it| lockstep::add_waits(it.module)),
        ("address", address),
        ("arithmetic", |it| arithmetic::define_edge_cases(it.module)),
        ("calls", |it| calls::connect(it.module)),
        ("choose_outcome", |it| {
            _ = region(it).choose_outcome(it.module)
        }),
        ("end_trips", |it| waits::end_trips(it.module, step(it))),
        ("fix_dynamic_allocas", |it| {
            stack::fix_dynamic_allocas(it.module, step(it))
        }),
        ("flatten", |it| step::flatten(it.module).unwrap()),
        ("guard_stack", |it| stack::guard(it.module, 1 << 20, true)),
        ("guards", guards),
        ("has_one_outcome", |it| {
            let differing = match it.setting("whole_block") {
                true => region(it).position(),
                false => region(it).indices.to_vec(),
            };
            it.answer(region(it).has_one_outcome(&differing))
        }),
        ("independence", |it| {
            it.answer(independence::establish(it.module, region(it)))
        }),
        ("interleave", |it| {
            interleave::coalesced_loops(it.module, step(it))
        }),
        ("local_bounds", |it| {
            local_bounds::answer(it.module, [(step(it), 4096)])
        }),
        ("memory", memory),
        ("merge_waits", |it| lockstep::merge_waits(step(it))),
        ("recursion", recursion),
        ("remove_convergence", |it| {
            retarget::remove_convergence(it.module)
        }),
        ("remove_gpu_traits", |it| {
            retarget::remove_gpu_traits(it.module)
        }),
        ("remove_unsplittable", remove_unsplittable),
        ("report_traps", |it| faults::report_traps(it.module)),
        ("shape", shape),
        ("split", |it| {
            it.answer(
                split::at_waits(it.module, step(it), Form::Vectorised)
                    .sites
                    .len(),
            )
        }),
        ("streaming", |it| {
            it.answer(streaming::is_streaming(it.module, step(it)))
        }),
        ("unlock_shared_atomics", |it| {
            waits::unlock_shared_atomics(it.module, step(it))
        }),
        ("unrolling", |it| unrolling::limit(it.function())),
        ("values", values),
    ],
    // These put the passes in order, or write tables and loops from nothing. The cases of `address`
    // and `shape` cover `linear`.
    not_passes: &[
        "abi", "fields", "linear", "loops", "object", "program", "table",
    ],
};

fn step(case: &Case<'_>) -> Step {
    Step::find(case.module, 0).unwrap()
}

fn region(case: &Case<'_>) -> Region {
    Region::find(case.module, 0, None).unwrap()
}

fn address(case: &Case<'_>) {
    let address = Address::of(case.module, region(case), case.value("address"));
    case.answer_all(address.stride(region(case)));
}

/// Starts from the function that measures a stretch where nothing is hoisted.
fn guards(case: &Case<'_>) {
    let hoisted = |is_enabled| {
        let module = case.module.clone();
        let stretch = module.function(&Region::stretch_name(0, None)).unwrap();
        let region = Region::find(&module, 0, None).unwrap();
        guards::hoist(&module, region, stretch, is_enabled);
        module
    };
    case.start_from(&hoisted(false));
    case.end_with(&hoisted(true));
}

fn memory(case: &Case<'_>) {
    let variables = memory::device_variables(case.module, &case.interface);
    let layout = memory::relocate(case.module, &variables).unwrap();
    case.answer(layout.shared_bytes[&step(case).function]);
}

fn recursion(case: &Case<'_>) {
    let waiting = step::waiting_functions(case.module);
    if !waiting.is_empty() {
        recursion::merge(case.module, &waiting).unwrap();
    }
}

fn remove_unsplittable(case: &Case<'_>) {
    let mut omissions = Omissions::default();
    lower::remove_unsplittable(case.module, &case.interface, &mut omissions).unwrap();
    case.answer_all(omissions.0.keys());
}

fn shape(case: &Case<'_>) {
    let shapes = Shapes::guess(case.module, step(case), &Cfg::new(case.function()));
    case.answer_all(shapes.of(case.value("result")).stride());
}

/// The wait is on the way into the second block.
fn values(case: &Case<'_>) {
    let form = match case.setting("compact") {
        true => Form::Compact,
        false => Form::Vectorised,
    };
    let cfg = Cfg::new(case.function());
    let survivors = values::survivors(case.module, step(case), &cfg, &[1], form);
    case.answer_all(survivors.iter().map(|it| match it.keeping {
        Keeping::Recompute => format!("{} again", it.value.name()),
        Keeping::Key { stride, .. } => format!("{} in a key by {stride}", it.value.name()),
        Keeping::Slot => format!("{} in a slot", it.value.name()),
    }));
}

#[test]
fn each_case_holds() {
    FOLDER.run();
}

#[test]
fn each_pass_has_a_case_on_each_side() {
    FOLDER.require_both_sides();
}
