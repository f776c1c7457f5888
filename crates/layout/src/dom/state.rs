//! Which pseudo-classes an element is in.

use greenroom_protocol::{ElementState, NodeId};
use style::selector_parser::{NonTSPseudoClass, extended_filtering};

use super::{Dom, Element};

/// The states that a session has reported.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    on: u16,
    reported: u16,
}

impl Marks {
    pub fn set(&mut self, state: ElementState, on: bool) {
        let bit = 1 << state as u16;
        self.reported |= bit;
        self.on = if on { self.on | bit } else { self.on & !bit };
    }

    pub fn has(self, state: ElementState) -> bool {
        self.on & 1 << state as u16 != 0
    }

    fn reported(self, state: ElementState) -> Option<bool> {
        (self.reported & 1 << state as u16 != 0).then(|| self.has(state))
    }
}

impl Element {
    fn is_field(&self) -> bool {
        matches!(self.tag(), "input" | "select" | "textarea")
    }

    fn can_be_disabled(&self) -> bool {
        self.is_field() || matches!(self.tag(), "button" | "fieldset" | "optgroup" | "option")
    }

    fn takes_text(&self) -> bool {
        let others =
            ["", "button", "checkbox", "color", "file", "hidden", "image", "radio", "range", "reset", "submit"];
        self.tag() == "textarea" || !others.contains(&self.input_type())
    }

    fn is_checked_by_default(&self) -> bool {
        match self.tag() {
            "option" => self.has("selected"),
            _ => matches!(self.input_type(), "checkbox" | "radio") && self.has("checked"),
        }
    }

    pub fn is_link(&self) -> bool {
        matches!(&*self.name, "a" | "area") && self.has("href")
    }

    fn live_value(&self) -> &str {
        self.value.as_deref().or_else(|| self.attribute("value")).unwrap_or_default()
    }

    /// Nothing for a control that has no range.
    fn is_in_range(&self) -> Option<bool> {
        let [min, max] = ["min", "max"].map(|name| self.attribute(name).and_then(|it| it.parse::<f64>().ok()));
        min.or(max).filter(|_| matches!(self.input_type(), "number" | "range"))?;
        let value = self.live_value().parse::<f64>();
        Some(!value.is_ok_and(|value| min.is_some_and(|min| value < min) || max.is_some_and(|max| value > max)))
    }
}

impl Dom {
    pub fn is_in(&self, id: NodeId, class: &NonTSPseudoClass) -> bool {
        use NonTSPseudoClass as Class;
        let Some(element) = self.element(id) else { return false };
        let has = |state| element.marks.has(state);
        let is_validated =
            || element.is_field() && !self.is_disabled(id) || matches!(element.tag(), "form" | "fieldset");
        let is_invalid =
            || has(ElementState::Invalid) || !element.is_field() && self.is_marked_within(id, ElementState::Invalid);
        let is_editable = || match element.takes_text() {
            true => !element.has("readonly") && !self.is_disabled(id),
            false => self.inherited_attribute(id, "contenteditable").is_some_and(|value| value != "false"),
        };
        match class {
            Class::Active => self.is_marked_within(id, ElementState::Active),
            Class::Hover => self.is_marked_within(id, ElementState::Hover),
            Class::FocusWithin => self.is_marked_within(id, ElementState::Focus),
            Class::Focus => has(ElementState::Focus),
            Class::FocusVisible => has(ElementState::FocusVisible),
            Class::Target => has(ElementState::Target),
            Class::Modal => has(ElementState::Modal),
            Class::PopoverOpen => has(ElementState::PopoverOpen),
            Class::AnyLink | Class::Link => element.is_link(),
            Class::Checked => {
                element.marks.reported(ElementState::Checked).unwrap_or_else(|| element.is_checked_by_default())
            }
            Class::Default => element.is_checked_by_default(),
            Class::Indeterminate => {
                has(ElementState::Indeterminate) || element.tag() == "progress" && !element.has("value")
            }
            Class::Defined => !element.tag().contains('-') || has(ElementState::Defined),
            Class::Disabled => self.is_disabled(id),
            Class::Enabled => element.can_be_disabled() && !self.is_disabled(id),
            Class::Invalid => is_validated() && is_invalid(),
            Class::Valid => is_validated() && !is_invalid(),
            Class::UserInvalid => has(ElementState::Edited) && has(ElementState::Invalid),
            Class::UserValid => has(ElementState::Edited) && !has(ElementState::Invalid),
            Class::InRange => element.is_in_range() == Some(true),
            Class::OutOfRange => element.is_in_range() == Some(false),
            Class::Required => element.is_field() && element.has("required"),
            Class::Optional => element.is_field() && !element.has("required"),
            Class::ReadWrite => is_editable(),
            Class::ReadOnly => !is_editable(),
            Class::Open => matches!(element.tag(), "details" | "dialog") && element.has("open"),
            Class::PlaceholderShown => {
                let is_empty =
                    || element.live_value().is_empty() && (element.value.is_some() || self.text_in(id).is_empty());
                element.takes_text() && element.has("placeholder") && is_empty()
            }
            Class::Lang(range) => {
                self.inherited_attribute(id, "lang").is_some_and(|tag| extended_filtering(tag, range))
            }
            // `css::rewrite` turns the pseudo-classes that Stylo cannot parse into these.
            Class::CustomState(state) => match state.0.strip_prefix("greenroom-") {
                Some("in-range") => self.is_in(id, &Class::InRange),
                Some(direction) => self.inherited_attribute(id, "dir").unwrap_or("ltr").eq_ignore_ascii_case(direction),
                None => false,
            },
            _ => false,
        }
    }

    fn inherited_attribute(&self, id: NodeId, name: &str) -> Option<&str> {
        self.ancestors(id).find_map(|id| self.element(id)?.attribute(name))
    }

    fn is_marked_within(&self, id: NodeId, state: ElementState) -> bool {
        self.marked.iter().any(|&(marked, other)| other == state && self.contains(id, marked))
    }

    fn is_disabled(&self, id: NodeId) -> bool {
        let disables = |(inner, outer): (NodeId, NodeId)| {
            self.element(outer).is_some_and(|element| match element.tag() {
                "fieldset" => element.has("disabled") && self.child_named(outer, "legend") != Some(inner),
                tag => tag == "optgroup" && element.has("disabled"),
            })
        };
        self.element(id).is_some_and(|element| {
            element.can_be_disabled()
                && (element.has("disabled") || self.ancestors(id).zip(self.ancestors(id).skip(1)).any(disables))
        })
    }
}
