//! The shader that evaluates an effect's `fog` settings.

use usva_shaders::Shader;

use super::code::Code;
use crate::language::{Description, MEDIUM_SETTINGS};
use crate::problem::Problem;

/// Nothing for an effect without volumes.
pub(crate) fn compile_media(effect: &Description) -> Result<Option<Shader>, Vec<Problem>> {
    let Some(first) = effect.volumes.first() else { return Ok(None) };
    let mut code = Code::new("effect/media", &effect.params);
    writeln!(
        code,
        "const VOLUMES = {}u;\nfn medium_of(volume: u32) -> Medium {{",
        effect.volumes.len()
    );
    for (index, volume) in effect.volumes.iter().enumerate() {
        let Some(medium) = &volume.medium else { continue };
        write!(code, "if volume == {index}u {{ return make_medium(");
        for (given, (_, ty, default)) in medium.iter().zip(MEDIUM_SETTINGS) {
            if let Some(snippet) = given {
                for reference in
                    snippet.references().into_iter().filter(|reference| reference.owner == "p")
                {
                    let remedy = "Vary fog by point with the `density` and `color` of its `splat`.";
                    code.report(
                        snippet
                            .locate(reference.bytes)
                            .problem("`fog` cannot read a point's attributes", remedy),
                    );
                }
            }
            code.expression(ty, given.as_ref(), default);
            write!(code, ", ");
        }
        writeln!(code, "); }}");
    }
    writeln!(code, "return Medium();\n}}");
    code.compile(&first.span).map(Some)
}
