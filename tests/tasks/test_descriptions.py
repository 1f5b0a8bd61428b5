import json

import pytest

from cinetechbench_hf import InputError, Result, compare, score_description, write_report
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.errors import WorkError
from cinetechbench_hf.judges.lexicon import LexiconJudge
from cinetechbench_hf.judges.verdicts import Verdict
from cinetechbench_hf.taxonomy import LABELS
from tests.judges.lexicon.readings import MODELS, model_file
from tests.made_up import clip_rows, write_json, write_lines, write_replies
from tests.reporting.made_up_results import tallied

TRUTH = {
    "a.jpg": {"Scale": "Close-Up", "Lighting": "Side Light"},
    "b.jpg": {"Scale": "Close-Up", "Lighting": "Soft Light"},
    "c.jpg": {"Scale": "Long Shot"},
}
STILLS = {"a.jpg": "A close-up in soft light, lit from the side.", "b.jpg": "A long shot.", "c.jpg": "A long shot."}
CLIPS = {"c1.mp4": "The camera pans left.", "c2.mp4": "The camera dollies in, then zooms out."}


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    references = [{"Image_name": name, "description": text} for name, text in STILLS.items()]
    write_json(folder / "image_description_annotation.json", references)
    write_json(folder / "video_annotation.json", clip_rows())
    for dimension in ("Scale", "Lighting"):
        rows = [{"file_id": name, "annotation": each[dimension]} for name, each in TRUTH.items() if dimension in each]
        write_lines(folder / "anno" / f"{dimension}.jsonl", rows)
    return folder


def without(name):
    return {key: text for key, text in STILLS.items() if key != name}


def test_standard_scores_worked_by_hand(data):
    result = score_description(STILLS, data)
    assert result.groups["Scale"]["f1"] == pytest.approx(2 / 3)
    assert result.groups["Lighting"] == pytest.approx(
        {"hit_rate": 0.5, "precision": 1, "recall": 0.5, "f1": 2 / 3, "labels_per_hit": 2}
    )
    assert result.metrics == pytest.approx(
        {
            "bleu4": 100,
            "meteor": 100,
            "rouge_l": 100,
            "hit_rate": 0.75,
            "precision": 5 / 6,
            "recall": 7 / 12,
            "f1": 2 / 3,
            "balanced_recall": (3 / 4 + 1 / 2) / 2,
        }
    )
    assert result.baselines["constant description"]["f1"] == pytest.approx(7 / 12)
    assert result.confusions["Scale"]["Close-Up"] == {"Close-Up": 1, "Long Shot": 1}
    assert result.details["labels_per_hit"] == 1.25
    assert result.items[0]["verdicts"]["Scale"]["evidence"] == [
        {"label": "Close-Up", "start": 2, "end": 10, "words": "close-up"}
    ]
    assert (result.settings["judge"], result.partial) == (LexiconJudge.name, False)
    assert [warning.code for warning in result.warnings] == ["equals_references"]


def test_balanced_recall_comes_with_its_interval_and_chance_wherever_it_is_shown(data, cli, tmp_path):
    file, out = write_replies(tmp_path / "mine.jsonl", STILLS | CLIPS), tmp_path / "result.json"
    shown = cli("score", "description", file, "--data", data, "--out", out).out
    result = Result.load(out)
    assert result.baselines["chance"] == {"balanced_recall": (1 / 2 + 1) / 2, "video_balanced_recall": 1}
    low, high = result.intervals["balanced_recall"]
    assert low < result.metrics["balanced_recall"] < high
    assert "Balanced recall" in shown and "Baseline: chance" in shown
    write_report([result], tmp_path / "report.html")
    assert "Chance: 0.750" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert compare(result, result).metrics["balanced_recall"].a == 0.625


def test_the_paper_protocol_has_no_balanced_recall(data):
    result = score_description(STILLS, data, protocol="paper")
    assert "balanced_recall" not in result.metrics | result.omitted
    assert list(result.baselines) == ["constant description"]


