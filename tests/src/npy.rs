//! Pictures as NumPy files: little-endian float32, rows by columns by three channels.

use crate::Image;

const MAGIC: &[u8] = b"\x93NUMPY";

/// The file that holds a picture of this width and height.
pub fn encode(image: &Image, [width, height]: [u32; 2]) -> Vec<u8> {
    // The padding starts the data at byte 128, since NumPy aligns it to 64.
    let fields =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({height}, {width}, 3), }}");
    let header = format!("{fields:117}\n");
    let mut bytes = [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat();
    bytes.extend(image.0.iter().flat_map(|pixel| pixel.to_array()).flat_map(f32::to_le_bytes));
    bytes
}

/// The picture in a file, which must have this width and height.
pub fn decode(bytes: &[u8], [width, height]: [u32; 2]) -> Result<Image, String> {
    let (header, data) = split(bytes).ok_or("it is not a NumPy file")?;
    let header = String::from_utf8_lossy(header).replace(' ', "");
    let fields = ["'<f4'", "'fortran_order':False", &format!("({height},{width},3)")];
    if !fields.iter().all(|field| header.contains(field)) {
        return Err(format!(
            "it must hold {height}x{width}x3 float32 in C order, but has {}",
            header.trim()
        ));
    }
    let expected = 12 * width as usize * height as usize;
    if data.len() != expected {
        return Err(format!("it has {} bytes of pixels, but needs {expected}", data.len()));
    }
    Ok(Image(bytemuck::pod_collect_to_vec(data)))
}

fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => rest.split_at_checked(u16::from_le_bytes([a, b]).into()),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => {
            rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
        }
        _ => None,
    }
}
