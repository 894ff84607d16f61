//! Writes the scene that bare points stand for.

use std::path::Path;

use usva_ingest::{Attribute, ImportOptions, Pack};

use super::grid::Grid;
use super::sample::{Sample, quantile};
use super::sheet::Sheet;
use super::{
    LOOK, VOXELS_PER_SHEET_RADIUS, camera_line, framing, light_lines, mean_brightness, short,
};

/// A solid is about this much brighter than fog of its colour, under the same lights.
const SOLID_BRIGHTNESS: f32 = 5.0;
/// Of the fog's radius.
const DOT_RADIUS: f32 = 0.4;
const HEAT: &str = "ramp \"heat\" { at 0 \"0.03, 0.03, 0.3\"; at 0.35 \"0.55, 0.05, 0.3\"; at 0.7 \"0.95, 0.4, 0.04\"; at 1 \"1, 1, 0.6\" }\n";

/// What the user has chosen. The rest is picked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scan {
    pub mode: Mode,
    pub radius: Option<f64>,
    pub voxel: Option<f64>,
    /// A factor.
    pub density: Option<f64>,
    /// An attribute; an empty name is none. By default `Cd`.
    pub color: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Mode {
    Points,
    #[default]
    Fog,
    Surface,
}

/// What the scene has come to use, in metres.
#[derive(Debug, Clone)]
pub struct Picks {
    pub radius: f32,
    pub voxel: f32,
    /// Of the whole.
    pub size: f32,
    /// Those that can colour it.
    pub attributes: Vec<String>,
}

struct Coloring {
    expression: String,
    brightness: f32,
    needs_ramp: bool,
}

/// The camera sees all `moments`; the rest suits the first. Nothing if it has no usable point.
pub fn whole_scene(
    moments: &[Pack],
    file: &Path,
    options: &ImportOptions,
    scan: &Scan,
    aspect: f32,
) -> Option<(String, Picks)> {
    let pack = moments.first()?;
    let (sample, whole) = (Sample::of(&[pack])?, Sample::of(&moments.iter().collect::<Vec<_>>())?);
    let forward = framing::view_direction(&whole);
    let mut grid = Grid::pick(pack, &sample, forward, scan.radius, scan.voxel);
    let camera = framing::fit_camera(&whole, forward, 0.8 * grid.margin, aspect);

    let mut from = format!("{:?}", file.display().to_string());
    from.extend(options.up.map(|up| format!(" up=\"{up:?}\"").to_lowercase()));
    from.extend(options.scale.map(|scale| format!(" scale={scale:?}")));
    from.extend(options.resample.map(|spacing| format!(" resample={spacing:?}")));
    from.extend(options.scatter.map(|count| format!(" scatter={count}")));
    let coloring = Coloring::of(pack, &sample, scan.color.as_deref().unwrap_or("Cd"));
    let density = scan.density.unwrap_or(1.0) as f32;
    grid.density *= density;
    let (drawing, gain) = match scan.mode {
        Mode::Points => (dot_lines(&grid, &coloring), SOLID_BRIGHTNESS),
        Mode::Fog => (body_and_wisps(&grid, &sample, &coloring), 1.0),
        Mode::Surface => {
            grid.density = density;
            (surface_lines(pack, scan, &mut grid, &coloring), SOLID_BRIGHTNESS)
        }
    };
    let ramp = if coloring.needs_ramp { HEAT } else { "" };
    let (camera, lights) =
        (camera_line(&camera), light_lines(forward, sample.is_land(), coloring.brightness, gain));
    let text = format!(
        "usva 1\npoints \"points\" {{ from {from} }}\n{ramp}{drawing}stage {{\n{camera}{lights}}}"
    );
    let attributes =
        pack.point_attributes().filter(can_color).map(|it| it.name().to_owned()).collect();
    Some((text, Picks { radius: grid.radius, voxel: grid.voxel, size: sample.size(), attributes }))
}

fn can_color(attribute: &Attribute) -> bool {
    let name = attribute.name();
    let is_word = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    is_word
        && [1, 3].contains(&attribute.width())
        && !attribute.is_array()
        && !attribute.is_string()
}

