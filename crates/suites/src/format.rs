//! The format `acore-application-test/v1`. The JSON Schema that suites are checked against, and the runtime's
//! types, are generated from it. Editors show these comments.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;
use ts_rs::TS;

/// A greenroom suite: cases that act on an app and check what it shows.
#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Suite {
    #[schemars(rename = "$schema")]
    #[ts(skip)]
    pub schema: Option<String>,
    #[schemars(extend("const" = "acore-application-test/v1"))]
    pub format: String,
    #[schemars(length(min = 1))]
    pub name: String,
    /// The component to show, as in `./Counter.tsx#Counter`. Without it the app starts from its `index.html`.
    #[schemars(length(min = 1))]
    pub view: Option<String>,
    #[schemars(length(min = 1, max = 256))]
    pub cases: Vec<Case>,
}

/// One test, with a fresh copy of the app.
#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Case {
    #[schemars(length(min = 1))]
    pub name: String,
    /// Where it is meant to run. The one supported target is `web`, and an empty list skips the case.
    pub targets: Option<Vec<String>>,
    /// The address to start at.
    #[schemars(pattern("^/"))]
    pub path: Option<String>,
    /// Who is signed in.
    pub session: Option<Value>,
    #[schemars(length(max = 4096))]
    pub mocks: Option<Vec<Mock>>,
    #[schemars(length(max = 4096))]
    pub steps: Vec<Step>,
}

/// The answer to one call.
#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields, rename_all = "camelCase")]
#[ts(optional_fields, rename_all = "camelCase")]
pub struct Mock {
    /// An exported function, as in `./api.ts#createPost`, or an `operationId` of the contract.
    pub operation: String,
    /// The exact arguments: an array for a function, and an object for the contract.
    pub args: Option<Value>,
    /// What the call gives. For a stream it is the first value.
    pub result: Option<Value>,
    pub error: Option<Refusal>,
    /// How long the answer takes, on the case's clock.
    #[schemars(range(min = 0))]
    pub delay_ms: Option<f64>,
    /// Leaves the call waiting for a `respond` or `publish` step.
    pub manual: Option<bool>,
}

/// How a call fails.
#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Refusal {
    /// For the contract: a status that the operation declares, or a `code` that one of its errors lists.
    #[schemars(extend("type" = ["string", "integer"]))]
    #[ts(type = "string | number")]
    pub code: Value,
    pub message: Option<String>,
    /// For the contract, the body of the response.
    pub payload: Option<Value>,
}

#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields, tag = "do", rename_all = "snake_case")]
#[ts(tag = "do", rename_all = "snake_case", optional_fields)]
pub enum Step {
    /// Clicks one control. A disabled one does nothing.
    Click { query: Query },
    /// Leaves a field.
    Blur { query: Query },
    /// Submits the form that the element is, or is in.
    Submit { query: Query },
    /// Replaces a field's text, chooses an option or checks a box.
    Type {
        query: Query,
        #[schemars(extend("type" = ["string", "number", "boolean", "array"], "items" = { "type": "string" }))]
        #[ts(type = "string | number | boolean | string[]")]
        value: Value,
    },
    /// Goes to an address.
    Navigate { path: String },
    /// Goes back one address.
    Back,
    /// Moves the clock, and runs what falls due in order.
    Advance {
        #[schemars(range(min = 0))]
        ms: f64,
    },
    /// Answers a manual mock's call, or ends a stream.
    Respond {
        /// Counts the calls that mocks have taken, from 0.
        request: u32,
        result: Option<Value>,
        error: Option<Refusal>,
    },
    /// Sends one value down a stream.
    Publish {
        /// Counts the calls that mocks have taken, from 0.
        request: u32,
        value: Value,
    },
    /// Checks that the query matches, and that each match is as the other fields say.
    Expect {
        query: Query,
        /// How many match. Without it, at least one must.
        count: Option<u32>,
        text: Option<String>,
        /// A field's text, its chosen options, or whether it is checked.
        #[schemars(extend("type" = ["string", "number", "boolean", "array"], "items" = { "type": "string" }))]
        value: Option<Value>,
        disabled: Option<bool>,
        invalid: Option<bool>,
    },
    /// Checks a component's state.
    ExpectState {
        /// The component's name.
        owner: String,
        /// The state's name, and any keys below it, as in `cart.items.0.title`.
        #[schemars(length(min = 1))]
        path: String,
        value: Value,
    },
    /// Checks the path and the query string.
    ExpectRoute { path: String },
    /// Counts the calls of an operation.
    ExpectRequests {
        operation: String,
        count: u32,
        /// Counts only the calls with these arguments.
        args: Option<Value>,
        /// Counts only the calls that were, or were not, cancelled. A number says how many of them were.
        #[schemars(extend("type" = ["boolean", "integer"]))]
        #[ts(type = "boolean | number", optional)]
        cancelled: Option<Value>,
    },
    /// Counts what has happened since the case began.
    ExpectTrace { kind: TraceKind, count: u32 },
    /// Unmounts the app.
    Dispose,
    /// Checks that no timer, request or subscription outlived `dispose`.
    ExpectClean,
}

#[derive(JsonSchema, TS)]
#[schemars(rename_all = "lowercase")]
#[ts(rename_all = "lowercase")]
pub enum TraceKind {
    Render,
    Action,
    Request,
    Timer,
    Navigation,
}

/// What a person would look for, or a CSS selector.
#[derive(JsonSchema, TS)]
#[schemars(untagged)]
#[ts(untagged)]
pub enum Query {
    Description(Box<Description>),
    Selector(String),
}

#[derive(JsonSchema, TS)]
#[schemars(deny_unknown_fields, extend("minProperties" = 1))]
#[ts(optional_fields)]
pub struct Description {
    /// An ARIA role, or `text` for any element that has text.
    #[schemars(schema_with = "roles", default)]
    pub role: Option<String>,
    /// The accessible name.
    pub name: Option<String>,
    pub label: Option<String>,
    pub text: Option<String>,
    pub id: Option<String>,
    /// An ancestor: a query, or its id.
    pub within: Option<Query>,
    /// The control that is wired to the function of this name.
    pub handler: Option<String>,
    /// The field that is bound to the state of this name.
    pub state: Option<String>,
}

/// A misspelt role would match nothing, and so pass a `count` of 0.
fn roles(_: &mut SchemaGenerator) -> Schema {
    const ROLES: &str = "text alert alertdialog application article banner blockquote button caption cell checkbox \
        code columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis \
        feed figure form generic grid gridcell group heading img insertion link list listbox listitem log main mark \
        marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph \
        presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator \
        slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time \
        timer toolbar tooltip tree treegrid treeitem";
    let roles: Vec<_> = ROLES.split_whitespace().collect();
    json_schema!({ "anyOf": [{ "enum": roles }, { "type": "string", "pattern": "^(doc|graphics)-" }] })
}

/// In draft 7, which every editor knows.
pub fn schema() -> Value {
    // A field is left out by leaving it out, and not with `null`.
    let without_null = |schema: &mut Schema| {
        schema.remove("default");
        schema.remove("format");
        if let Some(Value::Array(types)) = schema.get_mut("type") {
            types.retain(|name| name != "null");
        }
        if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
            choices.retain(|choice| choice["type"] != "null");
        }
    };
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
    settings.into_generator().into_root_schema_for::<Suite>().to_value()
}
