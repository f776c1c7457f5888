//! Who may ask. The API runs code, so it must be out of reach of other users, and of pages in the user's browser.

use std::io;

use tiny_http::Request;

use crate::reply::Refusal;

pub struct Guard {
    port: u16,
    pub token: String,
}

fn headers<'r>(request: &'r Request, name: &'static str) -> impl Iterator<Item = &'r str> {
    request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Self> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { port, token: secret.iter().map(|byte| format!("{byte:02x}")).collect() })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// A foreign `Host` is a name that was made to point here, and a foreign `Origin` is another site's page.
    pub fn check_place(&self, request: &Request) -> Result<(), Refusal> {
        let is_own = |host: &str| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let hosts: Vec<_> = headers(request, "Host").collect();
        let is_own_origin = |origin: &str| origin.strip_prefix("http://").is_some_and(is_own);
        match matches!(hosts[..], [host] if is_own(host)) && headers(request, "Origin").all(is_own_origin) {
            true => Ok(()),
            false => Err(Refusal::new(403, format!("the Host, and any Origin, must be those of {}", self.url()))),
        }
    }

    pub fn check_token(&self, request: &Request) -> Result<(), Refusal> {
        let given = headers(request, "Authorization").next().and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer")).map(|(_, token)| token);
        // Every byte is compared, so the time taken tells nothing of which were right.
        let difference = |given: &str| given.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        match given.is_some_and(|given| given.len() == self.token.len() && difference(given) == 0) {
            true => Ok(()),
            false => Err(Refusal::new(401, "send `Authorization: Bearer TOKEN`, from .greenroom/cache/server.json")),
        }
    }
}
