// Adds exposures up, and turns them into a picture: sky or backdrop, a film-like curve, sRGB and dither.

#import core/float
#import core/hash
#import core/screen
#import shot

// Radians. About twice the real sun's, so that it reads in a small picture.
const SUN_RADIUS = 0.01;

// The solids under the fog, and the sum of the exposures so far.
var radiance: texture_2d<f32>;
var film: texture_2d<f32>;
var transmittance: texture_2d<f32>;
var fog_depth: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;
var nearest_depth: texture_storage_2d<r32float, write>;

// Nearly linear up to mid-grey, with a slight toe and a long shoulder.
fn film_curve(light: vec3f) -> vec3f {
    let lifted = pow(max(light, vec3f(1e-12)), vec3f(1.25));
    return lifted / (lifted + 0.5);
}

// Curving each channel alone whitens highlights but shifts hues; curving the largest keeps them.
fn tone_map(light: vec3f) -> vec3f {
    let each = film_curve(light);
    let together = light * largest(each) / max(largest(light), 1e-12);
    return mix(together, each, 0.4 + 0.6 * largest(each));
}

fn to_srgb(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-12)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear < vec3f(0.0031308));
}

fn background(screen: vec2f) -> vec3f {
    if shot.shows_sky == 0u {
        return mix(shot.backdrop[0].rgb, shot.backdrop[1].rgb, smoothstep(0.0, 1.0, screen.y));
    }
    let direction = normalize((shot.world_from_view * vec4f(view_position(screen, 1.0), 0.0)).xyz);
    var light = sky_radiance(direction.y);
    for (var index = 0u; index < shot.lamp_count; index++) {
        let disc = saturate(5.0 - 5.0 * length(direction + lamps[index].direction) / SUN_RADIUS);
        light += lamps[index].color * disc * f32(lamps[index].range == 0.0) / (PI * SUN_RADIUS * SUN_RADIUS);
    }
    return light * shot.exposure;
}

// Any opacity beyond the fog's is that of sprites. The margin is for the rounding of the fog's.
fn background_share(pixel: vec2u) -> vec3f {
    let fog = textureLoad(transmittance, pixel, 0);
    let clear = 1.0 - textureLoad(radiance, pixel, 0).a + 1e-3 * (1.0 - fog.a);
    return fog.rgb * saturate(clear / max(fog.a, 1e-6));
}

@fragment
fn expose_linear(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return shot.weight * textureLoad(radiance, vec2u(at.xy), 0);
}

// The curve comes before the sum, or an edge against something bright would stay jagged.
@fragment
fn expose_toned(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    var light = textureLoad(radiance, pixel, 0).rgb * shot.exposure;
    if depth_at(pixel) == 0.0 {
        light += background_share(pixel) * background(at.xy / vec2f(textureDimensions(radiance)));
    }
    return shot.weight * vec4f(tone_map(light), 1.0);
}

@compute @workgroup_size(8, 8)
fn develop(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        let dither = (random3(id).x - 0.5) / 255.0;
        let sum = textureLoad(film, id.xy, 0);
        textureStore(picture, id.xy, vec4f(to_srgb(sum.rgb / sum.a) + dither, 1.0));
    }
}

// Zero stands for nothing, in the fog's depth as in the result.
@compute @workgroup_size(8, 8)
fn find_nearest(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(nearest_depth)) {
        return;
    }
    var nearest = textureLoad(fog_depth, id.xy / shot.downscale, 0).r;
    if depth_at(id.xy) > 0.0 {
        let solid = -view_position(vec2f(0.5), depth_at(id.xy)).z;
        nearest = select(solid, min(solid, nearest), nearest > 0.0);
    }
    textureStore(nearest_depth, id.xy, vec4f(nearest));
}
