//! The part of libclang's C API that we use, from a library opened at run time.

use crate::support::library;
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Any of libclang's opaque pointers.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Handle(pub *mut c_void);

// SAFETY: libclang's objects belong to no thread, and each is used by one thread at a time.
unsafe impl Send for Handle {}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CXString(*const c_void, c_uint);

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CXSourceLocation([*const c_void; 2], c_uint);

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CXSourceRange([*const c_void; 2], c_uint, c_uint);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(super) struct CXCursor {
    pub kind: c_int,
    extra: c_int,
    data: [*const c_void; 3],
}

pub(super) type Visitor = extern "C" fn(CXCursor, CXCursor, *mut c_void) -> c_int;

macro_rules! table {
    ($($name:ident($($arg:ty),*) $(-> $ret:ty)?;)*) => {
        #[allow(non_snake_case)]
        #[repr(C)]
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($arg),*) $(-> $ret)?,)*
        }

        impl Api {
            fn resolve(library: &'static Library) -> Result<Self, libloading::Error> {
                let addresses = library::addresses(library, [$(stringify!($name),)*])?;
                // SAFETY: the fields are in this order, libclang never changes a signature, and the
                // library stays loaded.
                Ok(unsafe { std::mem::transmute::<[*const (); _], Self>(addresses) })
            }
        }
    };
}

table! {
    clang_createIndex(c_int, c_int) -> Handle;
    clang_disposeIndex(Handle);
    clang_parseTranslationUnit2FullArgv(
        Handle, *const c_char, *const *const c_char, c_int, *mut c_void, c_uint, c_uint, *mut Handle
    ) -> c_int;
    clang_disposeTranslationUnit(Handle);
    clang_getCString(CXString) -> *const c_char;
    clang_disposeString(CXString);

    clang_getFile(Handle, *const c_char) -> Handle;
    clang_File_isEqual(Handle, Handle) -> c_int;
    clang_getFileLocation(CXSourceLocation, *mut Handle, *mut c_uint, *mut c_uint, *mut c_uint);
    clang_getLocationForOffset(Handle, Handle, c_uint) -> CXSourceLocation;
    clang_getRangeStart(CXSourceRange) -> CXSourceLocation;
    clang_getRangeEnd(CXSourceRange) -> CXSourceLocation;

    clang_getDiagnosticSetFromTU(Handle) -> Handle;
    clang_getChildDiagnostics(Handle) -> Handle;
    clang_getNumDiagnosticsInSet(Handle) -> c_uint;
    clang_getDiagnosticInSet(Handle, c_uint) -> Handle;
    clang_getDiagnosticSeverity(Handle) -> c_int;
    clang_getDiagnosticSpelling(Handle) -> CXString;
    clang_getDiagnosticLocation(Handle) -> CXSourceLocation;
    clang_getDiagnosticNumRanges(Handle) -> c_uint;
    clang_getDiagnosticRange(Handle, c_uint) -> CXSourceRange;
    clang_getDiagnosticNumFixIts(Handle) -> c_uint;
    clang_getDiagnosticFixIt(Handle, c_uint, *mut CXSourceRange) -> CXString;

    clang_getTranslationUnitCursor(Handle) -> CXCursor;
    clang_getCursor(Handle, CXSourceLocation) -> CXCursor;
    clang_visitChildren(CXCursor, Visitor, *mut c_void) -> c_uint;
    clang_equalCursors(CXCursor, CXCursor) -> c_uint;
    clang_isInvalid(c_int) -> c_uint;
    clang_isDeclaration(c_int) -> c_uint;
    clang_getCursorSpelling(CXCursor) -> CXString;
    clang_getCursorUSR(CXCursor) -> CXString;
    clang_getCursorLocation(CXCursor) -> CXSourceLocation;
    clang_getCursorExtent(CXCursor) -> CXSourceRange;
    clang_getCursorReferenced(CXCursor) -> CXCursor;
    clang_getNumOverloadedDecls(CXCursor) -> c_uint;
    clang_getCursorSemanticParent(CXCursor) -> CXCursor;
    clang_getSpecializedCursorTemplate(CXCursor) -> CXCursor;
}

/// Libraries are never closed.
pub(super) fn open(path: &Path) -> Result<&'static Api, String> {
    static OPEN: Mutex<Vec<(PathBuf, &'static Api)>> = Mutex::new(Vec::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, api)) = open.iter().find(|(known, _)| known == path) {
        return Ok(api);
    }
    let describe = |error: libloading::Error| {
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        let cause = cause.unwrap_or_else(|| error.to_string());
        format!("{} cannot be used: {cause}", path.display())
    };
    // SAFETY: the library belongs to the chosen clang; loading it is as safe as running that.
    let library = unsafe { Library::new(path) }.map_err(describe)?;
    let api = Api::resolve(Box::leak(Box::new(library))).map_err(describe)?;
    let api = &*Box::leak(Box::new(api));
    // The first index registers LLVM's targets, which two threads must not do at once.
    libclang!(
        api,
        clang_disposeIndex(libclang!(api, clang_createIndex(0, 0)))
    );
    open.push((path.to_owned(), api));
    Ok(api)
}

/// Calls a function of the table.
macro_rules! libclang {
    ($api:expr, $name:ident($($arg:expr),* $(,)?)) => {{
        let function = $api.$name;
        #[allow(unused_unsafe, reason = "calls nest")]
        // SAFETY: every handle is of the kind that the function takes, and borrows the syntax tree
        // that it came from. Pointers are valid for the call.
        unsafe { function($($arg),*) }
    }};
}
pub(super) use libclang;

impl Api {
    /// Copies and frees a string that libclang handed over.
    pub fn take(&self, string: CXString) -> String {
        let start = libclang!(self, clang_getCString(string));
        // SAFETY: libclang's strings end in a NUL, and this one is not yet freed.
        let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy());
        let text = text.unwrap_or_default().into_owned();
        libclang!(self, clang_disposeString(string));
        text
    }
}
