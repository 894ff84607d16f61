// What a point adds to an oriented volume: its tangent plane, for implicit moving least squares.
// The three sums lie in the planes of velocity, and `mesher/sheets` reads them.

#import rasterizer/points
#import rasterizer/sums

fn adds_plane(splat: Splat) -> bool {
    return splat.is_oriented && vector_channel == HAS_VELOCITY;
}

// Zero for a normal that has no direction.
fn read_normal(index: u32) -> vec3f {
    let given = read_vector(columns.velocity, index, columns.constant_velocity);
    let normal = select(vec3f(), given, all(finite_components(given)));
    return direction_or(normal / max(largest(abs(normal)), 1e-37), vec3f());
}

// Turns the load's normal into the voxel's height above the plane, the square of its distance
// along it, both in radii, and one. The kernel weighs them twice, so that near points keep the
// detail, and far ones only close the gaps.
fn with_plane(load: Load, splat: Splat, voxel: vec3i) -> Load {
    var result = load;
    if adds_plane(splat) {
        let offset = (vec3f(voxel) - splat.centre) / splat.radius;
        let height = dot(offset, load.vector);
        let falloff = max(0.0, 1.0 - dot(offset, offset));
        let weight = falloff * falloff * falloff * dot(load.vector, load.vector);
        result.vector = weight * vec3f(height, max(0.0, dot(offset, offset) - height * height), 1.0);
    }
    return result;
}
