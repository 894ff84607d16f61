// Finds the light that scatters towards the eye in each froxel, and blends it with its history.
//
// The smooth fog shadows each light exactly. The detail and the brick volumes are marched only once,
// towards the lights' dominant direction.

#import core/dispatch
#import fog/lights
#import fog/scene_depth
#import fog/shadow

const NOISE_TILE = 32u;
const MAX_CULLED_LIGHTS = 256u;
// Depths are capped here, so that the ratio of two shadows stays defined.
const DEEPEST = 40.0;

var<storage> blue_noise: array<f32>;
var froxel_history: texture_3d<f32>;
var froxel_light_out: texture_storage_3d<rgba16float, write>;

// A bit for each light that reaches this workgroup's froxels.
var<workgroup> nearby_lights: array<atomic<u32>, MAX_CULLED_LIGHTS / 32u>;

@compute @workgroup_size(4, 4, 4)
fn light_froxels(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    cull_lights(group, lane);
    workgroupBarrier();
    if any(id >= atmosphere.size) {
        return;
    }
    let size = vec3f(atmosphere.size);
    let centre = position_of((vec3f(id) + 0.5) / size);
    let position = position_of(jittered_place(id));
    let width = 0.5 * distance(centre, position_of((vec3f(id) + 1.0) / size));
    let light = finite_or_zero((from_lights(position, width) + from_sky(position)) * view.exposure);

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
    for (var index = lane; index < min(light_count(), MAX_CULLED_LIGHTS); index += LANES) {
        let bounds = light_bounds(index);
        if distance(clamp(bounds.xyz, low, high), bounds.xyz) <= bounds.w {
            atomicOr(&nearby_lights[index / 32u], 1u << (index % 32u));
        }
    }
}

// A spot in the froxel that differs from frame to frame. Near a surface it stays in front of it,
// so that light behind a wall does not leak through.
fn jittered_place(id: vec3u) -> vec3f {
    let shifts = vec3u(id.x % NOISE_TILE + id.y % NOISE_TILE * NOISE_TILE) + vec3u(0u, 341u, 682u);
    let at = shifts % vec3u(NOISE_TILE * NOISE_TILE);
    let turn = vec3f((atmosphere.frame * vec3u(3242174889u, 2447445414u, 2654435769u)) >> vec3u(16u)) / 65536.0;
    let jitter = fract(vec3f(blue_noise[at.x], blue_noise[at.y], blue_noise[at.z]) + turn);
    let size = vec3f(atmosphere.size);
    var place = (vec3f(id) + vec3f(0.25 + 0.5 * jitter.xy, jitter.z)) / size;

    let ray = camera_ray(place.xy);
    let surface = sqrt(distance_to_scene(place.xy, ray) * abs(ray.direction.z) / atmosphere.far);
    if place.z < surface + 3.0 / size.z {
        place.z = max(0.0, min(place.z, surface - 0.25 / size.z));
    }
    return place;
}

// `width` is the froxel's own size, within which a light's falloff is smoothed.
fn from_lights(position: vec3f, width: f32) -> vec3f {
    let medium = atmosphere.medium;
    let from_eye = direction_from_eye(position);
    var light = vec3f();
    var dominant = vec3f();
    // Weighted sums of 1, the smooth density towards each light, and its nearness.
    var sums = vec3f();
    for (var word = 0u; 32u * word < min(light_count(), MAX_CULLED_LIGHTS); word++) {
        for (var bits = atomicLoad(&nearby_lights[word]); bits != 0u; bits &= bits - 1u) {
            let incident = light_at(32u * word + firstTrailingBit(bits), position);
            if largest(incident.irradiance) > 0.0 {
                let column = smooth_column(Ray(position, incident.direction), incident.distance);
                let depth = min(shadow_extinction(medium) * column, vec3f(DEEPEST));
                let added = softened(incident, width) * scattered_share(medium, dot(incident.direction, from_eye), depth);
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
    // What lies overhead stands for the detail and the volumes in all upward directions.
    let overhead = Ray(position, atmosphere.height_plane.xyz);
    let detail = detail_column(overhead, 0.25 * atmosphere.shadow_distance, atmosphere.detail_steps / 2u);
    let volumes = min(0.25 * volume_shadow(overhead, FAR, view.sky_step, 4.0), vec3f(1.0));
    var arriving = vec3f();
    var possible = 1e-30;
    for (var index = 0u; index < view.sky_directions; index++) {
        let direction = view.view_from_world * sphere_direction(index, view.sky_directions);
        let upward = saturate(2.0 * dot(direction, overhead.direction) + 0.5);
        let column = max(0.0, smooth_column(Ray(position, direction), FAR) + upward * detail);
        let weight = largest(sky_radiance(direction, vec2f(1.0)));
        arriving += weight * scattered_share(medium, dot(direction, from_eye), shadow_extinction(medium) * column + upward * volumes);
        possible += weight * phase(medium, dot(direction, from_eye), 1.0);
    }
    return unshadowed * arriving / possible;
}
