"""Which movements a generator fails, and how. It is worked out from a result's items, so stored results have it too."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...camera.verdicts import VERDICTS
from ...formats.poses.stored import from_json
from ...metric_specs import format_value, title
from ...results import Result
from ...taxonomy import LABELS, MOVEMENT
from ..views import Lead, LeadRow
from .tallying import Stored, judged_items

_FAILING = ("reversed", "absent", "other")
_COMBINED, _COMBINED_ZOOM, _UNKNOWN = "Combined", "Combined, with a zoom", "Unknown"


def verdict_table(result: Result) -> Lead | None:
    items = judged_items(result.items)
    if not items:
        return None
    by_kind: dict[str, list[Stored]] = {}
    for item in items:
        by_kind.setdefault(_kind(item), []).append(item)
    order = dict.fromkeys([*LABELS[MOVEMENT], *sorted(by_kind, key=lambda kind: kind.startswith(_COMBINED))])
    has_sizes = any(item["movement"].get("size_share") is not None for item in items)
    has_zoom_err = "zoom_err" in result.metrics

    def row(name: str, members: Sequence[Stored], alarm: str) -> LeadRow:
        verdicts = Counter(item["movement"]["verdict"] for item in members)
        shares = [share for item in members if (share := size_of(item["movement"])) is not None]
        errors = [item["zoom_err"] for item in members if "zoom_err" in item]
        figures = [
            str(len(members)),
            *(str(verdicts[verdict] or "") for verdict in VERDICTS),
            *[f"{statistics.median(shares):.0%}" if shares else ""] * has_sizes,
            *[format_value("zoom_err", statistics.fmean(errors)) if errors else ""] * has_zoom_err,
        ]
        return LeadRow(name, figures, alarm)

    rows = [row(kind, by_kind[kind], _zoom_alarm(by_kind[kind])) for kind in order if kind in by_kind]
    return Lead(
        "Clips by movement and verdict."
        + " Size is how far the camera went the right way, as a share of how far the original's did (the median)."
        * has_sizes,
        ["Movement", "Clips", *map(str.capitalize, VERDICTS), *["Size"] * has_sizes]
        + [title("zoom_err")] * has_zoom_err,
        rows + [row("All", items, "")] * (len(rows) > 1),
    )


def zoom_caveats(result: Result) -> dict[str, str]:
    """Rankings go by CamMC, which a frozen video of a zoom scores perfectly."""
    alarm = _zoom_alarm(judged_items(result.items))
    return {"cam_mc": f"blind to zooms: {alarm}"} if alarm and "cam_mc" in result.metrics else {}


def is_failed_zoom(item: Stored) -> bool:
    return "movement" in item and _zooms(item) and item["movement"]["verdict"] in _FAILING


def size_of(movement: Mapping[str, Any]) -> float | None:
    """Stored results may give a reversed move the size that it had the wrong way."""
    share: float | None = movement.get("size_share")
    return 0.0 if share and movement["verdict"] == "reversed" else share


def _wanted(item: Stored) -> str:
    return str(item.get("label") or item["movement"].get("reference_label") or _UNKNOWN)


def _zooms(item: Stored) -> bool:
    return "Zoom" in _wanted(item)


def _kind(item: Stored) -> str:
    if " with " in (wanted := _wanted(item)) or ", then " in wanted:
        return _COMBINED_ZOOM if _zooms(item) else _COMBINED
    return wanted


def _zoom_alarm(items: Sequence[Stored]) -> str:
    zooms = [item for item in items if _zooms(item)]
    failed = sum(map(is_failed_zoom, zooms))
    unseen = sum(
        any(from_json(path).focal is None for path in item.get("paths", {}).values())
        for item in zooms
        if not is_failed_zoom(item)
    )
    of_all = f"of {len(zooms)} zoom{'s' * (len(zooms) > 1)}"
    parts = [f"{failed} {of_all} FAILED"] * bool(failed)
    return "; ".join(parts + [f"{unseen} {of_all} UNCHECKED, for lack of focal lengths"] * bool(unseen))
