//! Crowds of small additive sprites, which a kernel draws. `draw/specks.wgsl` says how.

use usva_shaders::storage_buffer;
use usva_shaders::{Commands, Composer, Draws, Groups, Kernel, Pairs, Resources, Sort};

use super::cover::Cover;
use super::{Pass, Purpose, pipelines};
use crate::Error;
use crate::language::{Drawing, Form};

const PIXEL_BYTES: u64 = 12;

#[derive(Debug)]
pub(super) struct Specks {
    scatter: Kernel,
    plan: Kernel,
    add: Cover,
    /// The sums serve each view in turn, and grow to fit the largest.
    resources: Resources,
}

impl Specks {
    pub fn suit(drawing: &Drawing) -> bool {
        let is_plain = !drawing.is_lit && drawing.texture.is_none() && drawing.downscale == 1;
        matches!(drawing.form, Form::Sprites) && drawing.is_additive && is_plain
    }

    pub fn new(device: &wgpu::Device, drawing: &Drawing) -> Result<Self, Error> {
        let shader = Composer::new()
            .with("draw/options", pipelines::options(drawing))
            .compose("draw/specks")?;
        let mut specks = Self {
            scatter: Kernel::new(device, &shader, "scatter_specks")?,
            plan: Kernel::new(device, &shader, "plan_large")?,
            add: Cover::new(shader, "add_specks"),
            resources: Resources::new()
                .with("large_count", storage_buffer(device, "large sprites", 4)),
        };
        specks.allocate(device, PIXEL_BYTES);
        Ok(specks)
    }

    /// How many sprites are too large, and are left to the drawing's own pipeline.
    pub fn large_count(&self) -> &wgpu::Buffer {
        self.resources.buffer("large_count")
    }

    pub fn compile(&mut self, device: &wgpu::Device, purpose: Purpose) -> Result<(), Error> {
        Ok(self.add.compile(device, purpose)?)
    }

    /// Makes room for the view of `pass`. One too large for a binding gets only triangles.
    pub fn admit(&mut self, device: &wgpu::Device, pass: &Pass) {
        let bytes = bytes_for(pass);
        if bytes > self.sums().size() && bytes <= device.limits().max_storage_buffer_binding_size {
            self.allocate(device, bytes);
        }
    }

    /// `draws` are the drawing's own, and `order` is what they read.
    pub fn draw(
        &self,
        commands: &mut Commands,
        draws: &Draws,
        (sort, order, records): (&Sort, &Pairs, Groups),
        pass: &Pass,
    ) {
        let sets = &[&draws.sets[..], &[&self.resources]].concat();
        let bytes = Some(bytes_for(pass)).filter(|bytes| *bytes <= self.sums().size());
        commands.encoder().clear_buffer(self.sums(), 0, bytes);
        commands.encoder().clear_buffer(self.large_count(), 0, None);
        commands.dispatch(&self.scatter, sets, records);
        sort.run(commands, order);
        commands.dispatch(&self.plan, sets, Groups::Count(1));
        commands.draw(std::slice::from_ref(draws), pass.canvas);
        if bytes.is_some() {
            self.add.draw(commands, sets, pass);
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.sums().size()
    }

    fn sums(&self) -> &wgpu::Buffer {
        self.resources.buffer("speck_sums")
    }

    fn allocate(&mut self, device: &wgpu::Device, bytes: u64) {
        let sums = storage_buffer(device, "specks", bytes);
        self.resources.set("speck_sums", sums.clone());
        self.resources.set("speck_sums_out", sums);
    }
}

fn bytes_for(pass: &Pass) -> u64 {
    PIXEL_BYTES * pass.eye.size().map(u64::from).iter().product::<u64>()
}
