//! What may stand for a kernel's texture or surface parameter.

use crate::api::pointer::Null;
use crate::api::stream::Stream;
use crate::engine::argument::Arg;
use crate::engine::loan::Loan;
use crate::engine::region::Readable;
use crate::engine::texture::Binding;
use crate::model::error::Result;
use std::sync::Arc;

/// A [`Texture`](super::Texture) of any texel type, for a `cudaTextureObject_t` parameter.
///
/// A reference, `Option`, `Box` or `Arc` of one will do, and so will [`null()`](crate::null). The
/// trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a texture",
    label = "the kernel samples a texture here",
    note = "pass a reference to a `Texture`, from `Surface::texture` or `Texture::over_buffer`"
)]
pub trait UntypedTexture: Bound {}

/// A [`Surface`](super::Surface) of any texel type, for a `cudaSurfaceObject_t` parameter.
///
/// A mutable reference, `Option` or `Box` of one will do, and so will [`null()`](crate::null). The
/// trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a surface",
    label = "the kernel may read and write a surface here",
    note = "pass `&mut` a `Surface`"
)]
pub trait UntypedSurface: Bound {}

/// It is `pub` so that it can seal the two. No other crate can name it.
pub trait Bound {
    fn binding(&self) -> Option<&Arc<Binding>>;
}

impl Bound for Null {
    fn binding(&self) -> Option<&Arc<Binding>> {
        None
    }
}
impl UntypedTexture for Null {}
impl UntypedSurface for Null {}

impl<B: Bound> Bound for Option<B> {
    fn binding(&self) -> Option<&Arc<Binding>> {
        self.as_ref()?.binding()
    }
}
#[diagnostic::do_not_recommend]
impl<B: UntypedTexture> UntypedTexture for Option<B> {}
#[diagnostic::do_not_recommend]
impl<B: UntypedSurface> UntypedSurface for Option<B> {}

macro_rules! bind_through {
    ($($wrapper:ty: $($kind:ident),*;)*) => {$(
        impl<B: Bound + ?Sized> Bound for $wrapper {
            fn binding(&self) -> Option<&Arc<Binding>> {
                B::binding(self)
            }
        }
        $(
            #[diagnostic::do_not_recommend]
            impl<B: $kind + ?Sized> $kind for $wrapper {}
        )*
    )*};
}
bind_through! {
    &B: UntypedTexture;
    Arc<B>: UntypedTexture;
    &mut B: UntypedTexture, UntypedSurface;
    Box<B>: UntypedTexture, UntypedSurface;
}

/// Passes a texture or a surface.
pub fn bound<B: Bound + ?Sized>(value: &B) -> Arg<'_> {
    Arg::Binding(value.binding())
}

pub(super) fn lend<R>(
    stream: &Stream,
    binding: &Binding,
    borrower: impl FnOnce() -> R,
) -> Result<R> {
    let timeline = stream.timeline();
    let _loan = (binding.check_device(timeline.device))
        .and_then(|()| Loan::start(timeline, binding.region(), binding.writes))
        .map_err(|e| timeline.device.explain(e, "lending an image"))?;
    Ok(borrower())
}
