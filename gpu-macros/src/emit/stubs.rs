//! The typed functions that launch kernels.

use super::module::Scope;
use super::{code, doc, ident, number, up};
use crate::error::{Error, Result};
use crate::input::Vouch;
use crate::unify::payload;
use gpu_descriptor::naming::{self, Path};
use gpu_descriptor::{Kernel, Language, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

const SAFETY: &str = "\n\n# Safety\n\
    With these arguments and this launch, the kernel must stay inside the memory that it is given, \
    write only where it has `&mut`, and have no data race.";

pub(super) fn emit(
    scope: &Scope<'_>,
    index: usize,
    path: &Path,
    vouch: Option<&Vouch>,
) -> Result<TokenStream> {
    let kernel = &scope.module.kernels[index];
    check_vouch(scope, kernel, vouch)?;
    let params = kernel.params.iter();
    let stub = Stub {
        path,
        kernel,
        summary: format!(
            "Launches {}, from {}.",
            code(naming::signature(kernel)),
            code(&kernel.location)
        ),
        generics: None,
        payloads: params.map(|p| scope.rust(payload(&p.ty), path)).collect(),
        index: number(index as u64).into_token_stream(),
        vouch,
        is_safe: kernel.language == Language::SafeRust,
    };
    Ok(stub.emit(scope))
}

/// Safe code can make any pointer, and any buffer can be too short for one. So no author could
/// keep a promise about a kernel that takes one.
pub(super) fn check_vouch(scope: &Scope<'_>, kernel: &Kernel, vouch: Option<&Vouch>) -> Result<()> {
    let Some(vouch) = vouch else { return Ok(()) };
    let unchecked = kernel.params.iter().find(|param| {
        let data = match &param.ty {
            Type::Span { element, .. } => element,
            Type::Texture | Type::Surface => return false,
            other => other,
        };
        scope.types.holds_address(data)
    });
    unchecked.map_or(Ok(()), |param| {
        let message = format!(
            "`{}` cannot have a safe stub: its parameter `{} {}` carries a pointer whose length \
             nothing checks. Pass memory in `gpu::span` parameters",
            vouch.path, param.spelling, param.name
        );
        Err(Error::at(vouch.span, message))
    })
}

/// The function for a kernel or a family.
pub(super) struct Stub<'a> {
    pub path: &'a Path,
    /// Gives the comment, and the parameters' names and forms.
    pub kernel: &'a Kernel,
    pub summary: String,
    /// Without their angle brackets.
    pub generics: Option<TokenStream>,
    /// The Rust type of each parameter's [`payload`].
    pub payloads: Vec<TokenStream>,
    /// An expression for the kernel's position in the module's table.
    pub index: TokenStream,
    pub vouch: Option<&'a Vouch>,
    /// Whether all the kernels that it can launch are safe Rust.
    pub is_safe: bool,
}

