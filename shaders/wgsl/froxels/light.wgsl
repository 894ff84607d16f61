// Finds the light that scatters towards the eye in each froxel, and blends it with its history.
//
// The smooth fog shadows each light exactly. The detail and the brick volumes are marched only once,
// towards the lights' dominant direction. What lies close to a local light is left to `fog/glow`.

#import core/dispatch
#import fog/lights
#import fog/near
#import fog/shadow
#import froxels/cell

const NOISE_TILE = 32u;
const EDGE_TAPS = 16.0;
// Depths are capped here, so that the ratio of two shadows stays defined.
const DEEPEST = 40.0;

var<storage> blue_noise: array<f32>;
var froxel_history: texture_3d<f32>;
var froxel_light_out: texture_storage_3d<rgba16float, write>;

// A bit for each light that reaches this workgroup's froxels.
var<workgroup> nearby_lights: array<atomic<u32>, MAX_FROXEL_LIGHTS / 32u>;

@compute @workgroup_size(4, 4, 4)
fn light_froxels(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    cull_lights(group, lane);
    workgroupBarrier();
    if any(id >= atmosphere.size) {
        return;
    }
    let centre = position_of((vec3f(id) + 0.5) / vec3f(atmosphere.size));
    let cell = visible_cell(id);
    let light = finite_or_zero((from_lights(cell, jitter(id.xy)) + from_sky(cell.centre)) * view.exposure);

    let last = froxel_place(atmosphere.last_clip_from_view * vec4f(centre, 1.0), dot(atmosphere.last_depth_plane, vec4f(centre, 1.0)));
    let history = textureSampleLevel(froxel_history, trilinear, last, 0.0).rgb * atmosphere.history_gain;
    let blended = mix(light, history, select(0.0, atmosphere.history, is_inside(last)));
    textureStore(froxel_light_out, id, nearest_f16(vec4f(max(finite_or_zero(blended), vec3f()), 0.0)));
}

fn cull_lights(group: vec3u, lane: u32) {
    if lane >= light_count() {
        return;
    }
    var low = vec3f(FAR);
    var high = vec3f(-FAR);
    for (var corner = 0u; corner < 8u; corner++) {
        // Samples may be pulled forwards by a few slices.
        let froxel = vec3f(4u * (group + unflatten(corner, vec3u(2u)))) - vec3f(0.0, 0.0, select(3.5, 0.0, corner >= 4u));
        let position = position_of(max(froxel, vec3f()) / vec3f(atmosphere.size));
        low = min(low, position);
        high = max(high, position);
    }
    for (var index = lane; index < min(light_count(), MAX_FROXEL_LIGHTS); index += LANES) {
        let bounds = light_bounds(index);
        if distance(clamp(bounds.xyz, low, high), bounds.xyz) <= bounds.w {
            atomicOr(&nearby_lights[index / 32u], 1u << (index % 32u));
        }
    }
}

// From 0 to 1: blue noise across the screen, and different each frame.
fn jitter(column: vec2u) -> f32 {
    let turn = golden_fraction(atmosphere.frame);
    return fract(blue_noise[column.x % NOISE_TILE + column.y % NOISE_TILE * NOISE_TILE] + turn);
}

fn irradiance_in(cell: Cell, light: u32, near_radius: f32, offset: vec3f) -> vec3f {
    let position = cell.centre + cell.edges * offset;
    let bounds = light_bounds(light);
    return softened(light_at(light, position), length(cell.edges[0])) * far_share(bounds, near_radius, distance(position, bounds.xyz));
}

// A light's mean over the cell. One jittered sample would flicker at so low a history weight, so
// where the light changes across the cell, as at a shadow's edge, it takes many.
fn mean_irradiance(cell: Cell, light: u32, jitter: f32) -> vec3f {
    let near_radius = near_radius_in_froxels(light_bounds(light).xyz);
    var sum = vec3f();
    var least = FAR;
    var most = 0.0;
    for (var along = -0.5; along < 0.75; along += 0.5) {
        let irradiance = irradiance_in(cell, light, near_radius, along * vec3f(0.7, 0.7, 1.0));
        sum += irradiance * select(1.0, 4.0, along == 0.0) / 6.0;
        least = min(least, largest(irradiance));
        most = max(most, largest(irradiance));
    }
    if least >= 0.75 * most {
        return sum;
    }
    sum = vec3f();
    for (var tap = 0.0; tap < EDGE_TAPS; tap += 1.0) {
        let across = 0.7 * (fract(0.5 + tap * vec2f(0.7548777, 0.5698403)) - 0.5);
        sum += irradiance_in(cell, light, near_radius, vec3f(across, (tap + jitter) / EDGE_TAPS - 0.5));
    }
    return sum / EDGE_TAPS;
}

