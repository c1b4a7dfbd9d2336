//! Turns the types of a kernel's parameters into descriptor types, and refuses those that the host could
//! not supply safely.
//!
//! The host makes a value from its bytes. So a type must have no values that are invalid, and no
//! promises about its fields that the kernel itself could not break.

use super::symbols::without_paths;
use crate::front::reflect::metadata::{Metadata, Node};
use gpu_descriptor::{Enumerator, Field, Location, Param, Scalar, Shape, Type, TypeDef, TypeId};
use std::collections::BTreeMap;

const NUMBERS: [Scalar; 15] = {
    use Scalar::*;
    [
        Bool, I8, U8, I16, U16, I32, U32, I64, U64, I128, U128, Isize, Usize, F32, F64,
    ]
};

/// That of every buffer, and of what stands for an empty one.
const MOST_ALIGNMENT: u64 = 256;

/// A parameter as the kernel's entry reads it.
pub(super) struct Source<'a> {
    pub ty: Node<'a>,
    /// If not, it is a buffer whose lifetime ends with the launch.
    pub is_by_value: bool,
    /// Whether it, or the element of the buffer, is known to implement `Element`.
    pub is_element: bool,
}

/// Where a type stands.
#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Argument,
    Slice,
    OtherBuffer,
}

/// What a parameter's type is held to.
#[derive(Clone, Copy)]
struct Rules {
    is_safe: bool,
    is_element: bool,
    storage: Storage,
}

/// Gathers the definitions of the types that it converts.
pub(super) struct Parameters<'a> {
    metadata: &'a Metadata<'a>,
    crate_name: &'a str,
    file: &'a str,
    types: BTreeMap<TypeId, TypeDef>,
    /// The types that have been met, by rustc's own key.
    ids: BTreeMap<String, TypeId>,
    /// Those that are being converted, since a struct can point to itself.
    under_way: Vec<TypeId>,
    has_atomics: bool,
    /// The crate and the modules around the kernel.
    home: Vec<String>,
}

/// The rest of a sentence that says why a type is refused.
type Converted<T> = Result<T, String>;

impl<'a> Parameters<'a> {
    pub fn new(metadata: &'a Metadata<'a>, crate_name: &'a str, file: &'a str) -> Self {
        Self {
            metadata,
            crate_name,
            file,
            types: BTreeMap::new(),
            ids: BTreeMap::new(),
            under_way: Vec::new(),
            has_atomics: false,
            home: Vec::new(),
        }
    }

    pub fn into_types(self) -> BTreeMap<TypeId, TypeDef> {
        self.types
    }

