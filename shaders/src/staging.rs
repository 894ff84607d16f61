//! Recycled buffers that carry data to and from the GPU in the order of the encoder.
//!
//! `Queue::write_buffer` lands before the whole submission, so two steps in one encoder would see
//! the same uniform. A copy from a staging buffer lands where it was recorded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wgpu::{BufferUsages, MapMode};

/// The size of the buffers that are recycled. Larger downloads get one of their own.
pub(crate) const CHUNK_BYTES: u64 = 1 << 16;

/// The newest of a series of values that arrive from the GPU some frames late.
#[derive(Debug, Default)]
pub struct Latest<T>(Arc<Mutex<T>>);

impl<T> Clone for Latest<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Latest<T> {
    /// Gives access to the value.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Staging {
    /// The mapped buffer being filled, and the bytes used in it.
    filling: Option<(wgpu::Buffer, u64)>,
    free_uploads: Latest<Vec<wgpu::Buffer>>,
    free_downloads: Latest<Vec<wgpu::Buffer>>,
}

impl Staging {
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
    ) {
        let size = bytes.len() as u64;
        if self.filling.as_ref().is_some_and(|(buffer, used)| used + size > buffer.size()) {
            self.flush(encoder);
        }
        let (buffer, used) = self
            .filling
            .get_or_insert_with(|| (obtain(device, &self.free_uploads, size, MapMode::Write), 0));
        buffer.get_mapped_range_mut(*used..*used + size).copy_from_slice(bytes);
        encoder.copy_buffer_to_buffer(buffer, *used, target, offset, size);
        *used = (*used + size).next_multiple_of(wgpu::MAP_ALIGNMENT);
    }

    /// Hands the open upload buffer to the GPU, and takes it back once the GPU has read it.
    pub fn flush(&mut self, encoder: &wgpu::CommandEncoder) {
        let Some((buffer, _)) = self.filling.take() else { return };
        buffer.unmap();
        if buffer.size() == CHUNK_BYTES {
            let free = self.free_uploads.clone();
            encoder.map_buffer_on_submit(&buffer.clone(), MapMode::Write, .., move |mapped| {
                free.lock().extend(mapped.is_ok().then_some(buffer));
            });
        }
    }

    /// Returns a buffer to copy `size` bytes into. `receive` gets them once the GPU has finished.
    pub fn download(
        &self,
        device: &wgpu::Device,
        encoder: &wgpu::CommandEncoder,
        size: u64,
        receive: impl FnOnce(&[u8]) + Send + 'static,
    ) -> wgpu::Buffer {
        let buffer = obtain(device, &self.free_downloads, size, MapMode::Read);
        let (filled, free, device) = (buffer.clone(), self.free_downloads.clone(), device.clone());
        encoder.map_buffer_on_submit(&buffer, MapMode::Read, .., move |mapped| {
            if mapped.is_ok() && crate::check_device(&device).is_ok() {
                receive(&filled.get_mapped_range(..)[..size as usize]);
                filled.unmap();
                free.lock().extend((filled.size() == CHUNK_BYTES).then_some(filled));
            }
        });
        buffer
    }
}

fn obtain(
    device: &wgpu::Device,
    free: &Latest<Vec<wgpu::Buffer>>,
    size: u64,
    mode: MapMode,
) -> wgpu::Buffer {
    let recycled = if size <= CHUNK_BYTES { free.lock().pop() } else { None };
    recycled.unwrap_or_else(|| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("usva staging"),
            size: size.max(CHUNK_BYTES),
            usage: match mode {
                MapMode::Write => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
                MapMode::Read => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            },
            mapped_at_creation: mode == MapMode::Write,
        })
    })
}
