//! Both generations of HPCToolkit database against hpcviewer's data layer, through the tables that the window and
//! the command line show.

mod margin;
mod top_down;
mod trace;
mod views;

use std::path::Path;
use std::sync::Arc;

use rankscope::internal::{
    Access, Engine, Experiment, FlatLevel, Progress, RowId, Scope, Study, Table, TableOf, ViewKind,
};
use serde_json::Value;

const MOST_REPORTED: usize = 12;

/// `RANKSCOPE_READ=positioned` reads without memory maps.
pub fn check(folder: &Path, expected: &Value) {
    let engine = Engine::new(Access::from_environment().unwrap());
    let table = |view| engine.get(&TableOf(Study::of([folder]), view), &Progress::default());
    if expected["opens"] == false {
        let error = table(ViewKind::TopDown)
            .err()
            .expect("it should be refused");
        assert!(
            error.path().is_some() && error.advice().is_some(),
            "the refusal is not clear: {error}"
        );
        return;
    }
    let mut check = Check {
        table: table(ViewKind::TopDown).unwrap(),
        expected,
        differences: Vec::new(),
    };
    check.warnings();
    check.totals();
    check.row_counts();
    check.contexts();
    check.ranks();
    check.trace(folder);
    check.table = table(ViewKind::Flat(FlatLevel::Function)).unwrap();
    check.flat();
    margin::check(&engine, folder, &check.table);
    check.table = table(ViewKind::BottomUp).unwrap();
    check.bottom_up();
    let count = check.differences.len();
    let first = check.differences.iter().take(MOST_REPORTED);
    assert!(
        count == 0,
        "{count} differences:\n{}",
        first.cloned().collect::<Vec<_>>().join("\n")
    );
}

struct Check<'a> {
    table: Arc<Table>,
    expected: &'a Value,
    differences: Vec<String>,
}

impl<'a> Check<'a> {
    fn experiment(&self) -> &Experiment {
        &self.table.runs()[0].experiment
    }

    fn is_xml(&self) -> bool {
        self.experiment().origin.format == "hpctoolkit-xml"
    }

    fn is(&self, path: &str) -> bool {
        self.expected["path"] == path
    }

    fn list(&self, key: &str) -> &'a [Value] {
        self.expected[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn equal<T: PartialEq + std::fmt::Debug>(&mut self, what: &str, found: T, expected: T) {
        if found != expected {
            self.differences
                .push(format!("{what}: {found:?}, expected {expected:?}"));
        }
    }

    /// A few files store the smallest number there is for zero.
    fn close(&mut self, what: &str, found: f64, expected: f64, tolerance: f64) {
        let is_close = (found - expected).abs() <= tolerance * expected.abs() + 1e-300;
        if !is_close {
            self.differences
                .push(format!("{what}: {found:?}, expected {expected:?}"));
        }
    }

    fn value(&self, row: RowId, metric: &str, scope: Scope) -> f64 {
        self.table
            .values(&[row], 0, metric, scope, &Progress::default())
            .unwrap()[0]
    }

    /// Every metric in both scopes, for each row and its expected counterpart.
    fn values(&mut self, what: &str, pairs: &[(RowId, &Value)], tolerance: impl Fn(&Value) -> f64) {
        let rows: Vec<_> = pairs.iter().map(|&(row, _)| row).collect();
        for metric in self
            .list("metrics")
            .iter()
            .map(|metric| text(&metric["name"]))
        {
            for scope in Scope::BOTH {
                let values = self
                    .table
                    .values(&rows, 0, metric, scope, &Progress::default())
                    .unwrap();
                for (&(row, expected), found) in pairs.iter().zip(values) {
                    let wanted = expected[scope.name()][metric].as_f64().unwrap_or(0.0);
                    if found != wanted {
                        let path = self
                            .table
                            .ancestors(row)
                            .take(1)
                            .chain([row])
                            .map(|row| self.table.name(row));
                        let label = format!(
                            "{what} {:?} {} {metric}",
                            path.collect::<Vec<_>>(),
                            scope.name()
                        );
                        self.close(&label, found, wanted, tolerance(expected));
                    }
                }
            }
        }
    }

    /// A database that the reference has no remark on is sound.
    fn warnings(&mut self) {
        if self.list("notes").is_empty() {
            self.equal("warnings", self.experiment().warnings.clone(), Vec::new());
        }
    }

    fn totals(&mut self) {
        for metric in self.list("metrics") {
            let name = text(&metric["name"]);
            let total = metric["total"].as_f64().unwrap();
            self.close(
                &format!("total {name}"),
                self.value(RowId::ROOT, name, Scope::Inclusive),
                total,
                1e-12,
            );
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn has_no_values(row: &Value) -> bool {
    Scope::BOTH.iter().all(|scope| {
        row[scope.name()]
            .as_object()
            .is_none_or(|values| values.is_empty())
    })
}