fn from_lights(cell: Cell, jitter: f32) -> vec3f {
    let position = cell.centre;
    let medium = atmosphere.medium;
    let from_eye = direction_from_eye(position);
    var light = vec3f();
    var dominant = vec3f();
    // Weighted sums of 1, the smooth density towards each light, and its nearness.
    var sums = vec3f();
    for (var word = 0u; 32u * word < min(light_count(), MAX_FROXEL_LIGHTS); word++) {
        for (var bits = atomicLoad(&nearby_lights[word]); bits != 0u; bits &= bits - 1u) {
            let index = 32u * word + firstTrailingBit(bits);
            let irradiance = mean_irradiance(cell, index, jitter);
            if largest(irradiance) > 0.0 {
                let incident = light_at(index, position);
                let column = smooth_column(Ray(position, incident.direction), incident.distance);
                let depth = min(shadow_extinction(medium) * column, vec3f(DEEPEST));
                let added = irradiance * scattered_share(medium, dot(incident.direction, from_eye), depth);
                light += added;
                dominant += largest(added) * incident.direction;
                sums += largest(added) * vec3f(1.0, column, 1.0 / min(incident.distance, 1e6));
            }
        }
    }
    if sums.x < 1e-25 || length(dominant / sums.x) < 1e-3 {
        return light;
    }
    let ray = Ray(position, normalize(dominant / sums.x));
    let reach = sums.x / sums.z;
    let column = sums.y / sums.x;
    let whole = shadow_extinction(medium) * max(0.0, column + detail_column(ray, reach, atmosphere.detail_steps));
    let depth = min(whole, vec3f(DEEPEST)) + volume_shadow(ray, reach, view.shadow_step, dark_depth(medium));
    let cosine = dot(ray.direction, from_eye);
    return light * scattered_share(medium, cosine, depth) / scattered_share(medium, cosine, min(shadow_extinction(medium) * column, vec3f(DEEPEST)));
}

// The sky's harmonics against the phase, whose own are the powers of g, times the share that gets here.
fn from_sky(position: vec3f) -> vec3f {
    let medium = atmosphere.medium;
    let from_eye = direction_from_eye(position);
    let bands = mix(vec2f(medium.g1, medium.g1 * medium.g1), vec2f(medium.g2, medium.g2 * medium.g2), medium.blend);
    let unshadowed = sky_radiance(from_eye, bands);
    if largest(unshadowed) <= 0.0 {
        return vec3f();
    }
    // What lies overhead stands for the detail and the volumes in all upward directions. Mist
    // is not a layer, and is marched in each direction.
    let mist_steps = atmosphere.has_mist * (atmosphere.detail_steps / 2u);
    let overhead = Ray(position, atmosphere.height_plane.xyz);
    let detail = detail_column(overhead, 0.25 * atmosphere.shadow_distance, atmosphere.detail_steps / 2u - mist_steps);
    let volumes = min(0.25 * volume_shadow(overhead, FAR, view.sky_step, 4.0), vec3f(1.0));
    var arriving = vec3f();
    var possible = 1e-30;
    for (var index = 0u; index < view.froxel_sky_directions; index++) {
        let direction = view.view_from_world * sphere_direction(index, view.froxel_sky_directions);
        let upward = saturate(2.0 * dot(direction, overhead.direction) + 0.5);
        let ray = Ray(position, direction);
        let column = max(0.0, smooth_column(ray, FAR) + upward * detail + detail_column(ray, 0.5 * atmosphere.shadow_distance, mist_steps));
        let weight = largest(sky_radiance(direction, vec2f(1.0)));
        arriving += weight * scattered_share(medium, dot(direction, from_eye), shadow_extinction(medium) * column + upward * volumes);
        possible += weight * phase(medium, dot(direction, from_eye), 1.0);
    }
    return unshadowed * arriving / possible;
}
