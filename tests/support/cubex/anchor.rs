//! `anchor.xml`: a report's metrics, call paths and locations.

use quick_xml::escape::escape;

use super::{Metric, Report};

const PROCESSES_PER_NODE: usize = 2;

impl Report {
    /// Each call path has a region of its own, and its id counts down, as ids need not follow the document.
    pub(super) fn anchor(&self) -> String {
        let metrics = self.metrics.iter().enumerate().map(
            |(
                id,
                Metric {
                    name,
                    depth,
                    storage,
                    value_type,
                    ..
                },
            )| {
                let unit = if *value_type == "UINT64" {
                    "occ"
                } else {
                    "sec"
                };
                let mut fields = format!(
                    "<uniq_name>{name}</uniq_name><dtype>{value_type}</dtype><uom>{unit}</uom>"
                );
                let mut lines = storage.splitn(3, '\n');
                let storage = lines.next().unwrap_or_default();
                for (element, script) in ["cubepl", "cubeplinit"].into_iter().zip(lines) {
                    fields += &format!("<{element}>{}</{element}>", escape(script));
                }
                (
                    *depth,
                    format!("id=\"{id}\" type=\"{storage}\"><disp_name>{name}</disp_name>{fields}"),
                )
            },
        );
        let regions = self
            .call_paths
            .iter()
            .enumerate()
            .map(|(id, (_, described))| (0, region(id, described)));
        let last = self.call_paths.len().saturating_sub(1);
        let paths =
            self.call_paths.iter().enumerate().map(|(at, (depth, _))| {
                (*depth, format!("id=\"{}\" calleeId=\"{at}\">", last - at))
            });
        let nodes = (0..self.processes.div_ceil(PROCESSES_PER_NODE)).map(|node| {
            let processes =
                node * PROCESSES_PER_NODE..self.processes.min((node + 1) * PROCESSES_PER_NODE);
            let groups = nested(
                "locationgroup",
                processes.map(|process| (0, self.process(process))),
            );
            (
                1,
                format!(
                    "Id=\"{}\"><name>node n{node}</name><class>node</class>\n{groups}",
                    node + 1
                ),
            )
        });
        let machine = (
            0,
            "Id=\"0\"><name>machine</name><class>machine</class>".to_owned(),
        );
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n<metrics>\n{}</metrics>\n\
             <program>\n{}{}</program>\n<system>\n{}</system>\n</cube>\n",
            nested("metric", metrics),
            nested("region", regions),
            nested("cnode", paths),
            nested("systemtreenode", [machine].into_iter().chain(nodes)),
        )
    }

    fn process(&self, process: usize) -> String {
        let location = |thread| {
            (
                0,
                format!(
                    "Id=\"{}\"><name>thread</name><rank>{thread}</rank><type>thread</type>",
                    process * self.threads + thread
                ),
            )
        };
        let locations = nested("location", (0..self.threads).map(location));
        format!(
            "Id=\"{process}\"><name>process</name><rank>{process}</rank><type>process</type>\n{locations}"
        )
    }
}

fn region(id: usize, described: &str) -> String {
    let mut fields = described.split('|');
    let name = escape(fields.next().unwrap_or_default());
    let is_mpi = name.starts_with("MPI_");
    let paradigm = fields
        .next()
        .unwrap_or(if is_mpi { "mpi" } else { "compiler" });
    let role = fields
        .next()
        .map_or(String::new(), |role| format!("<role>{role}</role>"));
    let file = fields
        .next()
        .unwrap_or(if is_mpi { "MPI" } else { "app.c" });
    format!(
        "id=\"{id}\" mod=\"{file}\" begin=\"-1\" end=\"-1\"><name>{name}</name><paradigm>{paradigm}</paradigm>{role}"
    )
}

/// Elements in pre-order, each with its depth and what follows its name.
fn nested(name: &str, elements: impl Iterator<Item = (usize, String)>) -> String {
    let mut xml = String::new();
    let mut open = 0;
    let end = format!("</{name}>\n");
    for (depth, rest) in elements {
        xml += &format!("{}<{name} {rest}", end.repeat(open - depth));
        open = depth + 1;
    }
    xml + &end.repeat(open)
}
