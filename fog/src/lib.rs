//! Lit, self-shadowed fog ray-marched through sparse bricks.
