//! Readers for the kinds of value that stage nodes share. Faults go to the document.

use std::ops::RangeInclusive;

use glam::Vec3;
use usva_runtime::document::{Node, Value};

pub const ANY_NUMBER: RangeInclusive<f32> = -1e9..=1e9;
pub const ANY_AMOUNT: RangeInclusive<f32> = 0.0..=f32::MAX;
pub const DENSITY: RangeInclusive<f32> = 0.0..=1e6;
pub const LENGTH: RangeInclusive<f32> = 1e-4..=1e6;
pub const SHARE: RangeInclusive<f32> = 0.0..=1.0;

pub fn number(node: Node, name: &str, range: RangeInclusive<f32>, default: f32) -> f32 {
    node.property(name).and_then(|value| value.number(range)).unwrap_or(default)
}

pub fn color(value: Value) -> Option<Vec3> {
    let color = value.vector()?;
    if color.min_element() < 0.0 {
        value.fail("a colour must not be negative", "Use zero or more in each channel.");
    }
    Some(color)
}

pub fn size(value: Value) -> Option<Vec3> {
    let size = value.vector()?;
    if size.min_element() <= 0.0 {
        value.fail("a size must be above zero", "Give a positive number for each axis.");
    }
    Some(size)
}

pub fn direction(value: Value) -> Option<Vec3> {
    value.vector()?.try_normalize().or_else(|| {
        value.fail("the direction has no length", "Give the direction in which the light travels.");
        None
    })
}

/// One colour for everything, or `top` and `bottom`.
pub fn gradient(node: Node) -> [Vec3; 2] {
    node.allow(1, &["top", "bottom"]);
    let even = node.arguments().next().and_then(color).unwrap_or_default();
    ["top", "bottom"].map(|end| node.property(end).and_then(color).unwrap_or(even))
}
