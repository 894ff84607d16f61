//! Cross-crate tests, CPU references and benchmarks.
