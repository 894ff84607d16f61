// Around the eye, a brick's probes are too few to follow the phase across the view. So a volume that
// comes that close gets more, on a grid along the camera's rays. The grids lie side by side in the
// last layers of the light atlases.

#import fog/view

// Across the screen, edges included, and along the rays.
const EYE_GRID = vec3u(16u, 12u, 12u);
const EYE_GRID_PROBES = EYE_GRID.x * EYE_GRID.y * EYE_GRID.z;
// A further volume around the eye keeps to its bricks' probes.
const EYE_GRIDS = 4u;
const EYE_GRID_VOXELS = 32.0;

fn eye_grid_corner(grid: u32, atlas_size: vec3u) -> vec3u {
    return vec3u(grid * EYE_GRID.x, 0u, atlas_size.z - EYE_GRID.z);
}

// Texture coordinates of a place on the screen and a share of the grid's reach.
fn eye_grid_place(grid: u32, place: vec3f, atlas_size: vec3u) -> vec3f {
    return (vec3f(eye_grid_corner(grid, atlas_size)) + 0.5 + place * vec3f(EYE_GRID - 1u)) / vec3f(atlas_size);
}
