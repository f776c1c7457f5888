//! A mock's `result` or `error`, as one of the responses that an operation declares.

use greenroom_protocol::{Failure, Meaning};
use serde_json::{Value, json};

use super::documents::Node;
use super::schema::Side;
use super::{Contract, Judged, Operation, below, content};
use crate::explain::{Checker, hinted, plain, suggest};

const STREAMS: [&str; 3] = ["event-stream", "ndjson", "jsonl"];

/// One entry of `responses`. Its key is a status, a range such as `4XX`, or `default`.
struct Response {
    key: String,
    content: Option<(String, Node)>,
}

impl Response {
    fn is_stream(&self) -> bool {
        self.content.as_ref().is_some_and(|(media_type, _)| STREAMS.iter().any(|it| media_type.contains(it)))
    }

    fn status(&self, otherwise: u16) -> u16 {
        self.key.replace('X', "0").parse().unwrap_or(otherwise)
    }
}

impl Contract {
    pub(super) fn stream_type(&mut self, operation: &Operation) -> Result<Option<String>, Failure> {
        let first = self.successes(operation)?.into_iter().next();
        Ok(first.filter(Response::is_stream).and_then(|response| Some(response.content?.0)))
    }

    /// The first successful response that the value fits.
    pub(super) fn success(&mut self, operation: &Operation, body: Value) -> Judged {
        let mut first = None;
        for response in self.successes(operation)? {
            let found = match &response.content {
                Some((_, media)) => {
                    let mut schema = media.child("schema");
                    if response.is_stream() && !media.value()["itemSchema"].is_null() {
                        schema = media.child("itemSchema");
                    } else if response.is_stream() && self.documents.follow(schema.clone())?.value()["type"] == "array"
                    {
                        schema = self.documents.follow(schema)?.child("items");
                    }
                    self.checker(&schema, Side::Response)?.mistakes(&body)
                }
                None if body.is_null() => Vec::new(),
                None => vec![hinted("", format!("its response {} has no content", response.key), "write null")],
            };
            if found.is_empty() {
                let status = response.status(200);
                return Ok(Ok(Meaning::Reply { status, media_type: response.content.map(|it| it.0), body }));
            }
            first.get_or_insert(found);
        }
        Ok(Err(first.unwrap_or_else(|| vec![hinted("", "it declares no successful response", "give an `error`")])))
    }

    pub(super) fn refusal(&mut self, operation: &Operation, error: &Value) -> Judged {
        let (code, mut declared) = (plain(&error["code"]), Vec::new());
        let mut responses = self.responses(operation)?;
        responses.retain(|response| response.status(500) >= 400);
        if let Some(status) = code.parse::<u16>().ok().filter(|status| (400..600).contains(status)) {
            let keys = [code.clone(), format!("{}XX", status / 100), "DEFAULT".to_owned()];
            if let Some(response) = keys.iter().find_map(|key| responses.iter().find(|it| it.key == *key)) {
                return self.refuse_with(response, status, error);
            }
        }
        for response in &responses {
            let Some((_, media)) = &response.content else { continue };
            let checker = self.checker(&media.child("schema"), Side::Response)?;
            declared.extend(codes(&checker).into_iter().map(plain));
            if declared.contains(&code) {
                return self.refuse_with(response, response.status(500), error);
            }
        }
        declared.extend(responses.iter().map(|response| response.key.replace("DEFAULT", "500")));
        let hint = suggest(&code, declared.iter().map(String::as_str));
        Ok(Err(vec![hinted("/code", format!("it declares no error `{code}`"), hint)]))
    }

    fn refuse_with(&mut self, response: &Response, status: u16, error: &Value) -> Judged {
        let Some((media_type, media)) = &response.content else {
            let no_content = hinted("/payload", format!("its response {status} has no content"), "remove `payload`");
            let reply = Meaning::Reply { status, media_type: None, body: Value::Null };
            return Ok(if error.get("payload").is_some() { Err(vec![no_content]) } else { Ok(reply) });
        };
        let checker = self.checker(&media.child("schema"), Side::Response)?;
        let is_text = checker.parts(&checker.schema).iter().any(|part| part["type"] == "string");
        let mut body = match (error.get("payload"), error.get("message")) {
            (Some(_), Some(_)) => {
                return Ok(Err(vec![hinted("/message", "`payload` is the whole body", "move `message` into it")]));
            }
            (Some(payload), None) => payload.clone(),
            (None, Some(message)) if is_text => message.clone(),
            (None, Some(message)) => json!({ "message": message }),
            (None, None) => json!({}),
        };
        let code = plain(&error["code"]);
        if let Some(fields) = body.as_object_mut().filter(|_| code_schemas(&checker).next().is_some()) {
            let is_number = code_schemas(&checker).any(|it| it["type"] == "integer" || it["type"] == "number");
            // An error that is named by its status may have only one code to go with it.
            let own = match codes(&checker)[..] {
                [only] => only.clone(),
                _ => code.parse::<i64>().ok().filter(|_| is_number).map_or(code.into(), Value::from),
            };
            fields.entry("code").or_insert(own);
        }
        let mut found = checker.mistakes(&body);
        match error.get("payload") {
            Some(_) => found = below("/payload", found),
            None => found.iter_mut().for_each(|it| it.hint = Some("give the response's body as `payload`".to_owned())),
        }
        let reply = Meaning::Reply { status, media_type: Some(media_type.clone()), body };
        Ok(if found.is_empty() { Ok(reply) } else { Err(found) })
    }

    fn successes(&mut self, operation: &Operation) -> Result<Vec<Response>, Failure> {
        let mut responses = self.responses(operation)?;
        let has_own = responses.iter().any(|response| response.key.starts_with('2'));
        responses.retain(|response| if has_own { response.key.starts_with('2') } else { response.key == "DEFAULT" });
        Ok(responses)
    }

    fn responses(&mut self, operation: &Operation) -> Result<Vec<Response>, Failure> {
        let mut entries = operation.node.child("responses").children();
        entries.retain(|(key, _)| !key.starts_with("x-"));
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let response = |(key, node): (String, Node)| {
            Ok(Response { key: key.to_uppercase(), content: content(&self.documents.follow(node)?) })
        };
        entries.into_iter().map(response).collect()
    }
}

/// All that describes the field `code` of an error's body.
fn code_schemas(checker: &Checker) -> impl Iterator<Item = &Value> {
    let fields = checker.fields(&checker.schema).into_iter().filter(|(name, _)| *name == "code");
    fields.flat_map(|(_, field)| checker.parts(field))
}

fn codes(checker: &Checker) -> Vec<&Value> {
    code_schemas(checker).flat_map(|it| it["enum"].as_array().into_iter().flatten().chain(it.get("const"))).collect()
}
