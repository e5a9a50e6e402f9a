//! Messages as postcard's bytes.
//!
//! postcard is inlined into every field of every request and reply, and optimised again at each level. These
//! adapters keep it out of line, which halves the time that it takes to compile.

use postcard::de_flavors::Slice;
use postcard::ser_flavors::Flavor;
use postcard::{Error, Result};
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, IntoDeserializer, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde::{Deserialize, Deserializer, Serialize};

pub fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::serialize_with_flavor(value, Output(Vec::new()))
}

/// With the bytes that are left over.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8])> {
    let mut input = Input(postcard::Deserializer::from_bytes(bytes));
    let value = T::deserialize(&mut input)?;
    Ok((value, input.0.finalize()?))
}

struct Output(Vec<u8>);

impl Flavor for Output {
    type Output = Vec<u8>;

    fn try_extend(&mut self, bytes: &[u8]) -> Result<()> {
        append(&mut self.0, bytes);
        Ok(())
    }

    fn try_push(&mut self, byte: u8) -> Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> Result<Vec<u8>> {
        Ok(self.0)
    }
}

#[inline(never)]
fn append(output: &mut Vec<u8>, bytes: &[u8]) {
    output.extend_from_slice(bytes);
}

struct Input<'de>(postcard::Deserializer<'de, Slice<'de>>);

/// Those of a list or a map.
struct Items<'a, 'de> {
    input: &'a mut Input<'de>,
    left: usize,
}

impl<'de> Input<'de> {
    fn items(&mut self, left: usize) -> Items<'_, 'de> {
        Items { input: self, left }
    }
}

/// Values without parts are postcard's to read.
macro_rules! forward_to_postcard {
    ($($method:ident)*) => {$(
        #[inline(never)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.0.$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Input<'de> {
    type Error = Error;

    forward_to_postcard! {
        deserialize_bool deserialize_char deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
        deserialize_unit deserialize_any deserialize_ignored_any deserialize_identifier
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(never)]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if bool::deserialize(&mut *self)? {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    #[inline(never)]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = usize::deserialize(&mut *self)?;
        visitor.visit_seq(self.items(count))
    }

    #[inline(never)]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = usize::deserialize(&mut *self)?;
        visitor.visit_map(self.items(count))
    }

    #[inline(never)]
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline(never)]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self)
    }
}

/// The fields of a struct or a tuple, whose type knows how many there are.
impl<'de> SeqAccess<'de> for Input<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        seed.deserialize(self).map(Some)
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(&mut *self.input).map(Some)
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.input)
    }
}

impl<'de> EnumAccess<'de> for &mut Input<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let position = u32::deserialize(&mut *self)?;
        Ok((seed.deserialize(position.into_deserializer())?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Input<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
