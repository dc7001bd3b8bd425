"""A hospital's own extract, read as its mapping file describes it. See docs/local.md."""
