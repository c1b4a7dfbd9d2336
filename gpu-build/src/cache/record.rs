//! A compiled unit in the form that the cache keeps.
//!
//! Build scripts run unoptimised, so the form leaves a cached build little to do: images are
//! already compressed and named, and an interface that several targets share is parsed once.

use crate::model::interface::Interface;
use crate::model::spec::ModuleSpec;
use crate::model::unit::{Compiled, Format, Stage};
use crate::support::digest::Digest;
use crate::support::files;
use crate::support::memo::Memo;
use gpu_descriptor::{Blob, Entry};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Smaller images are embedded as they are.
const COMPRESS_FROM: usize = 16 << 10;

/// What the rest of the build needs to know of a unit.
pub(crate) struct Record {
    pub interface: Arc<Interface>,
    pub images: Vec<RecordedImage>,
    pub assembly: Option<Blob>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RecordedImage {
    pub format: Format,
    pub blob: Blob,
    /// For PTX, a digest of all that follows the name of its architecture.
    pub ptx_body: Option<String>,
    /// By kernel symbol.
    pub entries: BTreeMap<String, Entry>,
}

/// The bulk of a unit, which goes straight to files.
pub(crate) struct Attachments<'a> {
    /// The contents of each [`Blob`], by its file name.
    pub files: Vec<(String, &'a [u8])>,
    pub dumps: Vec<DumpText<'a>>,
}

pub(crate) struct DumpText<'a> {
    pub stage: Stage,
    pub extension: String,
    pub text: &'a [u8],
}

/// The first section. The interface, the images, the assembly and the dumps follow it.
#[derive(Serialize, Deserialize)]
struct Header {
    images: Vec<RecordedImage>,
    assembly: Option<Blob>,
    dumps: Vec<(Stage, String)>,
    warnings: Vec<String>,
    /// [`ModuleSpec::lines`], if a warning points into gpu.toml.
    lines: Option<Vec<u32>>,
}

pub(crate) fn encode(module: &ModuleSpec, compiled: Compiled) -> serde_json::Result<Vec<u8>> {
    let mut sections = vec![Vec::new(), serde_json::to_vec(&compiled.interface)?];
    let mut attach = |bytes: Vec<u8>, extension: &str, compressible: bool| {
        let packed = (compressible && bytes.len() >= COMPRESS_FROM)
            .then(|| lz4_flex::block::compress(&bytes));
        let packed = packed.filter(|packed| packed.len() < bytes.len());
        let (unpacked_size, suffix) = if packed.is_some() {
            (Some(bytes.len() as u64), ".lz4")
        } else {
            (None, "")
        };
        let bytes = packed.unwrap_or(bytes);
        let file = format!(
            "{}-{}.{extension}{suffix}",
            files::plain_name(&module.name),
            Digest::of(&bytes).short()
        );
        sections.push(bytes);
        Blob {
            file,
            unpacked_size,
        }
    };
    let images = compiled.images.into_iter().map(|image| {
        let body = (image.format == Format::Ptx).then(|| ptx_body(&image.bytes));
        let ptx_body = body.flatten().map(|it| Digest::of(it).to_string());
        let blob = match image.format {
            Format::Ptx => attach(image.bytes, "ptx", true),
            Format::Cubin => attach(image.bytes, "cubin", true),
            Format::CodeObject => attach(image.bytes, "hsaco", true),
            Format::Object { .. } => attach(image.bytes, "o", false),
        };
        RecordedImage {
            format: image.format,
            blob,
            ptx_body,
            entries: image.entries,
        }
    });
    let header = Header {
        images: images.collect(),
        assembly: compiled
            .assembly
            .map(|text| attach(text.into_bytes(), "s", true)),
        dumps: compiled
            .dumps
            .iter()
            .map(|dump| (dump.stage, dump.extension.clone()))
            .collect(),
        lines: compiled
            .warnings
            .iter()
            .any(|text| text.contains(".toml:"))
            .then(|| module.lines()),
        warnings: compiled.warnings,
    };
    sections[0] = serde_json::to_vec(&header)?;
    sections.extend(
        compiled
            .dumps
            .into_iter()
            .map(|dump| dump.text.into_bytes()),
    );

    let mut bytes = Vec::new();
    for section in sections {
        bytes.extend_from_slice(&(section.len() as u64).to_le_bytes());
        bytes.extend_from_slice(&section);
    }
    Ok(bytes)
}

fn ptx_body(ptx: &[u8]) -> Option<&str> {
    let (_, rest) = str::from_utf8(ptx).ok()?.split_once("\n.target ")?;
    Some(rest.trim_start_matches(|it: char| it == '_' || it.is_ascii_alphanumeric()))
}

#[derive(Default)]
pub(crate) struct Decoder {
    interfaces: Memo<Digest, Option<Arc<Interface>>>,
}

impl Decoder {
    /// `None` if the bytes are no record, or if its warnings point at lines that have moved.
    pub fn decode<'a>(
        &self,
        module: &ModuleSpec,
        mut bytes: &'a [u8],
    ) -> Option<(Record, Attachments<'a>)> {
        let mut section = || {
            let (len, rest) = bytes.split_first_chunk()?;
            let (section, rest) =
                rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
            bytes = rest;
            Some(section)
        };
        let Header {
            images,
            assembly,
            dumps,
            warnings,
            lines,
        } = serde_json::from_slice(section()?).ok()?;
        if lines.is_some_and(|lines| lines != module.lines()) {
            return None;
        }
        let json = section()?;
        let interface = self.interfaces.get(Digest::of(json), || {
            serde_json::from_slice(json).ok().map(Arc::new)
        })?;
        let blobs = images.iter().map(|image| &image.blob).chain(&assembly);
        let files = blobs
            .map(|blob| Some((blob.file.clone(), section()?)))
            .collect::<Option<_>>()?;
        let dumps = dumps.into_iter().map(|(stage, extension)| {
            Some(DumpText {
                stage,
                extension,
                text: section()?,
            })
        });
        let attachments = Attachments {
            files,
            dumps: dumps.collect::<Option<_>>()?,
        };
        Some((
            Record {
                interface,
                images,
                assembly,
                warnings,
            },
            attachments,
        ))
    }
}
