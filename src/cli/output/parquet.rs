//! Blocks of columns as a Parquet file, a row group each.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, Encoding, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::bytes;
use crate::error::{Error, Result};
use crate::protocol::blocks::Texts;
use crate::protocol::tables::{Cells, TableColumn};

/// The library writes each page by itself, so it writes to a buffer, which goes to the file once for each row group.
pub struct ParquetFile<'a> {
    out: &'a mut (dyn Write + Send),
    /// Made from the first block, which gives the columns.
    writer: Option<SerializedFileWriter<Vec<u8>>>,
}

/// Nothing reaches the path unless `fill` succeeds. It must add a block, if only an empty one.
pub fn write_parquet(
    path: &Path,
    fill: impl FnOnce(&mut ParquetFile<'_>) -> Result<()>,
) -> Result<()> {
    bytes::write_file(path, |out| {
        let mut file = ParquetFile { out, writer: None };
        fill(&mut file)?;
        file.finish().map_err(cannot_write)
    })
}

fn cannot_write(cause: ParquetError) -> Error {
    Error::new(format!("cannot write: {cause}")).advise("Choose a folder that has room.")
}

impl ParquetFile<'_> {
    pub fn add(&mut self, columns: &[TableColumn]) -> Result<()> {
        self.add_row_group(columns).map_err(cannot_write)
    }

    fn add_row_group(&mut self, columns: &[TableColumn]) -> parquet::errors::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(writer_for(columns)?),
        };
        if columns.iter().all(|column| column.row_count() == 0) {
            return Ok(());
        }
        let mut group = writer.next_row_group()?;
        for column in columns {
            let mut target = group
                .next_column()?
                .ok_or_else(|| ParquetError::General("a column too many".into()))?;
            let mut is_present = vec![1; column.row_count()];
            for &row in &column.nulls {
                if let Some(level) = is_present.get_mut(row) {
                    *level = 0;
                }
            }
            let levels = Some(&is_present[..]);
            match &column.cells {
                Cells::Integers(cells) => target
                    .typed::<Int64Type>()
                    .write_batch(cells, levels, None)?,
                Cells::Numbers(cells) => target
                    .typed::<DoubleType>()
                    .write_batch(cells, levels, None)?,
                Cells::Texts(cells) => target.typed::<ByteArrayType>().write_batch(
                    &byte_arrays(cells),
                    levels,
                    None,
                )?,
            };
            target.close()?;
        }
        group.close()?;
        self.out.write_all(&std::mem::take(writer.inner_mut()))?;
        Ok(())
    }

    fn finish(self) -> parquet::errors::Result<()> {
        if let Some(writer) = self.writer {
            self.out.write_all(&writer.into_inner()?)?;
        }
        Ok(())
    }
}

/// They share one allocation.
fn byte_arrays(texts: &Texts) -> Vec<ByteArray> {
    let joined = ByteArray::from(texts.joined());
    let mut end = 0;
    let next = |text: &str| {
        end += text.len();
        joined.slice(end - text.len(), text.len())
    };
    texts.iter().map(next).collect()
}

fn writer_for(columns: &[TableColumn]) -> parquet::errors::Result<SerializedFileWriter<Vec<u8>>> {
    let mut fields = Vec::new();
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk);
    for column in columns {
        let path = || column.name.as_str().into();
        let field = match column.cells {
            Cells::Integers(_) => {
                // Ids and times mostly grow by little.
                properties = properties
                    .set_column_dictionary_enabled(path(), false)
                    .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED);
                Type::primitive_type_builder(&column.name, PhysicalType::INT64)
            }
            Cells::Numbers(_) => {
                properties = properties.set_column_dictionary_enabled(path(), false);
                Type::primitive_type_builder(&column.name, PhysicalType::DOUBLE)
            }
            Cells::Texts(_) => {
                // Names come in no order, so their least and greatest would let a reader skip nothing.
                properties =
                    properties.set_column_statistics_enabled(path(), EnabledStatistics::None);
                Type::primitive_type_builder(&column.name, PhysicalType::BYTE_ARRAY)
                    .with_logical_type(Some(LogicalType::String))
            }
        };
        fields.push(Arc::new(
            field.with_repetition(Repetition::OPTIONAL).build()?,
        ));
    }
    let schema = Type::group_type_builder("rankscope")
        .with_fields(fields)
        .build()?;
    SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))
}
