"""A table of text as LaTeX. All text is escaped, so that a name cannot act as a command."""

import re

from alongside.report.tables import Table

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # which \\ would take as its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"±": r"$\pm$", "−": "$-$", "–": "--", "²": "$^2$", "³": "$^3$", "α": r"$\alpha$"}
)
WRAP_FROM = 60  # characters; a column with a longer cell wraps
ROWS_PER_PAGE = 45  # rows


def escape(text: str) -> str:
    return re.sub(r"(?<![^\s\[])-(?=\d)", "−", " ".join(text.split())).translate(ESCAPES)


def as_latex(table: Table, name: str) -> str:
    """A float, or a table that runs over pages if it has prose or many rows. `name` is its label."""
    columns = zip(*table.rows, strict=True)
    form = "".join(_alignment(index, cells) for index, cells in enumerate(columns))
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in (table.header, *table.rows))
    caption = rf"\caption{{{escape(f'{table.title}. {table.note}')}}}\label{{tab:{name}}}"
    head, body = [r"\toprule", header, r"\midrule"], [*rows, r"\bottomrule"]
    if "p" in form or len(rows) > ROWS_PER_PAGE:
        lines = [
            rf"\begin{{longtable}}{{{form}}}",
            caption + r" \\",
            *head,
            r"\endhead",
            *body,
            r"\end{longtable}",
        ]
        return "\n".join([r"% Needs \usepackage{booktabs,longtable}", *lines, ""])
    tabular = [rf"\begin{{tabular}}{{{form}}}", *head, *body, r"\end{tabular}"]
    lines = [r"\begin{table*}", r"\centering\footnotesize", caption, *tabular, r"\end{table*}"]
    return "\n".join([r"% Needs \usepackage{booktabs}", *lines, ""])


def _alignment(index: int, cells: tuple[str, ...]) -> str:
    if max(map(len, cells)) > WRAP_FROM:
        return r"p{0.6\linewidth}"
    return "l" if index == 0 or all(cell[:1].isalpha() for cell in cells) else "r"
