//! Checks a value against a JSON Schema, and words each mistake for a person, with the nearest valid word.

use greenroom_protocol::Mistake;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::json::join;

/// Nobody reads more before they run it again.
pub const MISTAKE_LIMIT: usize = 20;
const LISTED_WORDS: usize = 20;

pub fn mistake(pointer: impl Into<String>, message: impl Into<String>) -> Mistake {
    Mistake { pointer: pointer.into(), message: message.into(), hint: None }
}

pub fn hinted(pointer: impl Into<String>, message: impl Into<String>, hint: impl Into<String>) -> Mistake {
    Mistake { hint: Some(hint.into()), ..mistake(pointer, message) }
}

/// The nearest of `words` if one is near, and otherwise what there is to choose from.
pub fn suggest<'w>(word: &str, words: impl IntoIterator<Item = &'w str>) -> String {
    let (words, word): (Vec<_>, String) = (words.into_iter().collect(), word.chars().take(80).collect());
    let distance = |known: &&&str| strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase());
    let is_near = |known: &&&str| distance(known) <= word.len().max(known.len()).div_ceil(3);
    match words.iter().min_by_key(distance) {
        None => "there is none to choose from".to_owned(),
        Some(nearest) if is_near(&nearest) || words.len() == 1 => format!("did you mean `{nearest}`?"),
        Some(nearest) if words.len() > LISTED_WORDS => format!("the nearest that there is, is `{nearest}`"),
        Some(_) => format!("choose from {}", words.join(", ")),
    }
}

pub struct Checker {
    pub schema: Value,
    validator: Validator,
}

impl Checker {
    pub fn new(schema: Value) -> Result<Self, String> {
        let validator = jsonschema::options().should_validate_formats(true).build(&schema);
        Ok(Self { validator: validator.map_err(|error| error.to_string())?, schema })
    }

    pub fn mistakes(&self, value: &Value) -> Vec<Mistake> {
        let mut found = Vec::new();
        if !self.validator.is_valid(value) {
            let errors: Vec<_> = self.validator.iter_errors(value).take(MISTAKE_LIMIT).collect();
            self.explain(&errors, &mut found);
        }
        found
    }

