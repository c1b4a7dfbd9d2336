//! A `#pragma unroll` that can have no effect.

use super::{Module, Rewrite};

pub(super) fn drop_stray_pragmas(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    let is_unroll = |place: usize| syntax.at(place).starts_with("#pragma unroll");
    for pragma in syntax.all().filter(|place| is_unroll(*place)) {
        let mut following = (pragma + 1..).map(|place| syntax.at(place));
        let statement = following.find(|token| !token.starts_with('#'));
        let reason = if !matches!(statement, Some("for" | "while" | "do" | "[")) {
            "no loop follows it"
        } else if is_unroll(pragma + 1) {
            "the next one replaces it"
        } else if module.error_at(pragma).is_some() && syntax.at(pragma).contains('-') {
            "its count is negative"
        } else {
            continue;
        };
        rewrite.edits.push(syntax.replace_token(pragma, ""));
        let message = format!("this `#pragma unroll` has no effect, since {reason}");
        rewrite.warnings.push(module.warning(pragma, &message));
    }
}
