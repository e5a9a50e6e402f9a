//! The tables about GPUs as text in cells, which the window and the command line both show.

use super::compare::run_name;
use super::gpu::{CostList, GpuReport};
use crate::analysis::compare::changes::Change;
use crate::analysis::gpu::{Cost, DeviceUsage, StepTimes, Traced, Usage};
use crate::figure::number::{NumberFormat, Style, largest};

/// A table without the columns that have nothing in them.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub title: String,
    /// The column that names the rows.
    pub names: SheetColumn,
    pub numbers: Vec<SheetColumn>,
    /// How many more rows there are.
    pub left_out: usize,
}

#[derive(Clone, Debug, Default)]
pub struct SheetColumn {
    pub heading: String,
    pub cells: Vec<String>,
}

impl Sheet {
    fn new(title: &str, heading: &str, names: impl Iterator<Item = String>) -> Self {
        Self {
            title: title.to_owned(),
            names: SheetColumn {
                heading: heading.to_owned(),
                cells: names.collect(),
            },
            ..Self::default()
        }
    }

    pub fn row_count(&self) -> usize {
        self.names.cells.len()
    }

    fn add(&mut self, heading: &str, cells: impl Iterator<Item = Option<String>>) {
        let cells: Vec<String> = cells.map(Option::unwrap_or_default).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            self.numbers.push(SheetColumn {
                heading: heading.to_owned(),
                cells,
            });
        }
    }

    fn add_times(
        &mut self,
        title: &str,
        format: &NumberFormat,
        seconds: impl Iterator<Item = Option<f64>>,
    ) {
        let cells = seconds.map(|seconds| Some(format.value(seconds?)));
        self.add(&format.header(title), cells);
    }
}

fn time_format(seconds: impl IntoIterator<Item = f64>, style: Style) -> NumberFormat {
    NumberFormat::with_digits("s", largest(seconds), 4).styled(style)
}

fn unless_zero(seconds: f64) -> Option<f64> {
    (seconds > 0.0).then_some(seconds)
}

impl Traced {
    /// Each GPU with its process, in the order of the rows of `usage_sheet`.
    pub fn gpus(&self) -> impl Iterator<Item = (u32, &DeviceUsage)> {
        let of_process = self.processes.iter();
        of_process.flat_map(|process| {
            process
                .devices
                .iter()
                .map(|device| (process.process, device))
        })
    }

    pub fn usage_sheet(&self, style: Style) -> Sheet {
        let shares_process = self.gpu_count > self.processes.len();
        let name = |(process, device): (u32, &DeviceUsage)| match &device.name {
            Some(name) if shares_process => format!("{process}: {name}"),
            _ => process.to_string(),
        };
        let mut sheet = Sheet::new("Each GPU", "Process", self.gpus().map(name));
        let all = || self.gpus().map(|(_, device)| device.usage);
        let format = time_format(all().map(|usage| usage.span), style);
        sheet.add_times("Span", &format, all().map(|usage| Some(usage.span)));
        let mut add_part = |title: &str, part: fn(Usage) -> f64| {
            sheet.add_times(title, &format, all().map(|usage| unless_zero(part(usage))));
        };
        add_part("Compute", |usage| usage.compute);
        add_part("Collectives", |usage| usage.communication);
        add_part("Copies", |usage| usage.memory);
        add_part("Idle", |usage| usage.idle);
        sheet.add(
            "Overlap",
            all().map(|usage| Some(style.percent(usage.overlap?))),
        );
        let delays = || all().map(|usage| usage.launch_delay?.mean());
        sheet.add_times(
            "Launch delay",
            &time_format(delays().flatten(), style),
            delays(),
        );
        sheet
    }

    pub fn step_sheet(&self, style: Style) -> Sheet {
        let steps = || self.steps.iter();
        let mut sheet = Sheet::new("Steps", "Step", steps().map(|step| step.step.to_string()));
        sheet.left_out = self.step_count - self.steps.len();
        let format = time_format(steps().map(|step| step.mean_duration), style);
        sheet.add_times(
            "Time",
            &format,
            steps().map(|step| Some(step.mean_duration)),
        );
        let in_collectives = |step: &StepTimes| unless_zero(step.mean_communication);
        sheet.add_times("Collectives", &format, steps().map(in_collectives));
        sheet.add(
            "Straggler",
            steps().map(|step| Some(step.straggler?.to_string())),
        );
        sheet.add_times("Wait", &format, steps().map(|step| step.wait));
        sheet
    }
}

/// What the sums of runs are divided by, so that runs of different lengths and sizes compare.
struct Basis {
    /// For each run.
    divisors: Vec<f64>,
    /// Such as `, per step`.
    words: String,
}

impl GpuReport {
    /// For each run its count, if all have one and those differ.
    fn unequal(&self, count: fn(&Traced) -> usize) -> Option<Vec<f64>> {
        let counts: Vec<usize> = self
            .runs
            .iter()
            .map(|run| run.traced.as_ref().map_or(0, count))
            .collect();
        if counts.contains(&0) || counts.iter().all(|&count| count == counts[0]) {
            return None;
        }
        Some(counts.into_iter().map(|count| count as f64).collect())
    }

    fn basis(&self, divides_by_gpus: bool) -> Basis {
        let mut basis = Basis {
            divisors: vec![1.0; self.runs.len()],
            words: String::new(),
        };
        let mut divide = |counts: Option<Vec<f64>>, words: &str| {
            let Some(counts) = counts else { return };
            for (divisor, count) in basis.divisors.iter_mut().zip(counts) {
                *divisor *= count;
            }
            basis.words += words;
        };
        if divides_by_gpus {
            divide(self.unequal(|traced| traced.gpu_count), ", per GPU");
        }
        divide(self.unequal(|traced| traced.step_count), ", per step");
        basis
    }

