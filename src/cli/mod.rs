//! Arguments to queries, and answers to text, CSV or JSON.
