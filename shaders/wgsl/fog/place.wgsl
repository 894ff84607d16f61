// Joins each volume's placement, medium and bounds into the table that lighting and marching read.

#import bricks/layout
#import core/dispatch
#import fog/eye_grid
#import fog/light_texel
#import fog/view

struct Placement {
    grid_from_view: mat4x3f,
    view_from_grid: mat4x3f,
}

var<uniform> volumes: array<VolumeSettings, MAX_VOLUMES>;
var<storage> placements: array<Placement>;
var<storage> media: array<Medium>;
var<storage, read_write> surveys: array<VolumeSurvey>;
var<storage, read_write> counts: PoolCounts;
var<storage, read_write> fog_volumes: array<FogVolume>;
// Over the texels of the sky atlas, those of the light atlas, and the bricks.
var<storage, read_write> light_groups: array<Groups, 3>;

@compute @workgroup_size(LANES)
fn place(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index == 0u {
        let texels = view.light_texels;
        let around_eye = min(view.volume_count, EYE_GRIDS) * EYE_GRID_PROBES;
        let has_fog = u32(atomicLoad(&counts.visible_bricks) > 0u);
        light_groups[0] = groups_covering(has_fog * view.has_sky * (counts.bricks * SKY_TEXELS * SKY_TEXELS * SKY_TEXELS + around_eye));
        light_groups[1] = groups_covering(has_fog * (counts.bricks * texels * texels * texels + around_eye));
        light_groups[2] = groups_covering(has_fog * counts.bricks);
    }
    if index >= view.volume_count {
        return;
    }
    var volume = placed_volume(index);
    for (var earlier = 0u; earlier < index && volume.eye_reach > 0.0; earlier++) {
        volume.eye_grid += u32(placed_volume(earlier).eye_reach > 0.0);
        volume.eye_reach *= f32(volume.eye_grid < EYE_GRIDS);
    }
    fog_volumes[index] = volume;
}

fn placed_volume(index: u32) -> FogVolume {
    let down = vec3u(atomicLoad(&surveys[index].reach_down[0]), atomicLoad(&surveys[index].reach_down[1]), atomicLoad(&surveys[index].reach_down[2]));
    let up = vec3u(atomicLoad(&surveys[index].reach_up[0]), atomicLoad(&surveys[index].reach_up[1]), atomicLoad(&surveys[index].reach_up[2]));
    let medium = within_range(media[index]);
    let has_color = (volumes[index].channels & HAS_COLOR) != 0u;
    let placement = placements[index];
    // The host's transform was singular or not finite if these are all zero.
    let placed = any(placement.grid_from_view[0] != vec3f());
    var volume = FogVolume(
        placement.grid_from_view,
        placement.view_from_grid,
        vec3f(first_voxel(CELLS_ACROSS - down)),
        u32(placed && up.x > 0u && largest(medium.scattering + medium.absorption + medium.emission) > 0.0),
        vec3f(first_voxel(up)),
        select(1.0, bitcast<f32>(atomicLoad(&surveys[index].max_color)), has_color),
        medium,
        0u,
        0.0,
    );
    let eye = placement.grid_from_view[3];
    let is_perspective = view.view_from_clip[2].w != 0.0;
    if volume.drawn != 0u && is_perspective && distance(eye, clamp(eye, volume.low, volume.high)) < EYE_GRID_VOXELS {
        volume.eye_reach = max(0.0, EYE_GRID_VOXELS * voxel_size(placement.view_from_grid) - length(camera_ray(vec2f(0.5)).origin));
    }
    return volume;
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
