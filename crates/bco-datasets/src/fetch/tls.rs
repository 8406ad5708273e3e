//! Which servers are trusted.

use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// Trusts the system's certificates, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name, and
/// Mozilla's as well: a small container has no store, and Windows fills its own only on demand.
#[expect(
    deprecated,
    reason = "ring has no post-quantum keys, which public, checksummed files do not need"
)]
pub(super) fn config() -> TlsConfig {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = system.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    TlsConfig::builder()
        .root_certs(RootCerts::from(roots.map(|root| Certificate::from_der(root).to_owned())))
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .build()
}

/// Whether the handshake was refused, as for a lapsed certificate, which asking again cannot mend.
pub(super) fn is_refusal(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>())
}
