from ..agreement import Agreement, Pair, judge_agreement  # noqa: F401  # FORWARD
