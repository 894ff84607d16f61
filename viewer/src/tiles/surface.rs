//! The surface of a cloud of any size.

use usva_ingest::{Pack, TriangleMesh};
use usva_rasterizer::{Mesh, Mesher};

use super::Tiler;
use super::cloud::Cloud;
use super::weld::Welder;
use crate::Result;

const FIRST_TRIANGLES: u32 = 1 << 16;
/// In voxels: a tile's last cubes end one past it, and their normals look one further.
const MARGIN: f64 = 3.0;

pub struct SurfaceTiler {
    tiler: Tiler,
    mesher: Mesher,
    iso: f32,
}

impl SurfaceTiler {
    pub fn new(tiler: Tiler, iso: f32) -> Result<Self> {
        Ok(Self { mesher: Mesher::new(&tiler.gpu.device, FIRST_TRIANGLES)?, tiler, iso })
    }

    /// The surface of a pack's first frame, and warnings of the points that are not in it.
    pub fn mesh(&mut self, pack: &Pack) -> Result<(TriangleMesh, Vec<String>)> {
        let Self { tiler, mesher, iso } = self;
        let cloud = Cloud::new(pack, tiler.splat, MARGIN + f64::from(tiler.splat.smoothing.ceil()));
        let mut welder = Welder::new(tiler.splat.voxel, cloud.volume().channels);
        let warnings = tiler.for_each_tile(&cloud, |tiler, tile| {
            Ok(extract(tiler, mesher, *iso)?.map(|mesh| welder.add(tile, &mesh)).is_some())
        })?;
        let mut mesh = welder.finish();
        mesh.transform = *pack.transform();
        Ok((mesh, warnings))
    }
}

/// Nothing if the device has no room for the triangles.
fn extract(tiler: &mut Tiler, mesher: &mut Mesher, iso: f32) -> Result<Option<Mesh>> {
    let Tiler { gpu, recorder, rasterizer, .. } = tiler;
    loop {
        let pending = gpu.run(|encoder| {
            let mut commands = recorder.record(encoder);
            mesher.set_levels(&mut commands, &[iso]);
            mesher.extract(&mut commands, rasterizer)?;
            Ok(mesher.download(&mut commands))
        })?;
        let (stats, most) = (mesher.stats(), Mesher::max_triangles(&gpu.device));
        if stats.dropped_triangles == 0 {
            return Ok(Some(
                pending.of_volume(0).ok_or("the mesh did not come back from the GPU")?,
            ));
        }
        if stats.triangles_wanted > most {
            return Ok(None);
        }
        mesher.resize((stats.triangles_wanted / 8 * 9).min(most))?;
    }
}
