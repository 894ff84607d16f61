//! A drawing's render pipelines, compiled for each kind of target that it meets.

use usva_shaders::{Composer, Shader, TrianglePass};

use super::Purpose;
use crate::codegen::beside;
use crate::language::{Drawing, Form};

/// `draw/options` for a lit solid with no texture.
const PLAIN_OPTIONS: &str =
    "const IS_LIT = true; const HAS_TEXTURE = false; const IS_SIX_WAY = false;";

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
        Purpose::Solid { is_motion: true, .. } => ("draw/motion", "solid_motion"),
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
        Purpose::Solid { is_motion: true, .. } => {
            ("place_marched", Some((composer.compose("draw/motion")?, "solid_motion")))
        }
        _ => ("place_marched", Some((composer.compose("draw/solid")?, "shade_solid"))),
    };
    let fragment = shading.as_ref().map(|(shader, entry)| (shader, *entry));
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
    if matches!(purpose, Purpose::Solid { is_motion: true, .. }) {
        let motion = Composer::new().compose("draw/motion")?;
        return TrianglePass::new(
            device,
            vertex,
            Some((&motion, "body_motion")),
            &purpose.output(),
        );
    }
    let composer = lights.clone().with("draw/options", PLAIN_OPTIONS);
    let look = beside(generated, &composer.compose("draw/solid")?);
    let shading = composer.with("draw/body_look", look).compose("draw/body")?;
    TrianglePass::new(device, vertex, Some((&shading, "shade_body")), &purpose.output())
}

pub(super) fn options(drawing: &Drawing) -> String {
    let Drawing { facing, is_lit, is_additive, is_six_way, tile, .. } = drawing;
    let sides = if let Form::Tubes { sides } = drawing.form { sides } else { 3 };
    format!(
        "#import draw/records
        const FACING = {};
        const IS_LIT = {is_lit};
        const IS_ADDITIVE = {is_additive};
        const HAS_TEXTURE = {};
        const IS_SIX_WAY = {is_six_way};
        const TUBE_SIDES = {sides}u;
        const TILE_LENGTH = {tile:?};",
        facing.wgsl(),
        drawing.texture.is_some(),
    )
}
