//! Turns debug-info types into descriptor types.

use super::layout::{self, is_alias, unaliased};
use super::metadata::{Metadata, Node};
use super::source::{self, Sources};
use crate::model::paths::HEADERS_ALIAS;
use gpu_descriptor::{Enumerator, Field, Scalar, Shape, Type, TypeDef, TypeId};
use std::collections::{BTreeMap, BTreeSet};

/// How the names start of libcu++'s classes that hold nothing but one value.
const WRAPPED_NUMBERS: [&str; 5] = [
    "atomic<",
    "atomic_flag",
    "barrier<",
    "counting_semaphore<",
    "latch<",
];

/// Gathers the definitions of the types that it converts.
pub(super) struct Types<'a> {
    metadata: &'a Metadata<'a>,
    pub sources: Sources<'a>,
    pub defined: BTreeMap<TypeId, TypeDef>,
    /// Includes those under way, since a struct can point to itself.
    seen: BTreeSet<TypeId>,
}

impl<'a> Types<'a> {
    pub fn new(metadata: &'a Metadata<'a>, sources: Sources<'a>) -> Self {
        Self {
            metadata,
            sources,
            defined: BTreeMap::new(),
            seen: BTreeSet::new(),
        }
    }

    /// `fallback` names the type if it has no name of its own.
    pub fn convert(&mut self, node: Option<Node<'a>>, fallback: &str) -> Type {
        let Some(node) = node else { return Type::Void };
        let base = self.metadata.follow(&node, "baseType");
        match node.tag() {
            _ if node.kind == "DIBasicType" => basic(&node),
            "typedef" => match node.text("name").as_str() {
                "size_t" | "uintptr_t" => Type::Scalar(Scalar::Usize),
                "ptrdiff_t" | "ssize_t" | "intptr_t" => Type::Scalar(Scalar::Isize),
                "cudaTextureObject_t" | "hipTextureObject_t" | "CUtexObject"
                    if self.is_ours(&node) =>
                {
                    Type::Texture
                }
                "cudaSurfaceObject_t" | "hipSurfaceObject_t" | "CUsurfObject"
                    if self.is_ours(&node) =>
                {
                    Type::Surface
                }
                name => self.convert(base, name),
            },
            _ if is_alias(&node) => self.convert(base, fallback),
            "pointer_type" | "reference_type" | "rvalue_reference_type" => Type::Pointer {
                mutable: !is_const(self.metadata, base.as_ref()),
                pointee: Box::new(self.convert(base, fallback)),
            },
            "array_type" => {
                let ranges = self.metadata.list(&node, "elements");
                ranges
                    .iter()
                    .rev()
                    .fold(self.convert(base, fallback), |element, range| Type::Array {
                        element: Box::new(element),
                        len: range.number("count"),
                    })
            }
            _ if node.has_flag("FwdDecl") => Type::Void,
            "structure_type" | "class_type" | "union_type" | "enumeration_type" => self
                .built_in(&node)
                .unwrap_or_else(|| self.define(&node, fallback)),
            // Such as a pointer to a member: Rust can only carry its bytes.
            _ => match layout::size(self.metadata, &node) {
                0 => Type::Void,
                size => bytes(size),
            },
        }
    }

    fn is_ours(&self, node: &Node<'a>) -> bool {
        let location = source::location(self.metadata, node);
        location.file.starts_with(HEADERS_ALIAS)
    }

    /// The types of our headers that have a counterpart in Rust.
    fn built_in(&mut self, node: &Node<'a>) -> Option<Type> {
        if !self.is_ours(node) {
            return None;
        }
        let name = node.text("name");
        let vector = |element, lanes| Some(Type::Vector { element, lanes });
        match name.as_str() {
            "__half" => Some(Type::Scalar(Scalar::F16)),
            "__nv_bfloat16" | "__hip_bfloat16" | "hip_bfloat16" => Some(Type::Scalar(Scalar::Bf16)),
            "__half2" => vector(Scalar::F16, 2),
            "__nv_bfloat162" | "__hip_bfloat162" => vector(Scalar::Bf16, 2),
            "dim3" => vector(Scalar::U32, 3),
            // An array of these is one of plain numbers, which the host can set and read.
            _ if WRAPPED_NUMBERS.iter().any(|start| name.starts_with(start)) => {
                let size = layout::size(self.metadata, node);
                let members = layout::members(self.metadata, node);
                let whole = members.into_iter().find(|it| it.size == size)?;
                Some(self.convert(whole.ty, ""))
            }
            // One of a fixed length is only a pointer.
            _ if name.starts_with("span<") && self.fields(node).len() != 2 => None,
            _ if name.starts_with("span<") => match self.fields(node).into_iter().next()?.ty {
                Type::Pointer { pointee, mutable } => Some(Type::Span {
                    element: pointee,
                    mutable,
                }),
                _ => None,
            },
            _ => {
                let (stem, lanes) = name.split_at_checked(name.len().checked_sub(1)?)?;
                vector(
                    vector_element(stem)?,
                    lanes.parse().ok().filter(|n| (1..=4).contains(n))?,
                )
            }
        }
    }

