//! Compares our tables with the vendors' headers and libraries.
//!
//! These tests are ignored unless asked for, and fail if what they need is not installed. They look
//! under `CUDA_PATH` and `ROCM_PATH`, then in the usual places.

use super::api::{Api, GraphApi};
use super::modes::{CooperativeApi, ExtendedApi, OccupancyApi};
use super::{api, cuda, hip, modes, tensor_map, texture};
use crate::model::error::ErrorKind;
use crate::model::kind::DeviceKind;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use syn::{Expr, FnArg, ForeignItem, Item, ReturnType, Type};

/// How a value travels in a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Abi {
    /// An integer of this size.
    Integer(usize),
    /// A pointer to something of this size, or 0 if the size is not known.
    Pointer(usize),
}

pub(super) struct Declaration {
    pub names: &'static [&'static str],
    pub params: Vec<Abi>,
    pub result: Abi,
}

pub(super) trait HasAbi {
    const ABI: Abi;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl HasAbi for $ty {
            const ABI: Abi = Abi::Integer(size_of::<$ty>());
        }
    )*};
}
integers!(u8, u16, i32, u32, u64, usize);

impl HasAbi for super::Handle {
    const ABI: Abi = Abi::Pointer(0);
}

impl<T> HasAbi for *mut T {
    const ABI: Abi = Abi::Pointer(size_of::<T>());
}

impl<T> HasAbi for *const T {
    const ABI: Abi = Abi::Pointer(size_of::<T>());
}

/// What bindgen makes of a header.
#[derive(Default)]
struct Header {
    /// Without white space.
    text: String,
    functions: HashMap<String, syn::Signature>,
    aliases: HashMap<String, Type>,
    constants: HashMap<String, i64>,
}

impl Header {
    fn read(variable: &str, usual_root: &str, file: &str, names: &str) -> Self {
        let roots = std::env::var_os(variable).map(PathBuf::from).into_iter();
        let folder = (roots.chain([usual_root.into(), "/usr".into()]))
            .flat_map(|root| ["include", "targets/x86_64-linux/include"].map(|it| root.join(it)))
            .find(|folder| folder.join(file).exists())
            .unwrap_or_else(|| panic!("{file} was not found; set {variable}"));
        let text = bindgen::builder()
            .header(folder.join(file).to_string_lossy())
            .clang_args(["-D__HIP_PLATFORM_AMD__", "-I", &folder.to_string_lossy()])
            .allowlist_item(names)
            .prepend_enum_name(false)
            .generate_comments(false)
            .formatter(bindgen::Formatter::None)
            .generate()
            .unwrap()
            .to_string();
        let mut header = Self {
            text: text.split_whitespace().collect(),
            ..Self::default()
        };
        for item in syn::parse_file(&text).unwrap().items {
            header.add(item);
        }
        header
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::ForeignMod(block) => {
                for item in block.items {
                    if let ForeignItem::Fn(it) = item {
                        self.functions.insert(it.sig.ident.to_string(), it.sig);
                    }
                }
            }
            Item::Type(alias) => _ = self.aliases.insert(alias.ident.to_string(), *alias.ty),
            Item::Const(constant) => {
                if let Expr::Lit(literal) = *constant.expr
                    && let syn::Lit::Int(value) = literal.lit
                    && let Ok(value) = value.base10_parse()
                {
                    self.constants.insert(constant.ident.to_string(), value);
                }
            }
            _ => {}
        }
    }

    /// A number in bindgen's layout assertions, which end in `- 8usize`.
    fn layout(&self, title: &str) -> Option<usize> {
        let (_, rest) = self.text.split_once(&format!("{title}\"]"))?;
        rest.split_once("usize")?.0.rsplit_once('-')?.1.parse().ok()
    }

    fn abi(&self, ty: &Type) -> Abi {
        let name = match ty {
            Type::Ptr(pointer) => {
                return Abi::Pointer(match self.abi(&pointer.elem) {
                    Abi::Integer(size) => size,
                    Abi::Pointer(_) => 8,
                });
            }
            Type::Path(path) => path.path.segments.last().unwrap().ident.to_string(),
            _ => panic!("an unexpected type"),
        };
        Abi::Integer(match &*name {
            "c_char" | "c_uchar" => 1,
            "c_ushort" => 2,
            "c_int" | "c_uint" | "u32" | "f32" => 4,
            "usize" | "u64" | "c_ulonglong" => 8,
            _ if self.aliases.contains_key(&name) => return self.abi(&self.aliases[&name]),
            // bindgen writes a typedef of an enum as `pub use self::Enum as Name`.
            _ if self.text.contains(&format!("_enumas{name};")) => 4,
            _ => 0,
        })
    }

    fn check_functions(&self, declarations: Vec<Declaration>, column: usize) {
        for ours in declarations {
            let name = ours.names[column];
            // CUDA 13 renames some functions, and keeps exporting the old names.
            let theirs = (self.functions.get(name))
                .or_else(|| {
                    self.functions
                        .get(&format!("{name}_v2"))
                        .filter(|_| name == "cuEventElapsedTime")
                })
                .unwrap_or_else(|| panic!("the header has no {name}"));
            assert_eq!(ours.params.len(), theirs.inputs.len(), "{name}");
            for (ours, theirs) in ours.params.into_iter().zip(&theirs.inputs) {
                let FnArg::Typed(theirs) = theirs else {
                    unreachable!()
                };
                let theirs = self.abi(&theirs.ty);
                assert!(agree(ours, theirs), "{name}: {ours:?} for {theirs:?}");
            }
            let ReturnType::Type(_, result) = &theirs.output else {
                panic!("{name} returns nothing")
            };
            assert_eq!(ours.result, self.abi(result), "{name}");
        }
    }

    fn check_constants(&self, constants: &[(i64, &[&str])], column: usize) {
        for (value, names) in constants {
            assert_eq!(
                self.constants.get(names[column]),
                Some(value),
                "{}",
                names[column]
            );
        }
    }
}

