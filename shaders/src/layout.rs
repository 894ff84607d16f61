//! Reads a bind group layout out of a shader, so that Rust never restates one.

use naga::{AddressSpace, ImageClass, ImageDimension, ScalarKind, StorageAccess, TypeInner};
use wgpu::{BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

use crate::resources::{key, moment};
use crate::{Error, Shader, old_mesa};

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub label: String,
    /// The number, the WGSL name and its key of each resource that the entry point uses.
    pub bindings: Vec<(u32, String, u64)>,
    /// Tells it from all other layouts.
    pub id: u64,
    pub group: wgpu::BindGroupLayout,
    has_decoy: bool,
}

impl Layout {
    pub fn reflect(
        device: &wgpu::Device,
        shader: &Shader,
        entry: &str,
        visibility: wgpu::ShaderStages,
    ) -> Result<Self, Error> {
        Self::new(device, (shader, entry), visibility, true)
    }

    /// For a fragment shader that a host compiles.
    pub fn lent(device: &wgpu::Device, shader: &Shader, entry: &str) -> Result<Self, Error> {
        Self::new(device, (shader, entry), wgpu::ShaderStages::FRAGMENT, false)
    }

    fn new(
        device: &wgpu::Device,
        (shader, entry): (&Shader, &str),
        visibility: wgpu::ShaderStages,
        is_own: bool,
    ) -> Result<Self, Error> {
        let label = format!("{}::{entry}", shader.name);
        let fail =
            |cause: String| Error::Wgsl { message: format!("{label} {cause}"), places: vec![] };
        let index = shader.module.entry_points.iter().position(|point| point.name == entry);
        let uses = shader.info.get_entry_point(index.ok_or_else(|| fail("does not exist".into()))?);

        let (mut bindings, mut entries) = (Vec::new(), Vec::new());
        for (handle, global) in shader.module.global_variables.iter() {
            let Some(slot) = global.binding.filter(|_| !uses[handle].is_empty()) else { continue };
            let name = global.name.clone().unwrap_or_default();
            let filtered = uses.sampling_set.iter().any(|pair| pair.image == handle);
            let ty = binding_type(global.space, &shader.module.types[global.ty].inner, filtered)
                .ok_or_else(|| fail(format!("uses `{name}`, whose type cannot be bound")))?;
            entries.push(wgpu::BindGroupLayoutEntry {
                binding: slot.binding,
                visibility,
                ty,
                count: None,
            });
            bindings.push((slot.binding, name.clone(), key(&name)));
        }
        let has_decoy = is_own && old_mesa::add_decoy(device, &mut entries, &mut bindings);
        old_mesa::skip_fourth_uniform(device, &mut entries, &mut bindings);
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(&label),
            entries: &entries,
        });
        Ok(Self { id: moment(), label, bindings, group, has_decoy })
    }

    /// The shader that it was reflected from, with all its resources in this bind group.
    pub fn module(
        &self,
        device: &wgpu::Device,
        (shader, entry): (&Shader, &str),
        group: u32,
    ) -> wgpu::ShaderModule {
        let decoyed = self.has_decoy.then(|| old_mesa::read_decoy(&shader.source, entry)).flatten();
        let source = decoyed.as_ref().unwrap_or(&shader.source);
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&shader.name),
            source: wgpu::ShaderSource::Wgsl(
                source.replace("@group(0)", &format!("@group({group})")).into(),
            ),
        })
    }

    /// A pipeline layout with one group for each of `layouts`.
    pub fn of_pipeline(device: &wgpu::Device, layouts: &[Self]) -> wgpu::PipelineLayout {
        let groups: Vec<_> = layouts.iter().map(|layout| Some(&layout.group)).collect();
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(&layouts[0].label),
            bind_group_layouts: &groups,
            immediate_size: 0,
        })
    }
}

fn binding_type(space: AddressSpace, ty: &TypeInner, filtered: bool) -> Option<BindingType> {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    Some(match (space, ty) {
        (AddressSpace::Uniform, _) => buffer(BufferBindingType::Uniform),
        (AddressSpace::Storage { access }, _) => {
            buffer(BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) })
        }
        (_, TypeInner::Sampler { comparison: true }) => {
            BindingType::Sampler(wgpu::SamplerBindingType::Comparison)
        }
        (_, TypeInner::Sampler { .. }) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            texture_type(class, view_dimension(dim, arrayed), filtered)?
        }
        _ => return None,
    })
}

fn texture_type(
    class: ImageClass,
    view_dimension: TextureViewDimension,
    filtered: bool,
) -> Option<BindingType> {
    let sampled = |sample_type, multisampled| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled,
    };
    Some(match class {
        ImageClass::Depth { multi } => sampled(TextureSampleType::Depth, multi),
        ImageClass::Sampled { kind: ScalarKind::Uint, multi } => {
            sampled(TextureSampleType::Uint, multi)
        }
        ImageClass::Sampled { kind: ScalarKind::Sint, multi } => {
            sampled(TextureSampleType::Sint, multi)
        }
        ImageClass::Sampled { multi, .. } => {
            sampled(TextureSampleType::Float { filterable: filtered }, multi)
        }
        ImageClass::Storage { format, access: StorageAccess::STORE } => {
            BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: match format {
                    naga::StorageFormat::R32Float => wgpu::TextureFormat::R32Float,
                    naga::StorageFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
                    naga::StorageFormat::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
                    naga::StorageFormat::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
                    naga::StorageFormat::Rgba32Uint => wgpu::TextureFormat::Rgba32Uint,
                    _ => return None,
                },
                view_dimension,
            }
        }
        _ => return None,
    })
}

fn view_dimension(dimension: ImageDimension, arrayed: bool) -> TextureViewDimension {
    match (dimension, arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    }
}
