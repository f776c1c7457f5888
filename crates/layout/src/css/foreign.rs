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
    own("anchor-name", "none"),
    own("contain-intrinsic-size", "none"),
    own("content-visibility", "visible"),
    own("counter-set", "none"),
    own("field-sizing", "fixed"),
    inherited("hyphens", "manual"),
    own("position-anchor", "none"),
    own("resize", "none"),
    own("scroll-margin-bottom", "0px"),
    own("scroll-margin-left", "0px"),
    own("scroll-margin-right", "0px"),
    own("scroll-margin-top", "0px"),
    own("scroll-padding-bottom", "auto"),
    own("scroll-padding-left", "auto"),
    own("scroll-padding-right", "auto"),
    own("scroll-padding-top", "auto"),
    own("scroll-snap-align", "none"),
    own("scroll-snap-type", "none"),
    own("scrollbar-gutter", "auto"),
    own("shape-outside", "none"),
    own("text-box", "normal"),
    own("text-box-trim", "none"),
    own("text-emphasis", "none"),
    own("text-emphasis-style", "none"),
    inherited("text-wrap-style", "auto"),
    own("transform-box", "view-box"),
    own("-webkit-box-orient", "horizontal"),
    own("-webkit-line-clamp", "none"),
];

/// Set beside `display: flow-root` where `display: -webkit-box` was written.
pub const LEGACY_BOX: &str = "legacy-box";
/// Set where `anchor()` or `anchor-size()` was written.
pub const ANCHORED: &str = "anchored";
/// Set by a rule whose condition is not modelled. Each property that it declares becomes `if-` and the property's name.
pub const CONDITIONAL: &str = "if";

/// Set in each block that is inside `@container` rules, to their conditions.
pub const GUARD: &str = "when";
/// Set in each block that has container query units.
pub const USES_UNITS: &str = "units";
/// Set, and inherited, where a custom property has them. They are resolved there, and not where it is used.
pub const UNITS_PASSED_ON: &str = "units-passed-on";
/// Set, and inherited, where `pointer-events` has one of the values that only SVG tells from `auto`.
pub const SVG_POINTER: &str = "svg-pointer";

/// These are registered as lengths, so that Stylo computes them. Every style then has them.
pub fn is_length(name: &str) -> bool {
    name.starts_with("scroll-margin") || name.starts_with("scroll-padding")
}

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
        // Nor has it a `::color-swatch`, which stands for the button that a number or a date has.
        "::-webkit-inner-spin-button" => ":where([type=number i])::color-swatch",
        "::-webkit-calendar-picker-indicator" => ":where(:not([type=number i]))::color-swatch",
        _ if NEVER_MATCHING.iter().any(|start| pseudo.trim_start_matches(':').starts_with(start)) => ":not(*)",
        _ => return None,
    })
}

/// The standard name of a property that Chromium also knows by an older one.
pub fn standard_name(name: &str) -> Option<String> {
    let name = name.strip_prefix("-webkit-")?;
    if name.starts_with("column") && !name.starts_with("column-break") || name == "box-decoration-break" {
        return Some(name.into());
    }
    let sides = [("start", "inline-start"), ("end", "inline-end"), ("before", "block-start"), ("after", "block-end")];
    let sizes = [("logical-width", "inline-size"), ("logical-height", "block-size")];
    let is_of_side = ["margin-", "padding-", "border-"].iter().any(|family| name.starts_with(family));
    let mut renames = sides.into_iter().filter(|_| is_of_side).chain(sizes);
    renames.find(|(old, _)| name.contains(old)).map(|(old, new)| name.replace(old, new))
}

/// The rules that keep these from being inherited.
pub fn registrations() -> String {
    let own = PROPERTIES.iter().filter(|it| !it.is_inherited).map(|it| (it.name, it.initial));
    let register = |(name, initial): (&str, &str)| {
        let syntax = if is_length(name) {
            format!("'<length-percentage> | auto'; initial-value: {initial}")
        } else {
            "'*'".into()
        };
        format!("@property {PREFIX}{name} {{ syntax: {syntax}; inherits: false }}")
    };
    own.chain([LEGACY_BOX, ANCHORED, CONDITIONAL, GUARD, USES_UNITS].map(|name| (name, ""))).map(register).collect()
}

/// Whether rewritten CSS has anything that depends on a query container.
pub fn asks_containers(css: &str) -> bool {
    [GUARD, USES_UNITS].iter().any(|name| css.contains(&format!("{PREFIX}{name}:")))
}
