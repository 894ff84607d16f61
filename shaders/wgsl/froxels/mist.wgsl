// Rasterizes points straight into the froxels. One workgroup takes one point, which near the camera
// can cover the whole screen.

#import core/dispatch
#import froxels/cell
#import froxels/mist_sums
#import froxels/stirring
#import rasterizer/columns

var<uniform> volumes: array<VolumeSettings, MAX_VOLUMES>;
var<storage> fog_volumes: array<FogVolume>;

@compute @workgroup_size(LANES)
fn splat_mist(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group_index(group);
    if index >= point_count() {
        return;
    }
    let volume = read_volume(index);
    let transform = fog_volumes[min(volume, MAX_VOLUMES - 1u)].view_from_grid;
    let voxel = volumes[min(volume, MAX_VOLUMES - 1u)].voxel;
    let unstirred = transform * vec4f(read_vector(columns.position, index, vec3f()) / voxel - 0.5, 1.0);
    // The history says where air came from; the opposite offset is about where it went.
    let centre = unstirred - view.view_from_world * stirring(unstirred).xyz;
    let radius = read_radius(index) * length(transform[0]) / voxel;
    let density = read_density(index);
    let depth = dot(atmosphere.depth_plane, vec4f(centre, 1.0));
    let finite = all(finite_components(centre)) && is_finite(radius) && is_finite(density);
    if !finite || volume >= view.volume_count || (volumes[volume].channels & IS_HIDDEN) != 0u || radius <= 0.0 || density <= 0.0 || depth + radius <= 0.0 {
        return;
    }

    // A point smaller than the froxels widens, across and along the view, and keeps its mass.
    let size = vec3f(atmosphere.size);
    let share = sqrt(max(depth, 0.0) / atmosphere.far);
    let middle = position_of(vec3f(0.5, 0.5, share));
    let diagonal = abs(position_of(vec3f(0.5 + 1.0 / size.xy, share)) - middle);
    let reach = max(vec3f(radius), 1.5 * vec3f(diagonal.xy, slice_depth(share + 0.5 / size.z) - slice_depth(max(share - 0.5 / size.z, 0.0))));
    let peak = density * (radius / reach.x) * (radius / reach.y) * (radius / reach.z);
    // Froxels run along their rays, so the long axis leans with the ray through the centre.
    let ray = direction_from_eye(centre);
    let lean = select(vec2f(), ray.xy / ray.z, reach.z > radius && depth > reach.z);

    var low = vec3f(FAR);
    var high = vec3f(-FAR);
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = reach * (2.0 * vec3f(unflatten(corner, vec3u(2u))) - 1.0);
        let position = vec4f(centre + offset + vec3f(lean * offset.z, 0.0), 1.0);
        let place = froxel_place(atmosphere.clip_from_view * position, dot(atmosphere.depth_plane, position));
        // A corner behind the near plane could be anywhere on the screen.
        low = min(low, select(place, vec3f(), place.z < 0.0));
        high = max(high, select(place, vec3f(1.0, 1.0, 0.0), place.z < 0.0));
    }
    let first = vec3u(round(saturate(low) * size));
    let extent = vec3u(round(saturate(high) * size)) - first;
    let dither = golden_fraction(index);
    for (var item = lane; item < extent.x * extent.y * extent.z; item += LANES) {
        let froxel = first + unflatten(item, extent);
        let offset = position_of((vec3f(froxel) + 0.5) / size) - centre;
        let scaled = (offset - vec3f(lean * offset.z, 0.0)) / reach;
        let falloff = 1.0 - dot(scaled, scaled);
        // Widening must not bring a point out through a wall that hides it.
        let surface = surface_slice((vec2f(froxel.xy) + 0.5) / size.xy);
        let is_hidden = depth - radius > slice_depth(surface / size.z) && f32(froxel.z) < surface;
        if falloff > 0.0 && !is_hidden {
            add_mist(froxel, peak * falloff * falloff * falloff, dither);
        }
    }
}
