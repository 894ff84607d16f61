// Joins each volume's placement, medium and bounds into the table that lighting and marching read.

#import bricks/layout
#import core/dispatch
#import fog/light_texel
#import fog/view

struct Placement {
    grid_from_view: mat4x3f,
    view_from_grid: mat4x3f,
}

var<uniform> volumes: array<VolumeSettings, 256>;
var<storage> placements: array<Placement>;
var<storage> media: array<Medium>;
var<storage, read_write> surveys: array<VolumeSurvey>;
var<storage, read_write> counts: PoolCounts;
var<storage, read_write> fog_volumes: array<FogVolume>;
// Over the texels of the sky atlas, then those of the light atlas.
var<storage, read_write> light_groups: array<Groups, 2>;

@compute @workgroup_size(LANES)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index == 0u {
        let texels = view.light_texels;
        light_groups[0] = groups_covering(counts.bricks * SKY_TEXELS * SKY_TEXELS * SKY_TEXELS);
        light_groups[1] = groups_covering(counts.bricks * texels * texels * texels);
    }
    if index >= view.volume_count {
        return;
    }
    var down: vec3u;
    var up: vec3u;
    for (var axis = 0; axis < 3; axis++) {
        down[axis] = atomicLoad(&surveys[index].reach_down[axis]);
        up[axis] = atomicLoad(&surveys[index].reach_up[axis]);
    }
    let medium = within_range(media[index]);
    let has_color = (volumes[index].channels & HAS_COLOR) != 0u;
    let placement = placements[index];
    // The host's transform was singular or not finite if these are all zero.
    let placed = any(placement.grid_from_view[0] != vec3f());
    fog_volumes[index] = FogVolume(
        placement.grid_from_view,
        placement.view_from_grid,
        vec3f(first_voxel(CELLS_ACROSS - down)),
        u32(placed && up.x > 0u && largest(medium.scattering + medium.absorption + medium.emission) > 0.0),
        vec3f(first_voxel(up)),
        select(1.0, bitcast<f32>(atomicLoad(&surveys[index].max_color)), has_color),
        medium,
    );
}

// Media may come from expressions on the GPU, so this is the first place that sees them all.
fn within_range(medium: Medium) -> Medium {
    let lobes = clamp(finite_or_zero(vec3f(medium.g1, medium.g2, 0.0)), vec3f(-0.99), vec3f(0.99));
    let shares = saturate(finite_or_zero(vec3f(medium.blend, medium.multiple_scattering, medium.translucency)));
    return Medium(
        max(finite_or_zero(medium.scattering), vec3f()),
        lobes.x,
        max(finite_or_zero(medium.absorption), vec3f()),
        lobes.y,
        max(finite_or_zero(medium.emission), vec3f()),
        shares.x,
        shares.y,
        shares.z,
    );
}
