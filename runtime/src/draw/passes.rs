//! The pipelines of one thing that is drawn, and its bind groups for each view.

use usva_shaders::{Resources, TrianglePass};

use super::Purpose;

#[derive(Debug, Default)]
pub(super) struct Passes {
    compiled: Vec<(Purpose, TrianglePass)>,
    views: Vec<ViewBindings>,
}

/// Keeps the bind groups of one view, or of the passes that have none.
#[derive(Debug)]
struct ViewBindings {
    view: Option<wgpu::TextureView>,
    resources: Resources,
    /// Whether it has been drawn in this frame.
    is_used: bool,
}

impl Passes {
    /// Forgets the views that the last frame did not draw.
    pub fn begin_frame(&mut self) {
        self.views.retain_mut(|bindings| std::mem::take(&mut bindings.is_used));
    }

    pub fn forget_views(&mut self) {
        self.views.clear();
    }

    /// Calls `compile` unless `purpose` is known.
    pub fn compile(
        &mut self,
        purpose: Purpose,
        compile: impl FnOnce() -> Result<TrianglePass, usva_shaders::Error>,
    ) -> Result<(), usva_shaders::Error> {
        if !self.compiled.iter().any(|(known, _)| *known == purpose) {
            self.compiled.push((purpose, compile()?));
        }
        Ok(())
    }

    /// Makes room for the bind groups of `view`.
    pub fn admit(&mut self, view: Option<&wgpu::TextureView>) {
        match self.views.iter_mut().find(|bindings| bindings.view.as_ref() == view) {
            Some(bindings) => bindings.is_used = true,
            None => self.views.push(ViewBindings {
                view: view.cloned(),
                resources: Resources::new(),
                is_used: true,
            }),
        }
    }

    /// The pipeline, and the set that keeps its bind groups, if they have been prepared.
    pub fn find(
        &self,
        purpose: Purpose,
        view: Option<&wgpu::TextureView>,
    ) -> Option<(&TrianglePass, &Resources)> {
        let (_, pass) = self.compiled.iter().find(|(known, _)| *known == purpose)?;
        let bindings = self.views.iter().find(|bindings| bindings.view.as_ref() == view)?;
        Some((pass, &bindings.resources))
    }
}
