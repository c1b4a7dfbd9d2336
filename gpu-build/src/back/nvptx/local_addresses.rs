//! Takes the address of a local array directly, so that ptxas can follow it.
//!
//! Our local pointers have 32 bits, which LLVM cuts from a 64-bit sum. ptxas does not see through
//! that, and then leaves on the stack the small arrays that it would otherwise keep in registers.
//!
//! The sum's register must have no other use.

use std::collections::HashMap;

/// Edits PTX as LLVM writes it.
pub(super) fn take_directly(text: &str) -> String {
    let functions = text.split_inclusive("\n}\n");
    functions.map(in_function).collect()
}

fn words(line: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || ",;[]{}()+|".contains(c);
    line.split(is_gap).filter(|it| !it.is_empty()).collect()
}

fn in_function(text: &str) -> String {
    if !text.contains("%SPL") {
        return text.into();
    }
    let (mut depot, mut addresses) = (None, HashMap::new());
    let mut others = Vec::new();
    for line in text.lines() {
        match (&words(line)[..], depot) {
            (["mov.b64" | "mov.u64", "%SPL", name], _) => depot = Some(*name),
            (["add.u64", sum, "%SPL", offset], Some(depot)) if !addresses.contains_key(sum) => {
                addresses.insert(*sum, format!("{depot}+{offset}"));
            }
            (["cvt.u32.u64", _, _], _) => {}
            (rest, _) => others.extend_from_slice(rest),
        }
    }
    others.into_iter().for_each(|it| _ = addresses.remove(it));
    let edit = |line: &str| match words(line)[..] {
        ["cvt.u32.u64", short, sum] if addresses.contains_key(sum) => {
            format!("\tmov.u32 \t{short}, {};\n", addresses[sum])
        }
        _ => line.into(),
    };
    text.split_inclusive('\n').map(edit).collect()
}

#[cfg(test)]
mod tests {
    use super::take_directly;

    const CUT: &str = "\tmov.b64 \t%SPL, __local_depot3;\n\tadd.u64 \t%rd1, %SPL, 16;\n\
                       \tcvt.u32.u64 \t%r7, %rd1;\n";

    #[test]
    fn an_address_that_is_only_cut_is_taken_directly() {
        let edited = take_directly(CUT);
        assert!(edited.ends_with("\tmov.u32 \t%r7, __local_depot3+16;\n"));
    }

    #[test]
    fn a_register_that_is_set_again_stays() {
        for other in ["add.s64 %rd1, %rd1, 4;", "add.u64 %rd1, %SPL, 32;"] {
            let text = format!("{CUT}\t{other}\n");
            assert_eq!(take_directly(&text), text);
        }
    }

    #[test]
    fn the_next_function_has_registers_of_its_own() {
        let next = "\tcvt.u32.u64 \t%r7, %rd1;\n";
        assert!(take_directly(&format!("{CUT}}}\n{next}")).ends_with(next));
    }
}