    /// The definitions of each field that the schema, or any that it is made of, has.
    pub fn fields<'s>(&'s self, schema: &'s Value) -> Vec<(&'s str, &'s Value)> {
        let fields = self.parts(schema).into_iter().filter_map(|part| part["properties"].as_object());
        fields.flatten().map(|(name, field)| (name.as_str(), field)).collect()
    }

    /// The schema, and all that apply to the same value through it.
    pub fn parts<'s>(&'s self, schema: &'s Value) -> Vec<&'s Value> {
        parts(&self.schema, schema)
    }

    fn explain(&self, errors: &[ValidationError], found: &mut Vec<Mistake>) {
        let start = found.len();
        for error in errors {
            let (here, value) = (error.instance_path().as_str(), &**error.instance());
            let subject = subject(here);
            match error.kind() {
                Kind::AnyOf { context } | Kind::OneOfNotValid { context } => self.explain_choice(error, context, found),
                Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                    let owner = error.schema_path().as_str().rsplit_once('/').and_then(|it| self.schema.pointer(it.0));
                    let known: Vec<_> = self.fields(owner.unwrap_or(&Value::Null)).iter().map(|it| it.0).collect();
                    // Where one part of a schema fails, all of that part's fields count as unknown.
                    let is_unknown = |name: &&String| errors.len() == 1 || !known.contains(&name.as_str());
                    let unused = || known.iter().copied().filter(|name| value.get(name).is_none());
                    found.extend(unexpected.iter().filter(is_unknown).map(|name| {
                        let hint = if unused().count() > 0 { suggest(name, unused()) } else { "remove it".into() };
                        hinted(join(here, name), format!("there is no field `{name}` here"), hint)
                    }));
                }
                Kind::Enum { .. } | Kind::Constant { .. } => found.push(wrong_word(&[error])),
                Kind::Required { property } => {
                    let name = property.as_str().unwrap_or_default();
                    found.push(mistake(here, format!("the field `{name}` is missing")));
                }
                Kind::MaxItems { limit } => {
                    let count = value.as_array().map_or(0, Vec::len);
                    found.push(mistake(here, format!("{subject} has {count} entries, and may have at most {limit}")));
                }
                Kind::MinItems { limit: 1 } | Kind::MinLength { limit: 1 } | Kind::MinProperties { limit: 1 } => {
                    found.push(mistake(here, format!("{subject} is empty")));
                }
                _ => found.push(mistake(here, error.masked_with(format!("{subject} ({})", brief(value))).to_string())),
            }
        }
        // A misspelt field is one mistake, and not also a missing one.
        let suggested =
            |it: &Mistake| Some(it.hint.as_ref()?.strip_prefix("did you mean ")?.replace('?', " is missing"));
        let misspelt: Vec<_> = found[start..].iter().filter_map(suggested).collect();
        found.extract_if(start.., |it| misspelt.iter().any(|text| it.message.ends_with(text))).for_each(drop);
        if found.len() == start {
            found.extend(errors.first().map(|it| mistake(it.instance_path().as_str(), it.masked().to_string())));
        }
    }

    /// Of the forms that a value may take, explains only the one that was meant.
    fn explain_choice(&self, error: &ValidationError, forms: &[Vec<ValidationError>], found: &mut Vec<Mistake>) {
        let here = error.instance_path().as_str();
        let is_other_type =
            |it: &ValidationError| matches!(it.kind(), Kind::Type { .. }) && it.instance_path().as_str() == here;
        let is_tag = |it: &&ValidationError| {
            it.instance_path().as_str()[here.len()..].matches('/').count() <= 1 && words(it).len() == 1
        };
        let alike: Vec<_> = forms.iter().filter(|errors| !errors.iter().any(is_other_type)).collect();
        let meant = alike.iter().filter(|errors| !errors.iter().any(|it| is_tag(&it))).min_by_key(|it| it.len());
        let tags: Vec<_> = alike.iter().filter_map(|errors| errors.iter().find(is_tag)).collect();
        match meant {
            Some(errors) => self.explain(errors, found),
            None if !tags.is_empty() => found.push(wrong_word(&tags)),
            None => self.explain(forms.first().map_or(&[], Vec::as_slice), found),
        }
    }
}

pub fn parts<'s>(root: &'s Value, schema: &'s Value) -> Vec<&'s Value> {
    let (mut all, mut next) = (vec![schema], 0);
    while let Some(&part) = all.get(next) {
        let target = part["$ref"].as_str().and_then(|pointer| root.pointer(pointer.strip_prefix('#')?));
        let members = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| part[key].as_array()).flatten();
        for member in members.chain(target) {
            if !all.iter().any(|known| std::ptr::eq(*known, member)) {
                all.push(member);
            }
        }
        next += 1;
    }
    all
}

fn words<'e>(error: &'e ValidationError) -> &'e [Value] {
    match error.kind() {
        Kind::Constant { expected_value } => std::slice::from_ref(expected_value),
        Kind::Enum { options } => options.as_array().map_or(&[], Vec::as_slice),
        _ => &[],
    }
}

pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn wrong_word(errors: &[&ValidationError]) -> Mistake {
    let (here, value) = (errors[0].instance_path().as_str(), errors[0].instance());
    let known: Vec<_> = errors.iter().flat_map(|error| words(error)).map(plain).collect();
    let hint = suggest(&plain(value), known.iter().map(String::as_str));
    hinted(here, format!("{} cannot be {}", subject(here), brief(value)), hint)
}

fn subject(pointer: &str) -> String {
    match pointer.rsplit_once('/') {
        Some((_, index)) if index.parse::<usize>().is_ok() => format!("entry {index}"),
        Some((_, name)) => format!("`{name}`"),
        None => "the value".to_owned(),
    }
}

fn brief(value: &Value) -> String {
    let text = value.to_string();
    if text.len() > 60 { format!("{}…", &text[..text.floor_char_boundary(59)]) } else { text }
}
