//! The numbered objects that a PDF consists of.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::ZlibEncoder;
use pdf_writer::{Filter, Pdf, Ref};

pub struct Objects {
    pub pdf: Pdf,
    next: Ref,
}

impl Objects {
    pub fn new() -> Self {
        Self {
            pdf: Pdf::new(),
            next: Ref::new(1),
        }
    }

    pub fn new_id(&mut self) -> Ref {
        self.next.bump()
    }

    pub fn add_stream(&mut self, bytes: &[u8]) -> Ref {
        let id = self.new_id();
        self.pdf
            .stream(id, &deflated(bytes))
            .filter(Filter::FlateDecode);
        id
    }
}

pub fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut deflated = Vec::new();
    ZlibEncoder::new(bytes, Compression::default())
        .read_to_end(&mut deflated)
        .expect("memory can be read");
    deflated
}
