"""A run's methods, tables and figures, in the formats that a journal takes."""

from enum import StrEnum


class Format(StrEnum):
    DOCX = "docx"
    LATEX = "latex"
    CSV = "csv"
