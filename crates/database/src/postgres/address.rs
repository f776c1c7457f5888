//! Where a database is, and who to be there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;
use url::form_urlencoded::Serializer;

use super::tls::Tls;

/// The port in the name of each socket that greenroom makes. It is unassigned, and only root could listen on it.
pub const PORT: u16 = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// A host's name, or the folder of a socket.
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: String,
    pub database: String,
    pub tls: Tls,
}

impl Address {
    pub fn local(folder: &Path) -> Self {
        let [user, password, database] = ["postgres"; 3].map(str::to_owned);
        Self { host: folder.to_string_lossy().into_owned(), port: PORT, user, password, database, tls: Tls::default() }
    }

    /// The error never quotes the URL, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, String> {
        // Postgres lets a URL have a user and no host.
        let url = Url::parse(&text.replacen("@/", "@localhost/", 1)).map_err(|error| format!("is no URL: {error}"))?;
        if !matches!(url.scheme(), "postgres" | "postgresql") {
            return Err("does not start with postgres://".to_owned());
        }
        let query: BTreeMap<_, _> = url.query_pairs().into_owned().collect();
        let part = |name: &str, written: &str, default: &str| match query.get(name) {
            Some(value) => value.clone(),
            None if written.is_empty() => default.to_owned(),
            None => percent_decode_str(written).decode_utf8_lossy().into_owned(),
        };
        let port = part("port", "", &url.port().unwrap_or(5432).to_string());
        Ok(Self {
            host: part("host", url.host_str().unwrap_or_default().trim_matches(['[', ']']), "localhost"),
            port: port.parse().map_err(|_| "has a port that is no number")?,
            user: part("user", url.username(), "postgres"),
            password: part("password", url.password().unwrap_or_default(), ""),
            database: part("dbname", url.path().trim_start_matches('/'), "postgres"),
            tls: Tls::parse(&query)?,
        })
    }

    pub fn of(&self, database: &str) -> Self {
        Self { database: database.to_owned(), ..self.clone() }
    }

    pub fn socket(&self) -> Option<PathBuf> {
        self.host.starts_with('/').then(|| Path::new(&self.host).join(format!(".s.PGSQL.{}", self.port)))
    }

    /// A socket's URL has a host too, since not every driver can read a folder there.
    pub fn url(&self) -> String {
        let [user, password, database] = [&self.user, &self.password, &self.database]
            .map(|text| utf8_percent_encode(text, &const { NON_ALPHANUMERIC.remove(b'_') }).to_string());
        let tls = Serializer::new(String::new()).extend_pairs(&self.tls.parameters).finish();
        let query = if tls.is_empty() { tls } else { format!("?{tls}") };
        let (host, query) = match self.socket() {
            Some(_) => ("localhost".to_owned(), format!("?host={}", self.host)),
            None if self.host.contains(':') => (format!("[{}]", self.host), query),
            None => (self.host.clone(), query),
        };
        format!("postgres://{user}:{password}@{host}:{}/{database}{query}", self.port)
    }

    /// The variables that lead a driver here, with the URL under each of `names` too.
    pub fn variables<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> BTreeMap<String, String> {
        let (url, port) = (self.url(), self.port.to_string());
        let parts = [
            ("PGHOST", self.host.as_str()),
            ("PGPORT", &port),
            ("PGUSER", &self.user),
            ("PGPASSWORD", &self.password),
            ("PGDATABASE", &self.database),
            ("PGSSLMODE", self.tls.mode.name()),
            // This outranks the host, and is ignored when it is empty.
            ("PGHOSTADDR", ""),
        ];
        let urls = names.into_iter().chain(["DATABASE_URL"]).map(|name| (name, url.as_str()));
        urls.chain(parts).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_survives_its_url() {
        let remote = Address::parse("postgresql://an%40a:p%2Fw%20d@[::1]:6543/shop?sslrootcert=/a%20b.pem").unwrap();
        assert_eq!((&*remote.user, &*remote.password, &*remote.host), ("an@a", "p/w d", "::1"));
        for address in [remote, Address::local(Path::new("/run/postgresql"))] {
            assert_eq!(Address::parse(&address.url()), Ok(address));
        }
    }
}
