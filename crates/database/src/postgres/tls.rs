//! TLS to a given server, as libpq reads `sslmode` and its kin in a URL.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

const PARAMETERS: [&str; 6] = ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey", "channel_binding"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tls {
    pub mode: Mode,
    /// As the URL had them.
    pub parameters: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Mode {
    #[default]
    Disable,
    Prefer,
    Require,
    VerifyAuthority,
    VerifyFull,
}

impl Mode {
    pub fn name(self) -> &'static str {
        ["disable", "prefer", "require", "verify-ca", "verify-full"][self as usize]
    }
}

impl Tls {
    pub fn parse(query: &BTreeMap<String, String>) -> Result<Self, String> {
        let get = |name| query.get(name).map(String::as_str);
        let mode = match (get("sslmode").or(get("ssl")), get("sslrootcert")) {
            (None, None) | (Some("disable" | "false" | "0"), _) => Mode::Disable,
            (Some("allow" | "prefer"), _) => Mode::Prefer,
            (Some("require" | "true" | "1"), None) | (Some("no-verify"), _) => Mode::Require,
            (Some("verify-full"), _) | (_, Some("system")) => Mode::VerifyFull,
            (None | Some("require" | "true" | "1" | "verify-ca"), _) => Mode::VerifyAuthority,
            (Some(other), _) => return Err(format!("has the sslmode `{other}`, which Postgres does not know")),
        };
        // Binding keeps anyone from standing in between, and so does a certificate that is checked.
        let mode = if get("channel_binding") == Some("require") { Mode::VerifyFull } else { mode };
        let parameters = query.clone().into_iter().filter(|(name, _)| PARAMETERS.contains(&name.as_str()));
        Ok(Self { mode, parameters: parameters.collect() })
    }

    pub fn session(&self, host: &str) -> io::Result<ClientConnection> {
        #[expect(deprecated, reason = "the other provider is a large C library, which takes minutes to build")]
        let provider = ring::default_provider();
        let trusted = match self.parameters.get("sslrootcert").filter(|path| *path != "system") {
            _ if self.mode < Mode::VerifyAuthority => Vec::new(),
            Some(path) => certificates(path)?,
            None => rustls_native_certs::load_native_certs().certs,
        };
        let verifier = Verifier { mode: self.mode, trusted, algorithms: provider.signature_verification_algorithms };
        let versions = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions();
        let builder = versions.map_err(io::Error::other)?.dangerous();
        let builder = builder.with_custom_certificate_verifier(Arc::new(verifier));
        let config = match self.parameters.get("sslcert").zip(self.parameters.get("sslkey")) {
            Some((chain, key)) => {
                let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, &error))?;
                builder.with_client_auth_cert(certificates(chain)?, key).map_err(io::Error::other)?
            }
            None => builder.with_no_client_auth(),
        };
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)
    }
}

fn certificates(path: &str) -> io::Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &str, error: &rustls::pki_types::pem::Error) -> io::Error {
    io::Error::other(format!("{path} cannot be read: {error}"))
}

/// Checks as much as the mode asks for. Below `verify-ca` that is nothing: the connection is only encrypted.
#[derive(Debug)]
struct Verifier {
    mode: Mode,
    trusted: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Signed = Result<HandshakeSignatureValid, Error>;

impl Verifier {
    fn signed(&self, verify: impl FnOnce(&WebPkiSupportedAlgorithms) -> Signed) -> Signed {
        match self.mode {
            Mode::VerifyAuthority | Mode::VerifyFull => verify(&self.algorithms),
            _ => Ok(HandshakeSignatureValid::assertion()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // A server's own certificate may be given as the root, when it has signed it itself.
        if self.mode >= Mode::VerifyAuthority && !self.trusted.contains(certificate) {
            let (parsed, mut roots) = (ParsedCertificate::try_from(certificate)?, RootCertStore::empty());
            roots.add_parsable_certificates(self.trusted.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, self.algorithms.all)?;
        }
        if self.mode == Mode::VerifyFull {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, message: &[u8], by: &CertificateDer, signed: &DigitallySignedStruct) -> Signed {
        self.signed(|algorithms| verify_tls12_signature(message, by, signed, algorithms))
    }

    fn verify_tls13_signature(&self, message: &[u8], by: &CertificateDer, signed: &DigitallySignedStruct) -> Signed {
        self.signed(|algorithms| verify_tls13_signature(message, by, signed, algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
