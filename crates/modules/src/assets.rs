//! The JavaScript that stands for a file which is not code.

use greenroom_protocol::Failure;

use crate::Rules;
use crate::text::{extension, quote, split_query};

const STYLES: &str = "css less sass scss styl stylus pcss postcss sss";
const MEDIA: &str = "apng avif bmp cur gif ico jfif jpeg jpg jxl pjp pjpeg png svg webp aac flac m4a mov mp3 mp4 ogg \
                     opus vtt wav webm eot otf ttf woff woff2 pdf txt webmanifest";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asset {
    Raw,
    Url,
    Style,
    Json,
}

impl Asset {
    pub fn of(id: &str) -> Option<Self> {
        let (path, query) = split_query(id);
        let has = |flag| query.split(['?', '&']).any(|part| part == flag);
        let among = |list: &str, extension: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(extension));
        // A block of a single-file component names its language in the query.
        let language =
            query.rsplit_once("&lang.").map_or(extension(path), |(_, rest)| rest.trim_start_matches("module."));
        match () {
            () if has("raw") => Some(Self::Raw),
            () if has("url") || among(MEDIA, language) => Some(Self::Url),
            () if among(STYLES, language) => Some(Self::Style),
            () if language == "json" => Some(Self::Json),
            () => None,
        }
    }

    pub fn code(self, id: &str, text: &str, rules: &Rules) -> Result<String, Failure> {
        let (path, query) = split_query(id);
        let relative = id.strip_prefix(&rules.root).map(|rest| rest.trim_start_matches('/'));
        Ok(match self {
            Self::Raw => format!("export default {};", quote(text)),
            Self::Url => {
                let url = path.strip_prefix(&rules.root).map_or_else(|| format!("/@fs{path}"), str::to_owned);
                format!("export default {};", quote(&url))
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
            Self::Json => match serde_json::from_str::<serde::de::IgnoredAny>(text) {
                Ok(_) => format!("module.exports = __gr.parse({});", quote(text)),
                Err(error) => {
                    let failure = Failure::new("SyntaxError", format!("this file is not JSON: {error}"));
                    return Err(failure.at(path, error.line() as u32, error.column().max(1) as u32));
                }
            },
        })
    }
}
