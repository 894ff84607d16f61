//! The docs say what the command and the language do.

mod examples;
mod modules;
mod tutorial;
mod vex;

use usva_ingest::PointTable;
use usva_runtime::document::Document;
use usva_runtime::{Effect, Problems};

use super::in_repository;

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap().replace("\r\n", "\n")
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Every `from` reads one point.
fn compile(text: &str) -> Result<Effect, Problems> {
    let mut point = PointTable::new(1);
    point.set_f32("P", 3, vec![0.0; 3]).unwrap();
    let text = format!("usva 1\n{}", text.trim_start_matches("usva 1"));
    Effect::new(&Document::parse("example.kdl", &text)?, &point.into_pack().unwrap())
}
