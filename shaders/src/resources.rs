//! Resources under their WGSL names.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Error;
use crate::layout::Layout;

/// Anything that a shader binds.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// A whole uniform or storage buffer.
    Buffer(wgpu::Buffer),
    /// A sampled or storage texture.
    Texture(wgpu::TextureView),
    /// A filtering or comparison sampler.
    Sampler(wgpu::Sampler),
}

impl From<wgpu::Buffer> for Resource {
    fn from(buffer: wgpu::Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<wgpu::TextureView> for Resource {
    fn from(view: wgpu::TextureView) -> Self {
        Self::Texture(view)
    }
}

impl From<wgpu::Sampler> for Resource {
    fn from(sampler: wgpu::Sampler) -> Self {
        Self::Sampler(sampler)
    }
}

impl Resource {
    fn binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Texture(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Buffer(buffer) => buffer.size(),
            Self::Texture(view) => {
                let texture = view.texture();
                texture.format().theoretical_memory_footprint(texture.size())
            }
            Self::Sampler(_) => 0,
        }
    }
}

/// Resources under their WGSL names.
///
/// A pass searches several sets in order. The first of them keeps the pass's two newest bind groups,
/// so that steady or alternating resources create nothing. List first the set that lives shortest.
#[derive(Debug, Default)]
pub struct Resources {
    /// The [`key`] of each resource's name.
    keys: Vec<u64>,
    resources: Vec<Resource>,
    /// A hash of all that it holds, so that an unchanged set need not be searched.
    version: u64,
    bind_groups: Mutex<Vec<BindGroup>>,
}

#[derive(Debug)]
struct BindGroup {
    layout: u64,
    members: Vec<Resource>,
    /// Of the sets that the members were last found in.
    versions: u64,
    group: wgpu::BindGroup,
    /// Its age, against [`moment`].
    made: u64,
}

impl BindGroup {
    fn is_for(&self, layout: &Layout, sets: &[&Resources]) -> bool {
        self.layout == layout.id && self.versions == versions_of(sets)
    }
}

fn versions_of(sets: &[&Resources]) -> u64 {
    sets.iter()
        .fold(0, |all, set| (all ^ set.version).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

/// Later than all that it has returned before.
pub(crate) fn moment() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Stands for a name, since comparing text would take half of a frame's CPU time.
pub(crate) fn key(name: &str) -> u64 {
    hash(name)
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Resources {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource, as [`set`](Self::set) does.
    #[must_use]
    pub fn with(mut self, name: &str, resource: impl Into<Resource>) -> Self {
        self.set(name, resource);
        self
    }

    /// Adds a resource, or replaces the one with that name.
    pub fn set(&mut self, name: &str, resource: impl Into<Resource>) {
        let (key, resource) = (key(name), resource.into());
        self.version ^= hash((key, &resource));
        match self.keys.iter().position(|known| *known == key) {
            Some(at) => {
                self.version ^= hash((key, &std::mem::replace(&mut self.resources[at], resource)))
            }
            None => {
                self.keys.push(key);
                self.resources.push(resource);
            }
        }
    }

    /// The buffer with this name.
    ///
    /// # Panics
    /// If there is none.
    pub fn buffer(&self, name: &str) -> &wgpu::Buffer {
        match self.get(key(name)) {
            Some(Resource::Buffer(buffer)) => buffer,
            _ => panic!("no buffer is named `{name}`"),
        }
    }

    /// The texture with this name.
    ///
    /// # Panics
    /// If there is none.
    pub fn texture(&self, name: &str) -> &wgpu::TextureView {
        match self.get(key(name)) {
            Some(Resource::Texture(view)) => view,
            _ => panic!("no texture is named `{name}`"),
        }
    }

    /// GPU memory held by the set. A resource with two names counts once.
    pub fn bytes(&self) -> u64 {
        let all = || self.resources.iter();
        let first_uses = all()
            .enumerate()
            .filter(|(index, resource)| !all().take(*index).any(|earlier| earlier == *resource));
        first_uses.map(|(_, resource)| resource.bytes()).sum()
    }

    /// Drops the kept bind groups, and with them any replaced resources that they hold alive.
    #[doc(hidden)]
    pub fn forget_bind_groups(&self) {
        self.bind_groups.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn get(&self, key: u64) -> Option<&Resource> {
        self.keys.iter().position(|known| *known == key).map(|at| &self.resources[at])
    }

    /// Says which resource is missing, if one is.
    pub(crate) fn check(layout: &Layout, sets: &[&Self]) -> Result<(), Error> {
        let is_bound = |first: &&Self| {
            let kept = first.bind_groups.lock().unwrap_or_else(PoisonError::into_inner);
            kept.iter().any(|known| known.is_for(layout, sets))
        };
        if sets.first().is_some_and(is_bound) {
            Ok(())
        } else {
            Self::resolve(layout, sets).map(drop)
        }
    }

    pub(crate) fn resolve<'a>(
        layout: &Layout,
        sets: &[&'a Self],
    ) -> Result<Vec<&'a Resource>, Error> {
        let find = |(_, name, key): &(u32, String, u64)| {
            let unbound = || Error::Unbound { kernel: layout.label.clone(), name: name.clone() };
            sets.iter().find_map(|set| set.get(*key)).ok_or_else(unbound)
        };
        layout.bindings.iter().map(find).collect()
    }

    /// The first set drops those that it made before `oldest`.
    pub(crate) fn bind_group(
        (device, oldest): (&wgpu::Device, u64),
        layout: &Layout,
        sets: &[&Self],
    ) -> wgpu::BindGroup {
        let mut kept = sets[0].bind_groups.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain(|known| known.made >= oldest);
        if let Some(known) = kept.iter().find(|known| known.is_for(layout, sets)) {
            return known.group.clone();
        }

        let members = Self::resolve(layout, sets).unwrap_or_else(|error| panic!("{error}"));
        let mut stale = Vec::new();
        for (index, known) in
            kept.iter_mut().enumerate().filter(|(_, known)| known.layout == layout.id)
        {
            if known.members.iter().eq(members.iter().copied()) {
                known.versions = versions_of(sets);
                return known.group.clone();
            }
            stale.push(index);
        }
        if let [oldest, _] = stale[..] {
            kept.remove(oldest);
        }
        let entries = layout.bindings.iter().zip(&members).map(|((binding, ..), member)| {
            wgpu::BindGroupEntry { binding: *binding, resource: member.binding() }
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&layout.label),
            layout: &layout.group,
            entries: &entries.collect::<Vec<_>>(),
        });
        let members = members.into_iter().cloned().collect();
        kept.push(BindGroup {
            layout: layout.id,
            versions: versions_of(sets),
            members,
            group: group.clone(),
            made: moment(),
        });
        group
    }
}
