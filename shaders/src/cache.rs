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
    shelf: Arc<Shelf>,
}

#[derive(Debug)]
struct Shelf {
    device: wgpu::Device,
    pipelines: Latest<HashMap<u64, Kept>>,
}

#[derive(Debug)]
struct Kept {
    pipeline: Box<dyn Any + Send>,
    was_asked_for: bool,
}

impl PipelineCache {
    /// An empty one.
    pub fn new(device: &wgpu::Device) -> Self {
        let shelf = Arc::new(Shelf { device: device.clone(), pipelines: Latest::default() });
        let mut shelves = SHELVES.lock();
        shelves.retain(|shelf| shelf.strong_count() > 0);
        shelves.push(Arc::downgrade(&shelf));
        Self { shelf }
    }

    /// Forgets those that have not been asked for since the last call.
    pub fn forget_unused(&self) {
        self.shelf.pipelines.lock().retain(|_, kept| std::mem::take(&mut kept.was_asked_for));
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
    if let Some(kept) = shelf.pipelines.lock().get_mut(&key)
        && let Some(known) = kept.pipeline.downcast_ref::<T>()
    {
        kept.was_asked_for = true;
        return Ok(known.clone());
    }
    let compiled = compile()?;
    let mut pipelines = shelf.pipelines.lock();
    if pipelines.len() >= MOST_PIPELINES {
        pipelines.clear();
    }
    pipelines.insert(key, Kept { pipeline: Box::new(compiled.clone()), was_asked_for: true });
    Ok(compiled)
}
