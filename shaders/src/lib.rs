//! Usva's WGSL, its composer and the kernel helper.
