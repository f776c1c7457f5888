//! Tells by its name what a call outside the project does. One that is not known to be harmless is an effect.

use crate::term::{Op, Term};

const PURE_GLOBALS: &str = "Math JSON Object Array Number String Boolean BigInt Symbol Date Intl Promise RegExp Map Set \
    WeakMap WeakSet URL URLSearchParams FormData Headers Request Response Blob File AbortController parseInt parseFloat \
    isNaN isFinite encodeURIComponent decodeURIComponent encodeURI decodeURI structuredClone atob btoa performance CSS";
const PURE_METHODS: &str = "at charAt charCodeAt closest concat contains endsWith entries every filter find findIndex \
    findLast findLastIndex flat flatMap includes indexOf item join json keys lastIndexOf localeCompare map match matchAll \
    matches namedItem padEnd padStart param querySelector querySelectorAll reduce reduceRight repeat replaceAll safeParse \
    slice some split startsWith substr substring test text trim trimEnd trimStart valueOf values with t css clsx cx cn \
    cloneElement useId";
const PURE_PREFIXES: [&str; 9] = ["get", "is", "has", "to", "format", "parse", "can", "should", "compare"];
const PURE_PACKAGES: [&str; 9] = [
    "clsx",
    "classnames",
    "tailwind-merge",
    "date-fns",
    "dayjs",
    "zod",
    "immer",
    "node:path",
    "class-variance-authority",
];
const CLIENTS: [&str; 5] = ["axios", "ky", "ofetch", "superagent", "got"];
const DATABASES: [&str; 8] =
    ["pg", "postgres", "drizzle-orm", "knex", "kysely", "@prisma/client", "mysql2", "better-sqlite3"];
const SQL_VERBS: [&str; 7] = ["select ", "insert ", "update ", "delete ", "with ", "truncate ", "begin"];

pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

impl Term {
    /// What a chain of members and calls starts from.
    pub fn origin(&self) -> &Term {
        if matches!(self.op, Op::Member | Op::Call | Op::New) { self.args[0].origin() } else { self }
    }

    /// The package that an import is from, without any path inside it.
    pub fn package(&self) -> &str {
        let specifier = self.text.split('#').next().filter(|_| self.op == Op::Import).unwrap_or_default();
        let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        end.map_or(specifier, |(end, _)| &specifier[..end])
    }
}

fn is_sql(call: &Term) -> bool {
    let mut text = call.args.get(1);
    while let Some(inner) = text.filter(|it| matches!(it.op, Op::Concat | Op::Form)) {
        text = inner.args.first();
    }
    let starts = |text: &str| SQL_VERBS.iter().any(|verb| text.trim_start().to_lowercase().starts_with(verb));
    matches!(call.callee_name(), "query" | "execute" | "exec" | "prepare" | "raw" | "sql")
        && text.and_then(Term::as_str).is_some_and(starts)
}

fn blocks(call: &Term) -> bool {
    let (name, callee) = (call.callee_name(), &call.args[0]);
    match name {
        "existsSync" | "statSync" | "lstatSync" => false,
        "wait" => callee.root().is(Op::Name, "Atomics"),
        "open" => callee.root().callee_name() == "XMLHttpRequest" && call.args.get(3).is_some_and(Term::is_false),
        _ => {
            let package = callee.root().package().trim_start_matches("node:");
            name.ends_with("Sync")
                && matches!(package, "fs" | "child_process" | "crypto" | "zlib" | "bcrypt" | "bcryptjs")
        }
    }
}

/// The kind of effect that a call has, if it has any.
pub fn effect_of(call: &Term) -> Option<&'static str> {
    let (callee, name) = (&call.args[0], call.callee_name());
    let (origin, root) = (callee.origin(), callee.root());
    let global = if root.op == Op::Name { &*root.text } else { "" };
    // A call on the answer of another, such as `(await fetch(url)).json()`, is not that call again.
    let is_of = |packages: &[&str]| packages.contains(&origin.package()) && !callee.any(|it| it.is(Op::Name, "…"));
    let has_prefix =
        |prefix: &&str| name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let is_verb = matches!(name, "get" | "post" | "put" | "patch" | "delete" | "request") || callee.op == Op::Import;
    Some(match (global, name) {
        _ if blocks(call) => "blocking",
        ("fetch" | "$fetch" | "XMLHttpRequest", _) | (_, "sendBeacon") => "request",
        ("WebSocket" | "EventSource", _) | (_, "addEventListener" | "subscribe" | "observe") => "subscribe",
        (_, "on" | "$on" | "addListener") if call.args.len() == 3 => "subscribe",
        (_, "removeEventListener" | "unsubscribe" | "disconnect" | "unobserve") => "release",
        (_, "off" | "$off" | "removeListener") => "release",
        ("localStorage" | "sessionStorage" | "indexedDB" | "cookieStore", _) => "storage",
        ("setTimeout" | "setInterval" | "requestAnimationFrame" | "requestIdleCallback", _) => "timer",
        ("clearTimeout" | "clearInterval" | "cancelAnimationFrame", _) => "release",
        ("location" | "history" | "open", _) | (_, "navigate" | "redirect") => "navigate",
        _ if matches!(root.callee_name(), "useNavigate" | "useRouter" | "useHistory") => "navigate",
        _ if is_verb && is_of(&CLIENTS) => "request",
        _ if is_sql(call) || (is_of(&DATABASES) && callee.op != Op::Import && !is_among(PURE_METHODS, name)) => "sql",
        _ if is_of(&DATABASES) && callee.op == Op::Call => "sql",
        ("Object", "assign" | "defineProperty") if call.args.get(1).is_some_and(|it| it.op != Op::Object) => "call",
        (_, "replace") if call.args.len() == 3 => return None,
        // A callback that a component is given could do anything, whatever it is called.
        ("props", _) if callee.args.first() == Some(root) => "call",
        _ if is_among(PURE_GLOBALS, global) || global.ends_with("Error") || is_of(&PURE_PACKAGES) => return None,
        _ if is_among(PURE_METHODS, name) || PURE_PREFIXES.iter().any(has_prefix) || name.ends_with("Exception") => {
            return None;
        }
        _ if matches!(name, "sort" | "reverse")
            && matches!(callee.args.first().map(|it| it.op), Some(Op::Call | Op::Array)) =>
        {
            return None;
        }
        _ if call.op == Op::New && callee.op == Op::Closure => return None,
        _ => "call",
    })
}
