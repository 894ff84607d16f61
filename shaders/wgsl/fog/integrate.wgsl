// Integrates one ray through all volumes, front to back.
//
// Each volume keeps its own step. The nearest one runs alone until another has something to add;
// where they overlap, they advance a step at a time and count as evenly mixed within it.
//
// The atmosphere is merged by parts. It dims each sample's light, and whatever a sample hides of the
// atmosphere's light is only the part behind it: so each sample adds back the part in front, and
// `merged` in `fog/pixels` adds the whole, dimmed by all samples. Nothing is counted twice.

#import fog/eye_grid
#import fog/light_texel
#import fog/pixels
#import fog/volumes

var light_atlas: texture_3d<f32>;

// How many volumes can overlap along a ray. A further one waits, and is drawn behind them.
const MAX_ACTIVE = 8u;
// Below this transmittance nothing more shows.
const OPAQUE = 0.001;

// What a stretch of the ray adds.
struct Part {
    light: vec3f,
    optical_depth: vec3f,
    // The sum of distance times opacity gained.
    distance_sum: f32,
}

struct Active {
    volume: u32,
    step: f32,
    // Metres to its next sample that may hold density, and to the end of its bounds.
    next: f32,
    exit: f32,
}

struct March {
    screen: vec2f,
    ray: Ray,
    // No brick lies outside these metres along it.
    stretch: vec2f,
    // Where in its step each sample lies, from 0 to 1.
    offset: f32,
    light: vec3f,
    transmittance: vec3f,
    distance_sum: f32,
    active_count: u32,
    // The volume whose bounds the ray enters next.
    waiting: Active,
    needs_waiting: bool,
    samples: u32,
    lookups: u32,
}

var<private> march: March;
var<private> actives: array<Active, MAX_ACTIVE>;

fn begin_march(screen: vec2f, offset: f32) {
    march = March(screen, camera_ray(screen), vec2f(0.0, FAR), offset, vec3f(), vec3f(1.0), 0.0, 0u, Active(0u, 0.0, -1.0, 0.0), true, 0u, 0u);
}

// Replaces the waiting volume with its successor, in order of entry and then of index. That
// compares recomputed floats, so it has one call site: inlined copies might round differently.
fn find_waiting() {
    let last = march.waiting;
    var best = Active(0u, 0.0, FAR, FAR);
    for (var rank = next_near(0u, march.ray, best.next); rank < view.volume_count; rank = next_near(rank + 1u, march.ray, best.next)) {
        let index = volume_at(rank);
        let inside = clamp(clip_to_volume(index, march.ray), march.stretch.xx, march.stretch.yy);
        let follows = inside.x > last.next || (inside.x == last.next && index > last.volume);
        if inside.x < inside.y && follows && (inside.x < best.next || (inside.x == best.next && index < best.volume)) {
            best = Active(index, step_length(index, march.ray, view.march_step), inside.x, inside.y);
        }
    }
    march.waiting = best;
    march.needs_waiting = false;
}

// Takes every sample nearer than `limit`. A later call carries on from there.
fn march_until(limit: f32) {
    while largest(march.transmittance) > 0.0 {
        if march.needs_waiting {
            find_waiting();
        }
        var first = Active(0u, 0.0, FAR, FAR);
        var second = FAR;
        for (var slot = 0u; slot < march.active_count; slot++) {
            second = min(second, max(first.next, actives[slot].next));
            if actives[slot].next < first.next {
                first = actives[slot];
            }
        }
        let arrival = select(FAR, march.waiting.next, march.active_count < MAX_ACTIVE);
        if min(arrival, first.next) >= limit {
            break;
        }
        if arrival < first.next + first.step {
            actives[march.active_count] = march.waiting;
            march.active_count++;
            march.needs_waiting = true;
        } else {
            mix_until(min(limit, max(min(second, arrival), first.next + 0.99 * first.step)));
        }
    }
}

