//! `greenroom.config.ts`: what Vitest's and Jest's configuration have no place for.

use std::path::Path;

use greenroom_protocol::{AppModules, DatabaseSettings, Failure};

use crate::options::{Options, join};

#[derive(Clone, Debug, Default)]
pub struct AutoRun {
    /// How many tests one save may start.
    pub limit: Option<usize>,
    /// The hosts that those tests may reach, each with or without a port.
    pub allow: Vec<String>,
}

pub struct Own {
    pub auto_run: AutoRun,
    pub skip_idle: bool,
    pub app: AppModules,
    pub database: DatabaseSettings,
}

impl Own {
    pub fn read(root: &Path, mut options: Options) -> Result<Self, Failure> {
        let mut section = options.section("autoRun");
        let auto_run = AutoRun { limit: section.get("limit")?, allow: section.strings("allow")? };
        section.finish("")?;
        let mut path = |key| {
            let given = options.get::<String>(key)?;
            Ok::<_, Failure>(given.map(|path| root.join(path.trim_start_matches("./")).to_string_lossy().into_owned()))
        };
        let app = AppModules {
            server: path("server")?,
            session: path("session")?,
            wrapper: path("wrapper")?,
            contract: path("contract")?,
        };
        let database = database(root, &mut options)?;
        let own = Self { auto_run, app, database, skip_idle: options.flag("skipIdle", true)? };
        options.finish("")?;
        Ok(own)
    }
}

fn database(root: &Path, options: &mut Options) -> Result<DatabaseSettings, Failure> {
    let Some(values) = options.get::<serde_json::Map<_, _>>("database")? else {
        return Ok(DatabaseSettings::default());
    };
    let mut section = options.nested("database", values.into());
    let settings = DatabaseSettings {
        is_configured: true,
        migrations: section.get::<String>("migrations")?.map(|path| join(&root.to_string_lossy(), &path)),
        migrate: section.get("migrate")?,
        url: section.get::<String>("url")?.filter(|url| !url.is_empty()),
        env: section.strings("env")?,
    };
    section.finish("")?;
    Ok(settings)
}
