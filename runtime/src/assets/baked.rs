//! Keeps what is slow to make in a pack, as 32-bit words. `docs/pack-format.md` has their order.

use bytemuck::Pod;
use glam::{Vec2, Vec3};
use usva_ingest::{Anchor, Anchors, DistanceField, Pack, PointTable, SkinVertex};

use super::Answer;

/// The words that each point of the pack holds.
const ROW: usize = 256;

pub(crate) trait Baked: Sized {
    /// The name of the attribute that holds it. A new order of words needs a new name.
    const KIND: &str;

    fn write(&self, words: &mut Words) -> Answer<()>;

    fn read(words: &mut Words) -> Option<Self>;
}

#[derive(Default)]
pub(crate) struct Words {
    all: Vec<i32>,
    read: usize,
}

impl Words {
    pub fn put<T: Pod>(&mut self, value: T) {
        self.all.extend(bytemuck::pod_collect_to_vec::<T, i32>(&[value]));
    }

    pub fn put_list<T: Pod>(&mut self, values: &[T]) {
        self.put(values.len() as u32);
        self.all.extend(bytemuck::pod_collect_to_vec::<T, i32>(values));
    }

    pub fn take<T: Pod>(&mut self) -> Option<T> {
        Some(bytemuck::pod_read_unaligned(bytemuck::cast_slice(self.next(size_of::<T>())?)))
    }

    pub fn take_list<T: Pod>(&mut self) -> Option<Vec<T>> {
        let bytes = (self.take::<u32>()? as usize).checked_mul(size_of::<T>())?;
        Some(bytemuck::pod_collect_to_vec(
            &bytemuck::cast_slice::<_, u8>(self.next(bytes)?)[..bytes],
        ))
    }

    fn next(&mut self, bytes: usize) -> Option<&[i32]> {
        let words = self.all.get(self.read..)?.get(..bytes.div_ceil(4))?;
        self.read += words.len();
        Some(words)
    }
}

pub(super) fn pack<T: Baked>(baked: &T) -> Answer<Pack> {
    let mut words = Words::default();
    baked.write(&mut words)?;
    let rows = words.all.len().div_ceil(ROW);
    words.all.resize(rows * ROW, 0);
    let mut table = PointTable::new(rows);
    table.set_f32("P", 3, vec![0.0; 3 * rows])?;
    table.set_i32(T::KIND, ROW, words.all)?;
    Ok(table.into_pack()?)
}

pub(super) fn unpack<T: Baked>(pack: &Pack, file: &str) -> Answer<T> {
    let all = pack.point_attribute(T::KIND).map(|it| it.to_i32(0..pack.point_count()).into_owned());
    let baked = all.and_then(|all| T::read(&mut Words { all, read: 0 }));
    Ok(baked.ok_or_else(|| format!("`{file}` holds no {}. Run `usva build` again.", T::KIND))?)
}

impl Baked for DistanceField {
    const KIND: &str = "distances";

    fn write(&self, words: &mut Words) -> Answer<()> {
        words.put(self.origin());
        words.put(self.voxel());
        words.put(self.size());
        words.put_list(self.values());
        Ok(())
    }

    fn read(words: &mut Words) -> Option<Self> {
        Self::new(words.take()?, words.take()?, words.take()?, words.take_list()?).ok()
    }
}

impl Baked for Anchors {
    const KIND: &str = "anchors";

    fn write(&self, words: &mut Words) -> Answer<()> {
        match self {
            Self::OnTriangles(anchors) => {
                words.put([0, anchors.len() as u32]);
                for anchor in anchors {
                    words.put(anchor.triangle);
                    words.put(anchor.barycentric);
                    words.put([anchor.offset, anchor.normal]);
                }
            }
            Self::Weighted(vertices) => {
                words.put([1, vertices.len() as u32]);
                for vertex in vertices {
                    words.put([vertex.position, vertex.normal, vertex.color]);
                    words.put(vertex.uv);
                    words.put(vertex.bones);
                    words.put(vertex.weights);
                }
            }
        }
        Ok(())
    }

    fn read(words: &mut Words) -> Option<Self> {
        let anchor = |words: &mut Words| {
            let (triangle, barycentric): (u32, Vec2) = (words.take()?, words.take()?);
            let [offset, normal]: [Vec3; 2] = words.take()?;
            Some(Anchor { triangle, barycentric, offset, normal })
        };
        let vertex = |words: &mut Words| {
            let [position, normal, color]: [Vec3; 3] = words.take()?;
            let (uv, bones, weights) = (words.take()?, words.take()?, words.take()?);
            Some(SkinVertex { position, normal, uv, color, bones, weights })
        };
        match words.take::<[u32; 2]>()? {
            [0, count] => {
                (0..count).map(|_| anchor(words)).collect::<Option<_>>().map(Self::OnTriangles)
            }
            [1, count] => {
                (0..count).map(|_| vertex(words)).collect::<Option<_>>().map(Self::Weighted)
            }
            _ => None,
        }
    }
}

/// Points that were made on a character.
impl Baked for (Pack, Anchors) {
    const KIND: &str = "growth";

    fn write(&self, words: &mut Words) -> Answer<()> {
        words.put_list(&self.0.to_bytes()?);
        self.1.write(words)
    }

    fn read(words: &mut Words) -> Option<Self> {
        Some((Pack::from_bytes(words.take_list()?).ok()?, Anchors::read(words)?))
    }
}
