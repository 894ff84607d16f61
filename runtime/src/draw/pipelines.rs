//! A drawing's render pipelines, compiled for each kind of target that it meets.

use usva_shaders::{Composer, Output, Shader, TrianglePass};
use wgpu::{CompareFunction, TextureFormat};

use crate::codegen::beside;
use crate::language::{Drawing, Form};

/// `draw/options` for a lit solid with no texture.
const PLAIN_OPTIONS: &str = "const IS_LIT = true; const HAS_TEXTURE = false;";

/// What a pass draws, and into what.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The solids' depth, for a camera or for a light.
    Depth {
        format: TextureFormat,
        samples: u32,
        is_reversed: bool,
        is_shadow: bool,
    },
    /// The solids' colour, where their depth is the one that was kept.
    Solid {
        format: TextureFormat,
        samples: u32,
        depth: TextureFormat,
    },
    Transparent {
        format: TextureFormat,
        samples: u32,
    },
}

impl Purpose {
    pub(super) fn includes(self, drawing: &Drawing) -> bool {
        match self {
            Self::Depth { is_shadow, .. } => {
                drawing.is_solid() && (drawing.casts_shadows || !is_shadow)
            }
            Self::Solid { .. } => drawing.is_solid(),
            Self::Transparent { .. } => !drawing.is_solid(),
        }
    }

    fn output(self) -> Output {
        let test = |format, writes, compare| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        };
        match self {
            Self::Depth { format, samples, is_reversed, is_shadow } => {
                let (nearer, away) = match is_reversed {
                    true => (CompareFunction::Greater, -1),
                    false => (CompareFunction::Less, 1),
                };
                let mut depth = test(format, true, nearer);
                if is_shadow {
                    // The lights compare without a bias of their own, over four texels.
                    (depth.bias.constant, depth.bias.slope_scale) = (4 * away, 2.5 * away as f32);
                }
                Output { color: None, depth: Some(depth), samples }
            }
            Self::Solid { format, samples, depth } => {
                let depth = Some(test(depth, false, CompareFunction::Equal));
                Output { color: Some(format.into()), depth, samples }
            }
            Self::Transparent { format, samples } => {
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                let color = Some(wgpu::ColorTargetState { blend, ..format.into() });
                Output { color, depth: None, samples }
            }
        }
    }
}

/// `lights` has the host's own lights, if there are any. `deformer` is a generated vertex stage.
pub(super) fn compile(
    device: &wgpu::Device,
    lights: &Composer,
    drawing: &Drawing,
    deformer: Option<&Shader>,
    is_opaque: bool,
    purpose: Purpose,
) -> Result<TrianglePass, usva_shaders::Error> {
    let composer = lights.clone().with("draw/options", options(drawing));
    let (module, entry) = match drawing.form {
        Form::Sprites => ("draw/sheets", "place_sprite"),
        Form::Ribbons => ("draw/sheets", "place_ribbon"),
        Form::Lines => ("draw/sheets", "place_line"),
        Form::Meshes { .. } => ("draw/mesh", "place_mesh"),
        Form::Tubes { .. } => ("draw/tube", "place_tube"),
    };
    let fixed = composer.compose(module)?;
    let vertex = deformer.map_or((&fixed, entry), |shader| (shader, "deform_mesh"));
    let (module, entry) = match purpose {
        Purpose::Depth { .. } if is_opaque => {
            return TrianglePass::new(device, vertex, None, &purpose.output());
        }
        Purpose::Depth { .. } => ("draw/solid", "cut_out"),
        Purpose::Solid { .. } => ("draw/solid", "shade_solid"),
        Purpose::Transparent { .. } => ("draw/transparent", "shade_sheet"),
    };
    TrianglePass::new(device, vertex, Some((&composer.compose(module)?, entry)), &purpose.output())
}

/// For the mesh of all surfaces.
pub(super) fn compile_marched(
    device: &wgpu::Device,
    lights: &Composer,
    purpose: Purpose,
) -> Result<TrianglePass, usva_shaders::Error> {
    let composer = lights.clone().with("draw/options", PLAIN_OPTIONS);
    let (entry, shading) = match purpose {
        Purpose::Depth { is_shadow: true, .. } => ("place_marched_caster", None),
        Purpose::Depth { .. } => ("place_marched", None),
        _ => ("place_marched", Some(composer.compose("draw/solid")?)),
    };
    let fragment = shading.as_ref().map(|shader| (shader, "shade_solid"));
    TrianglePass::new(
        device,
        (&composer.compose("draw/marched")?, entry),
        fragment,
        &purpose.output(),
    )
}

/// For a character's skin, whose `generated` shader has its settings.
pub(super) fn compile_body(
    device: &wgpu::Device,
    lights: &Composer,
    generated: &Shader,
    is_cut: bool,
    purpose: Purpose,
) -> Result<TrianglePass, usva_shaders::Error> {
    let vertex = (generated, "place_body");
    if matches!(purpose, Purpose::Depth { .. }) {
        let fragment = is_cut.then_some((generated, "cut_body"));
        return TrianglePass::new(device, vertex, fragment, &purpose.output());
    }
    let composer = lights.clone().with("draw/options", PLAIN_OPTIONS);
    let look = beside(generated, &composer.compose("draw/solid")?);
    let shading = composer.with("draw/body_look", look).compose("draw/body")?;
    TrianglePass::new(device, vertex, Some((&shading, "shade_body")), &purpose.output())
}

fn options(drawing: &Drawing) -> String {
    let Drawing { facing, is_lit, is_additive, tile, .. } = drawing;
    let sides = if let Form::Tubes { sides } = drawing.form { sides } else { 3 };
    format!(
        "#import draw/records
        const FACING = {};
        const IS_LIT = {is_lit};
        const IS_ADDITIVE = {is_additive};
        const HAS_TEXTURE = {};
        const TUBE_SIDES = {sides}u;
        const TILE_LENGTH = {tile:?};",
        facing.wgsl(),
        drawing.texture.is_some(),
    )
}
