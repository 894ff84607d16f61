//! The settings that get a knob, with the defaults and limits that their readers give them.

pub struct Setting {
    pub name: &'static str,
    /// Empty if it gets a knob only where it is written.
    pub default: &'static [f32],
    pub limits: [f32; 2],
    pub is_color: bool,
}

const AMOUNT: [f32; 2] = [0.0, f32::MAX];
const ANY: [f32; 2] = [f32::MIN, f32::MAX];
const SHARE: [f32; 2] = [0.0, 1.0];
const LOBE: [f32; 2] = [-0.99, 0.99];
const LENGTH: [f32; 2] = [1e-3, f32::MAX];

const fn number(name: &'static str, default: &'static [f32], limits: [f32; 2]) -> Setting {
    Setting { name, default, limits, is_color: false }
}

const fn color(name: &'static str, default: &'static [f32], limits: [f32; 2]) -> Setting {
    Setting { name, default, limits, is_color: true }
}

/// Of a `fog` node, besides those of a medium.
pub const FOG: [Setting; 2] = [number("density", &[1.0], AMOUNT), color("albedo", &[1.0], SHARE)];

pub const MEDIUM: [Setting; 8] = [
    color("scattering", &[1.0], AMOUNT),
    color("absorption", &[0.0], AMOUNT),
    color("emission", &[0.0], AMOUNT),
    number("g1", &[0.6], LOBE),
    number("g2", &[-0.2], LOBE),
    number("blend", &[0.5], SHARE),
    number("multiple-scattering", &[0.5], SHARE),
    number("shadow", &[1.0], SHARE),
];

pub const ATMOSPHERE: [Setting; 1] = [number("density", &[0.0], AMOUNT)];

pub const HEIGHT_FOG: [Setting; 3] = [
    number("density", &[1.0], AMOUNT),
    number("base", &[0.0], ANY),
    number("falloff", &[1.0], LENGTH),
];

pub const NOISE: [Setting; 2] = [number("amount", &[0.5], AMOUNT), number("scale", &[1.0], LENGTH)];

pub const LIGHT: [Setting; 4] = [
    number("intensity", &[1.0], AMOUNT),
    color("color", &[1.0; 3], AMOUNT),
    number("position", &[], ANY),
    number("direction", &[], ANY),
];

pub const GRADIENT: [Setting; 2] = [color("top", &[], AMOUNT), color("bottom", &[], AMOUNT)];

/// Of a sky or a backdrop that has one value.
pub const EVEN: Setting = color("color", &[], AMOUNT);

pub const EXPOSURE: Setting = number("exposure", &[1.0], AMOUNT);

pub const CAMERA: [Setting; 3] = [
    number("position", &[], ANY),
    number("target", &[0.0; 3], ANY),
    number("fov", &[30.0], [1.0, 170.0]),
];
