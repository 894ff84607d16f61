//! Ways round Mesa 22's lavapipe, which specialises a shader on the first uniform buffer that steers a branch.

use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType};

/// As in [`Layout::bindings`](crate::layout::Layout::bindings), in the order of the entries.
type Bindings = Vec<(u32, String, u64)>;

/// Unless specialising saves a little, the driver compiles the shader again at every bind, and leaks
/// megabytes each time. So the first uniform buffer is a decoy, whose one branch is never taken.
/// False if there is no need or no room for one.
pub fn add_decoy(
    device: &wgpu::Device,
    entries: &mut Vec<BindGroupLayoutEntry>,
    bindings: &mut Bindings,
) -> bool {
    let uniforms = uniforms_at_risk(device, entries);
    let has_room =
        uniforms.len() + 2 <= device.limits().max_uniform_buffers_per_shader_stage as usize;
    let first = uniforms.first().filter(|_| has_room);
    first.inspect(|first| bind_again(entries, bindings, **first, 0)).is_some()
}

/// The WGSL with the decoy's branch at the start of its entry point. No square is two, even as it wraps.
pub fn read_decoy(wgsl: &str, entry: &str) -> Option<String> {
    let start = wgsl.find(&format!("fn {entry}("))?;
    let (head, body) = wgsl.split_at(start + wgsl[start..].find('{')?);
    let result = head[start..].split_once("->").and_then(|(_, it)| it.split_whitespace().last());
    let nothing = result.map(|name| format!("{name}()")).unwrap_or_default();
    Some(format!(
        "{head}{{ if decoy_ * decoy_ == 2u {{ return {nothing}; }}{}\n@group(0) @binding(0) var<uniform> decoy_: u32;",
        &body[1..]
    ))
}

/// The driver overwrites its own memory when a stage's fourth uniform buffer steers a branch. So the
/// third is bound a second time in that place, where no shader reads it.
pub fn skip_fourth_uniform(
    device: &wgpu::Device,
    entries: &mut Vec<BindGroupLayoutEntry>,
    bindings: &mut Bindings,
) {
    if let [_, _, third, _, ..] = uniforms_at_risk(device, entries)[..]
        && let spare = entries[third].binding + 1
        && entries.iter().all(|entry| entry.binding != spare)
    {
        bind_again(entries, bindings, third, spare);
    }
}

/// Their places in `entries`, by binding. There are none on any other driver.
fn uniforms_at_risk(device: &wgpu::Device, entries: &[BindGroupLayoutEntry]) -> Vec<usize> {
    let wgpu::AdapterInfo { driver, driver_info, .. } = device.adapter_info();
    let is_old = driver == "llvmpipe"
        && ["Mesa 22.", "Mesa 23.0"].iter().any(|it| driver_info.starts_with(it));
    let is_uniform = |ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Uniform, .. });
    let mut uniforms: Vec<_> =
        (0..entries.len()).filter(|at| is_old && is_uniform(entries[*at].ty)).collect();
    uniforms.sort_by_key(|at| entries[*at].binding);
    uniforms
}

fn bind_again(
    entries: &mut Vec<BindGroupLayoutEntry>,
    bindings: &mut Bindings,
    at: usize,
    binding: u32,
) {
    entries.push(BindGroupLayoutEntry { binding, ..entries[at] });
    bindings.push((binding, bindings[at].1.clone(), bindings[at].2));
}
