//! Lays scenes out at a desktop's and a phone's width.

use std::path::Path;

use greenroom_disk::{Disk, Fact, Hash, hash_of};
use greenroom_protocol::{EntryKind, Rect};
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Page;
use super::easel::Easel;
use super::scenes::{MOST_SCENES, Scene};
use super::styles::Surround;
use crate::units::Entry;

const WIDTHS: [u32; 2] = [1280, 390];

/// One scene at one width.
#[derive(Clone, Default)]
pub struct Frame {
    pub width: u32,
    pub height: f32,
    /// Its height and what runs past the width, or else why that is not known.
    pub summary: String,
    pub shapes: Vec<Shape>,
    /// The fonts and images that it rests on.
    pub(super) facts: Vec<Fact>,
}

#[derive(Clone)]
pub struct Shape {
    pub kind: ShapeKind,
    pub rect: Rect,
    pub text: String,
    pub runs_past: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ShapeKind {
    Box,
    Button,
    Field,
    Picture,
    Text,
    Placeholder,
}

/// The frames that have been laid out, by all that they were made from.
#[derive(Default)]
pub struct Frames(Mutex<FxHashMap<Hash, Frame>>);

impl Frames {
    /// For each scene, a frame at each width.
    pub fn of(
        &self,
        scenes: &[Scene],
        surround: &Surround,
        root: &Path,
        disk: &Disk,
        has_shapes: bool,
    ) -> Vec<Vec<Frame>> {
        const MOST_KEPT: usize = 20_000;
        let at_width = |width: u32| {
            let mut easel = None;
            let frame = |scene: &Scene| {
                let key = hash_of((scene.hash, surround.hash, width));
                let known = self.0.lock().get(&key).filter(|_| !has_shapes).cloned();
                known.filter(|frame| frame.facts.iter().all(|fact| disk.holds(fact))).unwrap_or_else(|| {
                    let frame = easel
                        .get_or_insert_with(|| Easel::new(surround, root, disk, width))
                        .frame(&scene.wires, has_shapes);
                    let mut kept = self.0.lock();
                    (kept.len() > MOST_KEPT).then(|| kept.clear());
                    kept.insert(key, Frame { shapes: Vec::new(), ..frame.clone() });
                    frame
                })
            };
            scenes.iter().map(frame).collect::<Vec<_>>()
        };
        let widths: Vec<_> = WIDTHS.into_par_iter().map(at_width).collect();
        (0..scenes.len()).map(|scene| widths.iter().map(|all| all[scene].clone()).collect()).collect()
    }
}

impl Page {
    pub fn layout(&self, frames: &[Vec<Frame>]) -> Entry {
        let mut lines = Vec::new();
        for (scene, frames) in self.scenes.iter().zip(frames) {
            lines.push(format!("{}:", scene.label));
            lines.extend(frames.iter().map(|frame| format!("  {}: {}", frame.width, frame.summary)));
        }
        lines
            .extend(self.is_cut.then(|| format!("there are more states, but no more than {MOST_SCENES} are laid out")));
        Entry::new(EntryKind::Layout, &self.path, &lines, None, self.unit.entries[0].place)
    }
}
