//! Compares type definitions between targets, and shares them between modules.

use crate::model::interface::Interface;
use gpu_descriptor::{Field, Shape, Type, TypeDef, TypeId};
use std::collections::{BTreeMap, BTreeSet};

type Definitions = BTreeMap<TypeId, TypeDef>;

/// Whether types from two sets of definitions look the same to Rust, wherever each was written.
pub(super) struct Comparison<'a> {
    left: &'a Definitions,
    right: &'a Definitions,
    /// Pairs that are equal, or are being compared further up: a struct can point to itself.
    assumed: BTreeSet<(&'a TypeId, &'a TypeId)>,
    different: BTreeSet<(&'a TypeId, &'a TypeId)>,
}

impl<'a> Comparison<'a> {
    pub fn new(left: &'a Definitions, right: &'a Definitions) -> Self {
        Self {
            left,
            right,
            assumed: BTreeSet::new(),
            different: BTreeSet::new(),
        }
    }

    pub fn same(&mut self, left: &'a Type, right: &'a Type) -> bool {
        match (left, right) {
            (Type::Defined(a), Type::Defined(b)) => self.same_definition(a, b),
            (
                Type::Pointer {
                    pointee: a,
                    mutable: x,
                },
                Type::Pointer {
                    pointee: b,
                    mutable: y,
                },
            )
            | (
                Type::Span {
                    element: a,
                    mutable: x,
                },
                Type::Span {
                    element: b,
                    mutable: y,
                },
            ) => x == y && self.same(a, b),
            (Type::Array { element: a, len: x }, Type::Array { element: b, len: y }) => {
                x == y && self.same(a, b)
            }
            _ => left == right,
        }
    }

    fn same_definition(&mut self, left: &'a TypeId, right: &'a TypeId) -> bool {
        if self.different.contains(&(left, right)) {
            return false;
        }
        let is_same = !self.assumed.insert((left, right)) || self.same_layout(left, right);
        if !is_same {
            // What was found equal since may have rested on this pair.
            self.assumed.clear();
            self.different.insert((left, right));
        }
        is_same
    }

    fn same_layout(&mut self, left: &'a TypeId, right: &'a TypeId) -> bool {
        let (Some(a), Some(b)) = (self.left.get(left), self.right.get(right)) else {
            return false;
        };
        let same_shape = match (&a.shape, &b.shape) {
            (Shape::Struct(a), Shape::Struct(b)) | (Shape::Union(a), Shape::Union(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| {
                        (&a.name, a.offset) == (&b.name, b.offset) && self.same(&a.ty, &b.ty)
                    })
            }
            (a, b) => a == b,
        };
        same_shape && (&a.name, a.size, a.align) == (&b.name, b.size, b.align)
    }
}

/// The definitions that `ty` mentions, directly or through fields.
pub(super) fn reachable<'a>(
    ty: &'a Type,
    definitions: &'a Definitions,
) -> BTreeMap<&'a TypeId, &'a TypeDef> {
    let mut found = BTreeMap::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        if let Type::Defined(id) = ty.innermost()
            && let Some(definition) = definitions.get(id)
            && found.insert(id, definition).is_none()
        {
            pending.extend(definition.fields().iter().map(|field| &field.ty));
        }
    }
    found
}

/// The crate's types: one for each C++ definition, or several if modules lay it out differently.
#[derive(Default)]
pub(super) struct Catalogue {
    definitions: Definitions,
    /// The ids that each definition goes by, one for each layout.
    variants: BTreeMap<TypeId, Vec<TypeId>>,
}

impl Catalogue {
    /// Takes a module's types, and makes its kernels and variables refer to the catalogue's.
    pub fn adopt(&mut self, interface: &mut Interface) {
        let own = std::mem::take(&mut interface.types);
        let mut ids = BTreeMap::new();
        let mut added = Vec::new();
        let mut comparison = Comparison::new(&own, &self.definitions);
        for (id, definition) in &own {
            let variants = self.variants.entry(id.clone()).or_default();
            let known = variants.iter().find(|variant| {
                let stored = self.definitions.get_key_value(variant);
                stored.is_some_and(|(variant, _)| comparison.same_definition(id, variant))
            });
            let shared = known.cloned().unwrap_or_else(|| {
                let variant = if variants.is_empty() {
                    id.clone()
                } else {
                    TypeId(format!("{}#{}", id.0, variants.len() + 1))
                };
                variants.push(variant.clone());
                added.push((variant.clone(), definition.clone()));
                variant
            });
            ids.insert(id, shared);
        }
        for (id, mut definition) in added {
            if let Shape::Struct(fields) | Shape::Union(fields) = &mut definition.shape {
                fields
                    .iter_mut()
                    .for_each(|Field { ty, .. }| rename(ty, &ids));
            }
            self.definitions.insert(id, definition);
        }
        let params = interface
            .kernels
            .iter_mut()
            .flat_map(|kernel| &mut kernel.params);
        params.for_each(|param| rename(&mut param.ty, &ids));
        interface
            .variables
            .iter_mut()
            .for_each(|variable| rename(&mut variable.ty, &ids));
    }

    pub fn into_definitions(self) -> Definitions {
        self.definitions
    }
}

fn rename(ty: &mut Type, ids: &BTreeMap<&TypeId, TypeId>) {
    match ty {
        Type::Pointer { pointee: inner, .. }
        | Type::Span { element: inner, .. }
        | Type::Array { element: inner, .. } => rename(inner, ids),
        Type::Defined(id) => {
            if let Some(shared) = ids.get(id) {
                *id = shared.clone();
            }
        }
        Type::Void | Type::Scalar(_) | Type::Vector { .. } | Type::Texture | Type::Surface => {}
    }
}
