//! Printing, with `core`'s own formatting.

#![no_std]

use gpu_kernel::{f16, global_id, kernel, print, println};

include!("formats.in");

#[kernel]
fn print_values() {
    let i = global_id();
    println!("{i} {} {} {}", 23, 34.75, 321);
    print!("{i} {} ", "hop!");
    println!("{}", 999);
    println!();
    println!("{}", f16::from_f32(0.25));
}

#[kernel]
fn print_formats(single: f32, double: f64, count: i64) {
    formats!(println, single, double, count);
}

#[inline(never)]
fn print_from_helper(value: i32) {
    println!("{value}");
}

#[kernel]
fn print_twice() {
    println!("{} 999", global_id());
    print_from_helper(-42);
}

#[kernel]
fn print_many(values: &[u32]) {
    println!("{values:?}");
}

#[kernel]
fn flood() {
    println!(
        "thread {} has a good deal to say, and says it all in a single line",
        global_id()
    );
}
