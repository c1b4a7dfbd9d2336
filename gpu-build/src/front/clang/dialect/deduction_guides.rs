//! A deduction guide has no code, so an execution space means nothing on it.
//!
//! clang 22 refuses a single one, and the real CCCL has such guides. Their shape is unmistakable, so
//! they are mended before the rounds begin, which for those headers take seconds each.

use super::syntax::Syntax;
use crate::front::clang::repair::source::Edit;
use crate::front::clang::repair::tokens::is_identifier;

pub(in crate::front::clang) fn drop_spaces(text: &str) -> Vec<Edit> {
    let in_statement = |(arrow, _): (usize, &str)| {
        // Most arrows are in expressions, and splitting the whole text would be slow.
        text[..arrow].trim_end().ends_with(')').then_some(())?;
        let start = text[..arrow]
            .rfind([';', '{', '}'])
            .map_or(0, |end| end + 1);
        let end = arrow + text[arrow..].find([';', '{', '<'])?;
        let syntax = Syntax::new(&text[start..=end]);
        let arrow = syntax.token_at(arrow - start);
        let name = syntax.enclosing(arrow.checked_sub(1)?)?.checked_sub(1)?;
        // Any other function has a result type before its name.
        let is_guide = is_identifier(syntax.at(name))
            && syntax.reads(arrow, &["->", syntax.at(name), "<"])
            && syntax.word_in(&(0..name), "auto").is_none();
        let [host, device] = ["host", "device"].map(|space| syntax.attributes(&(0..name), space));
        let edits =
            (is_guide && host.len() + device.len() == 1).then(|| [host, device].concat())?;
        let (range, nothing) = syntax.replace(edits[0].clone(), "");
        Some((start + range.start..start + range.end, nothing))
    };
    text.match_indices("->").filter_map(in_statement).collect()
}
