// Fills the patches whose pixels have no rays of their own.

#import fog/patches
#import fog/pixels
#import fog/scene_depth

var<storage> patches: Patches;
// The volumes alone. The upper half has their light, with their opacity times their depth as a share of
// the patch's. The lower half has their transmittance, with their opacity.
var soft_rays: texture_2d<f32>;

@compute @workgroup_size(PATCH, PATCH)
fn fill_soft_pixels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    if group_index(group) < patches.soft {
        let area = patches.list[soft_slot(group_index(group))];
        let texel = vec2f(SOFT_RAYS * column_and_row(area)) + 0.5 + vec2f(lane.xy) / SOFT_SPACING;
        let place = texel / vec2f(textureDimensions(soft_rays));
        let light = textureSampleLevel(soft_rays, trilinear, place, 0.0);
        let transmittance = textureSampleLevel(soft_rays, trilinear, place + vec2f(0.0, 0.5), 0.0);
        let depth = abs(mix(area.low, area.high, light.a / max(transmittance.a, 1e-20)));
        fill_pixel(PATCH * column_and_row(area) + lane.xy, Veil(light.rgb, transmittance.rgb), select(0.0, depth, transmittance.a > FAINTEST));
    }
}

@compute @workgroup_size(PATCH, PATCH)
fn fill_bare_pixels(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    if group_index(group) < patch_count() - patches.sharp - patches.soft {
        let pixel = PATCH * column_and_row(patches.list[bare_slot(group_index(group))]) + lane.xy;
        if all(pixel < view.size) {
            fill_pixel(pixel, Veil(vec3f(), vec3f(1.0)), 0.0);
        }
    }
}

fn fill_pixel(pixel: vec2u, volumes: Veil, depth: f32) {
    let screen = (vec2f(pixel) + 0.5) / vec2f(view.size);
    let ray = camera_ray(screen);
    store_pixel(pixel, merged(volumes, veil_until(screen, ray, distance_to_scene(screen, ray))), depth);
}
