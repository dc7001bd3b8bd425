"""Whether a table is still what a build would make. macros/builds keeps the records."""
