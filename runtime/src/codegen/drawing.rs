//! The shaders of one drawing: the kernel that records its points, and any vertex stage of its own.

use super::{Compiler, ShaderId, Unit};
use crate::language::{Animation, Drawing, Form, Setting, Type};

#[derive(Debug)]
pub(crate) struct DrawingProgram {
    pub drawing: Drawing,
    pub record: ShaderId,
    pub deformer: Option<ShaderId>,
    /// Whether every pixel of a solid is drawn.
    pub is_opaque: bool,
    /// Whether an instance may have several strands.
    pub has_strand_keys: bool,
}

impl DrawingProgram {
    pub fn compile(compiler: &mut Compiler, (number, drawing): (usize, &Drawing)) -> Self {
        let mut unit = compiler.unit("effect/record", Some(drawing.system), &drawing.span);
        writeln!(
            unit,
            "const IS_SOLID = {};\nconst HAS_STRANDS = {};",
            drawing.is_solid(),
            drawing.has_strands()
        );
        writeln!(unit, "const POSE_REACH = {:?};", drawing.reach());
        writeln!(unit, "fn pose_point() -> Placed {{ return {}; }}", pose(drawing));
        writeln!(unit, "fn describe_point() {{");
        let mut varying = Vec::new();
        for (setting, given) in &drawing.settings {
            let overridden = given.is_some() || is_overridden(drawing, setting.name);
            let fallback = if overridden { None } else { fallback(&mut unit, setting) };
            varying.extend((given.is_some() || fallback.is_some()).then_some(setting.name));
            write!(unit, "drawn.{} = ", setting.name);
            unit.expression(
                setting.ty,
                given.as_ref(),
                fallback.unwrap_or(if overridden { "" } else { setting.default }),
            );
            writeln!(unit, ";");
        }
        if !drawing.is_lit {
            writeln!(unit, "drawn.emission += drawn.color;");
        }
        let follows_curves = varying.contains(&"strand") && !drawing.gives("strand");
        if let Some(closes) = follows_curves.then(|| unit.closes_curve()).flatten() {
            writeln!(unit, "drawn.closes = {closes};");
        }
        writeln!(unit, "}}");
        let record = unit.finish();

        let deformer = match &drawing.form {
            Form::Meshes { vertex, animation, .. } if vertex.is_some() || animation.is_some() => {
                let mut unit = compiler.unit("effect/deform", Some(drawing.system), &drawing.span);
                write!(unit, "const HAS_STATEMENTS = {};\nfn run_vertex() {{ ", vertex.is_some());
                vertex.iter().for_each(|statements| unit.statements(statements));
                writeln!(unit, ";}}");
                match animation {
                    Some(animation) => write_animation(&mut unit, number, animation),
                    None => writeln!(
                        unit,
                        "fn animated(index: u32, rest: mat2x3f) -> mat2x3f {{ return rest; }}"
                    ),
                }
                Some(unit.finish())
            }
            _ => None,
        };
        Self {
            drawing: drawing.clone(),
            record,
            deformer,
            is_opaque: !varying.contains(&"alpha") && drawing.texture.is_none(),
            has_strand_keys: varying.contains(&"strand"),
        }
    }
}

fn write_animation(
    unit: &mut Unit,
    drawing: usize,
    Animation { plays, has_bones, .. }: &Animation,
) {
    let first = unit.effect().character_texels.animations[drawing];
    let layers: u32 =
        plays.iter().take(32).zip(0..).map(|(play, bit)| u32::from(play.is_layer) << bit).sum();
    writeln!(
        unit,
        "#import effect/animation\nconst ANIMATION = {first}u;\nconst HAS_BONES = {has_bones};"
    );
    writeln!(
        unit,
        "const PLAY_COUNT = {}u;\nconst LAYER_MASK = {layers}u;\nfn read_plays() {{",
        plays.len()
    );
    for (number, play) in plays.iter().enumerate() {
        write!(unit, "plays[{number}] = finite_or_zero(vec3f(");
        unit.expression(Type::F32, play.phase.as_ref(), &format!("time / clip_seconds({number}u)"));
        write!(unit, ", saturate(");
        unit.expression(Type::F32, play.weight.as_ref(), "1.0");
        writeln!(unit, "), 0.0)).xy;");
    }
    writeln!(unit, "}}");
}

fn pose(drawing: &Drawing) -> String {
    match drawing.form {
        Form::Sprites => format!("pose_sprite({})", drawing.facing.wgsl()),
        Form::Meshes { .. } => "pose_copy(drawn.size)".to_owned(),
        Form::Ribbons | Form::Tubes { .. } => "pose_joint()".to_owned(),
        Form::Lines => "pose_line()".to_owned(),
    }
}

/// Whether another setting that the author gave leaves this one at zero.
fn is_overridden(drawing: &Drawing, name: &str) -> bool {
    match name {
        "orient" => drawing.gives("normal"),
        "color" => !drawing.is_lit && drawing.gives("emission"),
        _ => false,
    }
}

/// The first attribute that the points have, and whose shape fits.
fn fallback(unit: &mut Unit, setting: &Setting) -> Option<&'static str> {
    let fits = |ty: Type| ty.width == setting.ty.width || ty.width == 1;
    let found = setting.fallbacks.iter().find(|(name, _)| unit.attribute(name).is_some_and(fits));
    found.map(|(_, wgsl)| *wgsl)
}