def test_a_judge_that_only_rules_on_movement_gives_no_balanced_recall_and_says_why(data):
    class Ruling:
        name = "ruling"

        def judge(self, queries):
            return [Verdict(ruling=1) for _ in queries]

    result = score_description(CLIPS, data, judge=Ruling())
    assert (result.metrics["f1"], "balanced_recall" in result.metrics) == (1, False)
    assert "only rules" in result.omitted["balanced_recall"]


def test_a_result_stored_without_balanced_recall_is_compared_and_ranked_with_a_new_one(data, tmp_path):
    new = score_description(STILLS, data, name="new")
    stored = json.loads(new.to_json()) | {"model": "old"}
    for table in (stored["metrics"], stored["intervals"], stored["baselines"]["constant description"]):
        del table["balanced_recall"]
    del stored["baselines"]["chance"]
    write_json(tmp_path / "old.json", stored)
    assert list(compare(new, tmp_path / "old.json").metrics) == list(stored["metrics"])
    for results in ([new, tmp_path / "old.json"], [tmp_path / "old.json", new]):
        write_report(results, tmp_path / "report.html")
        assert "Balanced recall" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_paper_counts_only_the_first_label(data):
    result = score_description(STILLS, data, protocol="paper")
    assert (result.groups["Lighting"]["f1"], result.metrics["f1"]) == (0, pytest.approx(1 / 3))


def test_clips_are_never_pooled_with_stills(data):
    both, clips = score_description(STILLS | CLIPS, data), score_description(CLIPS, data)
    assert (both.metrics["f1"], both.metrics["video_f1"], clips.metrics["f1"]) == (pytest.approx(2 / 3), 0.5, 0.5)
    assert (both.groups["Movement: pan"]["f1"], both.groups["Movement: combined"]["f1"]) == (1, 0)
    assert set(both.omitted) == {"video_bleu4", "video_meteor", "video_rouge_l"}
    assert "video_description.json" in clips.omitted["bleu4"]
    assert both.counts == {"expected": 5, "scored": 5, "missing": 0, "unparsed": 0, "failed": 0}


def test_tallies_rebuild_the_metrics_from_a_saved_result(data):
    result = Result.from_dict(json.loads(score_description(without("b.jpg") | CLIPS, data).to_json()))
    assert tallied(result) == result.metrics
    assert all(low <= result.metrics[key] <= high for key, (low, high) in result.intervals.items())


@pytest.mark.parametrize(
    ("row", "status"),
    [(None, "missing"), ({"prediction": " "}, "unparsed"), ({"prediction": "", "error": "x"}, "failed")],
)
def test_an_absent_description_is_a_miss_and_is_counted(data, row, status):
    rows = [{"id": name, "prediction": text} for name, text in without("c.jpg").items()]
    result = score_description(rows + ([{"id": "c.jpg", **row}] if row else []), data)
    assert (result.groups["Scale"]["recall"], result.counts[status]) == (pytest.approx(1 / 3), 1)
    assert result.metrics["rouge_l"] == pytest.approx(200 / 3)
    assert "c.jpg" in result.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "这是一个远景镜头，光线柔和。",
        "Un plan large montre une femme seule dans une rue vide, sous une lumière douce. " * 2,
        "<think>It might be a long shot, or",
    ],
)
def test_a_text_that_the_lexicon_cannot_read_is_not_a_quiet_miss(data, text):
    result = score_description(STILLS | {"c.jpg": text}, data)
    assert result.items[2]["verdicts"]["Scale"]["score"] == 0
    assert "cannot read them: c.jpg" in result.warnings[0]


def test_paper_refuses_a_missing_description(data):
    with pytest.raises(InputError, match=r"1 of 3 have none: c\.jpg"):
        score_description(without("c.jpg"), data, protocol="paper")


class Failing:
    name = "failing"

    def __init__(self, fails):
        self.fails, self.queries = fails, []

    def judge(self, queries):
        self.queries += queries
        return [Verdict(error="HTTP 500") if self.fails(each) else Verdict(("Close-Up",)) for each in queries]