impl Stub<'_> {
    pub fn emit(&self, scope: &Scope<'_>) -> TokenStream {
        let (names, queue, launch) = parameter_names(scope, self.kernel);
        let params = self.kernel.params.iter().zip(&names).zip(&self.payloads);
        let (mut types, mut arguments): (Vec<_>, Vec<_>) = params
            .map(|((param, name), payload)| self.pass(&param.ty, name, payload))
            .unzip();
        let (known, idents) = (scope.types.definitions, (&names[..], &queue));
        let maps =
            super::tensor_maps::adapt(self.kernel, known, idents, &mut types, &mut arguments);

        let (qualifier, keyword, safety) = match self.vouch {
            Some(vouch) => (None, vouch.keyword.to_token_stream(), ""),
            None if self.is_safe => (None, quote!(unsafe), ""),
            None => (Some(quote!(unsafe)), quote!(unsafe), SAFETY),
        };
        let doc = doc(&self.kernel.doc, &format!("{}{safety}", self.summary));
        let (name, table) = (ident(&self.path.name), scope.table(self.path));
        let Self {
            generics, index, ..
        } = self;
        let (lifetime, launch_type, call) = if scope.module.variant.is_some() {
            let root = up(self.path.modules.len());
            let writes_unseen = self
                .kernel
                .params
                .iter()
                .any(|it| scope.types.leads_to_writes(payload(&it.ty)));
            (
                Some(quote!('launch,)),
                quote!(impl ::core::convert::Into<::gpu_runtime::TunedLaunch<'launch, #root Variant>>),
                quote!(launch_tuned(#queue, #table, #index, #launch.into(), #writes_unseen, &mut [#(#arguments),*])),
            )
        } else {
            (
                None,
                quote!(::gpu_runtime::Launch),
                quote!(launch(#queue, #table, #index, #launch, &mut [#(#arguments),*])),
            )
        };
        let mut body = proc_macro2::Group::new(
            proc_macro2::Delimiter::Brace,
            quote!(::gpu_runtime::__private::#call),
        );
        if let Some(vouch) = self.vouch {
            body.set_span(vouch.keyword.span());
        }
        // `inline` leaves code generation to the stubs that are called.
        quote! {
            #doc
            #[inline]
            pub #qualifier fn #name <#lifetime #generics>(
                #queue: &dyn ::gpu_runtime::Queue, #launch: #launch_type, #(#names: #types),*
            ) -> ::gpu_runtime::Result<()> {
                #maps
                #keyword #body
            }
        }
    }

    /// A parameter's Rust type, and the expression that hands it to the runtime.
    fn pass(&self, ty: &Type, name: &Ident, payload: &TokenStream) -> (TokenStream, TokenStream) {
        let read = || quote!(::gpu_runtime::__private::Arg::Read(#name));
        let write = || quote!(::gpu_runtime::__private::Arg::Write(#name));
        match ty {
            Type::Pointer { pointee, mutable } if **pointee == Type::Void => match mutable {
                true => (quote!(&mut dyn ::gpu_runtime::UntypedWrite), write()),
                false => (quote!(&dyn ::gpu_runtime::UntypedRead), read()),
            },
            Type::Pointer { mutable, .. } | Type::Span { mutable, .. } => match mutable {
                true => (
                    quote!(&mut dyn ::gpu_runtime::DeviceWrite<#payload>),
                    write(),
                ),
                false => (quote!(&dyn ::gpu_runtime::DeviceRead<#payload>), read()),
            },
            Type::Texture => (
                quote!(&dyn ::gpu_runtime::texture::UntypedTexture),
                quote!(::gpu_runtime::__private::bound(#name)),
            ),
            Type::Surface => (
                quote!(&mut dyn ::gpu_runtime::texture::UntypedSurface),
                quote!(::gpu_runtime::__private::bound(#name)),
            ),
            Type::Scalar(_) | Type::Vector { .. } if self.generics.is_none() => (
                payload.clone(),
                quote!(::gpu_runtime::__private::Arg::value(&#name)),
            ),
            _ => (
                payload.clone(),
                quote!(::gpu_runtime::__private::encoded(&#name, &mut ::core::mem::MaybeUninit::uninit())),
            ),
        }
    }
}

/// The kernel's own parameters, then the queue and the launch, which give way to them.
pub(super) fn parameter_names(scope: &Scope<'_>, kernel: &Kernel) -> (Vec<Ident>, Ident, Ident) {
    let params = kernel.params.iter().enumerate();
    let mut wanted: Vec<_> = params
        .map(|(position, param)| {
            let namesakes = kernel.params.iter().filter(|p| p.name == param.name);
            match param.name.as_str() {
                "" => format!("arg{position}"),
                pack if namesakes.count() > 1 => format!("{pack}{position}"),
                name => name.to_owned(),
            }
        })
        .collect();
    wanted.extend(["queue", "launch"].map(str::to_owned));
    let names = naming::distinct(&wanted, |name| scope.patterns.contains(name));
    let (own, ours) = names.split_at(kernel.params.len());
    let own = own.iter().map(|name| ident(name)).collect();
    (own, ident(&ours[0]), ident(&ours[1]))
}
