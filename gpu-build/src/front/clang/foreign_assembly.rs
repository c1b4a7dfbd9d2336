//! Gets another vendor's inline assembly past clang.

use crate::passes::legalize::assembly::{Dialect, HIDDEN};

/// In preprocessed text, replaces each `asm` statement with operands that is not the target's own.
/// PTX, which is translated later, and an empty statement only get constraints that the target knows.
/// Lines keep their numbers.
pub(super) fn hide(text: &str, own: Option<Dialect>) -> String {
    let mut output =
        format!("extern \"C\" __attribute__((host, device)) void {HIDDEN}(const char*);\n");
    let mut rest = text;
    while !rest.is_empty() {
        let mut len = token_len(rest);
        let is_keyword = matches!(&rest[..len], "asm" | "__asm" | "__asm__");
        let found = is_keyword.then(|| statement(&rest[len..])).flatten();
        let dialect = found.map(|(template, tail)| {
            len += tail;
            Dialect::of(&template)
        });
        match (dialect, dialect.and_then(|it| it.obstacle_beside(own))) {
            (Some(Dialect::Ptx), Some(_)) => output += &with_known_constraints(&rest[..len], None),
            (_, Some(what)) => {
                output += &format!("{HIDDEN}(\"{what}\")");
                for line in rest[..len].split('\n').skip(1) {
                    output += "\n";
                    output += if line.starts_with("# ") { line } else { "" };
                }
            }
            (Some(Dialect::Empty), _) => output += &with_known_constraints(&rest[..len], own),
            _ => output += &rest[..len],
        }
        rest = &rest[len..];
    }
    output
}

/// Every target knows `r`. Later passes go by each operand's type.
fn with_known_constraints(mut statement: &str, own: Option<Dialect>) -> String {
    const CLOBBERS: usize = 3;
    let (mut output, mut depth, mut section) = (String::new(), 0, 0);
    while !statement.is_empty() {
        let (token, rest) = statement.split_at(token_len(statement));
        statement = rest;
        match token {
            "(" => depth += 1,
            ")" => depth -= 1,
            ":" if depth == 1 => section += 1,
            _ => {}
        }
        let is_constraint = depth == 1 && section > 0 && token.starts_with('"');
        if !is_constraint || token.contains('[') || token == "\"memory\"" {
            output += token;
        } else if section == CLOBBERS {
            output += "\"cc\"";
        } else {
            let classes = if own == Some(Dialect::Amdgcn) {
                "vsa"
            } else {
                ""
            };
            let is_known =
                |c: char| !c.is_ascii_alphabetic() || "min".contains(c) || classes.contains(c);
            // A register by its name, as in `"={v1}"`, is a register too.
            let (before, name) = token.split_once('{').unwrap_or((token, ""));
            output.extend(before.chars().map(|c| match c {
                // A string, for `passes/ptx/splice.rs`.
                'C' => 'i',
                _ if is_known(c) => c,
                _ => 'r',
            }));
            output += if name.is_empty() { "" } else { "r\"" };
        }
    }
    output
}

/// Reads what follows the keyword: gives the template, and the length up to the closing bracket.
/// `None` unless it has operands, which a label on a declaration never does.
fn statement(text: &str) -> Option<(String, usize)> {
    let (mut template, mut has_operands, mut depth, mut end) = (String::new(), false, 0, 0);
    while end < text.len() {
        let token = &text[end..end + token_len(&text[end..])];
        end += token.len();
        match token {
            "(" => depth += 1,
            ")" if depth == 1 => return has_operands.then_some((template, end)),
            ")" => depth -= 1,
            ":" => has_operands = true,
            ";" if depth == 0 => break,
            _ if has_operands || !token.ends_with('"') || token.starts_with('#') => {}
            _ if token.starts_with('R') => {
                template += &token[token.find('(')? + 1..token.rfind(')')?]
            }
            _ => {
                template += &token
                    .trim_matches('"')
                    .replace("\\n", "\n")
                    .replace("\\t", " ")
            }
        }
    }
    None
}

/// The length of the word, number, literal, line marker or single character that starts `text`.
fn token_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let mut len = 1;
    match bytes[0] {
        b'#' => return text.find('\n').unwrap_or(text.len()),
        b'R' if text.starts_with("R\"") => {
            let closing = text[2..]
                .split_once('(')
                .map(|(delimiter, _)| format!("){delimiter}\""));
            return closing
                .and_then(|c| Some(text.find(&c)? + c.len()))
                .unwrap_or(1);
        }
        quote @ (b'"' | b'\'') => {
            while len < bytes.len() && bytes[len] != quote {
                len += if bytes[len] == b'\\' { 2 } else { 1 };
            }
            len += 1;
        }
        first if is_word(first) => {
            // A number may hold digit separators.
            while len < bytes.len()
                && (is_word(bytes[len]) || first.is_ascii_digit() && bytes[len] == b'\'')
            {
                len += 1;
            }
        }
        _ => {}
    }
    len.min(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_amd(text: &str) -> String {
        let hidden = hide(text, Some(Dialect::Amdgcn));
        hidden.split_once('\n').unwrap().1.to_owned()
    }

    #[test]
    fn amd_assembly_becomes_a_marker_and_lines_keep_their_numbers() {
        let text =
            "x = 1'0; __asm__ volatile(\"v_nop\\n\"\n \"v_exp %0 )\" : \"=v\"(f(x))\n); y();";
        assert_eq!(
            hide(text, None).split_once('\n').unwrap().1,
            "x = 1'0; __gpu_hidden_assembly(\"inline AMDGCN assembly\")\n\n; y();"
        );
    }

    #[test]
    fn ptx_keeps_its_text_and_its_operands() {
        assert_eq!(
            on_amd(r#"asm("ld.f32 %0, [%1+%2];" : "=f"(x) : "l"(p), "n"(4) : "memory");"#),
            r#"asm("ld.f32 %0, [%1+%2];" : "=r"(x) : "r"(p), "n"(4) : "memory");"#
        );
    }

    #[test]
    fn an_empty_statement_keeps_its_operands() {
        assert_eq!(
            on_amd(
                r#"asm("" : [f] "=&f"(a::b), "+s"(c ? d : e) : "[f]"(g("l")), "{v1}"(h), "n"(1) : "%r1", "memory");"#
            ),
            r#"asm("" : [f] "=&r"(a::b), "+s"(c ? d : e) : "[f]"(g("l")), "r"(h), "n"(1) : "cc", "memory");"#
        );
    }

    #[test]
    fn labels_strings_and_the_targets_own_assembly_stay() {
        let text = r#"int f() __asm__("" "g"); s = "asm(\"a\" : b)"; c = '"'; asm("v_mov_b32 %0, 0" : "=v"(x));"#;
        assert_eq!(on_amd(text), text);
    }
}
