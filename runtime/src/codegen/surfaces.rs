//! The shader that evaluates an effect's `surface` settings.

use super::{Compiler, ShaderId};
use crate::language::{SURFACE_SETTINGS, Surface};

#[derive(Debug)]
pub(crate) struct SurfaceProgram {
    pub shader: ShaderId,
    /// Those that have a surface.
    pub volumes: Vec<usize>,
}

impl SurfaceProgram {
    /// Nothing for an effect without surfaces.
    pub fn compile(compiler: &mut Compiler) -> Option<Self> {
        let surfaces = &compiler.effect.surfaces;
        let mut unit = compiler.unit("effect/surfaces", None, &surfaces.first()?.span);
        writeln!(unit, "fn describe_surfaces() {{");
        for Surface { volume, casts_shadows, settings, .. } in surfaces {
            write!(unit, "write_surface({volume}u, {casts_shadows}");
            for ((_, ty, default), given) in SURFACE_SETTINGS.into_iter().zip(settings) {
                write!(unit, ", ");
                unit.expression(ty, given.as_ref(), default);
            }
            writeln!(unit, ");");
        }
        writeln!(unit, "}}");
        Some(Self { shader: unit.finish(), volumes: surfaces.iter().map(|it| it.volume).collect() })
    }
}
