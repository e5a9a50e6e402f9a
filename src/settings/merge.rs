//! Adds one window's changes to what other windows have saved meanwhile.
//!
//! It is a three-way merge of JSON documents: `base` is what this window last loaded or saved, `ours` is what it has
//! now, and `theirs` is the file. Working on JSON covers every field, those of later releases included.

use serde_json::{Map, Value};

/// The file's content with our changes. Where both changed one plain value, ours is the later and wins.
pub fn merge(base: &Value, ours: &Value, theirs: &Value) -> Value {
    merge_field("", base, ours, theirs)
}

/// `Null` stands for a field that is absent.
fn merge_field(name: &str, base: &Value, ours: &Value, theirs: &Value) -> Value {
    if ours == base {
        return theirs.clone();
    }
    if theirs == base {
        return ours.clone();
    }
    match (ours, theirs) {
        (Value::Object(_), Value::Object(their_fields)) => {
            Value::Object(merge_objects(base, ours, their_fields))
        }
        (Value::Array(our_items), Value::Array(their_items)) => {
            let base_items = base.as_array().map_or(&[][..], Vec::as_slice);
            match name {
                "window_size" => ours.clone(),
                "recent" | "source_folders" => {
                    merge_newest_first(base_items, our_items, their_items).into()
                }
                "formulas" => {
                    with_distinct_names(merge_lists(base_items, our_items, their_items), our_items)
                        .into()
                }
                _ => merge_lists(base_items, our_items, their_items).into(),
            }
        }
        _ => ours.clone(),
    }
}

fn merge_objects(base: &Value, ours: &Value, theirs: &Map<String, Value>) -> Map<String, Value> {
    let mut merged = theirs.clone();
    for name in [base, ours]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(Map::keys)
    {
        match merge_field(
            name,
            &base[name],
            &ours[name],
            theirs.get(name).unwrap_or(&Value::Null),
        ) {
            Value::Null => merged.shift_remove(name),
            value => merged.insert(name.clone(), value),
        };
    }
    merged
}

/// Ours in our order, without what they removed, and then what they added.
fn merge_lists(base: &[Value], ours: &[Value], theirs: &[Value]) -> Vec<Value> {
    let they_removed = |item: &Value| base.contains(item) && !theirs.contains(item);
    let they_added = |item: &Value| !base.contains(item) && !ours.contains(item);
    let kept = ours.iter().filter(|item| !they_removed(item));
    kept.chain(theirs.iter().filter(|item| they_added(item)))
        .cloned()
        .collect()
}

/// For a list that only changes by an item moving to its front: what we moved there, and then theirs.
fn merge_newest_first(base: &[Value], ours: &[Value], theirs: &[Value]) -> Vec<Value> {
    let explains_ours = |&count: &usize| {
        let (moved, rest) = ours.split_at(count);
        base.iter()
            .filter(|item| !moved.contains(item))
            .take(rest.len())
            .eq(rest)
    };
    let moved = &ours[..(0..ours.len()).find(explains_ours).unwrap_or(ours.len())];
    moved
        .iter()
        .chain(theirs.iter().filter(|item| !moved.contains(item)))
        .cloned()
        .collect()
}

/// Where two windows saved different formulas under one name, both are kept, and theirs gets a number.
fn with_distinct_names(mut formulas: Vec<Value>, ours: &[Value]) -> Vec<Value> {
    for index in 0..formulas.len() {
        let Some(name) = formulas[index]["name"].as_str() else {
            continue;
        };
        let is_taken_earlier = formulas[..index].iter().any(|other| other["name"] == name);
        if !is_taken_earlier || ours.contains(&formulas[index]) {
            continue;
        }
        let mut numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = numbered.find(|name| formulas.iter().all(|other| other["name"] != **name));
        formulas[index]["name"] = free.into();
    }
    formulas
}
