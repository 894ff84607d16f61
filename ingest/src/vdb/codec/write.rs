//! Writes grids of leaves, whose inactive voxels are zero.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use bytemuck::{bytes_of, cast_slice};
use flate2::{Compress, Compression, FlushCompress, Status};

use super::{ACTIVE_ONLY, ZIP, entry_of};
use crate::vdb::grid::{SIZES, corner_of};
use crate::vdb::{Block, Grid, MAGIC, Packing, Placement};
use crate::{Error, Result, write_atomically};

/// Of the format, and of the OpenVDB that this file is like.
const VERSIONS: [u32; 3] = [224, 10, 0];
/// OpenVDB refuses a matrix that gives a voxel less volume.
const LEAST_VOLUME: f64 = 3e-15;

type Leaf<'a> = ([i32; 3], &'a Block);

struct Writer<W> {
    out: W,
    zip: Option<Compress>,
}

pub fn write(path: &Path, grids: &[&Grid], packing: Packing) -> Result<()> {
    if grids.iter().any(|it| !is_cubic(&it.placement) && it.placement.volume() < LEAST_VOLUME) {
        let cause = "in the source's units the voxels are too small for OpenVDB";
        return Err(Error::new(cause, "Use larger voxels"));
    }
    write_atomically(path, |out| {
        let zip = (packing == Packing::Zip).then(|| Compress::new(Compression::fast(), true));
        let mut writer = Writer { out, zip };
        let (has_offsets, counts) = ([1], [0, grids.len() as u32]);
        let uuid = uuid_of(grids);
        writer.put(&[
            MAGIC,
            bytes_of(&VERSIONS),
            &has_offsets,
            uuid.as_bytes(),
            bytes_of(&counts),
        ])?;
        grids.iter().try_for_each(|grid| writer.grid(grid))
    })
}

/// Readers take files with one UUID to be the same, so it is made from the contents.
fn uuid_of(grids: &[&Grid]) -> String {
    let mut sums = [(); 4].map(|()| crc32fast::Hasher::new());
    for grid in grids {
        sums[0].update(bytes_of(&grid.placement.origin));
        sums[0].update(bytes_of(&grid.placement.steps));
        for (corner, block) in grid.blocks() {
            sums[1].update(bytes_of(&corner));
            sums[2].update(bytes_of(&block.active));
            sums[3].update(cast_slice(&block.values));
        }
    }
    let [a, b, c, d] = sums.map(crc32fast::Hasher::finalize);
    format!("{a:08x}-{:04x}-{:04x}-{:04x}-{:04x}{d:08x}", b >> 16, b & 0xffff, c >> 16, c & 0xffff)
}

fn is_cubic(placement: &Placement) -> bool {
    *placement == Placement::along_axes(placement.origin, [placement.steps[0][0].abs(); 3])
}

impl<W: Write + Seek> Writer<W> {
    fn put(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        parts.iter().try_for_each(|part| self.out.write_all(part))
    }

    fn strings(&mut self, strings: &[&[u8]]) -> io::Result<()> {
        strings.iter().try_for_each(|it| self.put(&[bytes_of(&(it.len() as u32)), it]))
    }

    fn grid(&mut self, grid: &Grid) -> io::Result<()> {
        let kind = if grid.width() == 1 { "Tree_float_5_4_3" } else { "Tree_vec3s_5_4_3" };
        self.strings(&[grid.name.as_bytes(), kind.as_bytes(), b""])?;
        let offsets_at = self.out.stream_position()?;
        let compression = ACTIVE_ONLY | if self.zip.is_some() { ZIP } else { 0 };
        self.put(&[&[0; 24], bytes_of(&compression)])?;
        self.metadata(grid)?;
        self.placement(&grid.placement)?;

        let mut leaves: Vec<Leaf> = grid.blocks().collect();
        leaves.sort_by_cached_key(|leaf| [2, 1, 0].map(|level| corner_of(leaf.0, SIZES[level])));
        let (buffers, tiles_and_nodes) = (1u32, [0, nodes(&leaves, 2).count() as u32]);
        self.put(&[bytes_of(&buffers), cast_slice(&grid.background), bytes_of(&tiles_and_nodes)])?;
        for node in nodes(&leaves, 2) {
            self.put(&[bytes_of(&corner_of(node[0].0, SIZES[2]))])?;
            self.node(node, 2)?;
        }

        let leaves_at = self.out.stream_position()?;
        for (_, leaf) in leaves {
            let values = leaf.values.chunks_exact(grid.width()).enumerate();
            let active = values.filter(|(number, _)| leaf.is_active(*number));
            self.put(&[bytes_of(&leaf.active)])?;
            self.values(&active.flat_map(|(_, value)| value).copied().collect::<Vec<_>>())?;
        }
        let end = self.out.stream_position()?;
        self.out.seek(SeekFrom::Start(offsets_at))?;
        self.put(&[bytes_of(&[offsets_at + 24, leaves_at, end])])?;
        self.out.seek(SeekFrom::Start(end)).map(drop)
    }

