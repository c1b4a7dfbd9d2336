//! The Rust type for each C++ type.

use super::{ident, number, up};
use crate::error::Result;
use crate::layout::{self, Plan, Search};
use crate::unify::payload;
use gpu_descriptor::{Descriptor, Language, Scalar, Shape, Type, TypeDef, TypeId, naming};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Types<'a> {
    pub definitions: &'a BTreeMap<TypeId, TypeDef>,
    /// The module below `__types` of each definition. With one each, equal names cannot collide.
    pub homes: BTreeMap<&'a TypeId, Ident>,
    /// The user's own types.
    pub mapped: BTreeMap<&'a TypeId, &'a str>,
    /// Those that a safe kernel in Rust takes, at any depth.
    pub in_safe_kernels: BTreeSet<&'a TypeId>,
    aligned: Search,
    with_bool: Search,
    with_mapped: Search,
    with_address: Search,
}

impl<'a> Types<'a> {
    pub fn new(descriptor: &'a Descriptor) -> Result<Self> {
        let definitions = &descriptor.types;
        let structs = || {
            let all = definitions.iter();
            all.filter(|(_, def)| matches!(def.shape, Shape::Struct(_)))
                .map(|(id, def)| (id, naming::qualified(&def.scope, &def.name)))
        };
        let mut mapped = BTreeMap::new();
        for (name, path) in &descriptor.type_mappings {
            let before = mapped.len();
            let named = structs().filter(|(_, found)| found == name);
            mapped.extend(named.map(|(id, _)| (id, path.as_str())));
            if mapped.len() == before {
                let known: Vec<_> = structs().map(|(_, name)| format!("`{name}`")).collect();
                return Err(format!(
                    "gpu.toml maps `{name}` under [types], but no kernel uses a struct of that \
                     name. The structs are: [{}]",
                    known.join(", ")
                )
                .into());
            }
            if path.parse::<TokenStream>().is_err() {
                return Err(
                    format!("`{path}` under [types] in gpu.toml is not a Rust type").into(),
                );
            }
        }
        let homes = definitions.keys().enumerate();
        Ok(Self {
            definitions,
            homes: homes.map(|(i, id)| (id, format_ident!("t{i}"))).collect(),
            mapped,
            in_safe_kernels: in_safe_kernels(descriptor),
            aligned: Search::default(),
            with_bool: Search::default(),
            with_mapped: Search::default(),
            with_address: Search::default(),
        })
    }

