use super::Expression::*;
use super::*;
use proptest::prelude::*;

fn operands(text: &str) -> Vec<Expression> {
    match &parse(&format!("op {text};")).unwrap()[..] {
        [Item::Instruction(only)] => only.operands.clone(),
        other => panic!("{other:?}"),
    }
}

fn name(text: &str) -> Expression {
    Name(text.into())
}

#[test]
fn scopes_registers_labels_and_guards() {
    let text = "{ .reg.pred %p, q<4>; // bra x;\n again : @ ! %p ld.shared::cta\n .v2.u32 {a,_}, [%1+8];\n\
                .loc 1 2 3\n .pragma \"a;b\"; /* } */ }}";
    let address = Address(vec![Sum(vec![name("%1"), constant::signed(8u8)])]);
    assert_eq!(
        parse(text).unwrap(),
        [
            Item::Open,
            Item::Registers {
                modifiers: vec!["pred".into()],
                names: vec![("%p".into(), None), ("q".into(), Some(4))]
            },
            Item::Label("again".into()),
            Item::Instruction(Instruction {
                guard: Some(Not(name("%p").into())),
                mnemonic: "ld.shared::cta.v2.u32".into(),
                operands: vec![Vector(vec![name("a"), name("_")]), address],
            }),
            Item::Directive("loc".into()),
            Item::Directive("pragma".into()),
            Item::Close,
            Item::Close,
        ]
    );
    assert_eq!(operands("%0|p"), [Pair([name("%0"), name("p")].into())]);
}

#[test]
fn constants_follow_ptx() {
    for (text, expected) in [
        ("0x1F + 010 + 0b11 + 7U", 49),
        ("0xe+1", 15),
        ("32-2*3", 26),
        ("1 << 2 + 1 | 1", 9),
        ("(0xf0 & 0xcc) ^ ~0xaa & 255", 0x95),
        ("-8 >> 1", -4),
        ("(.u64)-1 >> 60", 15),
        ("-7 / 2", -3),
        ("-7 % 4", 1),
        ("-1 < 0", 1),
        ("-1 < 0U", 0),
        ("!3 || 2.5 >= 2.0 * 1.0", 1),
        ("0 ? 1 : WARP_SZ", 32),
    ] {
        let is_expected = |bits: u64| bits as i64 == expected;
        let found = operands(text);
        assert!(
            matches!(found[..], [Integer { bits, .. }] if is_expected(bits)),
            "{text}: {found:?}"
        );
    }
    assert_eq!(
        operands("0f3F800000, 0dBFF0000000000000, .5, 1e-1, -1. / 4.0"),
        [
            Single(0x3f80_0000),
            Double(-1.0),
            Double(0.5),
            Double(0.1),
            Double(-0.25)
        ]
    );
}

#[test]
fn an_error_says_what_and_where() {
    let error = parse("mov.u32 a, 1;\n\tadd.u32 %0, %1 %2;\nret;").unwrap_err();
    assert_eq!(
        error.to_string(),
        "expected `;` at the end of the instruction, but found `%2`\n  | add.u32 %0, %1 %2;\n  |                ^"
    );
    for (text, message) in [
        ("trap", "but found the end of the statement"),
        ("ld.u32 a, [b;", "expected `]` or `,`, but found `;`"),
        ("add.u32 a, , b;", "expected an operand"),
        ("mov.f32 a, 1.5f;", "`1.5f` is not a number"),
        ("mov.f32 a, 0f123;", "`0f123` is not a number"),
        ("mov.u64 a, 18446744073709551616;", "is not a number"),
        ("mov.f64 a, 1.0/3;", "`/` has no result"),
        ("mov.u32 a, 1/0;", "`/` has no result"),
        (".reg t;", "expected a type"),
        (".reg .b32 t<n>;", "expected a count"),
        ("@ ;", "expected a predicate"),
        ("@p { trap; }", "expected an instruction"),
        ("trap; /* open", "expected an instruction"),
        (&format!("op {};", "(".repeat(10_000)), "nested too deeply"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

/// ptxas accepts each of these, translated or not.
#[test]
fn every_sample_of_the_isa_is_read() {
    let more = [
        "call.uni (r), f, (a, b), proto;",
        "call f, ();",
        "tex\n .1d .v4.f32.s32 {a,b,c,d}, [t, {x}];",
        "proto: .callprototype (.param .b32 _) _ (.param .b32 _);",
        "vadd.u32.u32.u32.sat r.h0, -r.b1, r.h1, r;",
        "tex.2d.v4.f32.f32 {a,b,c,d}|p, [t, s, {x,y}];",
        "mov.u64 l, table[2];",
        ".shared .align 8 .b8 table[16];",
    ];
    for sample in include_str!("../samples.txt").lines().chain(more) {
        parse(sample).unwrap_or_else(|error| panic!("{error}"));
    }
}

const TOKENS: [&str; 36] = [
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ";",
    ":",
    "::",
    "@",
    "!",
    "|",
    "+",
    "-",
    "/",
    "%",
    "<<",
    "<",
    ">",
    "?",
    ".",
    ".reg",
    ".u64",
    ".loc",
    "add",
    "%0",
    "0",
    "0x",
    "1e",
    "99999999999999999999",
    "/*",
    "//",
    "\n",
    "\"",
    "é",
];

const GAPS: [&str; 5] = ["", " ", "\n\t", " /* a, b; */", " // }\n"];

/// A constant's text, with spaces between its tokens, and the value that Rust gives it.
fn number() -> impl Strategy<Value = (String, i64)> + Clone {
    let literal = (0..i64::MAX, 0..60_u32, 0..4_usize).prop_map(|(bits, shift, base)| {
        let n: i64 = bits >> shift;
        let texts = [
            format!("{n}"),
            format!("{n:#x}"),
            format!("0{n:o}"),
            format!("{n:#b}"),
        ];
        (texts[base].clone(), n)
    });
    literal.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner.clone(), inner, 0..4).prop_map(|((a, x), (b, y), (c, z), shape)| {
            match shape {
                0 => (
                    format!("( {a} + {b} * {c} )"),
                    x.wrapping_add(y.wrapping_mul(z)),
                ),
                1 => (
                    format!("( {a} - {b} - {c} )"),
                    x.wrapping_sub(y).wrapping_sub(z),
                ),
                2 => (format!("( {a} | {b} ^ {c} & {a} )"), x | (y ^ (z & x))),
                _ => (
                    format!("( {a} ? - {b} : ~ {c} )"),
                    if x != 0 { y.wrapping_neg() } else { !z },
                ),
            }
        })
    })
}