    fn metadata(&mut self, grid: &Grid) -> io::Result<()> {
        let [low, high] = grid.active_bounds().unwrap_or([[i32::MAX; 3], [i32::MIN; 3]]);
        let count = grid.active_count();
        let mut all: Vec<[&[u8]; 3]> = vec![
            [b"class", b"string", grid.class.name().as_bytes()],
            [b"creator", b"string", b"Usva"],
            [b"file_bbox_max", b"vec3i", bytes_of(&high)],
            [b"file_bbox_min", b"vec3i", bytes_of(&low)],
            [b"file_voxel_count", b"int64", bytes_of(&count)],
            [b"name", b"string", grid.name.as_bytes()],
        ];
        if grid.name == "vel" {
            // So that it turns with the grid, as a colour must not.
            all.push([b"vector_type", b"string", b"contravariant relative"]);
        }
        self.put(&[bytes_of(&(all.len() as u32))])?;
        self.strings(all.as_flattened())
    }

    fn placement(&mut self, placement: &Placement) -> io::Result<()> {
        let Placement { origin, steps } = placement;
        if is_cubic(placement) {
            let side = steps[0][0];
            let scales =
                [side, side, 1.0 / side, 1.0 / (side * side), 0.5 / side].map(|it| [it; 3]);
            self.strings(&[b"UniformScaleTranslateMap"])?;
            return self.put(&[bytes_of(origin), bytes_of(&scales)]);
        }
        self.strings(&[b"AffineMap"])?;
        let mut rows = steps.iter().chain([origin]).zip([0.0, 0.0, 0.0, 1f64]);
        rows.try_for_each(|(row, last)| self.put(&[bytes_of(row), bytes_of(&last)]))
    }

    /// The topology of the one node that holds `leaves`.
    fn node(&mut self, leaves: &[Leaf], level: usize) -> io::Result<()> {
        if level == 0 {
            return self.put(&[bytes_of(&leaves[0].1.active)]);
        }
        let (size, step) = (SIZES[level], SIZES[level - 1]);
        let no_tiles = vec![0; (size / step).pow(3) as usize / 8];
        let mut children = no_tiles.clone();
        for number in leaves.iter().map(|leaf| entry_of(leaf.0, size, step)) {
            children[number / 8] |= 1 << (number % 8);
        }
        self.put(&[&children, &no_tiles])?;
        self.values(&[])?;
        nodes(leaves, level - 1).try_for_each(|child| self.node(child, level - 1))
    }

    fn values(&mut self, active: &[f32]) -> io::Result<()> {
        let (rest_is_background, bytes): ([u8; 1], &[u8]) = ([0], cast_slice(active));
        let Some(zip) = &mut self.zip else { return self.put(&[&rest_is_background, bytes]) };
        let mut packed = vec![0; bytes.len()];
        zip.reset();
        // A length of zero or less marks values that zipping did not shorten.
        let (length, bytes) = match zip.compress(bytes, &mut packed, FlushCompress::Finish) {
            Ok(Status::StreamEnd) => (zip.total_out() as i64, &packed[..zip.total_out() as usize]),
            _ => (-(bytes.len() as i64), bytes),
        };
        self.put(&[&rest_is_background, bytes_of(&length), bytes])
    }
}

/// The leaves of each node at this level.
fn nodes<'a>(leaves: &'a [Leaf<'a>], level: usize) -> impl Iterator<Item = &'a [Leaf<'a>]> {
    leaves.chunk_by(move |a, b| corner_of(a.0, SIZES[level]) == corner_of(b.0, SIZES[level]))
}
