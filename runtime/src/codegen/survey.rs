//! The shader with which a host measures an effect's fields.

use super::{Compiler, ShaderId, Snippet};
use crate::language::{Type, spelling};

#[derive(Debug)]
pub(crate) struct SurveyProgram {
    pub shader: ShaderId,
    /// The names of those that the effect reads.
    pub fields: Vec<String>,
}

impl SurveyProgram {
    /// It comes after all other shaders, so that it makes no field count as used.
    pub fn compile(compiler: &mut Compiler) -> Option<Self> {
        let all = compiler.effect.fields.iter().enumerate();
        let fields = all.filter(|(number, _)| compiler.read_fields.contains(number));
        let fields: Vec<_> = fields.map(|(_, field)| field).collect();
        let mut unit = compiler.unit("effect/distance_survey", None, &fields.first()?.span);
        writeln!(unit, "fn surveyed_distance(number_: u32, place_: vec3f) -> f32 {{");
        for (index, field) in fields.iter().enumerate() {
            let text = format!("field.{}(place_)", spelling(&field.name));
            write!(unit, "if number_ == {index}u {{ return ");
            unit.expression(Type::F32, Some(&Snippet { text, span: field.span.clone() }), "");
            writeln!(unit, "; }}");
        }
        writeln!(unit, "return 0.0;\n}}");
        let fields = fields.iter().map(|field| field.name.clone()).collect();
        Some(Self { shader: unit.finish(), fields })
    }
}
