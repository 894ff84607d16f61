//! Pipelines that are compiled once, for a host that builds the same ones again and again.

use std::any::Any;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock, Weak};

use crate::{Error, Latest};

/// Past this, all are forgotten.
const MOST_PIPELINES: usize = 2048;

static SHELVES: LazyLock<Latest<Vec<Weak<Shelf>>>> = LazyLock::new(Latest::default);

/// While one lives, its device compiles each pipeline once. That speeds up an editor's reloads.
///
/// wgpu cannot tell the devices of different `Instance`s apart, so a process with several must not make one.
#[derive(Debug, Clone)]
pub struct PipelineCache {
    _shelf: Arc<Shelf>,
}

#[derive(Debug)]
struct Shelf {
    device: wgpu::Device,
    pipelines: Latest<HashMap<u64, Box<dyn Any + Send>>>,
}

impl PipelineCache {
    /// An empty one.
    pub fn new(device: &wgpu::Device) -> Self {
        let shelf = Arc::new(Shelf { device: device.clone(), pipelines: Latest::default() });
        let mut shelves = SHELVES.lock();
        shelves.retain(|shelf| shelf.strong_count() > 0);
        shelves.push(Arc::downgrade(&shelf));
        Self { _shelf: shelf }
    }
}

/// `key` is all that `compile` depends on.
pub(crate) fn cached<T: Any + Clone + Send>(
    device: &wgpu::Device,
    key: impl Hash,
    compile: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let shelf = SHELVES.lock().iter().filter_map(Weak::upgrade).find(|it| it.device == *device);
    let Some(shelf) = shelf else { return compile() };
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let key = hasher.finish();
    if let Some(known) = shelf.pipelines.lock().get(&key).and_then(|it| it.downcast_ref::<T>()) {
        return Ok(known.clone());
    }
    let compiled = compile()?;
    let mut pipelines = shelf.pipelines.lock();
    if pipelines.len() >= MOST_PIPELINES {
        pipelines.clear();
    }
    pipelines.insert(key, Box::new(compiled.clone()));
    Ok(compiled)
}
