//! A metric's `dtype`: how a cell is laid out, and which number it stands for.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use crate::model::Combine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    /// Of so many bytes.
    Signed(usize),
    Unsigned(usize),
}

/// One number in each cell.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: usize,
    pub number: Number,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Sum(Field),
    Extreme(Field, Combine),
    /// Both fields are summed first, and only then made into one number.
    Pair([Field; 2], fn(f64, f64) -> f64),
}

#[derive(Clone, Copy, Debug)]
pub struct ValueType {
    pub size: usize,
    pub meaning: Meaning,
}

impl ValueType {
    /// `None` for histograms, vectors and fitted models, which are no single number.
    pub fn named(name: &str) -> Option<Self> {
        let float = |offset| Field {
            offset,
            number: Number::Float,
        };
        let signed = |size| {
            (
                size,
                Meaning::Sum(Field {
                    offset: 0,
                    number: Number::Signed(size),
                }),
            )
        };
        let unsigned = |size| {
            (
                size,
                Meaning::Sum(Field {
                    offset: 0,
                    number: Number::Unsigned(size),
                }),
            )
        };
        let ratio = |amount: f64, base: f64| if base == 0.0 { f64::NAN } else { amount / base };
        let (size, meaning) = match name.to_uppercase().as_str() {
            "DOUBLE" | "FLOAT" | "" => (8, Meaning::Sum(float(0))),
            "INT64" | "INTEGER" | "SIGNED INTEGER" => signed(8),
            "INT32" | "INT" | "SIGNED INT" => signed(4),
            "INT16" | "SHORT INT" | "SIGNED SHORT INT" => signed(2),
            "INT8" => signed(1),
            "UINT64" | "UNSIGNED INTEGER" => unsigned(8),
            "UINT32" | "UNSIGNED INT" => unsigned(4),
            "UINT16" | "UNSIGNED SHORT INT" => unsigned(2),
            "UINT8" | "CHAR" => unsigned(1),
            "MINDOUBLE" => (8, Meaning::Extreme(float(0), Combine::Min)),
            "MAXDOUBLE" => (8, Meaning::Extreme(float(0), Combine::Max)),
            "TAU_ATOMIC" => (
                36,
                Meaning::Pair(
                    [
                        float(20),
                        Field {
                            offset: 0,
                            number: Number::Unsigned(4),
                        },
                    ],
                    ratio,
                ),
            ),
            "RATE" => (16, Meaning::Pair([float(0), float(8)], ratio)),
            "COMPLEX" => (16, Meaning::Pair([float(0), float(8)], f64::hypot)),
            _ => return None,
        };
        Some(Self { size, meaning })
    }

    pub fn combine(self) -> Combine {
        match self.meaning {
            Meaning::Sum(_) => Combine::Sum,
            Meaning::Extreme(_, how) => how,
            Meaning::Pair(..) => Combine::Never,
        }
    }
}

impl Field {
    /// Overwrites `values` with this field of each cell of `row`.
    pub fn decode(self, row: &[u8], cell_size: usize, big_endian: bool, values: &mut [f64]) {
        if big_endian {
            self.decode_as::<BigEndian>(row, cell_size, values);
        } else {
            self.decode_as::<LittleEndian>(row, cell_size, values);
        }
    }

    fn decode_as<Order: ByteOrder>(self, row: &[u8], cell_size: usize, values: &mut [f64]) {
        // A counter that ran backwards is stored wrapped around; Cube reads that as zero.
        let counter = |bytes: &[u8]| Order::read_i64(bytes).max(0) as f64;
        let fields = row.chunks_exact(cell_size).map(|cell| &cell[self.offset..]);
        // What Score-P measures gets loops of a fixed stride, which the compiler vectorises.
        let words = row.as_chunks::<8>().0.iter();
        match (self.number, cell_size) {
            (Number::Float, 8) => fill(values, words.map(|word| Order::read_f64(word))),
            (Number::Unsigned(8), 8) => fill(values, words.map(|word| counter(word))),
            (Number::Float, _) => fill(values, fields.map(Order::read_f64)),
            (Number::Signed(size), _) => fill(
                values,
                fields.map(|field| Order::read_int(field, size) as f64),
            ),
            (Number::Unsigned(size), _) => fill(
                values,
                fields.map(|field| Order::read_uint(field, size) as f64),
            ),
        }
    }
}

fn fill(values: &mut [f64], decoded: impl Iterator<Item = f64>) {
    values
        .iter_mut()
        .zip(decoded)
        .for_each(|(value, decoded)| *value = decoded);
}
