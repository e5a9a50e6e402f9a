//! The bytes on the wire. `tests/cli/remote.rs` has the two ends together, over a real ssh.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding;
use super::frame::{self, Message};
use super::greeting::{Greeting, MOST_BANNER_BYTES};
use super::message::{RequestId, ToServer, decode_as_either_end};
use crate::protocol::{Reply, Request, Source};

/// Bytes that are mostly 0 and 1, so that they make short lists and valid options, flags and variants.
fn likely_bytes(random: &mut fastrand::Rng, first: u8) -> Vec<u8> {
    let zeros_in_twenty = random.u8(8..20);
    let mut bytes = vec![first];
    bytes.resize_with(4096, || match random.u8(..20) {
        lot if lot < zeros_in_twenty => 0,
        19 => random.u8(..4),
        _ => 1,
    });
    bytes
}

/// Makes values of the variant from random bytes, so that a new kind of request is tested without a line here.
fn assert_variant_survives<T: Serialize + DeserializeOwned>(variant: usize, kind: &str) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut values = 0;
    for _ in 0..20_000 {
        let value = match postcard::from_bytes::<T>(&likely_bytes(&mut random, variant as u8)) {
            Ok(value) => value,
            Err(postcard::Error::WontImplement) => {
                panic!("{kind} needs a format that names its fields")
            }
            Err(_) => continue,
        };
        let sent = encoding::to_bytes(&value).unwrap_or_else(|cause| panic!("{kind}: {cause}"));
        let (received, rest) =
            encoding::from_bytes::<T>(&sent).unwrap_or_else(|cause| panic!("{kind}: {cause}"));
        assert!(rest.is_empty(), "{kind} writes more than it reads");
        // The order of a hash map's entries may differ.
        let mut sent_again = postcard::to_stdvec(&received).unwrap();
        let mut sent = sent;
        sent_again.sort_unstable();
        sent.sort_unstable();
        assert_eq!(sent_again, sent, "{kind}");
        values += 1;
        if values == 100 {
            break;
        }
    }
    assert!(values >= 10, "only {values} values of {kind} were made");
}

#[test]
fn every_kind_of_request_and_reply_survives_serialisation() {
    assert!(
        Request::KINDS.len() < 128,
        "a variant's number no longer fits one byte"
    );
    for (variant, kind) in Request::KINDS.iter().enumerate() {
        assert_variant_survives::<Request>(variant, kind);
        assert_variant_survives::<Reply>(variant, &format!("the reply to {kind}"));
    }
}

fn framed(stored: &[u8]) -> Vec<u8> {
    [&(stored.len() as u32).to_le_bytes(), stored, b"\n"].concat()
}

fn refusal(mut bytes: &[u8]) -> String {
    frame::read::<ToServer>(&mut bytes)
        .err()
        .unwrap()
        .to_string()
}

#[test]
fn lengths_are_bounded_before_and_after_unpacking() {
    assert!(refusal(&u32::MAX.to_le_bytes()).contains("claims 4294967295 bytes"));

    let mut bomb = ZlibEncoder::new(Vec::new(), Compression::fast());
    bomb.write_all(&vec![0; ToServer::LIMIT + 1]).unwrap();
    assert!(refusal(&framed(&bomb.finish().unwrap())).contains("unpacks to more"));

    // A list of 2^63 runs, with none of them.
    let endless = [3, 128, 128, 128, 128, 128, 128, 128, 128, 128, 1];
    assert!(frame::decode::<ToServer>(&endless).is_err());
}

#[test]
fn a_damaged_frame_is_never_taken_for_another_message() {
    let message = ToServer::CloseAllBut(vec![Source::new("/scratch/it's a \"run\"")]);
    let frame = frame::encode(&message).unwrap();
    assert_eq!(decode_as_either_end(&frame), 1);
    for position in 0..frame.len() {
        assert!(matches!(
            frame::read::<ToServer>(&mut &frame[..position]),
            Ok(None)
        ));
        for bit in 0..8 {
            let mut damaged = frame.clone();
            damaged[position] ^= 1 << bit;
            // Deflate has a few bits of padding.
            if let Ok(Some((read, _))) = frame::read::<ToServer>(&mut &damaged[..]) {
                assert_eq!(frame::encode(&read).unwrap(), frame);
            }
        }
    }
}

#[test]
fn the_greeting_is_found_behind_a_banner_within_a_bound() {
    let banner = b"Welcome\n\x01not yet\nno line feed";
    let rest = frame::encode(&ToServer::Cancel(RequestId(7))).unwrap();
    let stream = [&banner[..], &Greeting::ours().line(), &rest].concat();
    let mut input = &stream[..];
    let mut shown = Vec::new();
    let found = Greeting::find(&mut input, |text| shown.extend_from_slice(text));
    assert_eq!(found, Ok(Some(Greeting::ours())));
    assert_eq!(shown, b"Welcome\nnot yet\nno line feed");
    assert_eq!(input, rest);

    let flood = [vec![b'y'; MOST_BANNER_BYTES + 1], Greeting::ours().line()].concat();
    assert!(Greeting::find(&mut &flood[..], |_| {}).is_err());
}