    fn define(&mut self, node: &Node<'a>, fallback: &str) -> Type {
        let name = Some(node.text("name")).filter(|name| !name.is_empty());
        let (scope, name) =
            source::qualify(self.metadata, node, name.as_deref().unwrap_or(fallback));
        let location = source::location(self.metadata, node);
        // The mangled name tells apart unnamed types that one macro made on one line.
        let id = TypeId(format!(
            "{}::{name}@{location} {}",
            scope.join("::"),
            node.text("identifier")
        ));
        if self.seen.insert(id.clone()) {
            let definition = TypeDef {
                shape: match node.tag() {
                    "enumeration_type" => self.enumeration(node),
                    "union_type" => Shape::Union(self.fields(node)),
                    _ => Shape::Struct(self.fields(node)),
                },
                doc: self.sources.comment_above(&location),
                size: layout::size(self.metadata, node),
                align: layout::align(self.metadata, node),
                scope,
                name,
                location,
            };
            self.defined.insert(id.clone(), definition);
        }
        Type::Defined(id)
    }

    fn enumeration(&mut self, node: &Node<'a>) -> Shape {
        let repr = match self.convert(self.metadata.follow(node, "baseType"), "") {
            Type::Scalar(scalar) => scalar,
            _ => Scalar::I32,
        };
        let enumerator = |node: Node<'_>| {
            Some(Enumerator {
                name: node.text("name"),
                value: node.field("value")?.parse().ok()?,
            })
        };
        let enumerators = self.metadata.list(node, "elements").into_iter();
        Shape::Enum {
            repr,
            enumerators: enumerators.filter_map(enumerator).collect(),
        }
    }

    fn fields(&mut self, node: &Node<'a>) -> Vec<Field> {
        let mut fields: Vec<Field> = Vec::new();
        for member in layout::members(self.metadata, node) {
            let mut name = member.name;
            while fields.iter().any(|field| field.name == name) {
                name.push('_');
            }
            let ty = match member.ty {
                None => bytes(member.size),
                ty => self.convert(ty, &name),
            };
            fields.push(Field {
                name,
                offset: member.offset,
                is_private: false,
                ty,
            });
        }
        fields
    }
}

fn bytes(len: u64) -> Type {
    Type::Array {
        element: Box::new(Type::Scalar(Scalar::U8)),
        len,
    }
}

fn basic(node: &Node<'_>) -> Type {
    use Scalar::*;
    let encoding = node
        .field("encoding")
        .unwrap_or_default()
        .trim_start_matches("DW_ATE_");
    Type::Scalar(match (encoding, node.number("size")) {
        ("", _) => {
            return Type::Pointer {
                pointee: Box::new(Type::Void),
                mutable: false,
            };
        }
        _ if node.text("name") == "char" => Char,
        ("boolean", _) => Bool,
        ("float", 16) if node.text("name") == "__bf16" => Bf16,
        ("float", 16) => F16,
        ("float", 32) => F32,
        ("float", 64) => F64,
        ("signed_char" | "signed", 8) => I8,
        ("signed", 16) => I16,
        ("signed", 32) => I32,
        ("signed", 64) => I64,
        ("signed", 128) => I128,
        ("unsigned_char" | "unsigned" | "UTF", 8) => U8,
        ("unsigned" | "UTF", 16) => U16,
        ("unsigned" | "UTF", 32) => U32,
        ("unsigned", 64) => U64,
        ("unsigned", 128) => U128,
        (_, bits) => return bytes(bits / 8),
    })
}

fn vector_element(stem: &str) -> Option<Scalar> {
    Some(match stem {
        "char" => Scalar::I8,
        "uchar" => Scalar::U8,
        "short" => Scalar::I16,
        "ushort" => Scalar::U16,
        "int" => Scalar::I32,
        "uint" => Scalar::U32,
        "long" | "longlong" => Scalar::I64,
        "ulong" | "ulonglong" => Scalar::U64,
        "float" => Scalar::F32,
        "double" => Scalar::F64,
        _ => return None,
    })
}

/// Whether an object of this type is `const`. For an array, whether its elements are.
pub(super) fn is_const(metadata: &Metadata<'_>, node: Option<&Node<'_>>) -> bool {
    node.is_some_and(|node| {
        node.tag() == "const_type"
            || ((is_alias(node) || node.tag() == "array_type")
                && is_const(metadata, metadata.follow(node, "baseType").as_ref()))
    })
}

/// The type as C++ would write it.
pub(super) fn spelling(metadata: &Metadata<'_>, node: Option<&Node<'_>>) -> String {
    let Some(node) = node else {
        return "void".to_owned();
    };
    let base = metadata.follow(node, "baseType");
    let inner = || spelling(metadata, base.as_ref());
    match node.tag() {
        "pointer_type" => inner() + "*",
        "reference_type" => inner() + "&",
        "rvalue_reference_type" => inner() + "&&",
        "restrict_type" | "atomic_type" => inner(),
        tag @ ("const_type" | "volatile_type") => {
            let qualifier = tag.trim_end_matches("_type");
            match unaliased(metadata, base.clone()) {
                Some(base) if base.tag() == "pointer_type" => format!("{} {qualifier}", inner()),
                _ => format!("{qualifier} {}", inner()),
            }
        }
        "array_type" => metadata
            .list(node, "elements")
            .iter()
            .fold(inner(), |text, range| {
                format!("{text}[{}]", range.number("count"))
            }),
        _ if node.kind == "DISubroutineType" => "function".to_owned(),
        _ => {
            let (namespaces, name) = source::qualify(metadata, node, &node.text("name"));
            [namespaces, vec![name]].concat().join("::")
        }
    }
}
