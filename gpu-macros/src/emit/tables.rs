//! A module's static table: its kernels' parameters, and its embedded images.

use super::types::Types;
use super::{code, number};
use crate::layout;
use crate::load::Loaded;
use crate::unify::payload;
use gpu_descriptor::{
    Blob, Cluster, Code, Entry, Image, Kernel, Module, Param, Resources, Type, naming,
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;

/// The static `MODULE`, with this value.
pub(super) fn declare(module: &Module, value: TokenStream) -> TokenStream {
    let text = format!(
        "The compiled code of {}, and the list of its kernels.",
        code(&module.source)
    );
    quote! {
        #[doc = #text]
        pub static MODULE: ::gpu_runtime::Module = #value;
    }
}

/// An expression for the module.
pub(super) fn module(module: &Module, loaded: &Loaded, types: &Types<'_>) -> TokenStream {
    let mut tables = Tables {
        loaded,
        types,
        names: HashMap::new(),
        constants: TokenStream::new(),
    };
    let kernels: Vec<_> = module.kernels.iter().map(|k| tables.kernel(k)).collect();
    let images: Vec<_> = module.images.iter().map(|i| tables.image(i)).collect();
    let (kernel_count, image_count) = (kernels.len(), images.len());
    let params = tables.constants;
    let Module { name, source, .. } = module;
    quote! {
        {
            use ::gpu_runtime::__private as p;
            #params
            static KERNELS: [p::KernelTable; #kernel_count] = [#(#kernels),*];
            static IMAGES: [p::ImageTable; #image_count] = [#(#images),*];
            p::module(p::ModuleTable { name: #name, source: #source, kernels: &KERNELS, images: &IMAGES })
        }
    }
}

struct Tables<'a> {
    loaded: &'a Loaded,
    types: &'a Types<'a>,
    /// Each different parameter is one constant. Most repeat, and rustc takes far longer over a
    /// struct expression than over a name.
    names: HashMap<&'a Param, Ident>,
    constants: TokenStream,
}

impl<'a> Tables<'a> {
    fn kernel(&mut self, kernel: &'a Kernel) -> TokenStream {
        let Kernel {
            symbol, generated, ..
        } = kernel;
        let name = match &kernel.alias {
            Some(alias) => alias.clone(),
            None => naming::qualified(&kernel.scope, &kernel.name),
        };
        let signature = naming::signature(kernel);
        let params = kernel.params.iter();
        let params = params.map(|p| self.constant(p));
        quote! {
            p::KernelTable {
                symbol: #symbol, name: #name, signature: #signature, generated: #generated,
                params: &[#(#params),*],
            }
        }
    }

    fn constant(&mut self, key: &'a Param) -> Ident {
        let next = self.names.len();
        let name = self.names.entry(key).or_insert_with(|| {
            let (name, value) = (format_ident!("P{next}"), param(key, self.types));
            self.constants
                .extend(quote!(const #name: p::ParamTable = #value;));
            name
        });
        name.clone()
    }

    fn image(&self, image: &Image) -> TokenStream {
        let blob = |blob: &Blob| {
            let file = self.loaded.file(&blob.file);
            let unpacked_size = option(blob.unpacked_size.map(number));
            quote!(p::Blob { bytes: ::core::include_bytes!(#file), unpacked_size: #unpacked_size })
        };
        let (variant, contents) = match &image.code {
            Code::Ptx(file) => (quote!(Ptx), blob(file)),
            Code::Cubin(file) => (quote!(Cubin), blob(file)),
            Code::CodeObject(file) => (quote!(CodeObject), blob(file)),
            Code::Native { symbol } => (
                quote!(Native),
                quote!({
                    unsafe extern "C" {
                        #[link_name = #symbol]
                        static TABLE: u8;
                    }
                    // SAFETY: the build defines the table, and nothing writes to it.
                    unsafe { p::NativeTable::new(&raw const TABLE) }
                }),
            ),
        };
        let (target, assembly) = (&image.target, option(image.assembly.as_ref().map(blob)));
        let (entries, absences) = packed(&image.entries);
        quote! {
            p::ImageTable {
                target: #target, code: p::Code::#variant(#contents), assembly: #assembly,
                entries: #entries, absences: &[#(#absences),*],
            }
        }
    }
}

fn param(param: &Param, types: &Types<'_>) -> TokenStream {
    let Param {
        name, spelling, ty, ..
    } = param;
    let pointee_size = layout::size_and_align(payload(ty), types.definitions).0;
    let (kind, element_size) = match ty {
        Type::Pointer { mutable: false, .. } => (quote!(Read), pointee_size),
        Type::Pointer { mutable: true, .. } => (quote!(Write), pointee_size),
        Type::Span { mutable: false, .. } => (quote!(ReadSpan), pointee_size),
        Type::Span { mutable: true, .. } => (quote!(WriteSpan), pointee_size),
        Type::Texture => (quote!(Texture), 0),
        Type::Surface => (quote!(Surface), 0),
        _ => (quote!(Value), 0),
    };
    let type_id = option((*payload(ty) != Type::Void).then(|| {
        let payload = types.rust(payload(ty), 1);
        quote!(::core::any::TypeId::of::<#payload>)
    }));
    let [size, align, element_size] = [param.size, param.align, element_size].map(number);
    quote! {
        p::ParamTable {
            name: #name, spelling: #spelling, kind: p::ParamKind::#kind, size: #size, align: #align,
            element_size: #element_size, type_id: #type_id,
        }
    }
}

/// The entries as `ImageTable` lays them out, in one literal, and the reasons that they refer to.
fn packed(entries: &[Entry]) -> (Literal, Vec<&str>) {
    let mut absences = Vec::new();
    let words = entries.iter().flat_map(|entry| match entry {
        Entry::Present(resources) => [
            resources.uses_channel.into(),
            resources.static_shared_bytes,
            resources.max_block_threads.unwrap_or(u32::MAX),
            resources.registers.unwrap_or(u32::MAX),
            resources.spill_bytes.unwrap_or(u32::MAX),
            launch_needs(resources),
            resources.stack_bytes.unwrap_or(0),
        ],
        Entry::Absent { reason } => {
            if absences.last() != Some(&reason.as_str()) {
                absences.push(reason.as_str());
            }
            [1 + absences.len() as u32, 0, 0, 0, 0, 0, 0]
        }
    });
    let bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
    (Literal::byte_string(&bytes), absences)
}

fn launch_needs(resources: &Resources) -> u32 {
    let flags = u8::from(resources.is_cooperative)
        | u8::from(resources.awaits_previous) << 1
        | u8::from(resources.cluster.is_some()) << 2
        | u8::from(resources.uses_heap) << 3;
    let [x, y, z] = match resources.cluster {
        Some(Cluster::Fixed(blocks)) => blocks,
        Some(Cluster::AtLaunch) | None => [0; 3],
    };
    u32::from_le_bytes([flags, x, y, z])
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
