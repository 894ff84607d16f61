//! GPU time per stage, from timestamp queries.

use std::time::Duration;

use crate::Latest;
use crate::staging::Staging;

/// Passes timed between two resolves.
const PASSES: u32 = 128;
const SPARE_QUERY: u32 = 2 * PASSES;

#[derive(Debug)]
pub(crate) struct Timer {
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    nanoseconds_per_tick: f64,
    /// Lavapipe reads its clock only when the next timestamp comes, so one must precede the work.
    stamps_late: bool,
    unresolved: Vec<&'static str>,
    totals: Latest<Vec<(&'static str, Duration)>>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("usva timestamps"),
                ty: wgpu::QueryType::Timestamp,
                count: SPARE_QUERY + 1,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("usva timestamps"),
                size: u64::from(2 * PASSES * wgpu::QUERY_SIZE),
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            nanoseconds_per_tick: f64::from(queue.get_timestamp_period()),
            stamps_late: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            unresolved: Vec::new(),
            totals: Latest::default(),
        })
    }

    pub fn is_full(&self) -> bool {
        self.unresolved.len() == PASSES as usize
    }

    /// Returns the queries that a pass of `stage` must write at its beginning and at its end.
    pub fn reserve(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &'static str,
    ) -> (Option<u32>, Option<u32>) {
        let begin = 2 * self.unresolved.len() as u32;
        self.unresolved.push(stage);
        if !self.stamps_late {
            return (Some(begin), Some(begin + 1));
        }
        let stamp = wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(begin),
            end_of_pass_write_index: Some(SPARE_QUERY),
        };
        drop(encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: Some(stamp),
        }));
        (None, Some(begin + 1))
    }

    pub fn resolve(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        staging: &Staging,
    ) {
        let stages = std::mem::take(&mut self.unresolved);
        let queries = 2 * stages.len() as u32;
        if queries == 0 {
            return;
        }
        let size = u64::from(queries * wgpu::QUERY_SIZE);
        let (totals, period) = (self.totals.clone(), self.nanoseconds_per_tick);
        let target = staging.download(device, encoder, size, move |bytes| {
            let mut totals = totals.lock();
            for (stage, pair) in stages.into_iter().zip(bytes.chunks_exact(16)) {
                let [begin, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
                // Metal may resolve a stamp before it has been taken.
                let ticks =
                    if begin == 0 || end == u64::MAX { 0 } else { end.saturating_sub(begin) };
                let time = Duration::from_nanos((ticks as f64 * period) as u64);
                match totals.iter_mut().find(|(known, _)| *known == stage) {
                    Some((_, total)) => *total += time,
                    None => totals.push((stage, time)),
                }
            }
        });
        encoder.resolve_query_set(&self.queries, 0..queries, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &target, 0, size);
    }

    pub fn take(&self) -> Vec<(&'static str, Duration)> {
        std::mem::take(&mut self.totals.lock())
    }
}