impl Coloring {
    /// A number picks from a ramp, and a vector's box is spread over the channels.
    fn of(pack: &Pack, sample: &Sample, name: &str) -> Self {
        let plain = |expression: &str, brightness| Self {
            expression: expression.to_owned(),
            brightness,
            needs_ramp: false,
        };
        let width = pack.point_attribute(name).filter(can_color).map(|it| it.width());
        let values = width
            .filter(|_| name != "Cd")
            .and_then(|it| Some((it, sample.values(pack, name, it)?)));
        let Some((width, values)) = values else {
            let own = mean_brightness(pack, sample).filter(|_| name == "Cd");
            return own.map_or(plain("0.8, 0.84, 0.9", 0.84), |it| plain("p.Cd", it));
        };
        let shares = (0..width).map(|part| {
            let finite =
                values.iter().skip(part).step_by(width).copied().filter(|it| it.is_finite());
            let finite: Vec<_> = finite.collect();
            let end = |share| {
                if finite.is_empty() { 0.0 } else { quantile(finite.iter().copied(), share) }
            };
            let (low, member) = (end(0.01), if width == 1 { "" } else { [".x", ".y", ".z"][part] });
            let span = Some(end(0.99) - low).filter(|span| span.is_normal()).unwrap_or(1.0);
            format!("saturate((f32(p.{name}{member}) - ({low:?})) / {})", short(span))
        });
        match &shares.collect::<Vec<_>>()[..] {
            [only] => Self { needs_ramp: true, ..plain(&format!("ramp.heat({only})"), 0.35) },
            channels => plain(&channels.join(", "), 0.5),
        }
    }
}

fn radius_of(grid: &Grid) -> String {
    if grid.own_radii { "\"p.pscale\"".to_owned() } else { short(grid.radius) }
}

fn dot_lines(grid: &Grid, Coloring { expression, .. }: &Coloring) -> String {
    let radius = short(DOT_RADIUS * grid.radius);
    let radius = if grid.own_radii { format!("\"{DOT_RADIUS} * p.pscale\"") } else { radius };
    format!(
        "sprites \"points\" radius={radius} feather=0.2 translucency=0 color=\"{expression}\"\n"
    )
}

/// One sheet through the points if they have sound normals, and otherwise a shell around them.
fn surface_lines(pack: &Pack, scan: &Scan, grid: &mut Grid, coloring: &Coloring) -> String {
    let mut shape = format!("density={}", short(grid.density));
    if let Some(Sheet { radius, doubt: None }) = Sheet::of(pack) {
        grid.radius = scan.radius.map_or(radius, |radius| radius as f32);
        let fitting = (grid.radius / VOXELS_PER_SHEET_RADIUS as f32).max(0.5 * grid.voxel);
        grid.voxel = scan.voxel.map_or(fitting, |voxel| voxel as f32);
        (grid.own_radii, shape) = (false, "shape=\"oriented\" normal=\"p.N\"".to_owned());
    }
    let (voxel, radius, color) = (short(grid.voxel), radius_of(grid), &coloring.expression);
    format!(
        "volume \"body\" voxel={voxel} {{\n    \
             splat \"points\" radius={radius} {shape} color=\"{color}\"\n\
         }}\n\
         surface \"body\" roughness=0.6\n"
    )
}

fn body_and_wisps(grid: &Grid, sample: &Sample, coloring: &Coloring) -> String {
    let color = &coloring.expression;
    let mut text = fog_lines("body", grid, &format!("color=\"{color}\""));
    if let Some(wisps) = grid.wisps(sample) {
        let [eddy, reach, grey] =
            [10.0 * wisps.radius, 4.0 * wisps.radius, 1.5 * coloring.brightness.min(0.6)]
                .map(short);
        let position = format!("p.P + {reach} * pow(rand(0), 1.5) * (curl(p.P / {eddy}) + up)");
        let look = format!(
            "color=\"mix(vec3f({color}), vec3f({grey}), 0.4)\" \\\n        position=\"{position}\""
        );
        text += &fog_lines("wisps", &wisps, &look);
    }
    text
}

fn fog_lines(name: &str, grid: &Grid, look: &str) -> String {
    let [voxel, threshold, density] = [grid.voxel, grid.threshold, grid.density].map(short);
    let radius = radius_of(grid);
    let density = if grid.own_densities { format!("\"{density} * p.density\"") } else { density };
    format!(
        "volume \"{name}\" voxel={voxel} threshold={threshold} {{\n    \
             splat \"points\" radius={radius} density={density} {look}\n\
         }}\n\
         fog \"{name}\" {LOOK}\n"
    )
}
