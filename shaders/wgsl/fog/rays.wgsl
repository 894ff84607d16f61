// Where the passes that follow camera rays put their samples.

#import fog/view

// The R2 sequence over the screen: it turns the bands of a fixed step into fine, even grain.
fn step_offset(pixel: vec2u) -> f32 {
    return f32((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 16u) / 65536.0;
}

// Slice i holds the fog in front of a plane; the planes are evenly spaced in log(depth).
fn distance_to_slice(ray: Ray, slice: u32, count: u32) -> f32 {
    let depth = view.slice_range.x * pow(view.slice_range.y / view.slice_range.x, f32(slice) / f32(count - 1u));
    return (depth - abs(ray.origin.z)) / abs(ray.direction.z);
}
