// Integrates the near part of each local light (see `fog/near`) along each ray. The march adds it.
//
// A ray is followed in steps of u, where miss * sinh(u) is the way from its closest approach.
// So an even step is a fixed share of the distance to the light, and 1 / r² becomes a smooth bell.
// A step finds the fog's shadows once, and reads the density and the light several times.

#import fog/footprint
#import fog/lights
#import fog/near
#import fog/rays
#import fog/scene_depth
#import fog/shadow
#import froxels/density
#import froxels/lookup

// Stands for the atmosphere where a volume's index is expected.
const AIR = 0xffffffffu;
// Radians between the readings of a light across a pixel that lies close to it.
const SPOKE_ANGLE = 0.06;
const MAX_SPOKES = 40.0;
const DETAIL_STEPS = 3u;
// In a volume, readings lie at most this many of the march's steps apart.
const READING_STEPS = 2.0;
// The optical depth behind which even a bulb does not show.
const HIDDEN_DEPTH = 9.0;

var glow_out: texture_storage_2d<rgba16float, write>;
var glow_slices_out: texture_storage_3d<rgba16float, write>;

// One ray's way past one light, in one kind of fog.
struct Passage {
    volume: u32,
    light: u32,
    bounds: vec4f,
    near_radius: f32,
    // Metres along the ray to its closest approach, and from there to the ends of the near part.
    closest: f32,
    stretch: vec2f,
    footprint: Footprint,
}

var<private> beam: Beam;
// Where in its share of a step each reading of the light lies, from 0 to 1.
var<private> reading_offset: f32;

@compute @workgroup_size(8, 8)
fn glow_pixels(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    beam = pixel_beam(id.xy, view.size);
    reading_offset = step_offset(id.xy);
    let glow = glow_between(vec2f(0.0, distance_to_scene(beam.screen, beam.ray)));
    textureStore(glow_out, id.xy, nearest_f16(vec4f(glow, 0.0)));
}

@compute @workgroup_size(8, 8)
fn glow_by_depth(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(glow_slices_out);
    if any(id.xy >= size.xy) {
        return;
    }
    beam = pixel_beam(id.xy, size.xy);
    reading_offset = 0.5;
    var glow = vec3f();
    var stretch = vec2f();
    for (var slice = 0u; slice < size.z; slice++) {
        stretch = vec2f(stretch.y, max(distance_to_slice(beam.ray, slice, size.z), 0.0));
        glow += glow_between(stretch);
        textureStore(glow_slices_out, vec3u(id.xy, slice), nearest_f16(vec4f(glow, 0.0)));
    }
}

fn glow_between(stretch: vec2f) -> vec3f {
    var glow = vec3f();
    for (var rank = 0u; rank <= view.volume_count; rank++) {
        rank = next_near(rank, beam.ray, stretch.y);
        let volume = select(volume_at(rank), AIR, rank >= view.volume_count);
        var inside = vec2f(0.0, f32(atmosphere.enabled) * atmosphere.far / abs(beam.ray.direction.z));
        if volume != AIR {
            inside = clip_to_volume(volume, beam.ray);
        }
        inside = overlap(inside, stretch);
        var passage = next_passage(volume, 0u, inside);
        while passage.stretch.x < passage.stretch.y {
            passage.footprint = find_footprint(beam, passage.bounds.xyz);
            passage.footprint.miss = max(passage.footprint.miss, 1e-5 * passage.near_radius);
            glow += finite_or_zero(glow_along(passage) * view.exposure);
            passage = next_passage(volume, passage.light + 1u, inside);
        }
    }
    return max(glow, vec3f());
}

