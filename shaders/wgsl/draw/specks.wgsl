// Adds additive sprites that are only a few pixels across straight into fixed-point sums. Triangles
// that small cost far more to set up than to shade. Larger ones are listed, to be drawn as usual.

#import core/screen
#import draw/fade
#import draw/sprite
#import fog/veil

// From the middle to the side of its box.
const SPECK_PIXELS = 4.0;
// What an exposed radiance of one is stored as. A word then holds more than an f16 does.
const SPECK_ONE = 16384.0;
const BRIGHTEST = 1u << 30u;

// Red, green and blue for each pixel.
var<storage, read_write> speck_sums_out: array<atomic<u32>>;
var<storage> speck_sums: array<u32>;
var<storage, read_write> large_count: atomic<u32>;
var<storage, read_write> draw_keys: array<vec2u>;
var<storage, read_write> level_draws_out: array<LevelDraw, MAX_LEVELS>;

fn in_pixels(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * eye.pixels;
}

fn sums_fit() -> bool {
    return 3u * u32(eye.pixels.x) * u32(eye.pixels.y) <= arrayLength(&speck_sums_out);
}

@compute @workgroup_size(LANES)
fn scatter_specks(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= record_count.count || point_looks[index].strand == NO_STRAND {
        return;
    }
    let sprite = sprite_of(point_poses[index]);
    let sides = mat2x3f(sprite.sides[0] * sprite.widened.x, sprite.sides[1] * sprite.widened.y);
    if !is_in_sight(sprite.centre, length(abs(sides[0]) + abs(sides[1]))) {
        return;
    }
    let clip = in_clip(sprite.centre);
    let centre = in_pixels(clip);
    let axes = mat2x2f(in_pixels(in_clip(sprite.centre + sides[0])) - centre, in_pixels(in_clip(sprite.centre + sides[1])) - centre);
    // The box around its ellipse.
    let reach = sqrt(axes[0] * axes[0] + axes[1] * axes[1]);
    if clip.z > 0.0 && clip.z < clip.w && all(reach < vec2f(SPECK_PIXELS)) && abs(determinant(axes)) > 0.1 && sums_fit() {
        scatter_speck(index, sprite, centre, axes, reach);
    } else {
        // Sorting by index takes the order of these atomics out of the picture.
        draw_keys[atomicAdd(&large_count, 1u)] = vec2u(index);
    }
}

// As `shade_sheet`, but with the fog of its middle.
fn scatter_speck(index: u32, sprite: Sprite, centre: vec2f, axes: mat2x2f, reach: vec2f) {
    let look = point_looks[index];
    let emission = unpack_halves(look.emission);
    let screen = saturate(centre / eye.pixels);
    let ray = camera_ray(screen);
    let distance = dot(sprite.centre - ray.origin, ray.direction);
    let fog = fog_in_front(screen, ray, distance, distance_to_scene(screen, ray));
    let alpha = unpack_halves(look.color).a / (sprite.widened.x * sprite.widened.y);
    let light = alpha * emission.rgb * view.exposure * fog.transmittance * SPECK_ONE;
    let softness = finish_of(look).x;
    let dither = golden_fraction(index);

    let inverse = mat2x2f(axes[1].y, -axes[0].y, -axes[1].x, axes[0].x) * (1.0 / determinant(axes));
    let pixel = length(vec4f(inverse[0], inverse[1]));
    let low = max(floor(centre - reach) + 0.5 + step(vec2f(0.5), fract(centre - reach)), vec2f(0.5));
    let high = min(centre + reach, eye.pixels);
    for (var at = low; at.y < high.y && low.x < high.x; at = select(vec2f(low.x, at.y + 1.0), at + vec2f(1.0, 0.0), at.x + 1.0 < high.x)) {
        let limit = distance_to_scene(at / eye.pixels, ray);
        let share = fade_to_rim(inverse * (at - centre), pixel, emission.w) * fade_in_depth(distance, limit, softness);
        if share > 0.0 {
            add_light(3u * (u32(at.y) * u32(eye.pixels.x) + u32(at.x)), vec3u(min(share * light + dither, vec3f(f32(BRIGHTEST)))));
        }
    }
}

fn add_light(at: u32, amounts: vec3u) {
    let before = vec3u(atomicAdd(&speck_sums_out[at], amounts.r), atomicAdd(&speck_sums_out[at + 1u], amounts.g), atomicAdd(&speck_sums_out[at + 2u], amounts.b));
    // A sum that passes what is shown is taken back down, so that it never wraps.
    var excess = dot(vec3u(before + amounts > vec3u(BRIGHTEST)), vec3u(1u, 2u, 4u));
    for (; excess != 0u; excess &= excess - 1u) {
        atomicStore(&speck_sums_out[at + firstTrailingBit(excess)], BRIGHTEST);
    }
}

@compute @workgroup_size(1)
fn plan_large() {
    level_draws_out[0] = level_draw(0u, 0u, atomicLoad(&large_count));
}

@fragment
fn add_specks(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let place = vec2u(pixel.xy - eye.corner);
    let at = 3u * (place.y * u32(eye.pixels.x) + place.x);
    let sums = vec3u(speck_sums[at], speck_sums[at + 1u], speck_sums[at + 2u]);
    return vec4f(min(vec3f(sums) / SPECK_ONE, vec3f(6e4)), 0.0);
}
