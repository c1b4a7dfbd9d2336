//! The alignments that the source states for its types.

use super::layout;
use super::metadata::Metadata;
use crate::passes::tune::cast_alignment::Stated;

/// `ir` is the text of a module.
pub(crate) fn stated(ir: &str) -> Stated {
    let (metadata, mut stated) = (Metadata::new(ir), Stated::default());
    for node in metadata.with_field("align") {
        let bytes = node.number("align") / 8;
        if !layout::is_alias(&node) {
            stated.structs.insert(node.text("identifier"), bytes);
        } else if bytes < layout::size(&metadata, &node) {
            stated.lowered = Some(stated.lowered.map_or(bytes, |least| least.min(bytes)));
        }
    }
    stated
}
