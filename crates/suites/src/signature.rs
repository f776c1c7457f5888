//! Writes claims about exported functions as TypeScript, and reads the verdicts out of what `tsc` says of it.

use greenroom_protocol::{Claim, Meaning, Mistake, Part, Verdict};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::explain::{MISTAKE_LIMIT, hinted, mistake};
use crate::json::{claimed, join};

const PRELUDE: &str = include_str!("signature.d.ts");

pub struct Probe {
    pub source: String,
    /// For each line, the claim that it is part of and the pointer to what it holds.
    lines: Vec<Option<(usize, String)>>,
    verdicts: Vec<Verdict>,
    /// The claims that must come back with a meaning.
    functions: Vec<usize>,
}

impl Probe {
    /// Each function needs a claim of `Part::Operation`, before any other about it.
    pub fn new(claims: &[Claim]) -> Self {
        let (lines, verdicts) = (vec![None; PRELUDE.lines().count()], vec![Verdict::default(); claims.len()]);
        let mut probe = Self { source: PRELUDE.to_owned(), lines, verdicts, functions: Vec::new() };
        let mut names = FxHashMap::default();
        for (index, Claim { operation, part, json }) in claims.iter().enumerate() {
            let function = *names.entry(operation).or_insert(index);
            let kind = match part {
                Part::Operation => {
                    let (path, name) = operation.rsplit_once('#').unwrap_or_default();
                    probe.write(index, "", format!("import type {{ {name} as f{index} }} from {};", literal(path)));
                    probe.write(index, "", format!("const c{index}: Shape<typeof f{index}> = 0;"));
                    probe.functions.push(index);
                    continue;
                }
                Part::Args => "Args",
                Part::Result => "Result",
                // A function declares no errors.
                Part::Error => continue,
            };
            match claimed(json) {
                Ok(value) => {
                    probe.write_value(index, "", &format!("const c{index}: {kind}<typeof f{function}> ="), &value, ";")
                }
                Err(found) => probe.verdicts[index].mistakes.push(found),
            }
        }
        probe
    }

    /// Takes each diagnostic's line and message, and what `tsc` said of any name in the project that it could not
    /// find. Gives nothing if `tsc` stopped short of checking types.
    pub fn verdicts<'d>(
        mut self,
        diagnostics: impl Iterator<Item = (u32, &'d str)>,
        unresolved: Option<&str>,
    ) -> Option<Vec<Verdict>> {
        for (line, message) in diagnostics {
            let (index, pointer) = self.lines.get(line.checked_sub(1)? as usize)?.as_ref()?;
            let verdict = &mut self.verdicts[*index];
            if self.functions.binary_search(index).is_err() {
                verdict.mistakes.extend((verdict.mistakes.len() < MISTAKE_LIMIT).then(|| mistake(pointer, message)));
            } else if verdict.mistakes.is_empty() {
                // After an import that failed, what is said of its shape is only an echo.
                match shape(message, unresolved) {
                    Ok(meaning) => verdict.meaning = Some(meaning),
                    Err(found) => verdict.mistakes.push(found),
                }
            }
        }
        let is_judged =
            |index: &usize| self.verdicts[*index].meaning.is_some() || !self.verdicts[*index].mistakes.is_empty();
        self.functions.iter().all(is_judged).then_some(self.verdicts)
    }

    fn write(&mut self, claim: usize, pointer: &str, line: String) {
        self.source.extend([&line, "\n"]);
        self.lines.push(Some((claim, pointer.to_owned())));
    }

    /// Each part gets a line of its own, so that a diagnostic's line says which is wrong.
    fn write_value(&mut self, claim: usize, pointer: &str, before: &str, value: &Value, after: &str) {
        match value {
            Value::Array(items) => {
                self.write(claim, pointer, format!("{before}["));
                for (index, item) in items.iter().enumerate() {
                    self.write_value(claim, &join(pointer, index), "", item, ",");
                }
                self.write(claim, pointer, format!("]{after}"));
            }
            Value::Object(fields) => {
                self.write(claim, pointer, format!("{before}{{"));
                for (key, field) in fields {
                    let is_name =
                        key.starts_with(char::is_alphabetic) && key.bytes().all(|it| it.is_ascii_alphanumeric());
                    let name = if is_name { key.clone() } else { literal(key.as_str()) };
                    self.write_value(claim, &join(pointer, key), &format!("{name}:"), field, ",");
                }
                self.write(claim, pointer, format!("}}{after}"));
            }
            _ => self.write(claim, pointer, format!("{before}{}{after}", literal(value.clone()))),
        }
    }
}

/// Reads the type that `Shape` came to out of the error that names it.
fn shape(message: &str, unresolved: Option<&str>) -> Result<Meaning, Mistake> {
    let shape = message.split_once("\"returns ").and_then(|(_, rest)| rest.split_once('"')).unwrap_or_default().0;
    // Depending on its version, tsc makes `any` of all that it cannot find, or of all that is worked out from that.
    if message.contains("`returns ") || (shape.ends_with("loose") && unresolved.is_some()) {
        let hint = unresolved.unwrap_or("mend what `npx tsc` reports in its module");
        return Err(hinted("", "tsc cannot resolve its type, so any value would pass", hint));
    }
    let [returns, null, _] = shape.split(' ').collect::<Vec<_>>()[..] else { return Err(mistake("", message)) };
    let returns = serde_json::from_value(returns.into()).map_err(|_| mistake("", "it is not a function"))?;
    Ok(Meaning::Function { returns, gives_null: null == "null" })
}

/// JSON leaves in strings three characters that TypeScript takes for the ends of lines.
fn literal(value: impl Into<Value>) -> String {
    let text = value.into().to_string();
    text.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029").replace('\u{85}', "\\u0085")
}
