// What lies between a point and a light.

#import fog/atmosphere
#import fog/volumes

// The optical depth of the brick volumes along a ray, or at least `dark` in every channel.
fn volume_shadow(ray: Ray, reach: f32, step_voxels: f32, dark: f32) -> vec3f {
    var depth = vec3f();
    let atlas_size = textureDimensions(atlas);
    for (var index = 0u; index < view.volume_count; index++) {
        let inside = min(clip_to_volume(index, ray), vec2f(reach));
        let step = step_length(index, ray, step_voxels);
        let extinction = shadow_extinction(fog_volumes[index].medium) * step;
        var walk = begin_walk(index, ray, step, 0.5, inside);
        while walk.next < walk.end && smallest(depth) < dark {
            let run = next_run(&walk, view.shortcuts != 0u);
            if run.entry != 0u {
                let tile = find_tile(run.entry, TILE, atlas_size);
                var sum = 0.0;
                for (var sample = run.first; sample < run.end; sample += 1.0) {
                    sum += sample_tile(atlas, tile, place_in_brick(run, walk.stride, sample)).a;
                }
                depth += extinction * (sum * atlas_unit(run.entry));
            }
        }
    }
    return depth;
}

// Direction `index` of `count` on a Fibonacci spiral, which covers the sphere evenly.
fn sphere_direction(index: u32, count: u32) -> vec3f {
    let height = 1.0 - (2.0 * f32(index) + 1.0) / f32(count);
    let angle = f32(index) * 2.39996323;
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - height * height) + vec3f(0.0, height, 0.0);
}