    /// A matrix takes two of the launch's arguments.
    pub fn convert(
        &mut self,
        kernel: &Node<'a>,
        source: &Source<'a>,
        name: &str,
        is_safe: bool,
    ) -> Converted<Vec<Param>> {
        let rules = |storage| Rules {
            is_safe,
            is_element: source.is_element,
            storage,
        };
        let spelling = self.spelling(&source.ty);
        let param = |ty, size, align| Param {
            name: name.to_owned(),
            spelling: spelling.clone(),
            ty,
            size,
            align,
        };
        (self.has_atomics, self.home) = (false, self.path(kernel));
        self.under_way.clear();
        if source.is_by_value {
            let ty = self.sized(&source.ty, rules(Storage::Argument))?;
            return Ok(vec![param(ty, size(&source.ty), self.align(&source.ty))]);
        }

        let is_slice = spelling.starts_with('&');
        let storage = if is_slice {
            Storage::Slice
        } else {
            Storage::OtherBuffer
        };
        // Each kind of buffer starts with its pointer, perhaps in a struct of its own.
        let pointer_in = |node: &Node<'a>| {
            let members = self.members(node).into_iter();
            let mut types = members.map(|member| self.base(&member));
            types.find(|ty| ty.kind != "DIBasicType" && size(ty) != 0)
        };
        let mut nested = std::iter::successors(Some(source.ty.clone()), pointer_in);
        let element = nested
            .find(|it| it.tag() == "pointer_type")
            .map(|it| self.base(&it));
        let element = Box::new(self.sized(&element.unwrap_or_default(), rules(storage))?);
        let mutable = !is_slice || self.has_atomics;
        let mut params = vec![param(Type::Span { element, mutable }, 16, 8)];
        if !is_slice && !spelling.starts_with("Output<") {
            params.push(Param {
                name: format!("{name}_width"),
                spelling: "usize".into(),
                ..param(Type::Scalar(Scalar::Usize), 8, 8)
            });
        }
        Ok(params)
    }

    pub fn spelling(&self, node: &Node<'a>) -> String {
        match node.tag() {
            "array_type" => format!("[{}; {}]", self.spelling(&self.base(node)), self.len(node)),
            _ if node.kind.is_empty() => "()".into(),
            _ => without_paths(&node.text("name")),
        }
    }

    /// The modules around an item, outermost first. They start with its crate, unless that is the module's own.
    pub fn scope(&self, node: &Node<'a>) -> Vec<String> {
        let mut path = self.path(node);
        if path.first().is_some_and(|krate| krate == self.crate_name) {
            path.remove(0);
        }
        path
    }

    fn path(&self, node: &Node<'a>) -> Vec<String> {
        let outer = |node: &Node<'a>| self.metadata.follow(node, "scope");
        let mut path =
            Vec::from_iter(std::iter::successors(outer(node), outer).map(|it| it.text("name")));
        path.reverse();
        path
    }

    fn sized(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Type> {
        let ty = self.of(node, rules)?;
        match size(node) {
            0 => Err("its data has no size".into()),
            _ if node.number("align") / 8 > MOST_ALIGNMENT => Err(format!(
                "a device aligns its data to {MOST_ALIGNMENT} bytes at most"
            )),
            _ => Ok(ty),
        }
    }

    fn of(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Type> {
        let (name, path) = (self.spelling(node), self.path(node).join("::"));
        let has_variants = || {
            self.metadata
                .list(node, "elements")
                .iter()
                .any(|it| it.tag() == "variant_part")
        };
        // Bytes that are valid in any pattern, and that the host has no name for.
        let opaque = |reason: String| match rules.is_element {
            true => Ok(array(Type::Scalar(Scalar::U8), size(node))),
            false => Err(reason),
        };
        match (node.tag(), &*path) {
            _ if size(node) == 0 && node.kind != "DICompositeType" && name != "!" => Ok(Type::Void),
            _ if node.kind == "DIBasicType" => {
                let number = NUMBERS.into_iter().find(|it| it.name() == name);
                number
                    .map(Type::Scalar)
                    .ok_or(format!("not every number is a `{name}`. Pass a `u32`"))
            }
            _ if name.starts_with("&mut ") => Err(format!(
                "every thread would get the same `{name}`. Take an `Output<T>`, or a slice of atomics"
            )),
            _ if name.starts_with('&')
                || path.starts_with("gpu_kernel::output")
                || path.starts_with("gpu_kernel::matrix") =>
            {
                Err(format!(
                    "`{name}` borrows memory. Only a parameter itself can, and only as `&[T]`, `Output<T>`, `Rows<T>` or `Tiles<T>`"
                ))
            }
            ("pointer_type", _) if name.starts_with('*') && !rules.is_safe => {
                let rules = Rules {
                    storage: Storage::OtherBuffer,
                    ..rules
                };
                let pointee = self.base(node);
                let pointee = match self.spelling(&pointee) == "c_void" {
                    true => Type::Void,
                    false => self.of(&pointee, rules)?,
                };
                let mutable = name.starts_with("*mut ");
                Ok(Type::Pointer {
                    pointee: Box::new(pointee),
                    mutable,
                })
            }
            ("pointer_type", _) if name.starts_with('*') => Err(format!(
                "nothing checks where a `{name}` leads, so the kernel must be an `unsafe fn`"
            )),
            _ if name.starts_with('*') || node.tag() == "pointer_type" => {
                Err(format!("the host cannot make a `{name}` for a device"))
            }
            ("array_type", _) => Ok(array(self.of(&self.base(node), rules)?, self.len(node))),
            (_, "gpu_kernel::half" | "half::binary16" | "half::bfloat") if size(node) == 2 => {
                Ok(Type::Scalar(if name == "f16" {
                    Scalar::F16
                } else {
                    Scalar::Bf16
                }))
            }
            (_, "gpu_kernel::atomic" | "core::sync::atomic") if name.starts_with("Atomic") => {
                self.atomic(node, rules)
            }
            (_, "core::cell" | "gpu_kernel::shared") => {
                Err(format!("threads cannot share a `{name}`. Use atomics"))
            }
            ("enumeration_type", _) if rules.storage != Storage::Argument && rules.is_safe => {
                Err(format!(
                    "a buffer could hold numbers that are no `{name}`. Store integers, and match on them"
                ))
            }
            ("union_type", _) => opaque(format!("`{name}` is a union")),
            _ if has_variants() => opaque(format!(
                "`{name}` is an enum with fields, or with no variants"
            )),
            _ => self.define(node, rules),
        }
    }

    /// The host has the plain number.
    fn atomic(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Type> {
        let name = self.spelling(node);
        if rules.storage == Storage::Argument {
            return Err(format!(
                "each thread would get its own `{name}`. Take a slice of them"
            ));
        }
        self.has_atomics = true;
        if ["AtomicBool", "Atomic<bool>"].contains(&&*name) {
            return Ok(Type::Scalar(Scalar::Bool));
        }
        let inner = |node: &Node<'a>| self.members(node).first().map(|it| self.base(it));
        let innermost = std::iter::successors(Some(node.clone()), inner).last();
        self.of(&innermost.unwrap_or_default(), rules)
    }

    fn define(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Type> {
        let (scope, name, path) = (self.scope(node), self.spelling(node), self.path(node));
        // Modules that have a type of one name and layout share its twin.
        let key = format!(
            "{} {}",
            path.join("::"),
            node.field("identifier").unwrap_or(&node.text("name"))
        );
        let plain = TypeId(format!("{}::{name}@rust", scope.join("::")));
        let is_taken = self.ids.values().any(|id| *id == plain);
        let unique = if is_taken {
            TypeId(format!("{} {}", plain.0, self.ids.len()))
        } else {
            plain
        };
        let id = self.ids.entry(key).or_insert(unique).clone();
        if self.under_way.contains(&id) {
            return Ok(Type::Defined(id));
        }

        self.under_way.push(id.clone());
        let is_own = path.first().is_none_or(|krate| krate == self.crate_name);
        let shape = match node.tag() {
            "enumeration_type" => self.enumeration(node, rules)?,
            _ => Shape::Struct(self.fields(node, rules)?),
        };
        self.under_way.pop();
        let file = if is_own {
            self.file.to_owned()
        } else {
            path[0].clone()
        };
        let definition = TypeDef {
            doc: String::new(),
            location: Location { file, line: 0 },
            size: size(node),
            align: self.align(node),
            scope,
            name,
            shape,
        };
        if definition.size == 0 {
            return Ok(Type::Void);
        }
        self.types.insert(id.clone(), definition);
        Ok(Type::Defined(id))
    }

    fn enumeration(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Shape> {
        let enumerator = |node: Node<'_>| {
            let (name, value) = (node.text("name"), node.field("value")?.parse().ok()?);
            Some(Enumerator { name, value })
        };
        let enumerators = self
            .metadata
            .list(node, "elements")
            .into_iter()
            .map(enumerator);
        match (self.of(&self.base(node), rules)?, enumerators.collect()) {
            (Type::Scalar(repr), Some(enumerators)) if repr.size() <= 8 => {
                Ok(Shape::Enum { repr, enumerators })
            }
            _ => Err(format!(
                "the values of `{}` have more than 64 bits",
                self.spelling(node)
            )),
        }
    }

    fn fields(&mut self, node: &Node<'a>, rules: Rules) -> Converted<Vec<Field>> {
        let mut fields = Vec::new();
        for member in self.members(node) {
            let (name, ty) = (member.text("name"), self.base(&member));
            let is_private = member.has_flag("Private") || member.has_flag("Protected");
            if rules.is_safe && !rules.is_element && !self.is_visible(node, &member) {
                return Err(format!(
                    "`{}` has private fields, whose values its module may rely on. Make them `pub`, put \
                     it in a struct that implements `Element`, or pass its numbers",
                    self.spelling(node)
                ));
            }
            let converted = self.of(&ty, rules)?;
            // rustc calls a tuple's fields `__0` and so on.
            let number = name
                .strip_prefix("__")
                .filter(|it| it.parse::<u32>().is_ok());
            fields.extend((size(&ty) != 0).then(|| Field {
                is_private: is_private || number.is_some(),
                name: number.map_or_else(|| name.clone(), |number| format!("_{number}")),
                offset: member.number("offset") / 8,
                ty: converted,
            }));
        }
        fields.sort_by_key(|field| field.offset);
        Ok(fields)
    }

    /// Whether the kernel could set the field itself. Debug info calls one protected if it can be seen
    /// beyond its own module, and does not say how far.
    fn is_visible(&self, owner: &Node<'a>, field: &Node<'a>) -> bool {
        let mut within = self.path(owner);
        if field.has_flag("Protected") {
            within.truncate(within.len().saturating_sub(1).max(1));
        } else if !field.has_flag("Private") {
            return true;
        }
        self.home.starts_with(&within)
    }

    fn members(&self, node: &Node<'a>) -> Vec<Node<'a>> {
        let mut members = self.metadata.list(node, "elements");
        members.retain(|member| member.tag() == "member");
        members
    }

    fn base(&self, node: &Node<'a>) -> Node<'a> {
        self.metadata.follow(node, "baseType").unwrap_or_default()
    }

    fn len(&self, array: &Node<'a>) -> u64 {
        self.metadata
            .list(array, "elements")
            .first()
            .map_or(0, |range| range.number("count"))
    }

    fn align(&self, node: &Node<'a>) -> u64 {
        match node.number("align") / 8 {
            0 => size(node),
            stated => stated,
        }
    }
}

fn size(node: &Node<'_>) -> u64 {
    node.number("size") / 8
}

fn array(element: Type, len: u64) -> Type {
    let element = Box::new(element);
    Type::Array { element, len }
}