// The next light whose near part the ray crosses while `inside`; with an empty stretch if there is none.
// The search is a loop of its own, so that lanes with different lights integrate them together.
fn next_passage(volume: u32, first_light: u32, inside: vec2f) -> Passage {
    let ray = beam.ray;
    var count = min(light_count(), MAX_FROXEL_LIGHTS);
    var near_radius = 0.0;
    if volume != AIR {
        count = light_count();
        near_radius = near_radius_in_volume(fog_volumes[volume].view_from_grid);
    }
    for (var light = first_light; light < count && inside.x < inside.y; light++) {
        let bounds = light_bounds(light);
        if volume == AIR {
            near_radius = near_radius_in_froxels(bounds.xyz);
        }
        let closest = dot(bounds.xyz - ray.origin, ray.direction);
        let miss = ray.origin + closest * ray.direction - bounds.xyz;
        let radius = min(near_radius, bounds.w);
        let half_chord = sqrt(max(0.0, radius * radius - dot(miss, miss)));
        let stretch = overlap(inside - closest, vec2f(-half_chord, half_chord));
        if is_local(bounds) && stretch.x < stretch.y {
            return Passage(volume, light, bounds, near_radius, closest, stretch, Footprint());
        }
    }
    return Passage();
}

fn overlap(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(max(a.x, b.x), min(a.y, b.y));
}

fn glow_along(passage: Passage) -> vec3f {
    let stretch = passage.stretch;
    let ray = passage.footprint.ray;
    let miss = passage.footprint.miss;
    var medium = atmosphere.medium;
    if passage.volume != AIR {
        medium = fog_volumes[passage.volume].medium;
    }
    let is_air = passage.volume == AIR;
    // Drivers lose the precision of asinh below zero.
    let ends = sign(stretch) * asinh(abs(stretch) / miss);
    let longest = select(view.glow_readings * READING_STEPS * view.march_step / NEAR_VOXELS, 1.0, is_air) * passage.near_radius;
    var reached = passage.closest + stretch.x;
    // Transmittance from the eye: `own` follows this fog at each reading, and `others` all other volumes.
    var others = exp(-depth_of_volumes(ray, reached, AIR, false, HIDDEN_DEPTH));
    var own = select(vec3f(1.0), veil_until(beam.screen, ray, reached).transmittance, is_air);
    var cursor = new_cursor(passage.volume);
    var glow = vec3f();
    for (var start = ends.x; start < ends.y && largest(others * own) > exp(-HIDDEN_DEPTH);) {
        let end = min(start + clamp(longest / (miss * cosh(start)), 0.01, view.glow_step), ends.y);
        let lit = read_step(passage, medium.scattering + medium.absorption, &cursor, &own, start, end);
        if largest(lit.rgb) > 0.0 {
            let way = miss * sinh(lit.w);
            let distance = passage.closest + way;
            others *= exp(-depth_of_volumes(Ray(ray.origin + reached * ray.direction, ray.direction), distance - reached, passage.volume, false, HIDDEN_DEPTH));
            reached = distance;

            let offset = miss * footprint_spoke(passage.footprint, 0.0).xyz + way * ray.direction;
            let to_light = Ray(passage.bounds.xyz + offset, -normalize(offset));
            let shadow = atmosphere_shadow(to_light, length(offset), min(atmosphere.detail_steps, DETAIL_STEPS))
                + depth_of_volumes(to_light, length(offset), AIR, true, dark_depth(medium));
            let veil = select(veil_until(beam.screen, ray, distance).transmittance, vec3f(1.0), is_air);
            glow += others * veil * lit.rgb * scattered_share(medium, -tanh(lit.w), shadow);
        }
        start = end;
    }
    return glow * medium.scattering;
}

