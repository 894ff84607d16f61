//! The shaders that write points as the rasterizer reads them.

use usva_rasterizer::{Channels, Column, Field, PointLayout};

use super::{Compiler, ShaderId};
use crate::language::{Splat, Type};

/// Columns that `write_splat` always fills: position, radius, density and volume.
const SPLAT_WORDS: u32 = 6;

#[derive(Debug)]
pub(crate) struct SplatPass {
    pub shader: ShaderId,
    pub system: usize,
    pub volume: usize,
    pub channels: Channels,
    pub is_mist: bool,
    pub is_spawn: bool,
    is_strand: bool,
    is_stretched: bool,
    is_oriented: bool,
    /// False if its volume is drawn as the steps leave it.
    pub is_drawn: bool,
}

impl SplatPass {
    pub fn compile(compiler: &mut Compiler, volume: usize, splat: &Splat) -> Self {
        let described = &compiler.effect.volumes[volume];
        let mut unit = compiler.unit("effect/splat", Some(splat.system), &described.span);
        unit.draft.volume = Some(volume);
        let mut default_from = |name: &str, is_given: bool| {
            (!is_given && unit.attribute(name).is_some()).then(|| format!("p.{name}"))
        };
        let radius = default_from("pscale", splat.radius.is_some());
        let density = default_from("density", splat.density.is_some());
        let color = default_from("Cd", splat.color.is_some() || described.is_mist);
        let strand = default_from("curve", splat.strand.is_some() || !splat.is_strand);
        let channels =
            Channels::new(splat.color.is_some() || color.is_some(), splat.velocity.is_some());

        write!(unit, "fn run_splat() {{ write_splat({volume}u, ");
        unit.expression(Type::VEC3, splat.position.as_ref(), "p.P");
        write!(unit, ", ");
        let radius = radius.unwrap_or(format!("{:?}", 2.0 * described.voxel));
        unit.expression(Type::F32, splat.radius.as_ref(), &radius);
        write!(unit, ", ");
        unit.expression(Type::F32, splat.density.as_ref(), density.as_deref().unwrap_or("1.0"));
        let is_stretched = splat.stretch.is_some();
        let columns = written(channels, is_stretched);
        let velocity = if is_stretched && unit.attribute("v").is_some() { "p.v" } else { "0.0" };
        for (wanted, column, value, default) in [
            (columns.color, SPLAT_WORDS, &splat.color, "p.Cd"),
            (columns.velocity, velocity_column(columns), &splat.velocity, velocity),
            (splat.normal.is_some(), velocity_column(columns), &splat.normal, ""),
        ] {
            if wanted {
                write!(unit, ");\nwrite_splat_vector({column}u, ");
                unit.expression(Type::VEC3, value.as_ref(), default);
            }
        }
        if splat.is_strand {
            write!(unit, ");\nwrite_splat_strand({}u, ", last_column(columns));
            unit.expression(Type::U32, splat.strand.as_ref(), strand.as_deref().unwrap_or("0u"));
            let closes = strand.and_then(|_| unit.closes_curve());
            write!(unit, ", {}", closes.unwrap_or("false"));
        } else if is_stretched {
            write!(unit, ");\nwrite_splat_scalar({}u, ", last_column(columns));
            unit.expression(Type::F32, splat.stretch.as_ref(), "");
        }
        writeln!(unit, ");\n}}");
        Self {
            shader: unit.finish(),
            system: splat.system,
            volume,
            channels,
            is_mist: described.is_mist,
            is_spawn: splat.is_spawn,
            is_strand: splat.is_strand,
            is_stretched,
            is_oriented: splat.normal.is_some(),
            is_drawn: described.steps.motion().is_none(),
        }
    }

    /// For each point.
    pub fn words(&self) -> u32 {
        last_column(written(self.channels, self.is_stretched))
            + u32::from(self.is_strand || self.is_stretched)
            + 3 * u32::from(self.is_oriented)
    }

    /// Of a buffer with room for this many points, after their count.
    pub fn point_layout(&self, room: u32) -> PointLayout {
        let column =
            |first: u32, width: u32| Column { offset: 4 + 4 * first * room, stride: 4 * width };
        let mut layout = PointLayout::new(column(0, 3), Field::Column(column(3, 1)));
        layout.density = Field::Column(column(4, 1));
        layout.volume = Field::Column(column(5, 1));
        if self.channels.color {
            layout.color = Field::Column(column(SPLAT_WORDS, 3));
        }
        let columns = written(self.channels, self.is_stretched);
        if columns.velocity || self.is_oriented {
            layout.velocity = Field::Column(column(velocity_column(self.channels), 3));
        }
        let last = column(last_column(columns), 1);
        layout.strand = self.is_strand.then_some(last);
        layout.stretch = self.is_stretched.then_some(Field::Column(last));
        layout
    }
}

/// A streak needs its velocity, whether the volume stores that or not.
fn written(channels: Channels, is_stretched: bool) -> Channels {
    Channels::new(channels.color, channels.velocity || is_stretched)
}

/// The strand or the stretch.
fn last_column(channels: Channels) -> u32 {
    velocity_column(channels) + 3 * u32::from(channels.velocity)
}

fn velocity_column(channels: Channels) -> u32 {
    SPLAT_WORDS + 3 * u32::from(channels.color)
}
