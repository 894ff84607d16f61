//! The shader that evaluates an effect's `fog` settings.

use super::{Compiler, ShaderId};
use crate::language::MEDIUM_SETTINGS;

/// Nothing for an effect without volumes.
pub(crate) fn compile_media(compiler: &mut Compiler) -> Option<ShaderId> {
    let volumes = &compiler.effect.volumes;
    let mut unit = compiler.unit("effect/media", None, &volumes.first()?.span);
    writeln!(unit, "fn medium_of(number_: u32) -> Medium {{");
    for (index, volume) in volumes.iter().enumerate() {
        let Some(medium) = &volume.medium else { continue };
        write!(unit, "if number_ == {index}u {{ return make_medium(");
        for (given, (_, ty, default)) in medium.iter().zip(MEDIUM_SETTINGS) {
            unit.expression(ty, given.as_ref(), default);
            write!(unit, ", ");
        }
        writeln!(unit, "); }}");
    }
    writeln!(unit, "return Medium();\n}}");
    Some(unit.finish())
}
