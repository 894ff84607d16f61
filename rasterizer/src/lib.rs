//! Points into sparse bricks of voxels, on the GPU.