/// We hold addresses as `u64`, and `void*` takes a pointer to anything. A struct's size is checked apart.
fn agree(ours: Abi, theirs: Abi) -> bool {
    ours == theirs
        || matches!(
            (ours, theirs),
            (Abi::Integer(8) | Abi::Pointer(1 | 16..), Abi::Pointer(0))
        )
}

#[test]
#[ignore = "needs cuda.h"]
fn cuda_tables_match_the_header() {
    let header = Header::read("CUDA_PATH", "/usr/local/cuda", "cuda.h", "(cu|CU).*");
    for table in [
        Api::declarations(),
        GraphApi::declarations(),
        OccupancyApi::declarations(),
        CooperativeApi::declarations(),
        ExtendedApi::declarations(),
        tensor_map::TensorMapApi::declarations(),
        texture::TextureApi::declarations(),
        super::heap::HeapApi::declarations(),
        cuda::Cuda::declarations(),
    ] {
        header.check_functions(table, 0);
    }
    header.check_constants(api::CONSTANTS, 0);
    header.check_constants(cuda::CONSTANTS, 0);
    header.check_constants(super::heap::CONSTANTS, 0);
    header.check_constants(modes::CONSTANTS, 0);
    header.check_constants(tensor_map::CONSTANTS, 0);
    header.check_constants(texture::CONSTANTS, 0);
    for (name, size) in [
        ("SizeofCUlaunchConfig_st", size_of::<modes::Config>()),
        ("SizeofCUlaunchAttribute_st", size_of::<modes::Attribute>()),
        (
            "SizeofCUDA_ARRAY3D_DESCRIPTOR_st",
            size_of::<texture::ArrayDescription>(),
        ),
        (
            "SizeofCUDA_RESOURCE_DESC_st",
            size_of::<texture::Resource>(),
        ),
        ("SizeofCUDA_TEXTURE_DESC_st", size_of::<texture::Sampling>()),
        ("SizeofCUDA_MEMCPY3D_st", size_of::<texture::BoxCopy>()),
    ] {
        assert_eq!(header.layout(name), Some(size), "{name}");
    }
}

#[test]
#[ignore = "needs HIP's headers"]
fn hip_tables_match_the_header() {
    let header = Header::read(
        "ROCM_PATH",
        "/opt/rocm",
        "hip/hip_runtime_api.h",
        "(hip|HIP).*",
    );
    header.check_functions(Api::declarations(), 1);
    header.check_functions(hip::HipApi::declarations(), 0);
    header.check_constants(api::CONSTANTS, 1);
    header.check_constants(hip::CONSTANTS, 0);

    let is_new = header.constants["HIP_VERSION_MAJOR"] >= 6;
    for mut table in [
        GraphApi::declarations(),
        OccupancyApi::declarations(),
        CooperativeApi::declarations(),
    ] {
        // ROCm 5 lacks some, and we do without them there.
        table.retain(|it| is_new || header.functions.contains_key(it.names[1]));
        header.check_functions(table, 1);
    }

    let (layout, name) = match is_new {
        true => (&hip::PROPERTIES_LAYOUTS[0], "hipDeviceProp_tR0600"),
        false => (&hip::PROPERTIES_LAYOUTS[1], "hipDeviceProp_t"),
    };
    assert!(header.functions.contains_key(layout.function));
    assert_eq!(header.layout(&format!("Sizeof{name}")), Some(layout.size));
    assert_eq!(
        header.layout(&format!("{name}::gcnArchName")),
        Some(layout.architecture)
    );
}

#[test]
#[ignore = "needs libamdhip64"]
fn the_real_hip_library_has_our_functions_and_answers() {
    match super::discover(DeviceKind::Hip) {
        Ok(gpus) => assert!(Path::new("/dev/kfd").exists() && gpus.iter().all(Result::is_ok)),
        Err(error) => {
            println!("{error}");
            assert!(error.to_string().contains("reports no device"), "{error}");
            assert!(matches!(
                error.kind(),
                ErrorKind::NoDevice | ErrorKind::Driver
            ));
        }
    }
}
