//! Who may connect to the provider.

use std::io::Write;

use crate::support::authority::{Authority, Identity};
use crate::support::server::{Server, eventually, request, stand_in};

#[test]
fn only_tls_1_3_is_spoken() {
    let server = Server::start(&stand_in(), &[]);
    assert!(server.connect_with(&rustls::version::TLS13).write_all(b"P").is_ok());
    let refusal = server.connect_with(&rustls::version::TLS12).write_all(b"P").unwrap_err();
    assert!(refusal.to_string().contains("ProtocolVersion"), "{refusal}");
}

#[test]
fn a_client_needs_a_certificate_from_the_named_authority() {
    let server = Server::start(&stand_in(), &["--client-ca=ca.crt"]);
    let passes = |identity: Option<&Identity>| server.post(&server.authority.client(identity), &request("ok")).is_ok();
    assert!(passes(Some(&server.authority.issue())));
    assert!(!passes(Some(&Authority::new().issue())));
    assert!(!passes(None));
}

#[test]
fn a_new_certificate_is_taken_up_and_a_broken_one_is_not() {
    let (server, next) = (Server::start(&stand_in(), &[]), Authority::new());
    server.replace_certificate(&Identity { key: next.issue().key, ..next.issue() });
    eventually(|| server.logs().into_iter().find(|line| line["message"] == "kept the previous TLS files"));
    assert_eq!(server.ask("ok").0, 200);

    server.replace_certificate(&next.issue());
    eventually(|| server.post(&next.client(None), &request("ok")).ok());
}
