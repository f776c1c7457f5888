//! Migrations that are SQL files: a folder of them, Drizzle's or Prisma's.

use std::io;
use std::path::{Path, PathBuf};

use greenroom_protocol::{Aspect, Failure};

use super::sources::{Source, Sources};
use crate::postgres::address::Address;
use crate::postgres::backend::{Backend, notice_of};
use crate::text::words::{Word, span, statements};

const USUAL_FOLDERS: [&str; 4] = ["migrations", "drizzle", "prisma/migrations", "db/migrations"];
/// The tools' files that may name another folder, each with the setting that does.
const CONFIGS: [(&str, &str); 5] = [
    ("package.json", "schema"),
    (".config/prisma", "schema"),
    ("prisma.config", "schema"),
    ("prisma.config", "path"),
    ("drizzle.config", "out"),
];
const CONFIG_ENDINGS: [&str; 6] = ["", ".ts", ".js", ".mjs", ".mts", ".json"];
/// What follows one of these lines undoes the migration, in dbmate, goose, sql-migrate and node-pg-migrate.
const DOWN_MARKERS: [&str; 4] = ["-- migrate:down", "-- +goose down", "-- +migrate down", "-- down migration"];

/// In the order in which they run.
pub fn find(configured: Option<&str>, projects: [&Path; 2], sources: &mut Sources) -> Result<Vec<Source>, Failure> {
    let folders = match configured {
        Some(path) if !sources.look(Aspect::Kind, Path::new(path)) => {
            let failure =
                Failure::new("ConfigError", format!("`database.migrations` names {path}, which is not there"));
            return Err(failure.hint("give the folder of the SQL files, from the project's root"));
        }
        Some(path) => vec![PathBuf::from(path)],
        None => projects.iter().flat_map(|project| candidates(project, sources)).collect(),
    };
    let mut coded = None;
    for folder in folders {
        let all = sources.files(&folder);
        let has_extension = |path: &Path, any: &[&str]| {
            any.iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
        };
        let paths: Vec<_> = all.iter().filter(|path| has_extension(path, &["sql"]) && !undoes(path)).collect();
        if paths.is_empty() {
            let is_migrations = configured.is_some() || folder.ends_with("migrations");
            coded = coded.or(all
                .into_iter()
                .find(|path| is_migrations && has_extension(path, &["js", "mjs", "cjs", "ts", "mts"])));
            continue;
        }
        // Drizzle runs only what its journal lists, in that order.
        let journal = sources.read(&folder.join("meta/_journal.json"));
        let journal = journal.and_then(|journal| serde_json::from_str::<serde_json::Value>(&journal.text).ok());
        let tags = journal.as_ref().and_then(|journal| journal["entries"].as_array());
        let listed = tags
            .map(|tags| tags.iter().filter_map(|entry| Some(folder.join(format!("{}.sql", entry["tag"].as_str()?)))));
        let paths: Vec<_> = listed.map_or_else(|| paths.into_iter().cloned().collect(), Iterator::collect);
        let unreadable = |path: &Path| Failure::new("MigrationError", format!("{} cannot be read", path.display()));
        return paths.iter().map(|path| sources.read(path).ok_or_else(|| unreadable(path))).collect();
    }
    coded.map_or(Ok(Vec::new()), |path| {
        let failure = Failure::new("ConfigError", "these migrations are code, which only their own tool can run");
        let hint = "name its command in greenroom.config.ts, as in `database: { migrate: \"npm run migrate\" }`";
        Err(failure.at(path.to_string_lossy(), 1, 1).hint(hint))
    })
}

fn candidates(project: &Path, sources: &mut Sources) -> Vec<PathBuf> {
    let mut folders: Vec<_> = USUAL_FOLDERS.iter().map(|name| project.join(name)).collect();
    for (file, setting) in CONFIGS {
        let source = CONFIG_ENDINGS.iter().find_map(|ending| sources.read(&project.join(format!("{file}{ending}"))));
        let Some(named) = source.and_then(|source| path_in(&source.text, setting)) else { continue };
        // Prisma keeps its migrations beside its schema, which is a file or a folder of them.
        let folder = match (setting, named.extension()) {
            ("schema", Some(_)) => named.with_file_name("migrations"),
            ("schema", None) => named.join("migrations"),
            _ => named,
        };
        folders.insert(0, project.join(folder).components().collect());
    }
    folders
}

