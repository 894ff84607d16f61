// The atmosphere's density by formula, averaged over a cell with these edges.

#import fog/atmosphere

// `billow` lifts and lowers the height fog, and thickens and thins the rest.
fn density_at(position: vec3f, edges: mat3x3f, billow: f32) -> f32 {
    var density = atmosphere.density;
    for (var index = 0u; index < atmosphere.shape_count; index++) {
        density += shapes[index].density * coverage(shapes[index], position, edges);
    }
    let height = dot(atmosphere.height_plane, vec4f(position, 1.0)) - 3.0 * billow * atmosphere.height_falloff;
    // The mean through the slice, or a thin layer would show the slices as bands.
    let rise = 0.5 * dot(atmosphere.height_plane.xyz, edges[2]);
    return density * max(0.0, 1.0 + billow) + atmosphere.height_density * height_profile(height - rise, height + rise);
}

// An edge is never sharper than the froxel that it crosses, or it would flicker and show steps.
fn coverage(shape: Shape, position: vec3f, edges: mat3x3f) -> f32 {
    let local = shape.shape_from_view * vec4f(position, 1.0);
    let spans = transpose(mat3x3f(shape.shape_from_view[0], shape.shape_from_view[1], shape.shape_from_view[2]) * edges);
    let softness = max(2.0 * shape.softness, 1e-6);
    if shape.is_sphere != 0u {
        let width = length(spans * local) / max(length(local), 1e-6);
        return saturate(0.5 + (1.0 - length(local)) / max(width, softness));
    }
    let widths = max(vec3f(length(spans[0]), length(spans[1]), length(spans[2])), vec3f(softness));
    let inside = saturate(0.5 + (1.0 - local) / widths) - saturate(0.5 + (-1.0 - local) / widths);
    return inside.x * inside.y * inside.z;
}