@pytest.mark.parametrize("protocol", ["standard", "paper"])
def test_a_failed_judge_call_is_never_a_score(data, protocol):
    result = score_description(STILLS, data, protocol=protocol, judge=Failing(lambda query: "long" in query.text))
    assert (result.groups["Scale"]["recall"], result.group_sizes["Scale"]) == (1, 1)
    assert (result.counts["failed"], result.details["failed_judge_calls"], result.partial) == (2, 3, True)
    assert "HTTP 500" in result.warnings[0]


def test_a_judge_that_always_fails_gives_no_capability_figures(data):
    result = score_description(STILLS, data, judge=Failing(lambda query: True))
    assert set(result.metrics) == {"bleu4", "meteor", "rouge_l"}
    assert "failed" in result.omitted["f1"]


def test_the_judge_sees_only_a_movements_label(data):
    judge = Failing(lambda query: False)
    score_description(STILLS | CLIPS, data, judge=judge)
    assert {query.dimension for query in judge.queries if query.movement} == {"Movement"}


def test_a_judge_must_answer_every_query(data):
    judge = Failing(None)
    judge.judge = lambda queries: []
    with pytest.raises(WorkError, match="0 verdicts for 5 queries"):
        score_description(STILLS, data, judge=judge)


def test_listing_every_term_scores_one_with_a_warning(data):
    everything = " ".join(f"{name}: {', '.join(labels)}." for name, labels in LABELS.items())
    result = score_description(dict.fromkeys(STILLS, everything), data)
    assert (result.metrics["f1"], result.details["labels_per_hit"]) == (1, 7)
    assert "implausibly many" in result.warnings[0]


def test_the_command_agrees_with_python_and_shows_the_baseline(data, cli, tmp_path):
    file = write_replies(tmp_path / "mine.jsonl", STILLS)
    assert cli("score", "description", file, "--data", data, "--json").json["metrics"] == (
        score_description(STILLS, data).metrics
    )
    outcome = cli("score", "description", file, "--data", data)
    assert outcome.status == 0
    assert "constant description" in outcome.out
    assert "Labels per hit" in outcome.out


def test_the_samples_own_descriptions_are_all_correct():
    source = open_source("sample")
    texts = {item.id: item.description for each in ("image", "video") for item in source.items(f"{each}_description")}
    result = score_description(texts, "sample")
    assert (result.metrics["f1"], result.metrics["video_f1"], result.data_kind) == (1, 1, "sample")


def test_the_reference_descriptions_reach_090(real_data):
    texts = {item.id: item.description for item in open_source(real_data / "upstream").items("image_description")}
    result = score_description(texts, real_data / "upstream")
    assert result.metrics["f1"] >= 0.90
    assert result.details["labels_per_hit"] < 1.2
    assert result.baselines["constant description"]["f1"] == pytest.approx(0.45, abs=0.005)


@pytest.mark.parametrize("model", MODELS)
def test_real_files_score_as_they_are(real_data, cli, model):
    outcome = cli("score", "description", model_file(real_data, model), "--data", real_data / "upstream", "--json")
    assert (outcome.status, outcome.json["counts"]["scored"], outcome.json["warnings"]) == (0, 100, [])
    assert 0 < outcome.json["metrics"]["f1"] < 0.90


class Agreeable:
    name = "agreeable"

    def judge(self, queries):
        return [Verdict(ruling=1) for _ in queries]


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("A dim room with a long table.", True),
        ("The camera pans left.", False),
        ("镜头缓慢地向左摇，展示整个房间。", False),
    ],
)
def test_a_judge_that_credits_what_no_description_mentions_is_doubted(text, warns):
    clips = {item.id: text for item in open_source("sample").items("video_description")}
    result = score_description(clips, "sample", judge=Agreeable())
    assert result.metrics["f1"] == 1
    assert any("20 of the 20 verdicts on clips" in warning for warning in result.warnings) == warns
