//! Brings one instance's points back to the CPU.

use usva_ingest::PointTable;
use usva_shaders::{Commands, Latest};

use super::Clock;
use super::system::LoadedPage;
use crate::language::Scalar;
use crate::{Effect, Error};

/// Points on their way from the GPU. They arrive once it has run the submission that asked for them.
#[derive(Debug)]
pub struct PendingPoints {
    effect: Effect,
    system: usize,
    blend: f32,
    arrivals: Latest<Arrivals>,
}

#[derive(Debug, Default)]
struct Arrivals {
    /// For each attribute that the effect changes: its words at the older and the newer step.
    columns: Vec<[Vec<u32>; 2]>,
    missing: usize,
}

impl PendingPoints {
    pub(super) fn request(
        commands: &mut Commands,
        effect: &Effect,
        system: usize,
        pages: &[LoadedPage],
        slot: u32,
        clock: &Clock,
    ) -> Self {
        let program = &effect.0.systems[system];
        let arrivals = Latest::<Arrivals>::default();
        for (index, (column, attribute)) in program.layout.state().enumerate() {
            let width = attribute.ty.width;
            let words = vec![0; program.pack.point_count() * width as usize];
            arrivals.lock().columns.push([words.clone(), words]);
            for (page, age) in pages.iter().flat_map(|page| [(page, 0), (page, 1)]) {
                let (extent, half) = (page.extent, (clock.step ^ age ^ 1) & 1);
                let first_column = half * program.layout.state_words() + column;
                let start =
                    4 * u64::from(first_column * extent.slots + slot * extent.points * width);
                let arrivals = arrivals.clone();
                arrivals.lock().missing += 1;
                let bytes = start..start + 4 * u64::from(extent.points * width);
                commands.download(page.resources.buffer("state_words"), bytes, move |bytes| {
                    let mut arrivals = arrivals.lock();
                    let target = &mut arrivals.columns[index][age as usize]
                        [extent.first_point as usize * width as usize..];
                    bytemuck::cast_slice_mut(target)[..bytes.len()].copy_from_slice(bytes);
                    arrivals.missing -= 1;
                });
            }
        }
        Self { effect: effect.clone(), system, blend: clock.blend(), arrivals }
    }

    /// Whether they have arrived.
    pub fn is_ready(&self) -> bool {
        self.arrivals.lock().missing == 0
    }

    /// The points at the drawn moment, in the effect's own space, with every attribute of their file.
    pub fn finish(self) -> Result<PointTable, Error> {
        if !self.is_ready() {
            return Err(Error::Request(
                "the points have not arrived; submit the encoder and poll the device".into(),
            ));
        }
        let program = &self.effect.0.systems[self.system];
        let mut table = PointTable::from_pack(&program.pack);
        let columns = std::mem::take(&mut self.arrivals.lock().columns);
        for ((_, attribute), [older, newer]) in program.layout.state().zip(columns) {
            let (name, width) = (&attribute.name, attribute.ty.width as usize);
            if attribute.ty.scalar != Scalar::F32 {
                table.set_i32(name, width, bytemuck::cast_vec(newer))?;
                continue;
            }
            let mut values: Vec<f32> = bytemuck::cast_vec(newer);
            if self.blend < 1.0 {
                for (value, older) in values.iter_mut().zip(older.into_iter().map(f32::from_bits)) {
                    *value = older + (*value - older) * self.blend;
                }
            }
            table.set_f32(name, width, values)?;
        }
        Ok(table)
    }
}
