//! The profile of one location: time, visits and counters for each of its stacks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definitions::Definitions;
use super::fields::Fields;
use super::limits::MOST_COUNTERS;
use super::local::{IdKind, LocalDefinitions};
use super::records::MetricValue;
use super::stacks::{StackId, Stacks};
use crate::model::{CostList, Metric, Ticks, cost_list};

/// The counters that are read at every enter and leave, and so make metrics of the profile.
#[derive(Default)]
pub struct ProfileCounters {
    pub metrics: Vec<Metric>,
    /// For a metric event's id, each value's position in `metrics` and its scale.
    by_event: FxHashMap<u32, Targets>,
}

type Targets = Arc<[Option<(usize, f64)>]>;

impl ProfileCounters {
    pub fn new(definitions: &Definitions) -> Self {
        let mut counters = Self::default();
        let mut ids: Vec<u32> = definitions.metric_classes.keys().copied().collect();
        ids.extend(definitions.metric_instances.keys());
        ids.sort_unstable();
        let mut by_class: FxHashMap<u32, Targets> = FxHashMap::default();
        for id in ids {
            let Some(class) = definitions
                .metric_class(id)
                .filter(|class| class.is_read_at_every_step)
            else {
                continue;
            };
            let targets = by_class.entry(definitions.class_id(id)).or_insert_with(|| {
                class
                    .members
                    .iter()
                    .map(|&member| counters.add(definitions, member))
                    .collect()
            });
            counters.by_event.insert(id, targets.clone());
            if counters.metrics.len() > MOST_COUNTERS {
                // The trace will be refused.
                break;
            }
        }
        counters
    }

    fn add(&mut self, definitions: &Definitions, member: u32) -> Option<(usize, f64)> {
        let member = definitions
            .metric_members
            .get(&member)
            .filter(|member| member.counts_from_start)?;
        let name = match definitions.text(member.name) {
            taken @ ("time" | "visits" | "") => format!("{taken} (counter)"),
            name => name.to_owned(),
        };
        let position = self
            .metrics
            .iter()
            .position(|metric| metric.name == name)
            .unwrap_or_else(|| {
                let unit = unit(definitions, member.unit);
                let description = definitions.text(member.description).into();
                self.metrics.push(Metric {
                    name,
                    unit,
                    description,
                    ..Metric::default()
                });
                self.metrics.len() - 1
            });
        Some((position, member.scale))
    }
}

/// Score-P writes `#` for a plain count.
pub fn unit(definitions: &Definitions, unit: u32) -> String {
    match definitions.text(unit) {
        "#" => String::new(),
        unit => unit.to_owned(),
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    ticks: Ticks,
    visits: u64,
}

pub struct Tally {
    costs: Vec<Cost>,
    /// By counter, then by stack.
    counts: Vec<Vec<f64>>,
    last_readings: Vec<Option<MetricValue>>,
}

#[inline(always)]
fn entry<T: Clone + Default>(table: &mut Vec<T>, stack: StackId) -> &mut T {
    if stack.index() < table.len() {
        &mut table[stack.index()]
    } else {
        new_entry(table, stack)
    }
}

#[cold]
fn new_entry<T: Clone + Default>(table: &mut Vec<T>, stack: StackId) -> &mut T {
    table.resize(stack.index() + 1, T::default());
    &mut table[stack.index()]
}

impl Tally {
    pub fn new(counters: &ProfileCounters) -> Self {
        let count = counters.metrics.len();
        Self {
            costs: Vec::new(),
            counts: vec![Vec::new(); count],
            last_readings: vec![None; count],
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, stack: StackId, ticks: Ticks) {
        entry(&mut self.costs, stack).ticks += ticks;
    }

    #[inline(always)]
    pub fn visit(&mut self, stack: StackId) {
        entry(&mut self.costs, stack).visits += 1;
    }

    /// One visit of each stack, with its ticks. Gives the sum of those.
    #[inline(always)]
    pub fn spend_in_visits(&mut self, stacks: &[StackId], ticks: &[Ticks]) -> Ticks {
        let mut sum = 0;
        for (&stack, &ticks) in stacks.iter().zip(ticks) {
            let cost = entry(&mut self.costs, stack);
            cost.ticks += ticks;
            cost.visits += 1;
            sum += ticks;
        }
        sum
    }

    pub fn ticks(&self, stack: StackId) -> Ticks {
        self.costs.get(stack.index()).map_or(0, |cost| cost.ticks)
    }

    /// Charges what the counters of a metric event gained since their last reading to the stack. Returns whether they
    /// are counters of the profile, or `None` if the event is damaged.
    pub fn read_counters(
        &mut self,
        mut fields: Fields<'_>,
        stack: StackId,
        counters: &ProfileCounters,
        local: &LocalDefinitions,
    ) -> Option<bool> {
        let Some(targets) = counters
            .by_event
            .get(&local.global(IdKind::Metric, fields.c32()?))
        else {
            return Some(false);
        };
        for target in targets.iter().take(fields.u8()?.into()) {
            let value = MetricValue::read(&mut fields)?;
            if let &Some((counter, scale)) = target
                && let Some(earlier) = self.last_readings[counter].replace(value)
            {
                *entry(&mut self.counts[counter], stack) += value.since(earlier) * scale;
            }
        }
        Some(true)
    }

    /// By metric: time in ticks, visits, then the counters. Outside any call only a working root's time counts.
    pub fn finish(&self, stacks: &Stacks) -> Vec<CostList> {
        let list = |costs: &mut dyn Iterator<Item = f64>| {
            let calls = stacks
                .all()
                .iter()
                .zip(costs)
                .filter(|(stack, _)| stack.is_call());
            cost_list(calls.map(|(stack, cost)| (stack.context, cost)))
        };
        let time_of = |(index, cost): (usize, &Cost)| {
            Some((stacks.running(StackId::new(index))?, cost.ticks as f64))
        };
        let time = cost_list(self.costs.iter().enumerate().filter_map(time_of));
        let visits = list(&mut self.costs.iter().map(|cost| cost.visits as f64));
        [time, visits]
            .into_iter()
            .chain(
                self.counts
                    .iter()
                    .map(|counts| list(&mut counts.iter().copied())),
            )
            .collect()
    }
}
