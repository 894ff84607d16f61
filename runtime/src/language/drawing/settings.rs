//! The settings of drawings that are expressions, and the attributes that stand in for them.

use crate::language::Type;

/// What a drawing is and does. A setting applies if it shares one of these with the drawing.
pub(super) mod traits {
    pub const SPRITES: u32 = 1;
    pub const MESHES: u32 = 1 << 1;
    pub const STRANDS: u32 = 1 << 2;
    pub const LINES: u32 = 1 << 3;
    pub const SOLID: u32 = 1 << 4;
    /// Sprites and ribbons.
    pub const SHEETS: u32 = 1 << 5;
    pub const STREAKED: u32 = 1 << 6;
    pub const UPRIGHT: u32 = 1 << 7;
    /// Placed as Houdini places a copy.
    pub const COPIED: u32 = 1 << 8;
    pub const ORIENTED_STRANDS: u32 = 1 << 9;
    pub const TUBES: u32 = 1 << 10;
    pub const ALL: u32 = !0;
}
use traits::*;

#[derive(Debug)]
pub(crate) struct Setting {
    /// Also its member of `Drawn` in `effect/record`.
    pub name: &'static str,
    pub ty: Type,
    pub(super) traits: u32,
    /// Attributes, each with the WGSL that uses it. The first that the points have is taken.
    pub fallbacks: &'static [(&'static str, &'static str)],
    pub default: &'static str,
}

const fn setting(
    name: &'static str,
    ty: Type,
    traits: u32,
    fallbacks: &'static [(&'static str, &'static str)],
    default: &'static str,
) -> Setting {
    Setting { name, ty, traits, fallbacks, default }
}

const F32: Type = Type::F32;
const VEC3: Type = Type::VEC3;
const VEC4: Type = Type::VEC4;

/// In the order of evaluation.
#[rustfmt::skip]
pub(super) const SETTINGS: &[Setting] = &[
    setting("position", VEC3, ALL, &[("P", "p.P")], "0.0"),
    setting("radius", F32, SPRITES, &[("pscale", "p.pscale"), ("width", "0.5 * f32(p.width)")], "0.05"),
    setting("size", F32, MESHES, &[("pscale", "p.pscale")], "1.0"),
    setting("width", F32, STRANDS, &[("width", "p.width"), ("pscale", "2.0 * f32(p.pscale)")], "0.02"),
    setting("pixels", F32, LINES, &[], "1.5"),
    setting("scale", VEC3, SPRITES | MESHES, &[("scale", "p.scale")], "1.0"),
    setting("spin", F32, SPRITES, &[("spriterot", "p.spriterot")], "0.0"),
    setting("velocity", VEC3, STREAKED | SOLID, &[("v", "p.v")], "0.0"),
    setting("stretch", F32, STREAKED, &[], "0.02"),
    setting("to", VEC3, LINES, &[("v", "drawn.position + 0.1 * vec3f(p.v)"), ("N", "drawn.position + 0.1 * vec3f(p.N)")], "drawn.position + 0.1 * up"),
    setting("orient", VEC4, COPIED | ORIENTED_STRANDS, &[("orient", "p.orient")], "0.0"),
    setting("normal", VEC3, COPIED, &[("N", "p.N"), ("v", "p.v")], "0.0"),
    setting("normal", VEC3, ORIENTED_STRANDS, &[("N", "p.N")], "0.0"),
    setting("up", VEC3, COPIED | UPRIGHT, &[("up", "p.up")], "0.0"),
    setting("rot", VEC4, COPIED, &[("rot", "p.rot")], "0.0"),
    setting("pivot", VEC3, COPIED, &[("pivot", "p.pivot")], "0.0"),
    setting("trans", VEC3, COPIED, &[("trans", "p.trans")], "0.0"),
    setting("color", VEC3, ALL, &[("Cd", "p.Cd")], "1.0"),
    setting("alpha", F32, ALL, &[("Alpha", "p.Alpha")], "1.0"),
    setting("emission", VEC3, ALL, &[], "0.0"),
    setting("frame", F32, SHEETS | SOLID, &[], "0.0"),
    setting("feather", F32, SHEETS, &[], "1.0"),
    setting("softness", F32, SHEETS, &[], "drawn.radius + 0.5 * drawn.width"),
    setting("translucency", F32, SHEETS, &[], "0.5"),
    setting("roughness", F32, SOLID, &[], "0.5"),
    setting("metallic", F32, SOLID, &[], "0.0"),
    setting("strand", Type::U32, STRANDS, &[("curve", "p.curve")], "0u"),
];
