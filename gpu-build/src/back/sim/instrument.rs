//! The steps that add the checks, in order.

use super::accesses::{self, Accesses};
use super::locals::{self, Locals};
use super::origins::Origins;
use super::probe::Probe;
use super::shadows::Shadows;
use super::table::{self, Sites, Variables};
use super::{barriers, control, inline};
use crate::llvm::{Cfg, Linkage, Module, Value};
use crate::model::interface::Interface;
use gpu_descriptor::Kernel;
use std::collections::HashMap;

/// `module` still has its debug info, and loses it here. `hooks` is their bitcode.
pub(super) fn add_checks(
    module: &Module<'_>,
    interface: &Interface,
    device_variables: &[String],
    hooks: &[u8],
) -> Result<(), String> {
    let kernels: HashMap<&str, &Kernel> = interface
        .kernels
        .iter()
        .map(|kernel| (&*kernel.symbol, kernel))
        .collect();
    let sites = Sites::default();
    let functions = inline::flatten(module, &kernels, &sites)?;
    let variables = Variables::new(module, device_variables);

    let hooks = module.context.parse(hooks)?;
    let mut hook_names = Vec::new();
    for function in hooks.definitions() {
        function.remove_setting("target-cpu");
        function.remove_setting("target-features");
        hook_names.push(function.name());
    }
    module.link(hooks)?;

    for function in &functions {
        let kernel = kernels.get(&*function.name()).copied();
        let cfg = Cfg::new(*function);
        let contents: Vec<Vec<Value>> = cfg.blocks.iter().map(|b| b.instructions()).collect();
        let probe = Probe::new(module, &sites, *function);
        control::open(&probe, kernel.is_some(), &variables);
        let locals = Locals::declare(&probe, &contents);
        let mut accesses = Accesses::new(
            &probe,
            Origins::new(&probe, kernel, &variables, &locals),
            Shadows::new(module, &contents),
            &locals,
            &contents,
        );
        contents.iter().flatten().for_each(|i| accesses.check(*i));
        accesses.finish();
        barriers::check(&probe, &cfg, &contents);
        control::count_trips(&probe, &cfg);
        control::check_calls(&probe, &contents);
    }

    for call in module.calls_to(accesses::RECEIVE) {
        call.replace_with(call.operand(0));
    }
    for call in module.calls_to(accesses::IN_FLIGHT) {
        call.replace_with(call.ty().zero());
    }
    for marker in [
        locals::PIN,
        accesses::SEND,
        barriers::WHOLE_WARP,
        barriers::NUMBERED,
        control::COUNTING_BARRIER,
    ] {
        module.calls_to(marker).into_iter().for_each(Value::erase);
    }
    let mut tellers = module.functions();
    tellers.retain(|it| it.name().starts_with(accesses::TELL));
    (tellers.into_iter().flat_map(Value::calls)).for_each(Value::erase);
    for hook in hook_names.iter().filter_map(|name| module.function(name)) {
        hook.set_linkage(Linkage::LLVMInternalLinkage);
    }
    table::define(module, sites, &variables)?;
    module.strip_debug_info();
    Ok(())
}
