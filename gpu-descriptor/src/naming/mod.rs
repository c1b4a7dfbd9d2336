//! The Rust names of a module's items. docs/bindings.md states the rules for users.
//!
//! A name follows from its own item alone, except that overloads lose their shared name and items
//! that collide lose theirs. So a new kernel can make a call fail to compile, but can never send it
//! to other code.

mod identifier;
mod signature;
#[cfg(test)]
mod tests;

pub use identifier::{distinct, identifier, suffixed, upper_camel_case};
pub use signature::{elementwise_signature, qualified, signature, vector_name};

use crate::{Elementwise, Kernel, Module, Shape, Type, TypeDef, TypeId};
use identifier::flattened;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A struct with one of these names would hide the type from the stubs beside it.
const PRIMITIVES: &[&str] = &[
    "bool", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64",
    "u128", "usize",
];

/// Where an item is below its module. Each part is spelt as in Rust source, such as `r#type`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    /// The nested modules, outermost first.
    pub modules: Vec<String>,
    /// The item.
    pub name: String,
}

impl Path {
    fn new<S: AsRef<str>>(scope: &[S], name: String) -> Self {
        let modules = scope.iter().map(|part| flattened(part.as_ref())).collect();
        Self { modules, name }
    }

    fn sibling(&self, name: String) -> Self {
        let modules = self.modules.clone();
        Self { modules, name }
    }

    fn suffixed(&self, suffix: &str) -> Self {
        self.sibling(suffixed(&self.name, suffix))
    }

    fn companion_trait(&self, suffix: &str) -> Self {
        self.sibling(suffixed(&upper_camel_case(&self.name), suffix))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&qualified(&self.modules, &self.name))
    }
}

/// The items of an [`Elementwise`] function. They are all in one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ElementwiseNames {
    /// The allocating form.
    pub function: Path,
    /// The form that writes to a buffer.
    pub into: Path,
    /// The form that overwrites an operand, if some result has an operand's type.
    pub in_place: Option<Path>,
    /// The trait of the listed operand types.
    pub signature_trait: Path,
    /// The reduction and the trait of its element types, if some signature is `T(T, T)`.
    pub reduce: Option<(Path, Path)>,
}

/// The items of a [`Family`](crate::Family).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FamilyNames {
    /// The generic stub.
    pub function: Path,
    /// The trait of its element types.
    pub element_trait: Path,
}

/// Every Rust name of one [`Module`]. Each list is in the order of the module's own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    /// The stubs. A generated kernel has none.
    pub kernels: Vec<Option<Path>>,
    /// The variables' accessors.
    pub variables: Vec<Path>,
    /// The elementwise functions.
    pub elementwise: Vec<ElementwiseNames>,
    /// The families.
    pub families: Vec<FamilyNames>,
    /// The types that the module's stubs and variables reach.
    pub types: BTreeMap<TypeId, Path>,
    /// One sentence for each item that a collision renamed.
    pub warnings: Vec<String>,
}

/// Names a module's items. Fails, with the reason, if gpu.toml asks for one name twice.
pub fn names(module: &Module, types: &BTreeMap<TypeId, TypeDef>) -> Result<Names, String> {
    let stubs = || module.kernels.iter().filter(|kernel| !kernel.generated);
    let mut overloads = BTreeMap::<_, usize>::new();
    for kernel in stubs() {
        *overloads.entry((&kernel.scope, &kernel.name)).or_default() += 1;
    }
    let kernels = module.kernels.iter().map(|kernel| {
        let overloaded = || overloads[&(&kernel.scope, &kernel.name)] > 1;
        (!kernel.generated).then(|| kernel_path(kernel, overloaded(), types))
    });
    let variables = module.variables.iter();
    let families = module.families.iter().map(|family| {
        let function = listed_path(&family.name);
        FamilyNames {
            element_trait: function.companion_trait("Element"),
            function,
        }
    });
    let mut names = Names {
        kernels: kernels.collect(),
        variables: variables
            .map(|variable| Path::new(&variable.scope, flattened(&variable.name)))
            .collect(),
        elementwise: module.elementwise.iter().map(elementwise_names).collect(),
        families: families.collect(),
        types: reached_types(module, types)
            .into_iter()
            .map(|(id, def)| (id.clone(), Path::new(&def.scope, type_name(def))))
            .collect(),
        warnings: Vec::new(),
    };
    names.warnings = settle(module, claims(&mut names, module, types))?;
    Ok(names)
}

