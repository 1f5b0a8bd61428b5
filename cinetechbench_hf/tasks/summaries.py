"""Goes once generation/score.py passes `odd_rows` to `result_of_pairs`."""  # FORWARD

from collections.abc import Sequence
from dataclasses import asdict, replace

from ..benchmark.odd_rows import OddRow, odd_row_warnings
from ..results import Result


def finished(result: Result, odd_rows: Sequence[OddRow] = ()) -> Result:
    if not odd_rows:
        return result
    left_out = sum(row.left_out for row in odd_rows)
    return replace(
        result,
        partial=result.partial or bool(left_out),
        counts=result.counts | ({"left_out": left_out} if left_out else {}),
        warnings=[*result.warnings, *odd_row_warnings(odd_rows)],
        details=result.details | {"odd_rows": [asdict(row) for row in odd_rows]},
    )
