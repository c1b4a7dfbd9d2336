//! The host runs this too, and so tells what each message and line should be.

#[derive(Debug)]
#[allow(dead_code, reason = "it is only printed")]
struct TooLarge(usize);

pub fn attempt(values: &[u32], way: u32, a: usize, b: usize) -> u32 {
    match way {
        0 => values[a],
        1 => values[a..b].len() as u32,
        2 => values[a..].len() as u32,
        3 => (a / b) as u32,
        4 => *values.get(a).unwrap(),
        5 => *values.get(a).expect("there is a value"),
        6 => {
            let mut copy = [0; 3];
            copy.copy_from_slice(&values[..a]);
            copy[2]
        }
        7 => values.get(a).copied().ok_or(TooLarge(a)).unwrap(),
        8 => {
            assert_eq!(a, b, "with {} values", values.len());
            0
        }
        9 => panic!("{a} is {:.2} of {b}", a as f32 / b as f32),
        10 => panic!("{:a$}", ""),
        _ => unreachable!(),
    }
}
