//! The stages and passes that take one unit from its source to its code.

use super::Compiler;
use super::arch_sharing::Optimised;
use crate::back::{self, Generated, Ir, Job};
use crate::front::clang::prelude::Prelude;
use crate::front::clang::{self, Parser, host_code, host_warnings, instances, warp_size};
use crate::front::link::{self, File};
use crate::front::reflect;
use crate::llvm::{Context, LineTables, Module};
use crate::model::findings::Findings;
use crate::passes::legalize::assembly::Dialect;
use crate::passes::legalize::{
    acquiring_loads, attributes, call_graph, contraction, cooperative, dynamic_shared,
    empty_assembly, heap, index_variables, internalize, local_statics, narrow_casts, primitives,
    printing, prune, references, restrict, routines, shared_tables, stack_guard, struct_arguments,
    variadic, watchdog,
};
use crate::passes::ptx::{constant_bank, splice, thread_variables, translate};
use crate::passes::tune::{cast_alignment, optimiser};
use crate::support::failure::Failure;
use crate::toolchain::codegen::Codegen;

/// There is no code for an interface-only unit.
pub(super) fn run<'a>(
    compiler: &Compiler<'_>,
    parser: &Parser<'_>,
    job: Job<'a>,
) -> Result<(Option<Generated<'a>>, Findings), Failure> {
    let Job {
        unit,
        tools,
        context,
        ..
    } = job;
    let (settings, backend) = (tools.settings, back::of(unit.target));
    let target = backend.capabilities();
    let generate = |ir, mut findings: Findings| {
        let generated = backend.generate(job, ir, &mut findings);
        let generated =
            generated.map_err(|failure| failure.with_places(&findings.interface.kernels))?;
        Ok((Some(generated), findings))
    };

    // A related architecture may have done all but the last stage.
    let mut sharing = compiler.sharing.enter(unit);
    if let Some(Optimised { bitcode, findings }) = sharing.reuse() {
        return generate(Ir::Bitcode(bitcode), findings);
    }

    // Parse and reflect each file, and link them.
    let prelude = compiler.preludes.get(parser)?;
    let (libraries, preludes) = (&compiler.libraries, &compiler.preludes);
    let as_cuda = |source: &str| libraries.compile_as_cuda(parser, preludes, source);
    let (module, mut findings) = match unit.module.is_rust() {
        true => compiler
            .rust
            .parse(tools, unit.module, context, target, as_cuda)?,
        false => parse_cpp(compiler, parser, &prelude, context)?,
    };
    findings.bounds = reflect::launch_bounds(&module);
    if unit.interface_only {
        return Ok((None, findings));
    }

    // Legalize: first what needs the source's lines, then the rest.
    let refused = attributes::apply(
        &module,
        unit.target,
        target,
        &settings.paths,
        unit.module.max_registers,
        &mut findings,
    )?;
    warp_size::settle(&module, unit.module, &findings.depfile, settings);
    let kernels = &findings.interface.kernels;
    splice::strings(&module);
    if target.assembly != Some(Dialect::Ptx) {
        translate::run(&module, kernels, as_cuda)?;
    } else if settings.toolchain.ptxas.is_none() {
        translate::check(&module, kernels)?;
    }
    if let Some(budget) = target.recursion_budget.filter(|_| unit.module.is_rust()) {
        findings.guarded = stack_guard::add(&module, kernels, budget);
    }
    primitives::supply(&module, as_cuda)?;
    heap::supply(&module, target, as_cuda)?;
    routines::supply(&module, target, |source| {
        libraries.compile(parser, preludes, source)
    })?;
    index_variables::lower(&module).map_err(Failure::internal)?;
    internalize::forget_unused_roots(&module);
    findings.omissions = prune::remove_kernels(&module, &findings.interface, target);
    findings.omissions.0.extend(refused.0);
    prune::require_definitions(&module, unit.module, &findings.interface.kernels, target)?;
    findings.cooperative = cooperative::find(&module, &findings.interface.kernels);
    findings.allocating = heap::users(&module, &findings.interface.kernels);
    thread_variables::place(&module, &findings.interface.kernels);
    shared_tables::make_local(&module)?;
    constant_bank::define(&module);
    backend.inspect(&module, &mut findings)?;
    match target.assembly {
        _ if target.reads_source => {}
        _ if !unit.module.line_info => module.strip_debug_info(),
        Some(Dialect::Ptx) => module.keep_lines(LineTables::Directives),
        _ => module.keep_lines(LineTables::Sections),
    }
    internalize::keep_only_interface(&module, &findings.interface).map_err(Failure::internal)?;
    if unit.module.variant.is_some() {
        local_statics::refuse(&module)?;
    }
    if !target.passes_variadic_arguments {
        variadic::pass_in_buffers(&module);
    }
    if !target.reads_source {
        dynamic_shared::join(&module, &findings.interface);
    }
    references::distrust(&module);
    narrow_casts::widen(&module);
    if !unit.module.fmad {
        contraction::forbid(&module);
    }
    empty_assembly::adapt(&module, target.assembly);

    // From here on, a GPU's IR is made as for the architecture that others can share it with.
    let dependence = |depfile: &str| compiler.preludes.dependence_beyond(&prelude, depfile);
    let base = back::of(&sharing.choose_base(&module, &findings, dependence));
    let Some(gpu) = base.as_gpu() else {
        return generate(Ir::Parsed(module), findings);
    };
    cast_alignment::remove_tags(&module);
    restrict::limit(&module, &findings.interface);
    let kernels = findings
        .interface
        .kernels
        .iter()
        .map(|it| &*it.symbol)
        .collect();
    let add_argument =
        |marker| printing::add_argument(&module, &kernels, marker).map_err(Failure::internal);
    findings.printing = add_argument(printing::ADDRESS)?;
    let numbered = add_argument(printing::LAUNCH_NUMBER)?;
    struct_arguments::pass_by_address(&module, &kernels);
    gpu.before_optimiser(job, &module)?;
    module.verify().map_err(Failure::internal)?;

    // Optimise and tune.
    let codegen = Codegen {
        tools,
        bitcode: module.to_bitcode(),
        arguments: gpu.optimiser_arguments(unit.module),
    };
    drop(module);
    let module = optimiser::optimise(context, codegen)?;
    gpu.after_optimiser(job, &module, &mut findings)?;
    acquiring_loads::pin(&module);
    module.verify().map_err(Failure::internal)?;
    let (bitcode, is_asked) = (module.to_bitcode(), watchdog::is_asked(&module));
    drop(module);
    let bitcode = watchdog::add(context, bitcode, &numbered, is_asked, gpu.watchdog())
        .map_err(Failure::internal)?;
    sharing.offer(&bitcode, &findings);

    generate(Ir::Bitcode(bitcode), findings)
}

