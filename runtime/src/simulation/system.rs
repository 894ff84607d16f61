//! One system of points on the GPU, cut into pages that each fit a binding.

use std::ops::Range;

use usva_rasterizer::{Count, Points};
use usva_shaders::{Commands, Groups, Kernel, Resources, shared_struct, storage_buffer};
use wgpu::util::DeviceExt;

use crate::Error;
use crate::codegen::SystemProgram;
use crate::language::Scalar;

shared_struct! {
    pub(super) struct Page in "effect/instance" {
        pub first_point: u32,
        pub points: u32,
        pub slots: u32,
    }
}

#[derive(Debug)]
pub(super) struct LoadedPage {
    pub extent: Page,
    pub resources: Resources,
    /// For each splat: where it writes, and the same as the rasterizer reads it.
    splats: Vec<(Resources, Points)>,
}

#[derive(Debug)]
pub(super) struct LoadedSystem {
    /// Absent where the effect changes nothing.
    start: Option<Kernel>,
    /// Absent where the points never move.
    step: Option<Kernel>,
    splats: Vec<Kernel>,
    /// For each splat, whether it goes into the atmosphere.
    is_mist: Vec<bool>,
    pub pages: Vec<LoadedPage>,
}

impl LoadedSystem {
    pub fn new(
        device: &wgpu::Device,
        program: &SystemProgram,
        instances: u32,
    ) -> Result<Self, Error> {
        let layout = &program.layout;
        let widest_slot = program
            .splats
            .iter()
            .map(|splat| splat.words())
            .fold(2 * layout.state_words(), u32::max);
        let words_per_point =
            u64::from(layout.source_words()).max(u64::from(widest_slot) * u64::from(instances));
        let limits = device.limits();
        let binding =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 16
                * 16;
        let per_page =
            (binding / 4 / words_per_point).min((Points::MAX / instances).into()).max(1) as usize;

        let count = program.pack.point_count();
        let pages = (0..count).step_by(per_page).map(|first| {
            LoadedPage::new(device, program, first..count.min(first + per_page), instances)
        });
        let kernel = |entry: &str| Kernel::new(device, &program.shader, entry);
        Ok(Self {
            start: (layout.state_words() > 0).then(|| kernel("start_points")).transpose()?,
            step: program.moves.then(|| kernel("step_points")).transpose()?,
            splats: program
                .splats
                .iter()
                .map(|splat| kernel(&splat.entry))
                .collect::<Result<_, _>>()?,
            is_mist: program.splats.iter().map(|splat| splat.is_mist).collect(),
            pages: pages.collect::<Result<_, _>>()?,
        })
    }

    pub fn start(&self, commands: &mut Commands, effect: &Resources, instances: u32) {
        self.run(commands, self.start.as_ref(), effect, instances);
    }

    pub fn step(&self, commands: &mut Commands, effect: &Resources, instances: u32) {
        self.run(commands, self.step.as_ref(), effect, instances);
    }

    /// Evaluates every splat at the drawn moment.
    pub fn write_splats(&mut self, commands: &mut Commands, effect: &Resources, instances: u32) {
        for page in &mut self.pages {
            let count = page.extent.points * instances;
            for (kernel, (target, points)) in self.splats.iter().zip(&mut page.splats) {
                commands.dispatch(
                    kernel,
                    &[target, &page.resources, effect],
                    Groups::covering(count),
                );
                points.set_count(Count::Known(count));
            }
        }
    }

    /// The points for the atmosphere, or else those for the bricks.
    pub fn splats(&self, mist: bool) -> impl Iterator<Item = &Points> {
        let all = self.pages.iter().flat_map(|page| page.splats.iter().zip(&self.is_mist));
        all.filter(move |(_, is_mist)| **is_mist == mist).map(|((_, points), _)| points)
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.pages
            .iter()
            .map(|page| page.resources.bytes())
            .chain(self.splats(false).chain(self.splats(true)).map(Points::gpu_bytes))
            .sum()
    }

    fn run(
        &self,
        commands: &mut Commands,
        kernel: Option<&Kernel>,
        effect: &Resources,
        instances: u32,
    ) {
        let Some(kernel) = kernel else { return };
        for page in &self.pages {
            commands.dispatch(
                kernel,
                &[&page.resources, effect],
                Groups::covering(page.extent.points * instances),
            );
        }
    }
}

impl LoadedPage {
    fn new(
        device: &wgpu::Device,
        program: &SystemProgram,
        points: Range<usize>,
        instances: u32,
    ) -> Result<Self, Error> {
        let count = points.len() as u32;
        let extent =
            Page { first_point: points.start as u32, points: count, slots: count * instances };
        let columns = |label, words: u32| {
            storage_buffer(device, label, 4 * u64::from(words) * u64::from(extent.slots))
        };
        let uniform = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("page"),
            contents: bytemuck::bytes_of(&extent),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources = Resources::new()
            .with("effect_page", uniform)
            .with("source_words", upload_source(device, program, points))
            .with("state_words", columns("point state", 2 * program.layout.state_words()));
        let splats = program.splats.iter().map(|splat| {
            let buffer = columns("splat points", splat.words());
            let points =
                Points::new(device, &buffer, splat.point_layout(extent.slots), extent.slots)?;
            Ok((Resources::new().with("splat_words", buffer), points))
        });
        Ok(Self { extent, resources, splats: splats.collect::<Result<_, Error>>()? })
    }
}

/// Columns that the pack stores in 32 bits go straight from its memory map to the GPU.
fn upload_source(
    device: &wgpu::Device,
    program: &SystemProgram,
    points: Range<usize>,
) -> wgpu::Buffer {
    let column_bytes = 4 * points.len() as u64;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("point source"),
        size: column_bytes * u64::from(program.layout.source_words()),
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: true,
    });
    for (column, attribute) in program.layout.source() {
        let Some(stored) = program.pack.point_attribute(&attribute.name) else { continue };
        let [start, end] =
            [column, column + attribute.ty.width].map(|column| column_bytes * u64::from(column));
        // A mapped range must start on eight bytes, and a column may not.
        let skipped = start % wgpu::MAP_ALIGNMENT;
        let mut mapped = buffer.get_mapped_range_mut(start - skipped..end);
        let mut target = mapped.slice(skipped as usize..);
        match attribute.ty.scalar {
            Scalar::F32 => {
                target.copy_from_slice(bytemuck::cast_slice(&stored.to_f32(points.clone())))
            }
            _ => target.copy_from_slice(bytemuck::cast_slice(&stored.to_i32(points.clone()))),
        }
    }
    buffer.unmap();
    buffer
}
