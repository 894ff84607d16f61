//! A grid's kernels. It compiles only those that its settings need.

use usva_shaders::{Composer, Kernel, Shader};

use super::flow::Flow;
use super::shift::Shifter;
use super::{GridMotion, GridSettings};
use crate::Error;

#[derive(Debug)]
pub(super) struct Passes {
    pub trace_nodes: Option<Kernel>,
    pub claim_bricks: Kernel,
    pub claim_regions: Option<Kernel>,
    pub mark_claims: Kernel,
    pub plan_state: Kernel,
    pub copy_index: Kernel,
    pub copy_bricks: Kernel,
    pub gather_momentum: Option<Kernel>,
    pub carry: Kernel,
    pub update_voxels: Kernel,
    pub flow: Option<Flow>,
    pub claim_poured: Kernel,
    pub survey_flow: Option<Kernel>,
    pub pour: Kernel,
    pub shifter: Option<Shifter>,
}

impl Passes {
    pub fn new(
        device: &wgpu::Device,
        settings: &GridSettings,
        program: &Shader,
    ) -> Result<Self, Error> {
        let [claims, adopt, carry, pour] =
            ["rasterizer/claims", "grids/adopt", "grids/carry", "grids/pour"]
                .map(|name| Composer::new().compose(name));
        let (claims, adopt, carry, pour) = (&claims?, &adopt?, &carry?, &pour?);
        let kernel = |shader, entry| Kernel::new(device, shader, entry);
        let kernel_if =
            |is_used: bool, shader, entry| is_used.then(|| kernel(shader, entry)).transpose();
        let GridSettings { motion, regions, volume, .. } = *settings;
        Ok(Self {
            trace_nodes: kernel_if(motion >= GridMotion::Advected, program, "trace_nodes")?,
            claim_bricks: kernel(program, "claim_bricks")?,
            claim_regions: kernel_if(regions > 0, program, "claim_regions")?,
            mark_claims: kernel(claims, "mark_claims")?,
            plan_state: kernel(adopt, "plan_state")?,
            copy_index: kernel(adopt, "copy_index")?,
            copy_bricks: kernel(adopt, "copy_bricks")?,
            gather_momentum: kernel_if(volume.channels.velocity, adopt, "gather_momentum")?,
            carry: kernel(carry, "carry")?,
            update_voxels: kernel(program, "update_voxels")?,
            flow: settings.has_flow().then(|| Flow::new(device, motion, program)).transpose()?,
            claim_poured: kernel(pour, "claim_poured")?,
            survey_flow: kernel_if(settings.has_flow(), pour, "survey_flow")?,
            pour: kernel(pour, "pour")?,
            shifter: settings.can_shift.then(|| Shifter::new(device)).transpose()?,
        })
    }
}
