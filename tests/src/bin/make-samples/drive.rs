//! A made-up log of a rear-driven car: a burnout, and then a drive along Z over four surfaces.

use std::fmt::Write;

const ROWS_A_SECOND: u16 = 10;
const SECONDS: u16 = 11;
const LAUNCH: f32 = 4.5;
const RADIUS: f32 = 0.34;
/// From the car's middle: the front axle's wheels, and then the rear one's.
const WHEELS: [f32; 4] = [1.33, 1.33, -1.33, -1.33];
/// Each surface, and where it begins.
const SURFACES: [(&str, f32); 4] =
    [("tarmac", -1e3), ("sand", 12.0), ("gravel", 28.0), ("snow", 44.0)];

pub fn log() -> String {
    let mut csv =
        "time,position,rotation,rpm,slip,temperature,surface fl,surface fr,surface rl,surface rr\n"
            .to_owned();
    for row in 0..=SECONDS * ROWS_A_SECOND {
        let time = f32::from(row) / f32::from(ROWS_A_SECOND);
        let driven = (time - LAUNCH).max(0.0);
        let speed = 12.0 * (1.0 - (-driven / 1.1).exp());
        let z = 12.0 * driven - 1.1 * speed;
        let yaw = ramp(time, 1.0, 5.0) * 9.0 * (1.7 * time).sin();

        let spin = 24.0 * ramp(time, 0.0, 1.2) * (1.0 - 0.6 * ramp(time, 4.8, 6.2)) + speed;
        let treads = WHEELS.map(|axle| if axle < 0.0 { spin } else { speed });
        let rpm = treads.map(|tread| tread / RADIUS * 30.0 / std::f32::consts::PI);
        let sideways = 0.12 * ramp(z, 11.0, 13.0);
        let slip = treads.map(|tread| ((tread - speed) / tread.max(0.01)).max(sideways));
        let heat = 70.0 + 170.0 * ramp(time, -0.9, 4.2) - 160.0 * ramp(time, 5.2, 6.6);
        let temperature = WHEELS.map(|axle| if axle < 0.0 { heat } else { 60.0 });

        let under = |axle: f32| {
            SURFACES.iter().rfind(|(_, start)| z + axle >= *start).map_or("", |it| it.0)
        };
        let surfaces = WHEELS.map(under).join(",");
        let [rpm, slip, temperature] = [(rpm, 0), (slip, 2), (temperature, 0)]
            .map(|(values, digits)| values.map(|it| format!("{it:.digits$}")).join(" "));
        _ = writeln!(csv, "{time:.1},0 0 {z:.3},{yaw:.2},{rpm},{slip},{temperature},{surfaces}");
    }
    csv
}

fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
