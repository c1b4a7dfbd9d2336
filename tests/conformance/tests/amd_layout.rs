//! With no AMD card at hand, checks that each code object expects the bytes that its stub sends.

use gpu_abi::amdgcn::Borrower;
use gpu_descriptor::{Blob, Code, Descriptor, Entry};
use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader};
use rmpv::Value;
use std::path::Path;

const DESCRIPTOR: &str = env!("GPU_KERNELS_DESCRIPTOR");

fn read(blob: &Blob) -> Vec<u8> {
    let bytes = std::fs::read(Path::new(DESCRIPTOR).with_file_name(&blob.file)).unwrap();
    blob.unpacked_size.map_or(bytes.clone(), |size| {
        lz4_flex::block::decompress(&bytes, size as usize).unwrap()
    })
}

/// The note from which HIP learns each kernel's arguments.
fn metadata(code_object: &[u8]) -> Value {
    let segments = FileHeader64::parse(code_object)
        .unwrap()
        .program_headers(LittleEndian, code_object)
        .unwrap();
    let notes = segments
        .iter()
        .filter_map(|segment| segment.notes(LittleEndian, code_object).unwrap());
    let mut notes = notes.flatten().map(Result::unwrap);
    let note = notes.find(|note| note.name() == b"AMDGPU").unwrap();
    rmpv::decode::read_value(&mut note.desc()).unwrap()
}

#[test]
fn code_objects_agree_with_the_stubs() {
    let descriptor: Descriptor =
        serde_json::from_slice(&std::fs::read(DESCRIPTOR).unwrap()).unwrap();
    let mut checked = 0;
    for module in &descriptor.modules {
        for image in &module.images {
            let Code::CodeObject(blob) = &image.code else {
                continue;
            };
            let mut code_object = read(blob);
            Borrower::named(&image.target).inspect(|it| it.relabel(&mut code_object));
            let metadata = metadata(&code_object);
            assert!(
                metadata["amdhsa.target"]
                    .as_str()
                    .unwrap()
                    .ends_with(&image.target)
            );
            for (kernel, entry) in module.kernels.iter().zip(&image.entries) {
                let place = format!("{} on {}", kernel.name, image.target);
                let listed = metadata["amdhsa.kernels"].as_array().into_iter().flatten();
                let listed = listed
                    .into_iter()
                    .find(|listed| listed[".name"].as_str() == Some(&kernel.symbol));
                let Entry::Present(resources) = entry else {
                    assert!(listed.is_none(), "{place}");
                    continue;
                };
                let listed = listed.expect(&place);

                let params = kernel.params.iter().map(|param| (param.size, param.align));
                let mut end = 0u64;
                let mut sent = Vec::new();
                let hidden = std::iter::repeat_n((8, 8), 2 * usize::from(resources.uses_channel));
                for (size, align) in params.chain(hidden) {
                    sent.push((end.next_multiple_of(align), size));
                    end = end.next_multiple_of(align) + size;
                }
                let arguments = listed[".args"].as_array().into_iter().flatten();
                let explicit = arguments.filter(|argument| {
                    !argument[".value_kind"]
                        .as_str()
                        .unwrap()
                        .starts_with("hidden")
                });
                let extent = |argument: &Value| {
                    (
                        argument[".offset"].as_u64().unwrap(),
                        argument[".size"].as_u64().unwrap(),
                    )
                };
                let taken: Vec<_> = explicit.map(extent).collect();
                // A kernel that only prints leaves out the launch's number.
                let prints_only = resources.uses_channel && taken == sent[..sent.len() - 1];
                assert!(
                    taken == sent || prints_only,
                    "{place}: {taken:?} for {sent:?}"
                );

                let number = |key: &str| listed[key].as_u64().unwrap() as u32;
                assert_eq!(
                    number(".group_segment_fixed_size"),
                    resources.static_shared_bytes,
                    "{place}"
                );
                assert_eq!(
                    number(".max_flat_workgroup_size"),
                    resources.max_block_threads.unwrap_or(1024),
                    "{place}"
                );
                checked += 1;
            }
        }
    }
    assert!(
        checked > 0,
        "no AMD target was built: is GPU_BUILD_TARGETS set?"
    );
}
