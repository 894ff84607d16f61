//! Usva's WGSL, the composer that joins it, and the helper that runs it.
//!
//! A pass names its shader, its resources and its extent. Layouts come from the shader itself:
//!
//! ```
//! use usva_shaders::{Composer, Error, Groups, Kernel, Recorder, Resources, storage_buffer};
//!
//! fn double(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
//!     let wgsl = "var<storage, read_write> values: array<f32>;
//!         @compute @workgroup_size(64)
//!         fn double(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= 2.0; }";
//!     let shader = Composer::new().with("example", wgsl).compose("example")?;
//!     let kernel = Kernel::new(device, &shader, "double")?;
//!     let resources = Resources::new().with("values", storage_buffer(device, "values", 256));
//!     Recorder::new(device).record(encoder).dispatch(&kernel, &[&resources], Groups::Count(1));
//!     Ok(())
//! }
//! ```

mod allocate;
mod cache;
mod commands;
mod composer;
mod error;
mod kernel;
mod layout;
mod lent;
mod mismatch;
mod old_mesa;
mod resources;
mod shared_struct;
mod sort;
mod staging;
mod timer;
mod triangles;
mod views;

pub use allocate::{
    filled_buffer, linear_sampler, storage_buffer, storage_texture, uniform_buffer,
};
pub use commands::{Commands, Groups, Recorder};
pub use composer::{Composer, Shader};
pub use error::{Error, Place};
pub use kernel::Kernel;
pub use resources::{Resource, Resources};

// Only for Usva's other crates.
#[doc(hidden)]
pub use self::{
    allocate::{check_device, checked, clearable_texture},
    cache::PipelineCache,
    commands::Canvas,
    composer::module_names,
    kernel::ScreenPass,
    lent::LentShader,
    shared_struct::assert_same_layout,
    sort::{Pairs, Sort},
    staging::Latest,
    triangles::{Draws, Output, TrianglePass},
    views::{ReadableViews, is_readable_depth},
};
