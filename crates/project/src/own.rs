//! `greenroom.config.ts`: what Vitest's and Jest's configuration have no place for.

use greenroom_protocol::Failure;

use crate::options::Options;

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
}

impl Own {
    pub fn read(mut options: Options) -> Result<Self, Failure> {
        let mut section = options.section("autoRun");
        let auto_run = AutoRun { limit: section.get("limit")?, allow: section.strings("allow")? };
        section.finish("")?;
        let own = Self { auto_run, skip_idle: options.flag("skipIdle", true)? };
        options.finish("")?;
        Ok(own)
    }
}
