//! Writes Caliper's profiles, in both formats.

use serde_json::{Value, json};

/// A region's name, and the position of its caller.
type Node<'a> = (&'a str, Option<usize>);

pub struct Records {
    /// The names of the numeric attributes.
    pub attributes: Vec<&'static str>,
    /// Each is a path of regions, separated by `/`, and a number for each attribute.
    pub rows: Vec<(String, Vec<f64>)>,
    pub metadata: Vec<(&'static str, String)>,
}

/// Two ranks' exclusive seconds. They spend 0.5 s each outside all regions.
pub fn per_rank() -> Records {
    let rows = [
        ("", [0.5, 0.5]),
        ("main", [1.0, 1.0]),
        ("main/solve, a=1", [2.0, 4.5]),
        ("main/MPI_Allreduce", [2.5, 0.0]),
    ];
    let on_ranks = |(path, times): (&str, [f64; 2])| {
        [0, 1].map(|rank| (path.to_owned(), vec![rank as f64, times[rank]]))
    };
    Records {
        attributes: vec!["mpi.rank", "sum#time.duration"],
        rows: rows.into_iter().flat_map(on_ranks).collect(),
        metadata: vec![("problem_size", "30".into()), ("user", "ada".into())],
    }
}

impl Records {
    /// Every path and its callers, each after its caller; and the node of each row.
    fn nodes(&self) -> (Vec<Node<'_>>, Vec<Option<usize>>) {
        let mut nodes = Vec::new();
        let mut of_rows = Vec::new();
        for (path, _) in &self.rows {
            let mut parent = None;
            for name in path.split('/').filter(|name| !name.is_empty()) {
                let known = nodes.iter().position(|&node| node == (name, parent));
                if known.is_none() {
                    nodes.push((name, parent));
                }
                parent = known.or(Some(nodes.len() - 1));
            }
            of_rows.push(parent);
        }
        (nodes, of_rows)
    }

    pub fn to_cali(&self) -> String {
        const FIRST_NUMBER: usize = 100;
        const FIRST_KEY: usize = 200;
        const FIRST_REGION: usize = 300;
        let escaped = |text: &str| text.replace(',', "\\,").replace('=', "\\=");
        let mut text = "__rec=node,id=20,attr=10,data=268,parent=3\n\
                        __rec=node,id=21,attr=8,data=region,parent=20\n"
            .to_owned();
        for (id, name) in (FIRST_NUMBER..).zip(&self.attributes) {
            text += &format!("__rec=node,id={id},attr=8,data={name},parent=5\n");
        }
        let (nodes, of_rows) = self.nodes();
        for (id, (name, parent)) in (FIRST_REGION..).zip(nodes) {
            let parent =
                parent.map_or(String::new(), |it| format!(",parent={}", FIRST_REGION + it));
            text += &format!(
                "__rec=node,id={id},attr=21,data={}{parent}\n",
                escaped(name)
            );
        }
        for ((_, numbers), node) in self.rows.iter().zip(of_rows) {
            let reference = node.map_or(String::new(), |it| format!(",ref={}", FIRST_REGION + it));
            let ids: String = (0..numbers.len())
                .map(|it| format!("={}", FIRST_NUMBER + it))
                .collect();
            let data: String = numbers.iter().map(|it| format!("={it:.6}")).collect();
            text += &format!("__rec=ctx{reference},attr{ids},data{data}\n");
        }
        let mut ids = String::new();
        let mut data = String::new();
        for (id, (key, value)) in (FIRST_KEY..).zip(&self.metadata) {
            text += &format!("__rec=node,id={id},attr=8,data={key},parent=3\n");
            ids += &format!("={id}");
            data += &format!("={}", escaped(value));
        }
        text + &format!("__rec=globals,attr{ids},data{data}\n")
    }

    pub fn to_json(&self) -> String {
        let (nodes, of_rows) = self.nodes();
        let row = |((_, numbers), node): (&(String, Vec<f64>), Option<usize>)| {
            let cells = numbers.iter().map(|number| json!(number));
            cells.chain([json!(node)]).collect::<Vec<Value>>()
        };
        let node = |&(name, parent): &(&str, Option<usize>)| json!({"label": name, "column": "path", "parent": parent});
        let columns = [&self.attributes[..], &["path"]].concat();
        let kind = |column: &&str| json!({"is_value": *column != "path"});
        let mut table = json!({
            "data": self.rows.iter().zip(of_rows).map(row).collect::<Vec<_>>(),
            "columns": columns,
            "column_metadata": columns.iter().map(kind).collect::<Vec<_>>(),
            "nodes": nodes.iter().map(node).collect::<Vec<_>>(),
        });
        for (key, value) in &self.metadata {
            table[*key] = json!(value);
        }
        table.to_string()
    }
}
