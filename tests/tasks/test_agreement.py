import json

import pytest

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.tasks.agreement import judge_agreement
from cinetechbench_hf.tasks.descriptions import score_description
from tests.models.chat_server import ChatServer
from tests.tasks.small_benchmark import SCALES, still_row, write_benchmark

IDS = [still_row(number)["Image_name"] for number in range(12)]


@pytest.fixture
def data(tmp_path):
    return write_benchmark(tmp_path / "data", stills=12, clips=0)


def scored(data, scores, wording="", **options):
    """Score by a judge that is right (+), wrong (-), silent (0) or broken (!) on each item in turn."""

    def judge(text, dimension):
        number = int(text[:2])
        return {"+": SCALES[number % 4], "-": "Extreme Close-Up", "0": None}[scores[number]]

    texts = {name: f"{number:02}{wording}" for number, name in enumerate(IDS[: len(scores)])}
    return score_description(texts, data, judge=judge, **options)


def test_the_figures_match_a_worked_example(data):
    agreement = judge_agreement(scored(data, "+++++--000+"), scored(data, "++++0-+00-!"))
    # Ten verdicts, seven alike. Both give five +, two - and three 0, so chance is 0.38.
    assert agreement.overall == {
        "verdicts": 10,
        "same_score": 0.7,
        "kappa": pytest.approx(0.32 / 0.62),
        "same_labels": 0.7,
    }
    assert agreement.dimensions == {"Scale": agreement.overall} and agreement.failed == 1
    assert [pair["id"] for pair in agreement.disagreements] == [IDS[4], IDS[6], IDS[9]]


def test_kappa_is_absent_where_it_is_undefined(data):
    overall = judge_agreement(scored(data, "++"), scored(data, "++")).overall
    assert (overall["same_score"], overall["kappa"]) == (1, None)


def test_results_of_different_things_are_refused(data):
    with pytest.raises(InputError, match="differ in the description"):
        judge_agreement(scored(data, "++"), scored(data, "++", wording="."))
    with pytest.raises(InputError, match="differ in their protocol"):
        judge_agreement(scored(data, "+" * 12), scored(data, "+" * 12, protocol="paper"))


def test_the_command_checks_a_judge_against_lexicon_or_compares_two_results(cli, data, tmp_path, empty_cache):
    (file := tmp_path / "descriptions.json").write_text(json.dumps({IDS[0]: "A close-up.", IDS[1]: "A medium shot."}))
    a, b, report = (tmp_path / name for name in ("a.json", "b.json", "report.json"))
    with ChatServer(lambda call: '{"labels": ["Close-Up"]}') as server:
        judge = ["--judge", "openai:j", "--judge-base-url", server.url]
        direct = cli("agreement", file, "--data", data, *judge, "--out", report)
        cli("score", "description", file, "--data", data, "--out", a)
        cli("score", "description", file, "--data", data, *judge, "--out", b)
    assert direct.status == 0 and "50.0%" in direct.out and "wrong: Close-Up" in direct.out
    assert direct.err.count("have no description") == 1
    assert cli("agreement", a, b, "--json").json == json.loads(report.read_text())
    assert cli("agreement", file).status == cli("agreement", file, a).status == 2
