//! The Rust module for one source file.

use super::types::Types;
use super::{code, doc, elementwise, families, ident, number, stubs, tables, up, variants};
use crate::error::Result;
use crate::exports::Namespace;
use crate::input::Vouch;
use crate::load::Loaded;
use gpu_descriptor::naming::{self, Names, Path};
use gpu_descriptor::{Module, Shape, Type, Variable};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};

/// What the items of one module are written with.
pub(super) struct Scope<'a> {
    pub module: &'a Module,
    pub types: &'a Types<'a>,
    /// Statics, constants and newtypes, which a parameter may not be named after.
    pub patterns: BTreeSet<&'a str>,
    indices: BTreeMap<&'a str, usize>,
}

impl Scope<'_> {
    /// The position in the module's table of the kernel with this symbol.
    pub fn index(&self, symbol: &str) -> Result<usize> {
        let missing = || format!("{} has no kernel `{symbol}`", self.module.source).into();
        self.indices.get(symbol).copied().ok_or_else(missing)
    }

    /// A type, as seen from the item at `path`.
    pub fn rust(&self, ty: &Type, path: &Path) -> TokenStream {
        self.types.rust(ty, path.modules.len() + 1)
    }

    /// A reference to `MODULE`, as seen from the item at `path`.
    pub fn table(&self, path: &Path) -> TokenStream {
        let root = up(path.modules.len());
        quote!(&#root MODULE)
    }
}

/// Adds the full path of each stub that could be vouched for to `stub_paths`.
pub(super) fn emit(
    module: &Module,
    loaded: &Loaded,
    types: &Types<'_>,
    vouches: &[Vouch],
    stub_paths: &mut BTreeSet<String>,
) -> Result<TokenStream> {
    let module_name = naming::identifier(&module.name);
    let names = naming::names(module, types.definitions)?;
    let symbols = module.kernels.iter().map(|kernel| kernel.symbol.as_str());
    let exported = loaded.exports.children.get(&module_name);
    let mut patterns = patterns(&names, types);
    patterns.extend(exported.into_iter().flat_map(Namespace::all_constants));
    let scope = Scope {
        module,
        types,
        patterns,
        indices: symbols.zip(0..).collect(),
    };
    let vouches: BTreeMap<_, _> = vouches.iter().map(|v| (&v.path, v)).collect();
    let mut vouch_for = |path: &Path| -> Option<&Vouch> {
        let path = format!("{module_name}::{path}");
        let vouch = vouches.get(&path).copied();
        stub_paths.insert(path);
        vouch
    };

    let mut tree = Tree {
        items: match &module.variant {
            Some(first) => variants::emit(module, first, loaded, types),
            None => tables::declare(module, tables::module(module, loaded, types)),
        },
        children: BTreeMap::new(),
    };
    for (id, path) in &names.types {
        let (twin, name) = (
            scope.rust(&Type::Defined(id.clone()), path),
            ident(&path.name),
        );
        tree.add(
            path,
            quote!(#[allow(unused_imports)] pub use #twin as #name;),
        );
    }
    for (index, path) in names.kernels.iter().enumerate() {
        if let Some(path) = path {
            tree.add(path, stubs::emit(&scope, index, path, vouch_for(path))?);
        }
    }
    for (variable, path) in module.variables.iter().zip(&names.variables) {
        tree.add(path, accessor(&scope, variable, path));
    }
    for (family, names) in module.families.iter().zip(&names.families) {
        let vouch = vouch_for(&names.function);
        tree.add(
            &names.function,
            families::emit(&scope, family, names, vouch)?,
        );
    }
    for (function, names) in module.elementwise.iter().zip(&names.elementwise) {
        tree.add(&names.function, elementwise::emit(&scope, function, names)?);
    }

    if let Some(namespace) = exported {
        tree.reexport(namespace, &[&module_name]);
    }

    let (name, items) = (ident(&module_name), tree.into_tokens());
    let text = format!("The kernels of {}.", code(&module.source));
    let allowances = super::allowances();
    Ok(quote! {
        #[doc = #text]
        #allowances
        pub mod #name { #items }
    })
}

fn patterns<'a>(names: &'a Names, types: &Types<'_>) -> BTreeSet<&'a str> {
    let twins = names.types.iter();
    let enums = twins.filter(|(id, _)| matches!(types.definitions[id].shape, Shape::Enum { .. }));
    let paths = enums.map(|(_, path)| path).chain(&names.variables);
    let own = paths.map(|path| path.name.as_str());
    own.chain(["MODULE", "None", "Some", "Ok", "Err"]).collect()
}

fn accessor(scope: &Scope<'_>, variable: &Variable, path: &Path) -> TokenStream {
    let (ty, len) = match &variable.ty {
        // A slice, so that a large table never passes through the stack.
        Type::Array { element, len } => {
            let element = scope.rust(element, path);
            (quote!([#element]), *len)
        }
        other => (scope.rust(other, path), 1),
    };
    let cpp_name = naming::qualified(&variable.scope, &variable.name);
    let text = format!(
        "The variable {} in {}.",
        code(&cpp_name),
        code(&variable.location)
    );
    let doc = doc(&variable.doc, &text);
    let (name, table, len) = (ident(&path.name), scope.table(path), number(len));
    let symbol = &variable.symbol;
    quote! {
        #doc
        pub static #name: ::gpu_runtime::Variable<#ty> =
            ::gpu_runtime::__private::variable(#table, #symbol, #cpp_name, #len);
    }
}

/// A module's items, and the modules of its C++ namespaces.
#[derive(Default)]
struct Tree {
    items: TokenStream,
    children: BTreeMap<String, Tree>,
}

impl Tree {
    fn add(&mut self, path: &Path, items: TokenStream) {
        let modules = path.modules.iter().cloned();
        let node = modules.fold(self, |node, name| node.children.entry(name).or_default());
        node.items.extend(items);
    }

    /// Takes in the exported namespace at `path`, which this module hides by having its name.
    fn reexport(&mut self, namespace: &Namespace, path: &[&str]) {
        let (root, names) = (up(path.len()), path.iter().map(|name| ident(name)));
        self.items.extend(quote! {
            #[allow(unused_imports)]
            pub use #root __exports #(::#names)*::*;
        });
        for (name, child) in &mut self.children {
            if let Some(inner) = namespace.children.get(name) {
                child.reexport(inner, &[path, &[name]].concat());
            }
        }
    }

    fn into_tokens(self) -> TokenStream {
        let mut tokens = self.items;
        for (name, child) in self.children {
            let text = format!("The C++ namespace {}.", code(name.trim_start_matches("r#")));
            let (name, items) = (ident(&name), child.into_tokens());
            tokens.extend(quote!(#[doc = #text] pub mod #name { #items }));
        }
        tokens
    }
}
