"""The dashboard: data as classic scripts, and the browser code that shows it."""
