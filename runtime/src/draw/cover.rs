//! A pass over a whole view, compiled for each kind of target that it meets.

use usva_shaders::{Canvas, Commands, Error, Resources, ScreenPass, Shader};

use super::{Pass, Purpose};

#[derive(Debug)]
pub(super) struct Cover {
    shader: Shader,
    entry: &'static str,
    compiled: Vec<(Purpose, ScreenPass)>,
}

impl Cover {
    pub fn new(shader: Shader, entry: &'static str) -> Self {
        Self { shader, entry, compiled: Vec::new() }
    }

    pub fn compile(&mut self, device: &wgpu::Device, purpose: Purpose) -> Result<(), Error> {
        let output = purpose.output();
        if let Some(target) = output.color.filter(|_| self.find(purpose).is_none()) {
            let pass = ScreenPass::new(device, &self.shader, self.entry, target, output.samples)?;
            self.compiled.push((purpose, pass));
        }
        Ok(())
    }

    /// Nothing, unless it has been compiled for the pass.
    pub fn draw(&self, commands: &mut Commands, sets: &[&Resources], pass: &Pass) {
        if let Some(compiled) = self.find(pass.purpose) {
            commands.cover(&[compiled], sets, Canvas { depth: None, ..pass.canvas });
        }
    }

    fn find(&self, purpose: Purpose) -> Option<&ScreenPass> {
        self.compiled.iter().find(|(known, _)| *known == purpose).map(|(_, pass)| pass)
    }
}
