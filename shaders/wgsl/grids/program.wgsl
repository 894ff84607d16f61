// The passes of a step that run a grid's own code. The importer defines:
//
//   enter_copy(index: u32) -> u32   called first; returns one of the COPY_ constants
//   grid_origin() -> vec3f          where the entered copy's origin lies, in metres
//   grid_region(index: u32) -> GridRegion
//   update_voxel()                  changes `voxel.density` and `voxel.Cd`
//   grid_drift() -> vec3f           the m/s at which density moves at `voxel`, besides a fluid's own
//   update_velocity()               changes `voxel.v`
//   fluid_forces() -> FluidForces

#import grids/claim
#import grids/push
#import grids/update
