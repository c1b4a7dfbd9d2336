//! Reads debug-info nodes from IR text.
//!
//! LLVM's C API gives these nodes only as operand lists, whose order changes between releases.
//! The text names each field, and is the same in all of them.

use std::cell::RefCell;
use std::collections::HashMap;

/// The debug info of one module. Nodes are parsed when asked for.
pub(crate) struct Metadata<'a> {
    nodes: Vec<&'a str>,
    /// The `!dbg` attachment of each function and variable, by symbol.
    attachments: HashMap<String, &'a str>,
    /// The alignments of the structs that have been worked out, by [`Node::id`].
    pub alignments: RefCell<HashMap<usize, u64>>,
}

/// A node such as `!DIBasicType(name: "int", size: 32)`, or a list such as `!{!1, null}`.
#[derive(Clone, Default)]
pub(crate) struct Node<'a> {
    /// `DIBasicType`, or empty for a list.
    pub kind: &'a str,
    /// The number by which other nodes refer to it.
    pub id: usize,
    fields: Vec<&'a str>,
}

impl<'a> Metadata<'a> {
    pub fn new(ir: &'a str) -> Self {
        let mut metadata = Self {
            nodes: Vec::new(),
            attachments: HashMap::new(),
            alignments: RefCell::default(),
        };
        for line in ir.split('\n') {
            match line.as_bytes().first() {
                Some(b'!') => metadata.add_node(line),
                Some(b'@' | b'd') => metadata.add_attachment(line),
                _ => None,
            };
        }
        metadata
    }

    fn add_node(&mut self, line: &'a str) -> Option<()> {
        let (number, body) = line[1..].split_once(' ')?;
        let number: usize = number.parse().ok()?;
        if self.nodes.len() <= number {
            self.nodes.resize(number + 1, "");
        }
        self.nodes[number] = body.strip_prefix("= ")?;
        Some(())
    }

    fn add_attachment(&mut self, line: &'a str) -> Option<()> {
        let reference = line.rsplit_once("!dbg ")?.1.split([' ', ',']).next()?;
        let rest = line.split_once('@')?.1;
        let symbol = match rest.strip_prefix('"') {
            Some(quoted) => unescape(quoted.split('"').next()?),
            None => rest.split([' ', '(']).next()?.to_owned(),
        };
        self.attachments.insert(symbol, reference);
        Some(())
    }

    /// One more than the highest number of a node.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The node that describes a function or a variable.
    pub fn describing(&self, symbol: &str) -> Option<Node<'a>> {
        self.node(self.attachments.get(symbol)?)
    }

    /// Follows a reference such as `!12`. `None` for `null`.
    pub fn node(&self, reference: &str) -> Option<Node<'a>> {
        let id = reference.strip_prefix('!')?.parse::<usize>().ok()?;
        let text = self.nodes.get(id)?;
        let text = text
            .trim_end()
            .trim_start_matches("distinct ")
            .strip_prefix('!')?;
        let (kind, rest) = text.split_once(['(', '{'])?;
        Some(Node {
            kind,
            id,
            fields: split_fields(rest.strip_suffix([')', '}'])?),
        })
    }

    /// The nodes that have this field, which is not their first.
    pub fn with_field(&self, key: &str) -> Vec<Node<'a>> {
        let pattern = format!(", {key}: ");
        let ids = (0..self.nodes.len()).filter(|id| self.nodes[*id].contains(&pattern));
        let nodes = ids.filter_map(|id| self.node(&format!("!{id}")));
        nodes.filter(|node| node.field(key).is_some()).collect()
    }

    /// Follows a field that refers to a node.
    pub fn follow(&self, node: &Node<'_>, key: &str) -> Option<Node<'a>> {
        self.node(node.field(key)?)
    }

    /// The references in the list that a field refers to.
    pub fn references(&self, node: &Node<'_>, key: &str) -> Vec<&'a str> {
        self.follow(node, key).unwrap_or_default().fields
    }

    /// The nodes in the list that a field refers to.
    pub fn list(&self, node: &Node<'_>, key: &str) -> Vec<Node<'a>> {
        self.references(node, key)
            .into_iter()
            .filter_map(|item| self.node(item))
            .collect()
    }
}

impl<'a> Node<'a> {
    pub fn field(&self, key: &str) -> Option<&'a str> {
        self.fields
            .iter()
            .find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))
    }

    /// A string field. Empty if it is missing.
    pub fn text(&self, key: &str) -> String {
        unescape(self.field(key).unwrap_or_default().trim_matches('"'))
    }

    /// A numeric field. LLVM leaves out those that are 0.
    pub fn number(&self, key: &str) -> u64 {
        self.field(key)
            .and_then(|text| text.parse().ok())
            .unwrap_or(0)
    }

    /// Such as `pointer_type`.
    pub fn tag(&self) -> &'a str {
        self.field("tag")
            .unwrap_or_default()
            .trim_start_matches("DW_TAG_")
    }

    /// Whether `DIFlag<flag>` is set.
    pub fn has_flag(&self, flag: &str) -> bool {
        let flags = self.field("flags").unwrap_or_default();
        flags
            .split(" | ")
            .any(|set| set.strip_prefix("DIFlag") == Some(flag))
    }
}

/// Splits at the commas that are outside strings and brackets.
fn split_fields(text: &str) -> Vec<&str> {
    let (mut fields, mut start, mut depth, mut quoted) = (Vec::new(), 0, 0, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth -= 1,
            b',' if depth == 0 => {
                fields.push(text[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    fields.extend(Some(text[start..].trim()).filter(|last| !last.is_empty()));
    fields
}

/// LLVM writes a backslash as two, and any other unusual byte as `\XX`.
fn unescape(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escaped
            .get(..2)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = escaped
            .get(if code.is_some() { 2 } else { 1 }..)
            .unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_survive_commas_brackets_and_escapes() {
        let metadata = Metadata::new(concat!(
            "define void @\"gr\\C3\\B6\"(i32 %0) #0 !dbg !7 {\n",
            "!7 = distinct !DISubprogram(name: \"f<(a), \\22b\\\\>\", expr: !DIExpression(x, 1), ",
            "line: 3, flags: DIFlagA | DIFlagB, list: !8)\n",
            "!8 = !{null, !7}\n",
        ));
        let node = metadata.describing("grö").unwrap();
        assert_eq!(node.text("name"), "f<(a), \"b\\>");
        assert_eq!(node.number("line"), 3);
        assert!(node.has_flag("B") && !node.has_flag("C"));
        assert_eq!(metadata.references(&node, "list"), ["null", "!7"]);
    }
}
