// What lies between a point and a light.

#import fog/atmosphere
#import fog/volumes

// The optical depth of the brick volumes along a ray, or at least `dark` in every channel.
fn volume_shadow(ray: Ray, reach: f32, step_voxels: f32, dark: f32) -> vec3f {
    var depth = vec3f();
    for (var rank = next_near(0u, ray, reach); rank < view.volume_count; rank = next_near(rank + 1u, ray, reach)) {
        let index = volume_at(rank);
        let extinction = shadow_extinction(fog_volumes[index].medium);
        depth = deepen(depth, index, extinction, ray, reach, step_length(index, ray, step_voxels), dark);
    }
    return depth;
}

// Adds one volume to an optical depth, in steps of `step` metres.
fn deepen(start: vec3f, volume: u32, extinction: vec3f, ray: Ray, reach: f32, step: f32, dark: f32) -> vec3f {
    var depth = start;
    let atlas_size = textureDimensions(atlas);
    var walk = begin_walk(volume, ray, step, 0.5, min(clip_to_volume(volume, ray), vec2f(reach)));
    while walk.next < walk.end && smallest(depth) < dark {
        let run = next_run(&walk, view.shortcuts != 0u);
        if run.entry != 0u {
            let tile = find_tile(run.entry, TILE, atlas_size);
            var sum = 0.0;
            for (var sample = run.first; sample < run.end; sample += 1.0) {
                sum += sample_tile(atlas, tile, place_in_brick(run, walk.stride, sample)).a;
            }
            depth += extinction * step * (sum * atlas_unit(run.entry));
        }
    }
    return depth;
}

// Direction `index` on a Fibonacci spiral around +Z, at this height along it.
fn spiral_direction(index: u32, height: f32) -> vec3f {
    let angle = f32(index) * 2.39996323;
    return vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height);
}

// Direction `index` of `count` that cover the sphere evenly, from +Y down.
fn sphere_direction(index: u32, count: u32) -> vec3f {
    return spiral_direction(index, 1.0 - (2.0 * f32(index) + 1.0) / f32(count)).xzy;
}
