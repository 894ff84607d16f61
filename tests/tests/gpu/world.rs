//! A runtime with effects made from text and points in memory.

use std::path::Path;

use glam::{Mat4, Vec3};
use usva_ingest::{Pack, PointTable};
use usva_runtime::document::Document;
use usva_runtime::{
    Camera, Effect, Folder, Frame, InstanceId, Lighting, Problems, Runtime, Settings, Sky, View,
    ViewSettings,
};
use usva_tests::{Gpu, Image, Random};

pub fn table(positions: &[Vec3]) -> PointTable {
    let mut table = PointTable::new(positions.len());
    table.set_f32("P", 3, bytemuck::cast_slice(positions).to_vec()).unwrap();
    table
}

pub fn ball(count: usize) -> Pack {
    let mut random = Random(0);
    table(&(0..count).map(|_| random.in_ball()).collect::<Vec<_>>()).into_pack().unwrap()
}

pub fn compile(text: &str, pack: &Pack) -> Result<Effect, Problems> {
    Effect::new(&Document::parse("test.kdl", &format!("usva 1\n{text}"))?, pack)
}

pub fn effect(text: &str, pack: &Pack) -> Effect {
    compile(text, pack).unwrap_or_else(|problems| panic!("{problems}"))
}

/// An effect that reads no file.
pub fn emitted(text: &str) -> Effect {
    effect(text, &ball(0))
}

/// An effect that reads the samples' assets.
pub fn with_assets(text: &str) -> Result<Effect, Problems> {
    let assets = Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/assets"));
    Effect::new(&Document::parse("test.kdl", &format!("usva 1\n{text}"))?, &assets)
}

pub fn sample(file: &str) -> Effect {
    Effect::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(file)).unwrap()
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), it| (sum + f64::from(it), count + 1.0));
    (sum / count) as f32
}

pub fn integers(pack: &Pack, name: &str) -> Vec<i32> {
    pack.point_attribute(name).unwrap().to_i32(0..pack.point_count()).into_owned()
}

pub fn floats(pack: &Pack, name: &str) -> Vec<f32> {
    pack.point_attribute(name).unwrap().to_f32(0..pack.point_count()).into_owned()
}

pub fn vectors(pack: &Pack, name: &str) -> Vec<Vec3> {
    bytemuck::cast_slice(&floats(pack, name)).to_vec()
}

pub struct World {
    pub gpu: Gpu,
    pub runtime: Runtime,
}

impl World {
    pub fn new() -> Self {
        Self::on(Gpu::default())
    }

    pub fn on(gpu: Gpu) -> Self {
        let mut settings = Settings::default();
        settings.bricks = 256;
        settings.triangles = 100_000;
        Self { runtime: Runtime::new(&gpu.device, settings).unwrap(), gpu }
    }

    pub fn start(&mut self, effect: &Effect, seed: u32) -> InstanceId {
        let loaded = self.runtime.load(effect, 1).unwrap();
        effect.volumes().for_each(|name| self.runtime.keep_volume(loaded, name).unwrap());
        self.runtime.spawn(loaded, Mat4::IDENTITY, seed).unwrap()
    }

    /// Starts an effect that reads no file, and plays it for this many steps.
    pub fn run(&mut self, text: &str, steps: u32) -> InstanceId {
        let instance = self.start(&emitted(text), 1);
        self.play(steps, 60.0);
        instance
    }

    /// The points called "p" after [`run`](Self::run). The effect then ends.
    pub fn outcome(&mut self, text: &str, steps: u32) -> Pack {
        let instance = self.run(text, steps);
        let points = self.points(instance);
        self.runtime.despawn(instance);
        points
    }

    /// All in one submission.
    pub fn play(&mut self, frames: u32, fps: f64) {
        self.gpu.run(|encoder| {
            (0..frames).for_each(|_| self.runtime.simulate(encoder, 1.0 / fps).unwrap())
        });
    }

    /// The points called "p".
    pub fn points(&mut self, instance: InstanceId) -> Pack {
        self.named(instance, "p")
    }

    pub fn named(&mut self, instance: InstanceId, name: &str) -> Pack {
        let pending =
            self.gpu.run(|encoder| self.runtime.download_points(encoder, instance, name).unwrap());
        pending.finish().unwrap().into_pack().unwrap()
    }

    pub fn view(&self) -> View {
        View::new(&self.gpu.device, ViewSettings::new(32, 32)).unwrap()
    }

    /// Four metres across, looking down -Z at `centre`, under a white sky.
    pub fn draw(
        runtime: &mut Runtime,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        centre: Vec3,
    ) {
        let camera = Camera::new(
            Mat4::from_translation(-centre),
            Mat4::orthographic_rh(-2.0, 2.0, -2.0, 2.0, -5.0, 5.0),
        );
        let lighting = Lighting::new(vec![], Sky::new(Vec3::ONE, Vec3::ONE));
        runtime.draw_fog(encoder, view, &Frame::new(camera, &lighting)).unwrap();
    }

    pub fn picture(&mut self, centre: Vec3) -> Image {
        let view = self.view();
        self.gpu.run(|encoder| {
            self.runtime.rasterize(encoder).unwrap();
            Self::draw(&mut self.runtime, encoder, &view, centre);
        });
        Image::download(&self.gpu, view.inscatter())
    }
}
