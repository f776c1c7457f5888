//! Takes animations as finished. One that never finishes leaves its properties unknown.

use style::properties::{ComputedValues, LonghandId};
use style::rule_tree::{CascadeLevel, CascadeOrigin, StrongRuleNode};
use style::servo_arc::Arc;
use style::shared_lock::StylesheetGuards;
use style::stylesheets::keyframes_rule::{KeyframesStep, KeyframesStepValue};
use style::stylesheets::layer_rule::LayerOrder;
use style::stylist::Stylist;
use style::values::computed::{AnimationDirection, AnimationFillMode};

use super::LOCK;
use crate::dom::Handle;

/// What endless animations do to an element.
#[derive(Default)]
pub struct Motion {
    pub properties: Vec<LonghandId>,
    /// Its style at each keyframe.
    pub frames: Vec<Arc<ComputedValues>>,
}

pub fn settle(
    base: Arc<ComputedValues>,
    stylist: &Stylist,
    element: Handle,
    compute: impl Fn(&StrongRuleNode) -> Arc<ComputedValues>,
) -> (Arc<ComputedValues>, Motion) {
    let (mut settled, mut motion, ui) = (base.clone(), Motion::default(), base.get_ui());
    let at_step = |values: &Arc<ComputedValues>, step: &KeyframesStep| {
        let KeyframesStepValue::Declarations { block } = &step.value else { return values.clone() };
        let (guard, level) = (LOCK.read(), CascadeLevel::new(CascadeOrigin::Animations));
        let (guards, block) = (StylesheetGuards::same(&guard), Some(block.borrow_arc()));
        let rules = stylist.rule_tree().update_rule_at_level(
            level,
            LayerOrder::root(),
            block,
            values.rules(),
            &guards,
            &mut false,
        );
        rules.map_or_else(|| values.clone(), |rules| compute(&rules))
    };
    for (index, name) in ui.animation_name_iter().enumerate() {
        let Some(animation) = name.as_atom().and_then(|name| stylist.lookup_keyframes(name, element)) else { continue };
        let count = ui.animation_iteration_count_mod(index).0;
        if count.is_infinite() || count >= f32::MAX {
            motion.properties.extend(animation.properties_changed.iter().filter_map(|id| id.as_longhand()));
            motion.frames.extend(animation.steps.iter().map(|step| at_step(&base, step)));
        } else if matches!(ui.animation_fill_mode_mod(index), AnimationFillMode::Forwards | AnimationFillMode::Both) {
            let ends_reversed = match ui.animation_direction_mod(index) {
                AnimationDirection::Normal => false,
                AnimationDirection::Reverse => true,
                AnimationDirection::Alternate => count.ceil() % 2.0 == 0.0,
                AnimationDirection::AlternateReverse => count.ceil() % 2.0 == 1.0,
            };
            if let Some(step) = if ends_reversed { animation.steps.first() } else { animation.steps.last() } {
                settled = at_step(&settled, step);
            }
        }
    }
    (settled, motion)
}