// Density times irradiance times this fog's own transmittance, integrated over a step, and the u at
// the centre of that sum.
fn read_step(passage: Passage, extinction: vec3f, cursor: ptr<function, Cursor>, transmittance: ptr<function, vec3f>, start: f32, end: f32) -> vec4f {
    let miss = passage.footprint.miss;
    let width = (end - start) / view.glow_readings;
    var sum = vec3f();
    var moment = 0.0;
    for (var reading = 0.0; reading < view.glow_readings; reading += 1.0) {
        let u = start + (reading + 0.5) * width;
        let distance = miss * cosh(u);
        let along = passage.closest + miss * sinh(u);
        var fog: vec4f;
        if passage.volume == AIR {
            fog = vec4f(air_density(passage.footprint.ray, along, distance * width));
        } else {
            let position = passage.footprint.ray.origin + along * passage.footprint.ray.direction;
            fog = volume_density(passage.volume, cursor, fog_volumes[passage.volume].grid_from_view * vec4f(position, 1.0));
        }
        if fog.a > 0.0 {
            let depth = min(extinction * fog.a * distance * width, vec3f(1e15));
            let seen = *transmittance * mean_transmittance(depth);
            let near_share = 1.0 - far_share(passage.bounds, passage.near_radius, distance);
            // Off centre, so that cones and shadow maps leave no bands. A plain bulb gets no grain from it.
            let intensity = mean_intensity(passage, u + (reading_offset - 0.5) * width, u32(reading));
            let added = seen * fog.rgb * intensity * near_share * width / distance;
            sum += added;
            moment += (added.x + added.y + added.z) * (u - start);
            *transmittance *= exp(-depth);
        }
    }
    return vec4f(sum, start + moment / max(sum.x + sum.y + sum.z, 1e-30));
}

// What the light sends towards the pixel's rays at `u`, with its cone and its shadow map.
fn mean_intensity(passage: Passage, u: f32, row: u32) -> vec3f {
    let footprint = passage.footprint;
    let spokes = clamp(ceil(2.0 * footprint.spread / (SPOKE_ANGLE * cosh(u))), 1.0, MAX_SPOKES);
    let stagger = select(0.5, golden_fraction(row), spokes > 2.0);
    let on_axis = passage.bounds.xyz + footprint.miss * sinh(u) * beam.ray.direction;
    var sum = vec4f();
    for (var index = stagger; index < spokes; index += 1.0) {
        let spoke = footprint_spoke(footprint, 2.0 * index / spokes - 1.0);
        sum += spoke.w * vec4f(light_at(passage.light, on_axis + footprint.miss * spoke.xyz).irradiance, 1.0);
    }
    let distance = footprint.miss * cosh(u);
    return sum.rgb / sum.w * distance * distance;
}

// Over a length of the beam. The froxels blur the edges of shapes, so those come from the formula.
fn air_density(ray: Ray, distance: f32, length: f32) -> f32 {
    let slice = sqrt(saturate(distance * abs(ray.direction.z) / atmosphere.far));
    let texel = textureSampleLevel(froxel_density, trilinear, vec3f(beam.screen, slice), 0.0);
    let blurred = texel.r - texel.g;
    let sides = beam_sides(beam, distance);
    let sharp = density_at(ray.origin + distance * ray.direction, mat3x3f(sides[0], sides[1], length * ray.direction), 0.0);
    return texel.r + (sharp - blurred) * saturate((texel.r + 1e-9) / max(blurred, 1e-9));
}

// As `volume_shadow`, but the steps fit the stretch exactly: a rounded length would show as rings.
fn depth_of_volumes(ray: Ray, reach: f32, except: u32, is_shadow: bool, dark: f32) -> vec3f {
    var depth = vec3f();
    for (var rank = next_near(0u, ray, reach); rank < view.volume_count && reach > 0.0; rank = next_near(rank + 1u, ray, reach)) {
        let index = volume_at(rank);
        let medium = fog_volumes[index].medium;
        let extinction = select(medium.scattering + medium.absorption, shadow_extinction(medium), is_shadow);
        let step = reach / ceil(reach / step_length(index, ray, view.shadow_step * select(1.0, 2.0, is_shadow)));
        depth = deepen(depth, index, extinction, ray, select(reach, 0.0, index == except), step, dark);
    }
    return depth;
}