/// An operand's text, and what it means.
fn operand() -> impl Strategy<Value = (String, Expression)> {
    let register = || "%?[a-z_][a-z0-9_$]{0,3}|%[0-9]{1,2}";
    let constant = number().prop_map(|(text, n)| {
        let value = Integer {
            bits: n as u64,
            is_unsigned: false,
        };
        (format!("(.s64) {text}"), value)
    });
    let address = (register(), constant.clone()).prop_map(|(base, (text, offset))| {
        (
            format!("[ {base} + {text} ]"),
            Address(vec![Sum(vec![name(&base), offset])]),
        )
    });
    prop_oneof![
        constant,
        address,
        register().prop_map(|it| (it.clone(), Name(it))),
        register().prop_map(|it| (format!("! {it}"), Not(Name(it).into()))),
        (register(), register())
            .prop_map(|(d, p)| (format!("{d} | {p}"), Pair([Name(d), Name(p)].into()))),
        prop::collection::vec(register(), 1..5).prop_map(|all| {
            (
                format!("{{ {} }}", all.join(" , ")),
                Vector(all.into_iter().map(Name).collect()),
            )
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, ..crate::seeded() })]

    #[test]
    fn any_text_is_parsed_or_explained(
        start in prop::sample::select(&["", "add.u32 a, "][..]),
        tokens in prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..14),
    ) {
        let text = start.to_owned() + &tokens.concat();
        if let Err(error) = parse(&text) {
            // The quoted line is a part of the text, and the mark lies in it or just after.
            let report = error.to_string();
            let [mark, line] = [0, 1].map(|back| report.rsplit("\n  | ").nth(back).unwrap());
            prop_assert!(line.split_whitespace().all(|word| text.contains(word)), "{}", report);
            prop_assert!(mark.len() <= line.chars().count() + 1, "{}", report);
        }
    }

    #[test]
    fn operands_are_read_back_however_they_are_spaced(
        written in prop::collection::vec(operand(), 1..5),
        gaps in prop::collection::vec(prop::sample::select(&GAPS[..]), 1..8),
    ) {
        let (texts, expected): (Vec<_>, Vec<_>) = written.into_iter().unzip();
        let text = texts.join(" , ");
        let words = text.split(' ').zip(gaps.iter().cycle());
        let text = String::from_iter(words.flat_map(|(word, gap)| [word, gap]));
        prop_assert_eq!(operands(&text), expected, "{}", text);
    }

    /// The lenient reader of `statement.rs` shares no code with the parser.
    #[test]
    fn a_damaged_sample_is_refused_or_read_as_the_lenient_reader_reads_it(
        sample in prop::sample::select(Vec::from_iter(include_str!("../samples.txt").lines())),
        place in any::<prop::sample::Index>(),
        token in prop::sample::select(&TOKENS[..]),
    ) {
        let mut text = sample.to_owned();
        text.insert_str(place.index(text.len()), token);
        if let Ok([Item::Instruction(only)]) = parse(&text).as_deref() {
            let lenient = &crate::passes::ptx::statements(&text)[0];
            prop_assert_eq!(only.operands.len(), lenient.operand_count(), "{}", text);
        }
    }
}