fn mix_until(limit: f32) {
    var source = vec3f();
    var optical_depth = vec3f();
    var distance_sum = 0.0;
    var opacity_sum = 1e-20;
    var kept = 0u;
    for (var slot = 0u; slot < march.active_count; slot++) {
        var volume = actives[slot];
        if volume.next < limit {
            let part = march_volume(&volume, limit);
            source += part.light / mean_transmittance(part.optical_depth);
            optical_depth += part.optical_depth;
            distance_sum += part.distance_sum;
            opacity_sum += 1.0 - mean(exp(-part.optical_depth));
        }
        actives[kept] = volume;
        kept += u32(volume.next < volume.exit);
    }
    march.active_count = kept;

    let behind = march.transmittance * exp(-optical_depth);
    march.light += march.transmittance * source * mean_transmittance(optical_depth);
    march.distance_sum += mean(march.transmittance - behind) * distance_sum / opacity_sum;
    march.transmittance = select(behind, vec3f(), is_opaque(behind));
}

// Integrates one volume as if it were alone, and leaves it at its next brick.
fn march_volume(volume: ptr<function, Active>, limit: f32) -> Part {
    let index = (*volume).volume;
    let step = (*volume).step;
    let medium = fog_volumes[index].medium;
    let tint = fog_volumes[index].color_scale * step;
    let extinction = (medium.scattering + medium.absorption) * step;
    let scattering = medium.scattering * tint;
    let emission = medium.emission * tint * view.exposure;
    // Rays leave the grid around the eye at different distances, so that its end does not show.
    let eye_reach = fog_volumes[index].eye_reach;
    let eye_end = eye_reach * mix(0.7, 1.0, march.offset);
    let eye_start = eye_grid_place(fog_volumes[index].eye_grid, vec3f(march.screen, 0.0), textureDimensions(light_atlas));
    let eye_stride = eye_grid_place(fog_volumes[index].eye_grid, vec3f(march.screen, 1.0), textureDimensions(light_atlas)) - eye_start;

    // `next` may be a sample's own distance; the margin keeps rounding from passing that sample.
    var walk = begin_walk(index, march.ray, step, march.offset, vec2f((*volume).next - 0.25 * step, (*volume).exit));
    let stop = max(sample_at(limit, step, march.offset), walk.next + 1.0);
    var part = Part();
    var transmittance = vec3f(1.0);
    (*volume).next = FAR;
    while walk.next < walk.end && !is_opaque(march.transmittance * transmittance) {
        let run = next_run(&walk, view.shortcuts != 0u);
        march.lookups += run.lookups;
        if run.entry == 0u {
            break;
        }
        let density_tile = find_tile(run.entry, TILE, textureDimensions(atlas));
        let light_tile = find_tile(run.entry, view.light_texels, textureDimensions(light_atlas));
        let unit = atlas_unit(run.entry);
        var sample = run.first;
        for (; sample < min(run.end, stop); sample += 1.0) {
            let place = place_in_brick(run, walk.stride, sample);
            let fog = sample_tile(atlas, density_tile, place) * unit;
            march.samples++;
            if fog.a > 0.0 {
                let distance = (sample + march.offset) * step;
                let texel = select(light_tile.offset + place * light_tile.scale, eye_start + distance / max(eye_reach, 1e-20) * eye_stride, distance < eye_end);
                let light = decode_light(textureSampleLevel(light_atlas, trilinear, texel, 0.0));
                let depth = min(extinction * fog.a, vec3f(1e15));
                let seen = transmittance * mean_transmittance(depth);
                let veil = veil_until(march.screen, march.ray, distance);
                part.light += seen * (veil.transmittance * fog.rgb * (scattering * light + emission) + veil.light * depth);
                part.optical_depth += depth;
                part.distance_sum += mean(seen * depth) * distance;
                transmittance = max(transmittance - seen * depth, vec3f());
            }
        }
        if sample < run.end {
            (*volume).next = (sample + march.offset) * step;
            break;
        }
    }
    return part;
}

fn is_opaque(transmittance: vec3f) -> bool {
    return view.shortcuts != 0u && largest(transmittance) < OPAQUE;
}
