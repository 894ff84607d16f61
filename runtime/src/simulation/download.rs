//! Brings one instance's points back to the CPU.

use usva_ingest::PointTable;
use usva_shaders::{Commands, Groups, Kernel, Latest, Resources};

use super::splats::Page;
use crate::codegen::FRAME;
use crate::language::Scalar;
use crate::{Effect, Error};

/// The instance of a copied point that is not alive.
const NO_POINT: u32 = u32::MAX;

/// Points on their way from the GPU. They arrive once it has run the submission that asked for them.
#[derive(Debug)]
pub struct PendingPoints {
    effect: Effect,
    system: usize,
    /// The records of each page, once they have arrived. No pages if the file says it all.
    pages: Latest<Vec<Option<Vec<u32>>>>,
}

/// The live records in the bytes that `copy_points` wrote for `page`.
pub(super) fn records(bytes: &[u8], page: Page, words: u32) -> impl Iterator<Item = &[u32]> {
    let all: &[u32] = bytemuck::cast_slice(bytes);
    let count = all[0].saturating_sub(page.first).min(page.room);
    all[1..]
        .chunks_exact(words as usize)
        .take(count as usize)
        .filter(|record| record[0] != NO_POINT)
}

impl PendingPoints {
    /// Points that are as their file has them.
    pub(super) fn unchanged(effect: &Effect, system: usize) -> Self {
        Self { effect: effect.clone(), system, pages: Latest::default() }
    }

    /// Has `copy` write the points of the instance in `slot`.
    pub(super) fn request(
        self,
        (device, commands): (&wgpu::Device, &mut Commands),
        (copy, effect): (&Kernel, &Resources),
        slot: usize,
    ) -> Self {
        let system = &self.effect.0.systems[self.system];
        let words = system.layout.copied_words();
        for (index, page) in
            Page::cut(device, system.budget.capacity, words, slot as u32).enumerate()
        {
            let resources = page.resources(device, "copied_words", words);
            commands.dispatch(copy, &[&resources, effect], Groups::covering(page.room.max(1)));
            let (buffer, pages) = (resources.buffer("copied_words"), self.pages.clone());
            pages.lock().push(None);
            commands.download(buffer, 0..buffer.size(), move |bytes| {
                pages.lock()[index] =
                    Some(records(bytes, page, words).flatten().copied().collect());
            });
        }
        self
    }

    /// Whether they have arrived.
    pub fn is_ready(&self) -> bool {
        self.pages.lock().iter().all(Option::is_some)
    }

    /// The live points at the drawn moment, in the space of the simulation. They have every attribute
    /// that the effect writes, and every one of their file.
    pub fn finish(self) -> Result<PointTable, Error> {
        if !self.is_ready() {
            return Err(Error::NotReady(
                "the points have not arrived; submit the encoder and poll the device".into(),
            ));
        }
        let layout = &self.effect.0.systems[self.system].layout;
        let file = layout.pack.as_ref().map_or(PointTable::new(0), PointTable::from_pack);
        let pages = std::mem::take(&mut *self.pages.lock());
        if pages.is_empty() {
            return Ok(file);
        }
        let column = |first: u32, width: u32| -> Vec<u32> {
            let records = pages
                .iter()
                .flatten()
                .flat_map(|page| page.chunks_exact(layout.copied_words() as usize));
            records
                .flat_map(|record| &record[first as usize..][..width as usize])
                .copied()
                .collect()
        };
        let mut first = 2;
        let columns = layout.copied().map(|attribute| {
            first += attribute.ty.width;
            (attribute, column(first - attribute.ty.width, attribute.ty.width))
        });
        let is_frame = |name: &str| layout.playback.is_some() && name == FRAME;
        let (frames, columns): (Vec<_>, Vec<_>) = columns.partition(|it| is_frame(&it.0.name));
        let mut table = match layout.playback.as_ref().zip(frames.first()) {
            Some((playback, (_, frames))) => {
                let frames = frames.iter().copied().map(f32::from_bits);
                playback.tracks.select(&column(1, 1).into_iter().zip(frames).collect::<Vec<_>>())
            }
            None => file.select(&column(1, 1)),
        };
        for (attribute, words) in columns {
            let (name, width) = (&attribute.name, attribute.ty.width);
            match attribute.ty.scalar {
                Scalar::F32 => table.set_f32(name, width as usize, bytemuck::cast_vec(words))?,
                _ => table.set_i32(name, width as usize, bytemuck::cast_vec(words))?,
            }
        }
        Ok(table)
    }
}
