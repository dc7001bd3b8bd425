"""A LaTeX document that any engine compiles, with each table in a file of its own."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from models_py.export.manuscript.columns import LONGEST_WORD, columns_of
from models_py.export.manuscript.content import (
    MARGIN_MM,
    PRIVATE_MARK,
    Block,
    Figure,
    Heading,
    Manuscript,
    Table,
)
from models_py.export.manuscript.figures import path_of

HEADINGS = ("section", "subsection", "subsubsection")
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
SYMBOLS = {
    **{letter: rf"\{letter}" for letter in "#$%&{}"},
    "_": r"\_\allowbreak{}",
    **{letter: rf"{letter}\allowbreak{{}}" for letter in "+/"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    # At the start of a row, the line break before it would take these as its own.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\N{EM SPACE}": r"\hspace*{1em}",
    "\N{THIN SPACE}": r"\,",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
    "\N{MINUS SIGN}": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    **{chr(0x2080 + digit): rf"\textsubscript{{{digit}}}" for digit in range(10)},
    **{chr(0x2070 + digit): rf"\textsuperscript{{{digit}}}" for digit in (0, 4, 5, 6, 7, 8, 9)},
}
PREAMBLE = rf"""\documentclass[10pt,a4paper]{{article}}
\usepackage{{iftex}}
\ifPDFTeX\usepackage[T1]{{fontenc}}\usepackage{{lmodern}}\else\usepackage{{fontspec}}\fi
\usepackage[margin={MARGIN_MM}mm,includeheadfoot]{{geometry}}
\usepackage{{array,booktabs,longtable,graphicx,pdflscape,parskip,fancyhdr}}
\usepackage[font=small,labelfont=bf,labelsep=period,singlelinecheck=false]{{caption}}
\setlength{{\emergencystretch}}{{3em}}
\newcommand{{\needroom}}{{\par\ifdim\dimexpr\pagegoal-\pagetotal<7\baselineskip\newpage\fi}}
\pagestyle{{fancy}}\fancyhead{{}}\renewcommand{{\headrulewidth}}{{0pt}}"""


def latex_files(manuscript: Manuscript) -> dict[str, bytes]:
    mark = f"% {PRIVATE_MARK}\n" if manuscript.is_private else ""
    texts = {_path(table): "\n".join(_table(table)) for table in manuscript.each(Table)}
    title = rf"{{\LARGE {escaped(manuscript.title)}\par}}"
    body = "\n\n".join([title, *map(_block, manuscript.blocks)])
    texts[f"{manuscript.stem}.tex"] = "\n".join(
        [
            PREAMBLE,
            *([rf"\fancyhead[L]{{\bfseries {PRIVATE_MARK}}}"] if manuscript.is_private else []),
            *_stand_ins("".join([body, *texts.values()])),
            r"\begin{document}",
            body,
            r"\end{document}",
        ]
    )
    return {path: f"{mark}{text}\n".encode() for path, text in texts.items()}


def escaped(text: str) -> str:
    """Text that prints as it is. A word that is too long for a column may break anywhere."""

    def word(match: re.Match[str]) -> str:
        joint = r"\allowbreak{}" if len(match[0]) > LONGEST_WORD else ""
        return joint.join(map(_letter, match[0]))

    words = re.sub(r"[^ ]+", word, unicodedata.normalize("NFC", text))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", words)  # or two would join as a dash or a quote


def _letter(letter: str) -> str:
    if letter in GREEK:
        name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        return rf"$\{name.capitalize() if letter.isupper() else name}$"
    return SYMBOLS.get(letter, letter)


def _stand_ins(text: str) -> Iterator[str]:
    """pdfLaTeX stops at a letter that it has no shape for, so such a one prints as its number."""
    for letter in sorted(letter for letter in set(text) if not letter.isascii()):
        code = f"{ord(letter):04X}"
        yield (
            rf"\ifPDFTeX\ifcsname u8:\detokenize{{{letter}}}\endcsname\else"
            rf"\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]\allowbreak}}\fi\fi"
        )


def _path(table: Table) -> str:
    return f"tables/{table.stem}.tex"


def _block(block: Block) -> str:
    match block:
        case Heading():
            return rf"\needroom\{HEADINGS[block.level - 1]}*{{{escaped(block.text)}}}"
        case Table():
            table = rf"\renewcommand{{\thetable}}{{{block.number}}}\input{{{_path(block)}}}"
            is_wide = columns_of(block).is_landscape
            return rf"\begin{{landscape}}{table}\end{{landscape}}" if is_wide else table
        case Figure():
            return "\n".join(
                [
                    rf"\renewcommand{{\thefigure}}{{{block.number}}}",
                    r"\begin{minipage}{\linewidth}",
                    rf"\includegraphics[width={block.width_on_page_mm:.1f}mm]"
                    rf"{{{path_of(block, 'pdf')}}}",
                    rf"\captionof{{figure}}{{{escaped(block.caption)}}}",
                    r"\end{minipage}",
                ]
            )
    return escaped(block)


def _table(table: Table) -> Iterator[str]:
    """Its widths are shares of the line, so it also suits the user's own document."""
    columns = columns_of(table)
    shares = [int(1000 * width / sum(columns.widths_mm)) / 1000 for width in columns.widths_mm]
    heading = _row([rf"\bfseries {escaped(text)}" for text in table.header])
    yield r"% It needs the packages array, booktabs, caption and longtable."
    yield rf"{{\fontsize{{{columns.points:.1f}}}{{{1.25 * columns.points:.1f}}}\selectfont"
    yield rf"\setlength{{\tabcolsep}}{{{columns.padding_mm / 2:.2f}mm}}"
    yield r"\setlength{\LTcapwidth}{\linewidth}\renewcommand{\arraystretch}{1.15}"
    yield r"\begin{longtable}{"
    for share in shares:
        yield rf"  >{{\raggedright\arraybackslash}}p{{\dimexpr{share}\linewidth-2\tabcolsep}}"
    yield "}"
    yield rf"\caption{'' if table.number else '*'}{{{escaped(table.caption)}}}\\"
    yield rf"\toprule {heading} \midrule \endfirsthead"
    yield rf"\toprule {heading} \midrule \endhead"
    yield r"\bottomrule \endfoot"
    yield from (_row([escaped(text) for text in row]) for row in table.rows)
    yield r"\end{longtable}}"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
