"""Terminal, Markdown, figures and pages."""
