from collections.abc import Sequence

from .table import Table, to_csv


def csv_text(rows: Sequence[Sequence[str]]) -> str:  # FORWARD: delete this file once app/questions.py calls to_csv
    return to_csv(Table(rows[0], rows[1:]))
