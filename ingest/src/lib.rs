//! Point and spline file formats, and Usva's pack.
