//! An effect on a stage. Whatever a file leaves out is picked from its data.

mod auto;
mod input;
mod stage;

pub use input::{Contents, Input};
pub use stage::Stage;
use usva_runtime::Effect;
use usva_runtime::document::Document;

use self::stage::PartialStage;
use crate::cli::Render;
use crate::{Result, terminal};

pub struct Scene {
    pub effect: Effect,
    pub stage: Stage,
}

impl Scene {
    /// Fills in what `input` lacks. The picks are printed as KDL, ready to be pasted into a scene.
    pub fn complete(input: Input, arguments: &Render) -> Result<Self> {
        let name = arguments.file.display().to_string();
        let aspect = arguments.size[0] as f32 / arguments.size[1] as f32;
        match input.contents {
            Contents::Bare(pack) => {
                let text = auto::whole_scene(&pack, arguments, aspect).ok_or_else(|| {
                    format!("{name}: there are no points with a finite position to draw. Export the file again with its points.")
                })?;
                terminal::say(format_args!("// Picked from the data. Save this as a .kdl file to change it.\n{text}"));
                let document = Document::parse(&name, &text)?;
                let stage = PartialStage::read(&document);
                Ok(Self { effect: Effect::new(&document, &pack)?, stage: stage.finish() })
            }
            Contents::Scene(..) if arguments.voxel.is_some() || arguments.radius.is_some() => {
                Err(format!("{name}: --voxel and --radius are for bare files. Set them on the effect's `volume` and `splat`.").into())
            }
            Contents::Scene(effect, mut stage) => {
                if let Some(text) = auto::rest_of_stage(&effect, &stage, aspect) {
                    terminal::say(format_args!("// Picked from the data. Add this to the file to change it.\n{text}"));
                    stage.add(&Document::parse(&name, &format!("usva 1\n{text}"))?);
                }
                Ok(Self { effect, stage: stage.finish() })
            }
        }
    }
}
