//! Finds the one generic signature that a family's kernels share.

use gpu_descriptor::{Kernel, Scalar, Type, naming};

/// The type that a parameter passes, points to or spans, across a family.
#[derive(Debug, PartialEq)]
pub(crate) enum Generic<'a> {
    /// The same in every kernel.
    Fixed(&'a Type),
    /// The family's element type.
    Element,
    /// Anything else, such as an accumulator's: one type for each kernel.
    Associated(Vec<&'a Type>),
}

/// What a parameter points to or spans, or else its own type.
pub(crate) fn payload(ty: &Type) -> &Type {
    match ty {
        Type::Pointer { pointee: inner, .. } | Type::Span { element: inner, .. } => inner,
        value => value,
    }
}

/// One entry for each parameter. Fails, with the reason, if the kernels differ by more than types.
pub(crate) fn parameters<'a>(members: &[(Scalar, &'a Kernel)]) -> Result<Vec<Generic<'a>>, String> {
    let [(_, first), others @ ..] = members else {
        return Err("it has no kernels".to_owned());
    };
    let forms = |kernel: &Kernel| {
        kernel
            .params
            .iter()
            .map(|p| form(&p.ty))
            .collect::<Vec<_>>()
    };
    if let Some((_, other)) = others.iter().find(|(_, k)| forms(k) != forms(first)) {
        return Err(format!(
            "its kernels must differ only by element type, but these two do not:\n  {}\n  {}",
            naming::signature(first),
            naming::signature(other)
        ));
    }
    let unify = |position: usize| {
        let types: Vec<_> = members
            .iter()
            .map(|(_, kernel)| payload(&kernel.params[position].ty))
            .collect();
        let mut pairs = members.iter().zip(&types);
        if pairs.all(|((element, _), ty)| **ty == Type::Scalar(*element)) {
            Generic::Element
        } else if types.iter().all(|ty| *ty == types[0]) {
            Generic::Fixed(types[0])
        } else {
            Generic::Associated(types)
        }
    };
    Ok((0..first.params.len()).map(unify).collect())
}

/// How a parameter is passed, whatever its payload.
fn form(ty: &Type) -> (&'static str, bool) {
    match ty {
        Type::Pointer { pointee, mutable } if **pointee == Type::Void => ("void", *mutable),
        Type::Pointer { mutable, .. } => ("pointer", *mutable),
        Type::Span { mutable, .. } => ("span", *mutable),
        Type::Texture => ("texture", false),
        Type::Surface => ("surface", true),
        _ => ("value", false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpu_descriptor::{Location, Param};

    fn kernel(types: &[Type]) -> Kernel {
        let param = |ty: &Type| Param {
            name: String::new(),
            spelling: String::new(),
            ty: ty.clone(),
            size: 8,
            align: 8,
        };
        Kernel {
            symbol: String::new(),
            scope: Vec::new(),
            name: String::new(),
            alias: None,
            language: Default::default(),
            generated: false,
            doc: String::new(),
            location: Location::default(),
            params: types.iter().map(param).collect(),
        }
    }

    fn pointer(scalar: Scalar, mutable: bool) -> Type {
        let pointee = Box::new(Type::Scalar(scalar));
        Type::Pointer { pointee, mutable }
    }

    #[test]
    fn a_count_stays_fixed_though_one_member_has_its_type() {
        let count = Type::Scalar(Scalar::U32);
        let [a, b] =
            [Scalar::U32, Scalar::F32].map(|ty| kernel(&[pointer(ty, true), count.clone()]));
        let found = parameters(&[(Scalar::U32, &a), (Scalar::F32, &b)]).unwrap();
        assert_eq!(found, [Generic::Element, Generic::Fixed(&count)]);
    }

    #[test]
    fn kernels_must_agree_on_count_form_and_mutability() {
        let first = kernel(&[pointer(Scalar::F32, true)]);
        for other in [
            &[][..],
            &[Type::Scalar(Scalar::F64)],
            &[pointer(Scalar::F64, false)],
        ] {
            let other = kernel(other);
            let error = parameters(&[(Scalar::F32, &first), (Scalar::F64, &other)]).unwrap_err();
            assert!(error.contains("differ only by element type"));
        }
    }
}
