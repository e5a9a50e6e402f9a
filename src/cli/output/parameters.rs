//! The parameters of runs in JSON and CSV, where numbers are numbers.

use serde::{Serialize, Serializer};

use crate::bytes::sink::Csv;
use crate::error::Result;
use crate::model::ParameterValue;

pub struct JsonValue<'a>(pub &'a ParameterValue);

impl Serialize for JsonValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 {
            ParameterValue::Number(number) if number.fract() == 0.0 => {
                serializer.serialize_i64(*number as i64)
            }
            ParameterValue::Number(number) => serializer.serialize_f64(*number),
            ParameterValue::Text(text) => serializer.serialize_str(text),
        }
    }
}

/// The field is empty where the run lacks the parameter.
pub fn write_csv_value(value: Option<&ParameterValue>, csv: &mut Csv<'_>) -> Result<()> {
    match value {
        Some(ParameterValue::Number(number)) => csv.number(*number),
        Some(ParameterValue::Text(text)) => csv.text(text),
        None => csv.text(""),
    }
}