fn parse_cpp<'c>(
    compiler: &Compiler<'_>,
    parser: &Parser<'_>,
    prelude: &Prelude,
    context: &'c Context,
) -> Result<(Module<'c>, Findings), Failure> {
    let (unit, settings) = (parser.unit, parser.tools.settings);
    let backend = back::of(unit.target);
    let File {
        module,
        mut findings,
        ..
    } = link::files(parser, &prelude.path, |parser| {
        let parse = |it: &Parser<'_>| clang::parse(it, &prelude.path, &compiler.parses);
        let mut parsed = parse(parser)?;
        if heap::has_new(&parsed.ir) {
            let flags = &parser.flags.checking_new();
            parsed = parse(&Parser { flags, ..*parser })?;
        }
        let text = call_graph::mend_type_tests(parsed.ir);
        let module = context.parse(text.as_bytes()).map_err(Failure::internal)?;
        let interface = reflect::interface(&module, &text, &settings.paths);
        let interface = interface.map_err(Failure::Diagnostics)?;
        parsed.damaged.refuse_instances(&interface, &text)?;
        if backend.aligns_casts(unit.module) {
            cast_alignment::raise(&module, || reflect::alignments::stated(&text));
        }
        let findings = Findings {
            interface,
            warnings: host_warnings::remove(parsed.warnings, &module, &settings.paths),
            depfile: parsed.depfile,
            ..Findings::default()
        };
        Ok(File {
            module,
            findings,
            damaged: parsed.damaged,
        })
    })?;
    host_code::refuse_reached(&module, &findings.interface)?;
    instances::name(&module, unit.module, &mut findings.interface)?;
    Ok((module, findings))
}