/// The identifier of a type's twin, before any collision.
pub fn type_name(definition: &TypeDef) -> String {
    let name = flattened(&definition.name);
    if PRIMITIVES.contains(&name.as_str()) {
        suffixed(&name, "_")
    } else {
        name
    }
}

fn kernel_path(kernel: &Kernel, overloaded: bool, types: &BTreeMap<TypeId, TypeDef>) -> Path {
    if let Some(alias) = &kernel.alias {
        return listed_path(alias);
    }
    let path = Path::new(&kernel.scope, flattened(&kernel.name));
    if !overloaded {
        return path;
    }
    let params = kernel.params.iter();
    let words: Vec<_> = params.map(|p| signature::type_word(&p.ty, types)).collect();
    match words.as_slice() {
        [] => path.suffixed("_void"),
        _ => path.suffixed(&format!("_{}", words.join("_"))),
    }
}

/// The path for a key of gpu.toml, which may be qualified.
fn listed_path(key: &str) -> Path {
    let mut parts: Vec<_> = key.split("::").filter(|part| !part.is_empty()).collect();
    let name = identifier(parts.pop().unwrap_or_default());
    Path::new(&parts, name)
}

fn elementwise_names(function: &Elementwise) -> ElementwiseNames {
    let path = listed_path(&function.name);
    let signatures = &function.signatures;
    let in_place = signatures.iter().any(|s| s.operands.contains(&s.result));
    let reduces = signatures.iter().any(|s| s.reduce.is_some());
    ElementwiseNames {
        into: path.suffixed("_into"),
        in_place: in_place.then(|| path.suffixed("_in_place")),
        signature_trait: path.companion_trait("Signature"),
        reduce: reduces.then(|| (path.suffixed("_reduce"), path.companion_trait("Reduce"))),
        function: path,
    }
}

fn reached_types<'a>(
    module: &'a Module,
    types: &'a BTreeMap<TypeId, TypeDef>,
) -> BTreeMap<&'a TypeId, &'a TypeDef> {
    let stubs = module.kernels.iter().filter(|kernel| !kernel.generated);
    let params = stubs.flat_map(|kernel| &kernel.params).map(|p| &p.ty);
    let mut pending: Vec<_> = params
        .chain(module.variables.iter().map(|variable| &variable.ty))
        .collect();
    let mut reached = BTreeMap::new();
    while let Some(ty) = pending.pop() {
        if let Type::Defined(id) = ty.innermost()
            && let Some(definition) = types.get(id)
            && reached.insert(id, definition).is_none()
        {
            pending.extend(definition.fields().iter().map(|field| &field.ty));
        }
    }
    reached
}

/// Rust keeps functions and statics apart from types, traits and modules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Space {
    Values,
    Types,
}

/// An item that wants a name.
struct Claim<'a> {
    path: &'a mut Path,
    spaces: &'static [Space],
    /// The item, in words.
    owner: String,
    /// What tells it from its rivals. `None` for a name from gpu.toml, which never gives way.
    identity: Option<&'a str>,
}

