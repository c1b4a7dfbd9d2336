//! Writes the strings that `C` constraints name into their statements, for every target.
//!
//! clang has no such constraint, so the front end has made each an `i`, whose operand is the string.

use crate::llvm::Module;
use crate::passes::legalize::assembly::Operands;

pub(crate) fn strings(module: &Module<'_>) {
    for call in module.definitions().iter().flat_map(|it| it.instructions()) {
        let Some((template, constraints)) = call.assembly().zip(call.assembly_constraints()) else {
            continue;
        };
        let operands = Operands::new(call, &constraints);
        let mut text = template.clone();
        for (number, input) in (operands.outputs.len()..).zip(&operands.inputs) {
            let argument = (input.argument).filter(|it| input.code == "i" && it.ty().is_pointer());
            let Some((argument, string)) =
                argument.zip(argument.and_then(|it| it.as_string_literal()))
            else {
                continue;
            };
            text = replace_operand(&text, number, &string.replace('$', "$$"));
            let places = (0..).zip(call.arguments()).filter(|it| it.1 == argument);
            places.for_each(|(place, _)| call.set_operand(place, argument.ty().zero()));
        }
        if text != template {
            call.set_assembly(&text);
        }
    }
}

/// `$1` is not the start of `$12`, and `$$1` is no operand.
fn replace_operand(template: &str, number: usize, string: &str) -> String {
    let replace = |piece: &str| {
        let mut parts = piece.split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            match part[..part.len() - rest.len()].parse() == Ok(number) {
                true => text + string + rest,
                false => text + "$" + part,
            }
        })
    };
    Vec::from_iter(template.split("$$").map(replace)).join("$$")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_whole_number_is_replaced() {
        let text = super::replace_operand("add$1.f32 $12, $$1, $1$1", 1, ".rn");
        assert_eq!(text, "add.rn.f32 $12, $$1, .rn.rn");
    }
}
