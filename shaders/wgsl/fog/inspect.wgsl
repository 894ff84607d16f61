// One number for each ray of a view that has just been drawn, for looking into its fog.

#import fog/integrate
#import fog/rays
#import fog/scene_depth

// Stands for no value. All others are zero or more.
const NOTHING = -1.0;

struct Inspected {
    // In view space.
    plane: vec4f,
    // From the first slice of froxels to the last.
    share: f32,
    shows_light: u32,
}

var<uniform> inspected: Inspected;
var<storage, read_write> inspected_values: array<f32>;

fn screen_of(id: vec2u) -> vec2f {
    return (vec2f(id) + 0.5) / vec2f(view.size);
}

fn keep(id: vec2u, value: f32) {
    if all(id < view.size) {
        inspected_values[id.y * view.size.x + id.x] = value;
    }
}

@compute @workgroup_size(8, 8)
fn inspect_samples(@builtin(global_invocation_id) id: vec3u) {
    begin_march(screen_of(id.xy), step_offset(id.xy));
    march_until(distance_to_scene(march.screen, march.ray));
    keep(id.xy, f32(march.samples));
}

@compute @workgroup_size(8, 8)
fn inspect_froxels(@builtin(global_invocation_id) id: vec3u) {
    let place = vec3f(screen_of(id.xy), inspected.share);
    let density = textureSampleLevel(froxel_density, trilinear, place, 0.0).r;
    let light = mean(textureSampleLevel(froxel_light, trilinear, place, 0.0).rgb) / view.exposure;
    keep(id.xy, select(NOTHING, max(select(density, light, inspected.shows_light != 0u), 0.0), atmosphere.enabled != 0u));
}

// That of the brightest volume with a brick there, or else the atmosphere's.
@compute @workgroup_size(8, 8)
fn inspect_light(@builtin(global_invocation_id) id: vec3u) {
    let ray = camera_ray(screen_of(id.xy));
    let distance = -dot(inspected.plane, vec4f(ray.origin, 1.0)) / dot(inspected.plane.xyz, ray.direction);
    let position = ray.origin + distance * ray.direction;
    var light = NOTHING;
    for (var volume = 0u; volume < view.volume_count; volume++) {
        let in_grid = fog_volumes[volume].grid_from_view * vec4f(position, 1.0);
        if fog_volumes[volume].drawn != 0u && all(in_grid == clamp(in_grid, fog_volumes[volume].low, fog_volumes[volume].high)) {
            var cursor = new_cursor(volume);
            let cell = cell_of_voxel(vec3i(floor(in_grid)));
            let entry = find_brick(&cursor, cell);
            if (entry & VISIBLE) != 0u {
                let tile = find_tile(entry, view.light_texels, textureDimensions(light_atlas));
                let texel = tile.offset + (in_grid - vec3f(first_voxel(cell))) * tile.scale;
                light = max(light, mean(decode_light(textureSampleLevel(light_atlas, trilinear, texel, 0.0))));
            }
        }
    }
    if light < 0.0 && atmosphere.enabled != 0u && abs(position.z) < atmosphere.far {
        let place = vec3f(screen_of(id.xy), sqrt(abs(position.z) / atmosphere.far));
        light = mean(textureSampleLevel(froxel_light, trilinear, place, 0.0).rgb);
    }
    keep(id.xy, select(NOTHING, light / view.exposure, distance > 0.0));
}
