//! The JavaScript that stands for a file which is not code.

use base64::prelude::{BASE64_STANDARD, Engine};
use greenroom_protocol::Failure;

use crate::Rules;
use crate::text::{extension, quote, split_query};

const STYLES: &str = "css less sass scss styl stylus pcss postcss sss";
/// Each kind of media, with its extensions. A second name is the subtype, where that is not the extension.
const MEDIA: [(&str, &str); 6] = [
    (
        "image",
        "apng avif bmp cur:x-icon gif ico:x-icon jfif:jpeg jpeg jpg:jpeg jxl pjp:jpeg pjpeg:jpeg png svg:svg+xml webp",
    ),
    ("audio", "aac flac m4a:mp4 mp3:mpeg ogg opus:ogg wav"),
    ("video", "mov:quicktime mp4 webm"),
    ("font", "otf ttf woff woff2"),
    ("text", "txt:plain vtt"),
    ("application", "eot:vnd.ms-fontobject pdf webmanifest:manifest+json"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asset {
    Raw,
    Url,
    Worker,
    Style,
    Json,
}

impl Asset {
    pub fn of(id: &str, rules: &Rules) -> Option<Self> {
        let (path, query) = split_query(id);
        // A block of a single-file component names its language in the query.
        let language =
            query.rsplit_once("&lang.").map_or(extension(path), |(_, rest)| rest.trim_start_matches("module."));
        match () {
            () if STYLES.split(' ').any(|it| it == language) && !rules.page && !rules.processes_css(id) => {
                Some(Self::Style)
            }
            () if has(query, "raw") => Some(Self::Raw),
            () if has(query, "worker") || has(query, "sharedworker") => Some(Self::Worker),
            () if has(query, "url") || media_type(language).is_some() => Some(Self::Url),
            () if STYLES.split(' ').any(|it| it == language) => Some(Self::Style),
            () if rules.vite.assets.iter().any(|glob| glob.is_match(path)) => Some(Self::Url),
            () if rules.vite.asset_patterns.iter().any(|pattern| pattern.is_match(path)) => Some(Self::Url),
            () if language == "json" => Some(Self::Json),
            () => None,
        }
    }

    pub fn code(self, id: &str, bytes: &[u8], rules: &Rules) -> Result<String, Failure> {
        let (path, query) = split_query(id);
        let relative = id.strip_prefix(&rules.root).map(|rest| rest.trim_start_matches('/'));
        let text = || greenroom_disk::text(bytes);
        Ok(match self {
            Self::Raw => format!("export default {};", quote(&text())),
            Self::Url => format!("export default {};", quote(&url(path, query, bytes, rules))),
            Self::Worker => {
                let url = quote(&format!("{}?worker_file&type=module", served_at(path, rules)));
                let class = if has(query, "worker") { "Worker" } else { "SharedWorker" };
                let start = format!("return new {class}({url}, {{ type: \"module\", name: options?.name }});");
                let export = if has(query, "url") { url } else { format!("function (options) {{ {start} }}") };
                format!("export default {export};")
            }
            Self::Style if id.contains(".module.") && !query.contains("inline") => {
                // Snapshots that Vitest wrote hold these names, so they are made its way.
                let digest = sha1_smol::Sha1::from(relative.unwrap_or(id)).digest().to_string();
                let name = if rules.css.plain_names { "name".into() } else { format!("`_${{name}}_{}`", &digest[..6]) };
                format!(
                    "export default new Proxy({{}}, {{ get: (_, name) => typeof name === \"string\" ? {name} : void 0 }});"
                )
            }
            Self::Style => "export default \"\";".to_owned(),
            Self::Json => match serde_json::from_str::<serde::de::IgnoredAny>(&text()) {
                Ok(_) => format!("module.exports = __gr.parse({});", quote(&text())),
                Err(error) => {
                    let failure = Failure::new("SyntaxError", format!("this file is not JSON: {error}"));
                    return Err(failure.at(path, error.line() as u32, error.column().max(1) as u32));
                }
            },
        })
    }
}

fn has(query: &str, flag: &str) -> bool {
    query.split(['?', '&']).any(|part| part == flag)
}

fn media_type(extension: &str) -> Option<String> {
    MEDIA.iter().find_map(|(kind, list)| {
        let mut entries = list.split(' ').map(|entry| entry.split_once(':').unwrap_or((entry, entry)));
        entries.find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|(_, subtype)| format!("{kind}/{subtype}"))
    })
}

fn served_at(path: &str, rules: &Rules) -> String {
    let below = |folder: &String| path.strip_prefix(folder).filter(|rest| rest.starts_with('/'));
    rules.vite.public.iter().chain([&rules.root]).find_map(below).map_or_else(|| format!("/@fs{path}"), str::to_owned)
}

/// Since version 6, Vite's server gives the content of a small SVG in place of its address. Snapshots hold either.
fn url(path: &str, query: &str, bytes: &[u8], rules: &Rules) -> String {
    let is_svg = extension(path) == "svg";
    let is_small = is_svg && bytes.len() < rules.vite.inline_limit && !has(query, "no-inline");
    if rules.vite.major < 6 || !(is_small || has(query, "inline")) {
        return served_at(path, rules) + if query == "?url" { "" } else { query };
    }
    is_svg.then(|| svg_url(&greenroom_disk::text(bytes))).flatten().unwrap_or_else(|| {
        let kind = media_type(extension(path)).unwrap_or("application/octet-stream".into());
        format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))
    })
}

/// The short form, for a picture in which neither spaces nor the kind of quotes matter.
fn svg_url(svg: &str) -> Option<String> {
    let quotes: Vec<_> = svg.matches(['"', '\'']).collect();
    let nests = quotes.first().is_some_and(|first| quotes.iter().skip_while(|it| *it == first).any(|it| it == first));
    if nests || svg.contains("<text") || svg.contains("<foreignObject") {
        return None;
    }
    let tight = svg.split_whitespace().collect::<Vec<_>>().join(" ").replace("> <", "><");
    let escapes = [("\"", "'"), ("%", "%25"), ("#", "%23"), ("<", "%3c"), (">", "%3e"), (" ", "%20")];
    Some(format!("data:image/svg+xml,{}", escapes.iter().fold(tight, |text, (from, to)| text.replace(from, to))))
}
