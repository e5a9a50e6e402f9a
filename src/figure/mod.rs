//! What a plot shows, and its SVG, PNG and PDF. Nothing here knows the window.
