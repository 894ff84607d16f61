// The columns that are known to be constant. A kernel that serves only one buffer replaces this,
// and then holds no code to read them.

const RADIUS_IS_CONSTANT = false;
const DENSITY_IS_CONSTANT = false;
const COLOR_IS_CONSTANT = false;
const VELOCITY_IS_CONSTANT = false;
const VOLUME_IS_CONSTANT = false;
