"""Lines of a text file that are no rows: long comments, and the rules that are drawn around a table."""

import re

from simcli.io.source import Bytes

# GEO's and VCF's metadata, and each `#` comment but the last, which may be the header.
_COMMENTS = re.compile(rb"(?:(?:![A-Za-z]\w+|##\w+=|#(?=\s[^\n]*\n#\s))[^\n]*\n(?:\r?\n)*)*+")
_GEO_END = b"\n!series_matrix_table_end"
_RULE = r"(?=[^\n]*(?:---|:--|--:|===|───|═══))[-=+|:,; \t\u2500-\u257f]+|```\w*"
_ROW_COUNT = r"\(\d+ rows?(?: affected)?\)|\d+ rows? in set[^\n]*"
_BARS = "|│┃┆║"


def comment_lines(data: Bytes) -> int:
    """How many lines of comments open the text. They may outnumber the sample that a table is judged by."""
    found = _COMMENTS.match(data)
    return found[0].count(b"\n") if found else 0


def undecorated(data: Bytes, top: list[bytes]) -> tuple[Bytes, str | None]:
    """The text with its decoration turned into blank lines, and the separator if that is now known.

    `top` is the first lines. A rule beside the header marks Markdown, or what a database's shell prints.
    """
    if data[:1] == b"!" and (end := data.rfind(_GEO_END, -100)) > 0:
        return data[:end], None
    lines = [str(line, "utf-8", "replace").strip() for line in top[:4]]
    rules = (line for line in lines if line.startswith("```") or not any(map(str.isalnum, line)))
    if not any(re.fullmatch(_RULE, line) for line in rules if line):
        return data, None
    text = re.sub(rf"(?m)^(?:{_RULE}|{_ROW_COUNT})[ \r]*$", "", str(data, "utf-8", "surrogateescape"))
    has_bars = sum(any(bar in line for bar in _BARS) for line in lines) > 1
    if has_bars:
        text = re.sub(r"(?m)^[ \t]*\||\|[ \t]*(?=\r?$)", "", re.sub(f"[{_BARS}]", "|", text))
    return text.encode(errors="surrogateescape"), "|" if has_bars else None