fn claims<'a>(
    names: &'a mut Names,
    module: &'a Module,
    types: &'a BTreeMap<TypeId, TypeDef>,
) -> Vec<Claim<'a>> {
    const VALUE: &[Space] = &[Space::Values];
    const TYPE: &[Space] = &[Space::Types];
    let mut claims = Vec::new();
    let mut claim = |path, spaces, owner, identity| {
        claims.push(Claim {
            path,
            spaces,
            owner,
            identity,
        });
    };
    for (path, kernel) in names.kernels.iter_mut().zip(&module.kernels) {
        if let Some(path) = path {
            let identity = kernel.alias.is_none().then_some(kernel.symbol.as_str());
            let owner = format!("the kernel `{}`", signature(kernel));
            claim(path, VALUE, owner, identity);
        }
    }
    for (path, variable) in names.variables.iter_mut().zip(&module.variables) {
        let owner = format!("the variable `{}`", variable.name);
        claim(path, VALUE, owner, Some(&variable.symbol));
    }
    for (id, path) in &mut names.types {
        let definition = &types[id];
        let spaces = match definition.shape {
            // A newtype's constructor is a value.
            Shape::Enum { .. } => &[Space::Values, Space::Types],
            _ => TYPE,
        };
        let owner = format!("the type `{}`", definition.name);
        claim(path, spaces, owner, Some(&definition.name));
    }
    for (names, function) in names.elementwise.iter_mut().zip(&module.elementwise) {
        let owner = || format!("the elementwise function `{}`", function.name);
        let functions = [&mut names.function, &mut names.into];
        for path in functions.into_iter().chain(&mut names.in_place) {
            claim(path, VALUE, owner(), None);
        }
        claim(&mut names.signature_trait, TYPE, owner(), None);
        if let Some((function, element_trait)) = &mut names.reduce {
            claim(function, VALUE, owner(), None);
            claim(element_trait, TYPE, owner(), None);
        }
    }
    for (names, family) in names.families.iter_mut().zip(&module.families) {
        let owner = || format!("the family `{}`", family.name);
        claim(&mut names.function, VALUE, owner(), None);
        claim(&mut names.element_trait, TYPE, owner(), None);
    }
    claims
}

/// Renames every item of C++ whose name another item wants too, and returns the warnings.
fn settle(module: &Module, mut claims: Vec<Claim<'_>>) -> Result<Vec<String>, String> {
    let mut fixed = BTreeMap::new();
    let module_static = (Space::Values, listed_path("MODULE"));
    fixed.insert(module_static, "the module's own `MODULE`".to_owned());
    if module.variant.is_some() {
        let variant_type = (Space::Types, listed_path("Variant"));
        fixed.insert(variant_type, "the module's own `Variant`".to_owned());
    }
    let module = &module.name;
    for claim in &claims {
        for (depth, name) in claim.path.modules.iter().enumerate() {
            let path = Path {
                modules: claim.path.modules[..depth].to_vec(),
                name: name.clone(),
            };
            fixed.insert((Space::Types, path), format!("the namespace `{name}`"));
        }
    }
    let mut wanted = BTreeMap::<_, usize>::new();
    for claim in &claims {
        for key in claim.keys() {
            if claim.identity.is_some() {
                *wanted.entry(key).or_default() += 1;
            } else if let Some(rival) = fixed.insert(key, claim.owner.clone()) {
                return Err(format!(
                    "in the module `{module}`, {rival} and {} both need the Rust name `{}`; \
                     rename one of them",
                    claim.owner, claim.path
                ));
            }
        }
    }

    let mut taken: BTreeSet<_> = fixed.keys().chain(wanted.keys()).cloned().collect();
    let mut warnings = Vec::new();
    for claim in &mut claims {
        let Some(identity) = claim.identity else {
            continue;
        };
        if claim
            .keys()
            .all(|key| wanted[&key] == 1 && !fixed.contains_key(&key))
        {
            continue;
        }
        let contested = claim.path.clone();
        while claim.keys().any(|key| taken.contains(&key)) {
            *claim.path = claim.path.suffixed(&format!("_{:06x}", digest(identity)));
        }
        taken.extend(claim.keys());
        warnings.push(format!(
            "in the module `{module}`, several items want the Rust name `{contested}`, so {} is `{}`",
            claim.owner, claim.path
        ));
    }
    Ok(warnings)
}

impl Claim<'_> {
    fn keys(&self) -> impl Iterator<Item = (Space, Path)> {
        self.spaces.iter().map(|&space| (space, self.path.clone()))
    }
}

/// The top 24 bits of FNV-1a. Users' code spells these, so the function must never change.
fn digest(text: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step) >> 8
}
