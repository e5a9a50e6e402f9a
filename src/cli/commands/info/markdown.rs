//! The report's findings for a pull request or a notebook.

use super::report::Report;
use super::text::{
    hottest_table, imbalance_headline, metric_totals_table, shape, shares_table, title,
};
use crate::bytes::sink::Sink;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::restrictions;
use crate::error::Result;
use crate::figure::number::Style;
use crate::protocol::finding_words::Sentences;
use crate::protocol::overview_words::describe_imbalance;

const STYLE: Style = Style::Plain;

pub fn write(report: &Report, out: &mut Sink<'_>) -> Result<()> {
    let mut markdown = Markdown::new(out);
    markdown.verdict(&verdict(report))?;
    markdown.paragraph(&format!("{}: {}.", title(report), shape(report)))?;
    markdown.bullets(restrictions(&report.study, &report.summary))?;
    markdown.bullets(report.advice().iter().map(Sentences::joined))?;
    if let Some((metric, functions)) = report.functions.as_deref() {
        markdown.table(&hottest_table(metric, &functions.hottest))?;
        let mut imbalances = Vec::new();
        for found in functions.most_uneven() {
            let details = describe_imbalance(found, &metric.unit, STYLE);
            imbalances.push(format!("{}: {details}", imbalance_headline(metric, found)));
        }
        if !imbalances.is_empty() {
            markdown.heading("Worst imbalance")?;
            markdown.bullets(imbalances)?;
        }
    }
    if let Some(times) = &report.times
        && let Some(shares) = times.shares.made()
    {
        markdown.heading("Where it goes")?;
        markdown.table(&shares_table(&times.metric, shares))?;
    }
    if let Some(waits) = &report.waits
        && !waits.is_empty()
    {
        markdown.heading("Waiting")?;
        markdown.table(&metric_totals_table(waits))?;
    }
    if !report.warnings.is_empty() {
        markdown.heading("Warnings")?;
        markdown.bullets(&report.warnings)?;
    }
    Ok(())
}

fn verdict(report: &Report) -> String {
    let mut sentences = Vec::new();
    if let Some((metric, functions)) = report.functions.as_deref()
        && let Some(hottest) = functions.hottest.first()
    {
        let amount = if hottest.share.is_nan() {
            STYLE.quantity(hottest.value, &metric.unit)
        } else {
            STYLE.percent(hottest.share)
        };
        sentences.push(format!(
            "The hottest function is {}, with {} of {}.",
            hottest.place.short_name,
            STYLE.bounded(amount, hottest.bound),
            metric.title()
        ));
    }
    if let Some(times) = &report.times
        && let Some(efficiency) = times.efficiency.made()
    {
        let title = efficiency.with_workers().map_or("parallel", |_| "hybrid");
        let value = STYLE.percent(efficiency.headline());
        sentences.push(format!("The {title} efficiency is {value}."));
    }
    if sentences.is_empty() {
        return "No function has a known cost.".to_owned();
    }
    sentences.join(" ")
}
