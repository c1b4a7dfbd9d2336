//! Attributes of functions, parameters and calls.

use super::api::llvm;
use super::sys::*;
use super::{Type, Value, borrowed_text};

/// What an attribute is attached to.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Function,
    Result,
    Param(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Param(index) => index as u32 + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(
        name.as_ptr().cast(),
        name.len()
    ))
}

/// A function.
impl Value {
    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetTypeContext(self.ty().0))
    }

    fn attribute(self, place: Place, name: &str) -> Option<LLVMAttributeRef> {
        let (index, kind) = (place.index(), kind(name));
        let attribute = match self.is_function() {
            true => llvm!(LLVMGetEnumAttributeAtIndex(self.0, index, kind)),
            false => llvm!(LLVMGetCallSiteEnumAttribute(self.0, index, kind)),
        };
        (!attribute.is_null()).then_some(attribute)
    }

    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        self.attribute(place, name).is_some()
    }

    /// The number in an attribute such as `align`. Also works for a call.
    pub fn int_attribute(self, place: Place, name: &str) -> Option<u64> {
        self.attribute(place, name)
            .map(|attribute| llvm!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// The type in an attribute such as `byval`.
    pub fn type_attribute(self, place: Place, name: &str) -> Option<Type> {
        self.attribute(place, name)
            .map(|a| Type(llvm!(LLVMGetTypeAttributeValue(a))))
    }

    /// Adds an attribute. `value` is 0 for those that take no number. Also works for a call.
    pub fn add_attribute(self, place: Place, name: &str, value: u64) {
        let attribute = llvm!(LLVMCreateEnumAttribute(self.context(), kind(name), value));
        match self.is_function() {
            true => llvm!(LLVMAddAttributeAtIndex(self.0, place.index(), attribute)),
            false => llvm!(LLVMAddCallSiteAttribute(self.0, place.index(), attribute)),
        }
    }

    /// Also works for a call.
    pub fn remove_attribute(self, place: Place, name: &str) {
        if self.is_function() {
            llvm!(LLVMRemoveEnumAttributeAtIndex(
                self.0,
                place.index(),
                kind(name)
            ));
        } else {
            llvm!(LLVMRemoveCallSiteEnumAttribute(
                self.0,
                place.index(),
                kind(name)
            ));
        }
    }

    /// Makes the `always-inline` pass inline it everywhere.
    pub fn force_inline(self) {
        self.remove_attribute(Place::Function, "optnone");
        self.remove_attribute(Place::Function, "noinline");
        self.add_attribute(Place::Function, "alwaysinline", 0);
    }

    /// The value of a `"key"="value"` attribute.
    pub fn setting(self, key: &str) -> Option<String> {
        let (index, start, len) = (
            Place::Function.index(),
            key.as_ptr().cast(),
            key.len() as u32,
        );
        let attribute = llvm!(LLVMGetStringAttributeAtIndex(self.0, index, start, len));
        (!attribute.is_null()).then(|| {
            let mut len = 0;
            let start = llvm!(LLVMGetStringAttributeValue(attribute, &mut len));
            borrowed_text(start, len as usize)
        })
    }

    pub fn add_setting(self, key: &str, value: &str) {
        let attribute = llvm!(LLVMCreateStringAttribute(
            self.context(),
            key.as_ptr().cast(),
            key.len() as u32,
            value.as_ptr().cast(),
            value.len() as u32,
        ));
        llvm!(LLVMAddAttributeAtIndex(
            self.0,
            Place::Function.index(),
            attribute
        ));
    }

    pub fn remove_setting(self, key: &str) {
        let (index, start, len) = (
            Place::Function.index(),
            key.as_ptr().cast(),
            key.len() as u32,
        );
        llvm!(LLVMRemoveStringAttributeAtIndex(self.0, index, start, len));
    }

    /// Copies every attribute of `other` and of its parameters.
    pub fn copy_attributes(self, other: Value) {
        let params = (0..other.params().len()).map(Place::Param);
        for index in params.chain([Place::Function]).map(Place::index) {
            let count = llvm!(LLVMGetAttributeCountAtIndex(other.0, index));
            let mut attributes = vec![std::ptr::null_mut(); count as usize];
            llvm!(LLVMGetAttributesAtIndex(
                other.0,
                index,
                attributes.as_mut_ptr()
            ));
            for attribute in attributes {
                llvm!(LLVMAddAttributeAtIndex(self.0, index, attribute));
            }
        }
    }
}
