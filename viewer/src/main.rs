//! The usva command.
fn main() {}
