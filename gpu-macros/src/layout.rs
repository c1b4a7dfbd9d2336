//! Finds a `#[repr(C)]` declaration with the layout of a C++ struct.

use gpu_descriptor::{Field, Shape, Type, TypeDef, TypeId, naming};
use std::cell::RefCell;
use std::collections::BTreeMap;

type Types = BTreeMap<TypeId, TypeDef>;

/// The size and alignment of the Rust type for `ty`.
pub(crate) fn size_and_align(ty: &Type, types: &Types) -> (u64, u64) {
    match ty {
        Type::Void => (0, 1),
        Type::Scalar(scalar) => (scalar.size(), scalar.size()),
        Type::Vector { element, lanes } => {
            let size = element.size() * u64::from(*lanes);
            let is_array = naming::vector_name(*element, *lanes).is_none();
            match lanes {
                2 | 4 if !is_array => (size, size.min(16)),
                _ => (size, element.size()),
            }
        }
        Type::Pointer { .. } | Type::Texture | Type::Surface => (8, 8),
        Type::Span { .. } => (16, 8),
        Type::Array { element, len } => {
            let (size, align) = size_and_align(element, types);
            (size * len, align)
        }
        Type::Defined(id) => types.get(id).map_or((0, 1), |def| (def.size, def.align)),
    }
}

/// Finds out whether some kind of type is stored anywhere inside others. A struct can lie within
/// another in exponentially many places, so each is searched once.
#[derive(Default)]
pub(crate) struct Search(RefCell<BTreeMap<TypeId, bool>>);

impl Search {
    /// Whether `test` holds for `ty` or for anything stored inside it. Each call has the same test.
    pub fn finds(&self, ty: &Type, types: &Types, test: &impl Fn(&Type) -> bool) -> bool {
        let id = match ty {
            Type::Defined(id) => id,
            Type::Array { element, .. } => return test(ty) || self.finds(element, types, test),
            _ => return test(ty),
        };
        if let Some(known) = self.0.borrow().get(id) {
            return *known;
        }
        let mut fields = types.get(id).into_iter().flat_map(TypeDef::fields);
        let found = test(ty) || fields.any(|field| self.finds(&field.ty, types, test));
        self.0.borrow_mut().insert(id.clone(), found);
        found
    }
}

/// What goes beside `C` in `#[repr(..)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modifier {
    None,
    Align(u64),
    Packed(u64),
}

/// A field of the Rust struct.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Member<'a> {
    Typed(&'a Field),
    /// A field that Rust cannot place at its offset, as this many bytes.
    Bytes(&'a Field, u64),
    /// This many unused bytes, where `#[repr(C)]` would not leave them by itself.
    Gap(u64),
}

#[derive(Debug)]
pub(crate) struct Plan<'a> {
    pub modifier: Modifier,
    pub members: Vec<Member<'a>>,
}

/// The fields that take up room. A flexible array member does not.
pub(crate) fn stored_fields<'a>(def: &'a TypeDef, types: &Types) -> Vec<&'a Field> {
    let fields = def.fields().iter();
    let stored = fields.filter(|field| size_and_align(&field.ty, types).0 > 0);
    stored.collect()
}

/// `aligned` remembers which types hold one with `repr(align)`.
pub(crate) fn plan<'a>(def: &'a TypeDef, types: &Types, aligned: &Search) -> Plan<'a> {
    let fields = stored_fields(def, types);
    let align_of = |field: &Field| size_and_align(&field.ty, types).1;
    let packed = fields.iter().any(|field| align_of(field) > def.align);
    // Rust forbids `repr(align)` anywhere inside `repr(packed)`, and the two on one struct.
    let packable =
        |field: &Field| !aligned.finds(&field.ty, types, &|ty| is_aligned(ty, types, aligned));
    let packed = packed
        && fields
            .iter()
            .any(|field| packable(field) && align_of(field) > def.align)
        && fields
            .iter()
            .all(|field| field.offset.is_multiple_of(align_of(field).min(def.align)));

    let mut members = Vec::new();
    let (mut end, mut reached_align) = (0u64, 1);
    for field in fields {
        let (size, align) = size_and_align(&field.ty, types);
        let (member, align) = if packed && packable(field) {
            (Member::Typed(field), align.min(def.align))
        } else if !packed && align <= def.align && field.offset.is_multiple_of(align) {
            (Member::Typed(field), align)
        } else {
            (Member::Bytes(field, size), 1)
        };
        if end.next_multiple_of(align) < field.offset {
            members.push(Member::Gap(field.offset - end));
        }
        members.push(member);
        end = field.offset + size;
        reached_align = reached_align.max(align);
    }
    if end.next_multiple_of(def.align) < def.size {
        members.push(Member::Gap(def.size - end));
    }
    let modifier = if packed {
        Modifier::Packed(def.align)
    } else if reached_align < def.align {
        Modifier::Align(def.align)
    } else {
        Modifier::None
    };
    Plan { modifier, members }
}