    pub fn plan(&self, def: &'a TypeDef) -> Plan<'a> {
        layout::plan(def, self.definitions, &self.aligned)
    }

    /// Whether one of the user's own types is stored in `ty`.
    pub fn holds_mapped(&self, ty: &Type) -> bool {
        let is_mapped = |ty: &Type| matches!(ty, Type::Defined(id) if self.mapped.contains_key(id));
        self.with_mapped.finds(ty, self.definitions, &is_mapped)
    }

    pub fn holds_bool(&self, ty: &Type) -> bool {
        let is_bool = |ty: &Type| *ty == Type::Scalar(Scalar::Bool);
        self.with_bool.finds(ty, self.definitions, &is_bool)
    }

    /// An expression for where the kernels have `bool`s in a struct.
    pub fn bools_in(&self, def: &TypeDef) -> TokenStream {
        let with_bools = def.fields().iter().filter(|it| self.holds_bool(&it.ty));
        let fields = Vec::from_iter(with_bools.map(|field| {
            let (offset, size) = (number(field.offset), self.size(&field.ty));
            let bools = self.bools(&field.ty);
            quote!((#offset, #size, #bools))
        }));
        match fields.is_empty() {
            true => quote!(::gpu_runtime::__private::Bools::None),
            false => quote!(::gpu_runtime::__private::Bools::Fields(&[#(#fields),*])),
        }
    }

    /// For a type that holds some.
    fn bools(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Defined(id) => self.bools_in(&self.definitions[id]),
            Type::Array { element, .. } => {
                let (size, bools) = (self.size(element), self.bools(element));
                quote!(::gpu_runtime::__private::Bools::Repeated(#size, &#bools))
            }
            _ => quote!(::gpu_runtime::__private::Bools::Itself),
        }
    }

    fn size(&self, ty: &Type) -> Literal {
        number(layout::size_and_align(ty, self.definitions).0)
    }

    /// Whether a pointer, a span, a tensor map or the handle of an image is stored in `ty`.
    pub fn holds_address(&self, ty: &Type) -> bool {
        let is_address = |ty: &Type| {
            matches!(
                ty,
                Type::Pointer { .. } | Type::Span { .. } | Type::Texture | Type::Surface
            ) || super::tensor_maps::is_tensor_map(ty, self.definitions)
        };
        self.with_address.finds(ty, self.definitions, &is_address)
    }

    /// Whether a value of this type gives a kernel memory to write, by any chain of pointers.
    pub fn leads_to_writes(&self, ty: &Type) -> bool {
        let (mut pending, mut seen) = (vec![ty], BTreeSet::new());
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Pointer { mutable: true, .. }
                | Type::Span { mutable: true, .. }
                | Type::Surface => {
                    return true;
                }
                _ if super::tensor_maps::is_tensor_map(ty, self.definitions) => return true,
                Type::Pointer { pointee: inner, .. }
                | Type::Span { element: inner, .. }
                | Type::Array { element: inner, .. } => pending.push(inner),
                Type::Defined(id) if seen.insert(id) => {
                    let fields = self.definitions.get(id).map(TypeDef::fields);
                    pending.extend(fields.into_iter().flatten().map(|field| &field.ty));
                }
                _ => {}
            }
        }
        false
    }

    /// The type, for code that is `depth` modules below the macro's call.
    pub fn rust(&self, ty: &Type, depth: usize) -> TokenStream {
        match ty {
            Type::Scalar(scalar) => self.scalar(*scalar),
            Type::Vector { element, lanes } => match naming::vector_name(*element, *lanes) {
                Some(name) => {
                    let name = ident(&name);
                    quote!(::gpu_runtime::#name)
                }
                None => {
                    let (element, lanes) = (self.scalar(*element), number((*lanes).into()));
                    quote!([#element; #lanes])
                }
            },
            Type::Pointer { pointee, .. } => {
                let pointee = self.rust(pointee, depth);
                quote!(::gpu_runtime::DevicePtr<#pointee>)
            }
            Type::Span { element, .. } => {
                let element = self.rust(element, depth);
                quote!(::gpu_runtime::DeviceSpan<#element>)
            }
            Type::Texture => quote!(::gpu_runtime::texture::TextureHandle),
            Type::Surface => quote!(::gpu_runtime::texture::SurfaceHandle),
            // Only a pointer can reach an array of unknown length.
            Type::Array { element, len: 0 } => self.rust(element, depth),
            Type::Array { element, len } => {
                let (element, len) = (self.rust(element, depth), number(*len));
                quote!([#element; #len])
            }
            Type::Defined(id) if self.homes.contains_key(id) => {
                let (root, home) = (up(depth), &self.homes[id]);
                let name = ident(&naming::type_name(&self.definitions[id]));
                quote!(#root __types::#home::#name)
            }
            Type::Void | Type::Defined(_) => quote!(::core::ffi::c_void),
        }
    }

    pub fn scalar(&self, scalar: Scalar) -> TokenStream {
        let name = ident(scalar.name());
        match scalar {
            Scalar::Char => quote!(::core::ffi::#name),
            Scalar::F16 | Scalar::Bf16 => quote!(::gpu_runtime::half::#name),
            _ => quote!(#name),
        }
    }
}

fn in_safe_kernels(descriptor: &Descriptor) -> BTreeSet<&TypeId> {
    let kernels = descriptor.modules.iter().flat_map(|it| &it.kernels);
    let safe = kernels.filter(|it| it.language == Language::SafeRust);
    let mut pending = Vec::from_iter(safe.flat_map(|it| &it.params).map(|it| payload(&it.ty)));
    let mut found = BTreeSet::new();
    while let Some(ty) = pending.pop() {
        if let Type::Defined(id) = ty.innermost()
            && found.insert(id)
        {
            let fields = descriptor.types.get(id).map(TypeDef::fields);
            pending.extend(fields.into_iter().flatten().map(|field| &field.ty));
        }
    }
    found
}
