import pytest

from cinetechbench_hf import InputError, score_qa
from tests.made_up import write_lines


@pytest.mark.parametrize(
    ("name", "accuracy", "failed"),
    [("lm_eval_samples.jsonl", 75, 0), ("lmms_eval_samples.jsonl", 75, 0), ("vlmevalkit_api_failure.xlsx", 50, 1)],
)
def test_logs_are_read_as_they_are(real_data, name, accuracy, failed):
    result = score_qa(real_data / "failing" / "logs" / name, real_data / "failing" / "logs" / "data")
    assert (result.metrics["accuracy"], result.counts["failed"]) == (accuracy, failed)


def sample(name, raw, filtered, hit):
    return {"doc_id": 0, "doc": {"id": 7, "image": name}, "resps": [[raw]], "filtered_resps": [filtered], "acc": hit}


def test_the_raw_reply_counts_and_other_readings_are_counted(tiny, tmp_path):
    rows = [
        sample("s3.jpg", "A side light, clearly.", "A", 0.0),
        sample("s4.jpg", "I'd pick B", "[invalid]", 0.0),
        sample("café.jpg", "B", "B", 1.0),
        sample("s1 & co.jpg", "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 500", "[invalid]", 0.0),
    ]
    result = score_qa(write_lines(tmp_path / "samples.jsonl", rows), tiny)
    assert (result.metrics["accuracy"], result.counts["read_differently"], result.counts["failed"]) == (75, 2, 1)
    assert "read_differently" in result.warning_codes


@pytest.mark.parametrize("hit", ["0", "0.0", "0.00E+00", 0])
def test_a_verdict_is_read_however_a_table_spells_it(tiny, hit):
    assert score_qa([{"id": "s4.jpg", "prediction": "B", "hit": hit}], tiny).counts["read_differently"] == 1


def test_a_spent_budget_is_a_failed_call(tiny):
    result = score_qa([sample("s3.jpg", "[LMMS_EVAL_BUDGET_EXCEEDED]", "B", 0.0)], tiny)
    assert (result.counts["failed"], result.counts["unparsed"]) == (1, 0)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"doc_id": 0, "filtered_resps": "A"}, "only a position"),
        ({"doc_id": 0, "doc": {"id": "s3.jpg"}, "filtered_resps": [["-1.5", "False"], ["-0.2", "True"]]}, "likelihood"),
        ({"eval": {"task": "t", "model": "m"}, "samples": []}, "no samples"),
        ({"eval": {"task": "t", "model": "m"}, "samples": [{"output": 3}]}, "not a readable Inspect log"),
    ],
)
def test_a_log_that_cannot_be_scored_says_why(tiny, tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        score_qa(write_lines(tmp_path / "log.json", [row]), tiny)