/// Whether the Rust type is itself declared with `repr(align)`.
fn is_aligned(ty: &Type, types: &Types, aligned: &Search) -> bool {
    match ty {
        Type::Vector { .. } => true,
        Type::Defined(id) => types.get(id).is_some_and(|def| match def.shape {
            Shape::Struct(_) => matches!(plan(def, types, aligned).modifier, Modifier::Align(_)),
            Shape::Union(_) => true,
            Shape::Enum { .. } => false,
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpu_descriptor::{Location, Scalar};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// A type with its size and alignment in C++, and the `alignas` of a field of it.
    type Declared = ((Type, u64, u64), u64);

    fn declared() -> impl Strategy<Value = Declared> {
        let vector = |element, lanes| Type::Vector { element, lanes };
        let types = vec![
            (Type::Scalar(Scalar::U8), 1, 1),
            (Type::Scalar(Scalar::I16), 2, 2),
            (Type::Scalar(Scalar::F64), 8, 8),
            (vector(Scalar::F32, 3), 12, 4),
            (vector(Scalar::F64, 4), 32, 16),
        ];
        (
            prop::sample::select(types),
            prop::sample::select(&[1, 1, 1, 4, 32]),
        )
    }

    /// Lays a struct out as C++ does, under `#pragma pack(pack)` and `alignas(least_align)`.
    fn cpp_struct(declared: Vec<Declared>, pack: u64, least_align: u64) -> TypeDef {
        let (mut fields, mut end, mut align) = (Vec::new(), 0u64, least_align);
        for ((ty, size, natural), wanted) in declared {
            let field_align = natural.max(wanted).min(pack);
            let (name, offset) = (String::new(), end.next_multiple_of(field_align));
            fields.push(Field {
                name,
                offset,
                ty,
                is_private: false,
            });
            (end, align) = (offset + size, align.max(field_align));
        }
        TypeDef {
            scope: Vec::new(),
            name: String::new(),
            doc: String::new(),
            location: Location::default(),
            size: end.max(1).next_multiple_of(align),
            align,
            shape: Shape::Struct(fields),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        /// Follows the Rust Reference's algorithm for `#[repr(C)]`.
        #[test]
        fn rust_puts_every_field_where_cpp_does(
            fields in prop::collection::vec(declared(), 0..5),
            pack in prop::sample::select(&[1, 2, 4, 256, 256]),
            least_align in prop::sample::select(&[1, 1, 8, 64]),
        ) {
            let (def, types) = (cpp_struct(fields, pack, least_align), Types::new());
            let Plan { modifier, members } = plan(&def, &types, &Search::default());
            let (mut align, most) = match modifier {
                Modifier::None => (1, u64::MAX),
                Modifier::Align(bytes) => (bytes, u64::MAX),
                Modifier::Packed(bytes) => (1, bytes),
            };
            let mut end = 0u64;
            for member in members {
                let (field, (size, field_align)) = match member {
                    Member::Typed(field) => {
                        let has_repr_align = matches!(field.ty, Type::Vector { .. });
                        prop_assert!(!has_repr_align || most == u64::MAX, "rustc rejects this");
                        (Some(field), size_and_align(&field.ty, &types))
                    }
                    Member::Bytes(field, size) => {
                        prop_assert!(pack < 256, "only packing may cost a field its type");
                        (Some(field), (size, 1))
                    }
                    Member::Gap(size) => (None, (size, 1)),
                };
                let offset = end.next_multiple_of(field_align.min(most));
                prop_assert!(field.is_none_or(|field| field.offset == offset));
                (end, align) = (offset + size, align.max(field_align.min(most)));
            }
            prop_assert_eq!((end.next_multiple_of(align), align), (def.size, def.align));
        }
    }
}
