//! Usva's GPU effects, fog and surfaces in Bevy 0.19, on Bevy's own device.
//!
//! An effect is an asset, an instance of it is a component, and a camera with [`UsvaFog`] draws them.
//! They take Bevy's lights, shadow maps, depth and skeletons. `docs/bevy.md` in the repository is the guide.

mod asset;
mod batches;
mod camera;
mod draw;
mod exchange;
mod instance;
mod lights;
mod simulation;
mod skeleton;
mod world;

use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::pbr::{
    LATE_SHADOW_PASS, main_transmissive_pass_3d, per_view_shadow_pass, shared_shadow_pass,
};
use bevy::prelude::*;
use bevy::render::extract_component::ExtractComponentPlugin;
use bevy::render::renderer::RenderDevice;
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};
/// The runtime, for the types that the components hold.
pub use usva_runtime as runtime;

pub use crate::asset::{UsvaEffect, UsvaLoaderSettings};
pub use crate::camera::UsvaFog;
pub use crate::instance::UsvaInstance;
pub use crate::skeleton::UsvaSkeleton;
pub use crate::world::{UsvaEvent, UsvaStats, UsvaWorld};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod guide {}

/// Add it after `DefaultPlugins`.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct UsvaPlugin {
    /// The budgets and the rate of steps. The plugin sets `lights_wgsl` and `up` itself.
    pub settings: runtime::Settings,
}

impl Plugin for UsvaPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<UsvaEffect>()
            .register_asset_loader(asset::Loader)
            .init_resource::<UsvaWorld>()
            .init_resource::<UsvaStats>()
            .add_message::<UsvaEvent>()
            .add_plugins(ExtractComponentPlugin::<UsvaFog>::default())
            .add_systems(First, camera::end_cuts)
            .add_systems(PostUpdate, camera::expose_depth);
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };

        // Bevy runs this again for a new device, and all instances then start again.
        let settings = self.settings.clone();
        let start = move |mut commands: Commands, device: Res<RenderDevice>| {
            commands.remove_resource::<simulation::Simulation>();
            commands.insert_resource(draw::Cameras::default());
            match simulation::Simulation::new(device.wgpu_device(), settings.clone()) {
                Ok(simulation) => commands.insert_resource(simulation),
                Err(error) => error!("no effects will run: {error}"),
            }
        };
        let is_running = resource_exists::<simulation::Simulation>;
        let shadows = draw::draw_shadows
            .after(per_view_shadow_pass::<LATE_SHADOW_PASS>)
            .after(shared_shadow_pass::<LATE_SHADOW_PASS>)
            .before(Core3dSystems::MainPass);
        let view = draw::draw_view
            .after(main_opaque_pass_3d)
            .before(main_transmissive_pass_3d)
            .before(main_transparent_pass_3d)
            .in_set(Core3dSystems::MainPass);
        let frame = (draw::prepare_cameras, simulation::advance).chain();
        render_app
            .add_systems(RenderStartup, start)
            .add_systems(ExtractSchedule, exchange::exchange.run_if(is_running))
            .add_systems(Render, frame.in_set(RenderSystems::PrepareBindGroups).run_if(is_running))
            .add_systems(Core3d, (shadows, view).run_if(is_running));
    }
}
