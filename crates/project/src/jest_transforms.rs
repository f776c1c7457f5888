//! The Jest transforms whose work greenroom's own compiler does, and the options of theirs that it follows.

use greenroom_modules::{Jsx, Rules};
use serde_json::Value;

use crate::options::join;

/// Takes over a transform that only compiles TypeScript and JSX. Returns whether it is one.
pub fn adopt(name: &str, options: &Value, rules: &mut Rules) -> bool {
    let is = |package: &str| {
        name == package
            || name.contains(&format!("/node_modules/{package}/"))
            || name.starts_with(&format!("{package}/"))
    };
    let lacks = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        other => matches!(other, Value::Null | Value::Bool(false)),
    };
    let jsc = &options["jsc"];
    if is("ts-jest")
        && ["astTransformers", "babelConfig", "stringifyContentPathRegex"].iter().all(|it| lacks(&options[it]))
    {
        follow_typescript(&options["tsconfig"], rules);
    } else if is("@swc/jest")
        && [&jsc["experimental"]["plugins"], &jsc["transform"]["optimizer"], &jsc["transform"]["decoratorVersion"]]
            .into_iter()
            .all(lacks)
    {
        follow_swc(jsc, rules);
    } else {
        return false;
    }
    true
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// ts-jest's `tsconfig` is a path, or compiler options that outrank the file's.
fn follow_typescript(tsconfig: &Value, rules: &mut Rules) {
    rules.imports_in_place = true;
    rules.tsconfig = tsconfig.as_str().map(|path| join(&rules.root, &path.replace("<rootDir>", &rules.root)));
    rules.jsx = Jsx {
        classic: tsconfig["jsx"].as_str().map(|mode| mode == "react"),
        import_source: text(&tsconfig["jsxImportSource"]),
        factory: text(&tsconfig["jsxFactory"]),
        fragment: text(&tsconfig["jsxFragmentFactory"]),
    };
    rules.decorators =
        tsconfig["experimentalDecorators"].as_bool().map(|legacy| (legacy, tsconfig["emitDecoratorMetadata"] == true));
    rules.assign_class_fields = tsconfig["useDefineForClassFields"].as_bool().map(|defines| !defines);
}

/// swc reads no tsconfig, so its own defaults stand where its options are silent.
fn follow_swc(jsc: &Value, rules: &mut Rules) {
    let (transform, react) = (&jsc["transform"], &jsc["transform"]["react"]);
    rules.jsx = Jsx {
        classic: Some(react["runtime"] != "automatic"),
        import_source: text(&react["importSource"]),
        factory: text(&react["pragma"]),
        fragment: text(&react["pragmaFrag"]),
    };
    rules.decorators = (jsc["parser"]["decorators"] == true).then(|| (true, transform["decoratorMetadata"] == true));
    rules.assign_class_fields = Some(transform["useDefineForClassFields"] == false);
    rules.tsconfig_paths |= jsc["paths"].is_object() || jsc["baseUrl"].is_string();
}
