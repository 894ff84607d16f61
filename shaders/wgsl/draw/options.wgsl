// What one drawing's pipelines are compiled for. The runtime replaces this module for each.

#import draw/records

const FACING = FACE_CAMERA;
const IS_LIT = true;
const IS_ADDITIVE = false;
const HAS_TEXTURE = true;
const IS_SIX_WAY = false;
const TUBE_SIDES = 8u;
// Metres of strand to one repeat of the texture, or zero to stretch it from end to end.
const TILE_LENGTH = 0.0;