    /// The mean GPU of each run, with a row for each measure.
    pub fn comparison_sheet(&self, style: Style) -> Sheet {
        let basis = self.basis(false);
        let of_runs = |measure: &dyn Fn(&Traced, f64) -> Option<f64>| -> Vec<Option<f64>> {
            let runs = self.runs.iter().zip(&basis.divisors);
            runs.map(|(run, &divisor)| measure(run.traced.as_ref()?, divisor))
                .collect()
        };
        let summed =
            |part: fn(Usage) -> f64| of_runs(&|traced, divisor| Some(part(traced.mean?) / divisor));
        let overlaps = of_runs(&|traced, _| traced.mean?.overlap);
        let mut rows = vec![
            ("Step", of_runs(&|traced, _| traced.step_duration)),
            ("Span", summed(|mean| mean.span)),
            ("Compute", summed(|mean| mean.compute)),
            ("Collectives", summed(|mean| mean.communication)),
            (
                "Collectives without computing",
                summed(|mean| mean.exposed_communication),
            ),
            ("Copies", summed(|mean| mean.memory)),
            ("Idle", summed(|mean| mean.idle)),
            (
                "Launch delay",
                of_runs(&|traced, _| traced.mean?.launch_delay?.mean()),
            ),
        ];
        rows.retain(|(_, values)| values.iter().flatten().any(|&value| value > 0.0));
        let time_rows = rows.len();
        if overlaps.iter().any(Option::is_some) {
            rows.push(("Overlap", overlaps));
        }

        let title = format!("A mean GPU{}", basis.words);
        let mut sheet = Sheet::new(
            &title,
            "Measure",
            rows.iter().map(|(name, _)| (*name).to_owned()),
        );
        for run in 0..self.runs.len() {
            let cell = |(position, (_, values)): (usize, &(&str, Vec<Option<f64>>))| {
                let value = values[run]?;
                Some(if position < time_rows {
                    style.quantity(value, "s")
                } else {
                    style.percent(value)
                })
            };
            sheet.add(&run_name(run), rows.iter().enumerate().map(cell));
        }
        // A measure that one run lacks is unknown there, and neither new nor gone.
        let change = |values: &[Option<f64>]| {
            let ends = [values[0]?, values[values.len() - 1]?];
            Some(style.relative(Change(ends.map(Some))))
        };
        sheet.add(
            "Change",
            rows[..time_rows]
                .iter()
                .map(|(_, values)| change(values))
                .chain(rows[time_rows..].iter().map(|_| None)),
        );
        sheet
    }

    pub fn kernel_sheet(&self, style: Style) -> Sheet {
        let mut sheet = self.cost_sheet(&self.kernels, "Kernels and copies", "Name", style);
        if self.runs.len() == 1 {
            let costs = || {
                self.kernels
                    .rows
                    .iter()
                    .map(|row| row.costs[0].unwrap_or_default())
            };
            let means = || costs().map(|cost| cost.mean());
            sheet.add("Mean", means().map(|mean| Some(style.quantity(mean?, "s"))));
            sheet.add(
                "Occupancy",
                costs().map(|cost| Some(style.percent(cost.occupancy()?))),
            );
            sheet.add(
                "Size",
                costs().map(|cost| Some(style.quantity(cost.bytes? as f64, "B"))),
            );
        }
        sheet
    }

    pub fn launcher_sheet(&self, style: Style) -> Sheet {
        self.cost_sheet(&self.launchers, "GPU time by caller", "Launched by", style)
    }

    pub fn idle_sheet(&self, style: Style) -> Sheet {
        self.cost_sheet(&self.idle, "Idle time by host code", "Ran meanwhile", style)
    }

    fn cost_sheet(&self, list: &CostList, title: &str, heading: &str, style: Style) -> Sheet {
        let basis = self.basis(true);
        let rows = || list.rows.iter();
        let title = format!("{title}{}", basis.words);
        let mut sheet = Sheet::new(&title, heading, rows().map(|row| row.short_name.clone()));
        sheet.left_out = list.left_out;
        let divisors = &basis.divisors;
        let times =
            |run: usize| rows().map(move |row| Some(row.costs[run]?.seconds / divisors[run]));
        let format = time_format((0..self.runs.len()).flat_map(times).flatten(), style);
        if self.runs.len() == 1 {
            sheet.add_times("Time", &format, times(0));
            sheet.add(
                "Share",
                times(0).map(|time| Some(style.percent(time? / list.totals[0]))),
            );
            let count = |cost: Option<Cost>| Some(style.count(cost?.count? as usize));
            sheet.add("Count", rows().map(|row| count(row.costs[0])));
            return sheet;
        }
        for run in 0..self.runs.len() {
            sheet.add_times(&run_name(run), &format, times(run));
        }
        let last = self.runs.len() - 1;
        // A run without such a table, as a profile is for idle time, has not got rid of its rows.
        if list.totals[0] > 0.0 && list.totals[last] > 0.0 {
            let changes = times(0).zip(times(last)).map(|(a, b)| Change([a, b]));
            let is_in_either = |change: &Change| change.0.iter().any(Option::is_some);
            sheet.add(
                "Change",
                changes.map(|change| is_in_either(&change).then(|| style.relative(change))),
            );
        }
        sheet
    }
}
