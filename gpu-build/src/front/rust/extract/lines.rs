//! Writes the debug info that says where each instruction comes from, with only the oldest fields.

use crate::front::reflect::metadata::{Metadata, Node};
use crate::front::rust::symbols::ENTRY_IN_SOURCE;
use crate::model::paths::HEADERS_ALIAS;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

/// Errors and findings pass over the lines of these crates, as they do over those of our headers.
const LIBRARIES: [&str; 7] = [
    "alloc",
    "compiler_builtins",
    "core",
    "gpu_abi",
    "gpu_kernel",
    "gpu_root",
    "std",
];

pub(super) struct LineTable<'a> {
    metadata: &'a Metadata<'a>,
    text: String,
    written: HashSet<usize>,
    pending: Vec<Node<'a>>,
    /// The number of each file's node, by its name as IR spells it.
    files: BTreeMap<String, usize>,
    /// The first number that no node of the original has. The unit and the one type come first.
    first_free: usize,
}

impl<'a> LineTable<'a> {
    /// The nodes that these references lead to, under the same numbers.
    pub fn of(metadata: &'a Metadata<'a>, mut references: Vec<&str>) -> String {
        references.dedup();
        let mut table = Self {
            metadata,
            text: String::new(),
            written: HashSet::new(),
            pending: references
                .iter()
                .filter_map(|it| metadata.node(it))
                .collect(),
            files: BTreeMap::new(),
            first_free: metadata.len(),
        };
        while let Some(node) = table.pending.pop() {
            if table.written.insert(node.id) {
                let body = table.body(&node);
                let _ = writeln!(table.text, "!{} = {body}", node.id);
            }
        }
        let (unit, file) = (table.first_free, table.file("kernels"));
        let (ty, version) = (unit + 1, unit + 2);
        for (name, number) in &table.files {
            let _ = writeln!(
                table.text,
                "!{number} = !DIFile(filename: \"{name}\", directory: \"\")"
            );
        }
        format!(
            "{}!{unit} = distinct !DICompileUnit(language: DW_LANG_Rust, file: !{file}, emissionKind: LineTablesOnly)\n\
             !{ty} = !DISubroutineType(types: !{{}})\n\
             !{version} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n\
             !llvm.dbg.cu = !{{!{unit}}}\n\
             !llvm.module.flags = !{{!{version}}}\n",
            table.text
        )
    }

    fn body(&mut self, node: &Node<'a>) -> String {
        let line = node.number("line");
        if node.kind == "DILocation" {
            let (column, scope) = (node.number("column"), self.reference(node, "scope"));
            let inlined = node
                .field("inlinedAt")
                .map(|_| format!(", inlinedAt: {}", self.reference(node, "inlinedAt")));
            return format!(
                "!DILocation(line: {line}, column: {column}, scope: {scope}{})",
                inlined.unwrap_or_default()
            );
        }
        let name = self.file_name(node);
        let file = self.file(&name);
        if node.kind != "DISubprogram" {
            let scope = self.reference(node, "scope");
            return format!(
                "distinct !DILexicalBlock(scope: {scope}, file: !{file}, line: {line})"
            );
        }
        let (name, unit) = (node.field("name").unwrap_or("\"\""), self.first_free);
        format!(
            "distinct !DISubprogram(name: {name}, scope: !{file}, file: !{file}, line: {line}, \
             type: !{}, spFlags: DISPFlagDefinition, unit: !{unit})",
            unit + 1
        )
    }

    fn reference(&mut self, node: &Node<'a>, key: &str) -> &'a str {
        self.pending.extend(self.metadata.follow(node, key));
        node.field(key).unwrap_or("null")
    }

    fn file_name(&self, node: &Node<'a>) -> String {
        let file = self.metadata.follow(node, "file").unwrap_or_default();
        let [folder, name] = ["directory", "filename"]
            .map(|key| file.field(key).unwrap_or_default().trim_matches('"'));
        let outer = |node: &Node<'a>| self.metadata.follow(node, "scope");
        let scopes = std::iter::successors(Some(node.clone()), outer);
        let names = Vec::from_iter(scopes.map(|scope| scope.text("name")));
        let is_generated = names
            .iter()
            .any(|it| it.starts_with(ENTRY_IN_SOURCE) || it == "__gpu");
        match names
            .last()
            .filter(|krate| is_generated || LIBRARIES.contains(&krate.as_str()))
        {
            Some(krate) => format!(
                "{HEADERS_ALIAS}{krate}/{}",
                name.rsplit("src/").next().unwrap_or(name)
            ),
            // A downloaded crate's folder has been renamed to the crate's name and version.
            None if !folder.is_empty() && !folder.starts_with('/') && !name.starts_with('/') => {
                format!("{folder}/{name}")
            }
            None => name.to_owned(),
        }
    }

    fn file(&mut self, name: &str) -> usize {
        let next = self.first_free + 3 + self.files.len();
        *self.files.entry(name.to_owned()).or_insert(next)
    }
}
