// The passes over bricks are compiled a second time with this false, for frames with no atmosphere.

const MAY_HAVE_ATMOSPHERE = true;