/// The path that a setting has, as one string or as the parts that a call joins. The file is not run, since it is
/// likely to load the developer's `.env`.
fn path_in(config: &str, setting: &str) -> Option<PathBuf> {
    let value_after = |(start, _): (usize, &str)| {
        let line = config[..start].rsplit('\n').next()?;
        let is_whole = !line.ends_with(char::is_alphanumeric) && !line.trim_start().starts_with("//");
        let value = config[start + setting.len()..].trim_start_matches(['"', '\'']).strip_prefix(':')?.trim_start();
        let end = if value.starts_with(['"', '\'', '`']) { value.find([',', '}']) } else { value.find([')', '\n']) };
        let parts: PathBuf = value[..end?].split(['"', '\'', '`']).skip(1).step_by(2).collect();
        (is_whole && !parts.as_os_str().is_empty()).then_some(parts)
    };
    config.match_indices(setting).find_map(value_after)
}

fn undoes(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem == "down" || [".down", "_down", "-down", ".undo", ".rollback"].iter().any(|end| stem.ends_with(end))
}

pub fn apply(migrations: &[Source], address: &Address) -> Result<(), Failure> {
    let lost = |error: io::Error| Failure::new("DatabaseError", format!("the migrations cannot run: {error}"));
    let mut backend = Backend::connect(address).map_err(lost)?;
    for Source { path, text, is_utf8, .. } in migrations {
        let sql = upward(text);
        let statements = statements(&sql);
        // What is not text does no harm in a comment between statements.
        let is_garbled = |letter| letter == '\0' || (letter == char::REPLACEMENT_CHARACTER && !is_utf8);
        if let Some(start) = statements.iter().find_map(|it| Some(span(it).start + sql[span(it)].find(is_garbled)?)) {
            return Err(failure(&io::Error::other("it is not UTF-8 text"), path, &sql, start).hint("save it as UTF-8"));
        }
        let mut run =
            |text: &str, start: usize| backend.query(text).map_err(|error| failure(&error, path, &sql, start));
        // Each statement runs alone, so that an error has a line even where Postgres gives it no position.
        let is_one_transaction = !statements.iter().any(|statement| needs_own_transaction(statement));
        run(if is_one_transaction { "begin" } else { "" }, 0)?;
        for statement in &statements {
            run(&sql[span(statement)], span(statement).start)?;
        }
        run("commit", statements.last().map_or(0, |last| span(last).start))?;
        run("discard all", 0)?;
    }
    backend.close();
    Ok(())
}

/// The part that migrates up, with each line where it was.
fn upward(text: &str) -> String {
    let is_down = |line: &str| DOWN_MARKERS.iter().any(|marker| line.trim().to_lowercase().starts_with(marker));
    // pg_dump writes these for psql.
    let is_for_psql = |line: &str| ["\\restrict ", "\\unrestrict "].iter().any(|it| line.starts_with(it));
    let text = text.replace("\r\n", "\n");
    let lines = text.split_inclusive(['\n', '\r']).take_while(|line| !is_down(line));
    lines.map(|line| if is_for_psql(line) { "\n" } else { line }).collect()
}

fn needs_own_transaction(statement: &[Word]) -> bool {
    let texts: Vec<_> = statement.iter().map(|word| word.text.as_str()).collect();
    matches!(texts[0], "begin" | "start" | "commit" | "vacuum" | "call")
        || texts.contains(&"concurrently")
        || texts.windows(2).any(|pair| pair == ["add", "value"])
}

fn failure(error: &io::Error, path: &Path, sql: &str, start: usize) -> Failure {
    let notice = notice_of(error);
    let position = notice.and_then(|notice| notice.get(b'P').parse::<usize>().ok()).unwrap_or(1);
    let before =
        &sql[..sql[start..].char_indices().nth(position.saturating_sub(1)).map_or(sql.len(), |(at, _)| start + at)];
    let column = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut failure = Failure::new("MigrationError", format!("the migration {name} failed: {error}"));
    let hint = notice.map(|notice| match notice.get(b'R') {
        "CreateRole" if notice.get(b'C') == "42710" => {
            "a role belongs to the whole server, so make it only if `pg_roles` does not have it"
        }
        _ => notice.get(b'H'),
    });
    failure.hint = hint.filter(|hint| !hint.is_empty()).map(str::to_owned);
    failure.at(path.to_string_lossy(), before.matches('\n').count() as u32 + 1, column as u32 + 1)
}
