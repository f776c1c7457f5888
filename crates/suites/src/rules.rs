//! What the format asks of a case beyond its JSON Schema.

use greenroom_protocol::Mistake;
use serde_json::Value;

use crate::explain::{hinted, mistake};
use crate::json::past_limits;

const VALUES: [&str; 5] = ["session", "args", "result", "error", "value"];

/// The case must fit the schema. Pointers start at the case.
pub fn mistakes(case: &Value) -> Vec<Mistake> {
    let mut found: Vec<_> = oversized(case).collect();
    for (list, rule) in [("mocks", mock as fn(&Value) -> Option<Mistake>), ("steps", step)] {
        for (index, entry) in case[list].as_array().into_iter().flatten().enumerate() {
            let own = rule(entry).or_else(|| operation(entry)).into_iter().chain(oversized(entry));
            found.extend(own.map(|it| Mistake { pointer: format!("/{list}/{index}{}", it.pointer), ..it }));
        }
    }
    found
}

fn oversized(holder: &Value) -> impl Iterator<Item = Mistake> {
    VALUES.into_iter().filter_map(|name| {
        let found = past_limits(holder.get(name)?)?;
        Some(Mistake { pointer: format!("/{name}{}", found.pointer), ..found })
    })
}

fn mock(mock: &Value) -> Option<Mistake> {
    let has = |name| mock.get(name).is_some();
    match (mock["manual"] == true, has("result") || has("error")) {
        (false, false) => {
            Some(hinted("", "this mock has no answer", "give it `result`, `error` or `\"manual\": true`"))
        }
        (true, _) if has("delayMs") => {
            Some(hinted("/delayMs", "a manual mock has no delay", "put an `advance` step before its `respond`"))
        }
        _ => step(mock),
    }
}

fn step(step: &Value) -> Option<Mistake> {
    let has_both = step.get("result").is_some() && step.get("error").is_some();
    has_both.then(|| mistake("/error", "an answer is a `result` or an `error`, and not both"))
}

fn operation(holder: &Value) -> Option<Mistake> {
    let operation = holder["operation"].as_str()?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_$".contains(it));
    match operation.rsplit_once('#') {
        Some((_, name)) if is_name(name) => holder.get("args").filter(|args| !args.is_array()).map(|args| {
            let hint = if args.is_object() { "write [{ … }]".to_owned() } else { format!("write [{args}]") };
            hinted("/args", "a function's `args` are an array", hint)
        }),
        None if !operation.starts_with('.') => None,
        _ => {
            Some(hinted("/operation", format!("`{operation}` names no function"), "write it like ./api.ts#createPost"))
        }
    }
}
