//! What Chromium knows and this build of Stylo does not. Such a property is cascaded as a custom one.

pub const PREFIX: &str = "--greenroom-";

pub struct Foreign {
    pub name: &'static str,
    pub initial: &'static str,
    pub is_inherited: bool,
}

const fn own(name: &'static str, initial: &'static str) -> Foreign {
    Foreign { name, initial, is_inherited: false }
}

const fn inherited(name: &'static str, initial: &'static str) -> Foreign {
    Foreign { name, initial, is_inherited: true }
}

pub const PROPERTIES: &[Foreign] = &[
    inherited("accent-color", "auto"),
    own("contain-intrinsic-size", "none"),
    own("content-visibility", "visible"),
    own("counter-set", "none"),
    own("field-sizing", "fixed"),
    inherited("hyphens", "manual"),
    own("position-anchor", "none"),
    own("resize", "none"),
    own("scroll-margin-top", "0px"),
    own("scroll-padding-top", "auto"),
    own("scroll-snap-align", "none"),
    own("scroll-snap-type", "none"),
    own("scrollbar-gutter", "auto"),
    own("shape-outside", "none"),
    own("text-box", "normal"),
    own("text-box-trim", "none"),
    inherited("text-wrap-style", "auto"),
    own("-webkit-box-orient", "horizontal"),
    own("-webkit-line-clamp", "none"),
];

/// Set beside `display: flow-root` where `display: -webkit-box` was written.
pub const LEGACY_BOX: &str = "legacy-box";
/// Set where `anchor()` or `anchor-size()` was written.
pub const ANCHORED: &str = "anchored";
/// Set by a rule whose condition is not modelled. Each property that it declares becomes `if-` and the property's name.
pub const CONDITIONAL: &str = "if";

/// The value of each media feature that Stylo lacks, and whether the feature's bare name matches.
pub const MEDIA_FEATURES: &[(&str, &str, bool)] = &[
    ("color", "8", true),
    ("color-gamut", "srgb", true),
    ("display-mode", "browser", true),
    ("dynamic-range", "standard", false),
    ("forced-colors", "none", false),
    ("grid", "0", false),
    ("monochrome", "0", false),
    ("overflow-block", "scroll", true),
    ("overflow-inline", "scroll", true),
    ("prefers-contrast", "no-preference", false),
    ("prefers-reduced-motion", "no-preference", false),
    ("prefers-reduced-transparency", "no-preference", false),
    ("scripting", "enabled", true),
    ("update", "fast", true),
    ("-webkit-transform-3d", "1", true),
];

/// How the names begin of pseudo-classes and pseudo-elements that have no bearing on any box here.
const NEVER_MATCHING: [&str; 12] = [
    "-webkit-",
    "active-view-transition",
    "checkmark",
    "cue",
    "grammar-error",
    "highlight",
    "host-context",
    "picker",
    "picture-in-picture",
    "spelling-error",
    "target-text",
    "view-transition",
];

/// What to write for a pseudo-class or pseudo-element, given with its colons, that would make Stylo drop its rule.
pub fn selector_for(pseudo: &str) -> Option<&'static str> {
    Some(match pseudo {
        ":in-range" => ":state(greenroom-in-range)",
        ":-webkit-any-link" => ":any-link",
        "::-webkit-file-upload-button" => "::file-selector-button",
        "::-webkit-slider-thumb" => "::slider-thumb",
        "::-webkit-slider-runnable-track" => "::slider-track",
        // Chromium has no `::slider-fill`, so it is free to stand for the fields of a date.
        "::-webkit-datetime-edit-fields-wrapper" => "::slider-fill",

        _ if NEVER_MATCHING.iter().any(|start| pseudo.trim_start_matches(':').starts_with(start)) => ":not(*)",
        _ => return None,
    })
}

/// The rules that keep these from being inherited.
pub fn registrations() -> String {
    let names = PROPERTIES.iter().filter(|it| !it.is_inherited).map(|it| it.name);
    let names = names.chain([LEGACY_BOX, ANCHORED, CONDITIONAL]);
    names.map(|name| format!("@property {PREFIX}{name} {{ syntax: '*'; inherits: false }}")).collect()
}
