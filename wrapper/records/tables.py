"""Tables of data: a header row, and under it rows with as many cells."""

from collections.abc import Sequence

from uwm.wrapper.records.outline import Node

_SECTIONS = ("thead", "tbody")
_LEADING = 3  # rows; a title or a row of controls may stand above the header
_PLAIN = 3  # columns and rows, from which a table is data even if its header has no markup


def is_table(members: Sequence[Node]) -> bool:
    """Whether some subtrees are rows of a table of data."""
    typical = members[len(members) // 2]
    return len(members) > 1 and typical.tag == "tr" and typical in data_rows(typical, plain=True)


def data_rows(row: Node, plain: bool = False) -> list[Node]:
    """Return the rows under the header of the table that `row` is in, if it has a header.

    With `plain`, the first row of a regular grid of cells counts as one, whatever its markup.
    """
    table = next((node for node in row.lineage() if node.tag == "table"), None)
    if table is None:
        return []
    sections = [part.children if part.tag in _SECTIONS else [part] for part in table.children]
    rows = [each for section in sections for each in section if each.tag == "tr"]
    width = len(row.children)
    rows = [each for each in rows if len(each.children) == width and each.text_count]
    first = next((at for at, each in enumerate(rows[:_LEADING]) if is_header(each)), None)
    if first is None and plain and min(width, len(rows) - 1) >= _PLAIN:
        return rows
    if first is None or width < 2:
        return []
    return [each for each in rows[first + 1 :] if not is_header(each) and each.text_count > 1]


def is_header(row: Node) -> bool:
    """Whether a row's markup makes it the heads of columns. A corner cell may be empty."""
    cells = [cell for cell in row.children if cell.text_count]
    if row.parent is not None and row.parent.tag == "thead":
        return True
    return bool(cells) and (all(cell.tag == "th" for cell in cells) or _is_bold(row, cells))


def _is_bold(row: Node, cells: Sequence[Node]) -> bool:
    """Whether a table's first row, unlike its second, is all in bold."""
    rows = row.parent.children[:2] if row.parent else []
    if len(rows) < 2 or row is not rows[0]:
        return False
    return all(map(_is_bold_cell, cells)) and not all(map(_is_bold_cell, rows[1].children))


def _is_bold_cell(cell: Node) -> bool:
    bold = (node for node in cell.subtree() if node.tag in ("b", "strong"))
    return not cell.text_count or any(node.text_count == cell.text_count for node in bold)
