import codecs
from dataclasses import replace

import pytest
import yaml
from huggingface_hub import ModelCard, parse_eval_result_entries

from cinetechbench_hf import InputError
from cinetechbench_hf.benchmark.cinetechbench import HUB_ID
from cinetechbench_hf.hub.card_entries import START, card_entries
from cinetechbench_hf.hub.cards import merged_card, update_card
from cinetechbench_hf.reporting.names import labels
from tests.hub_stand_in import Hub, Repo
from tests.reporting.made_up_results import HOSTILE, answers, clips, descriptions, resigned, saved

BODY = "\n# My model\n\nSome text: é.\n\n---\n\nmodel-index: not this one\n"
OTHER = "{task: {type: qa}, dataset: {type: squad, name: SQuAD}, metrics: [{type: em, value: 1.50}]}"
CARDS = {
    "no block": BODY,
    "empty block": "---\n\n---\n" + BODY,
    "only a comment": "---\n# nothing yet\n---\n" + BODY,
    "no index": "---\n# top\nlanguage: no   # Norwegian\nx-own:  [1,   2]\nprompt: |\n  # kept\n  text\n---\n" + BODY,
    "empty index": "---\nmodel-index:   # later\nlicense: mit\n---\n" + BODY,
    "from the Trainer": "---\nmodel-index:\n- name: mine\n  results: []  # none yet\ntags:\n- x\n---\n" + BODY,
    "no results": "---\nmodel-index:\n  - name: mine\n# about tags\ntags: [x]\n---\n" + BODY,
    "indented": f"---\nmodel-index:\n    -   name: mine  # me\n"
    f"        results:\n            # first\n            -   {OTHER}\n\n# end\nlicense: mit\n---\n" + BODY,
    "flow": f"---\nmodel-index: [{{name: mine, results: [{OTHER}]}}]  # one line\n---\n" + BODY,
    "JSON": '---\n{"license": "mit"}\n---\n' + BODY,
    "anchors": f"---\nbase: &other {OTHER}\nmodel-index:\n- name: mine\n  results:\n  - *other\n---\n" + BODY,
    "spaced": "---\nmodel-index:\n  - name: mine\n    results:\n      - task: { type: qa }\n"
    "        dataset: { type: squad, name: SQuAD }\n        metrics:\n          - type: em\n            value: 1.50\n"
    "            verified: False\n---\n" + BODY,
    "mixed indents": f"---\nmodel-index:\n  - name: mine\n    results:\n    - {OTHER}\n---\n" + BODY,
    "wrapped": "---\nmodel-index:\n- name: A long name, which a writer\n    wrapped\n  results: []\n---\n" + BODY,
}  # fmt: skip


def read_back(readme):
    return {
        (each.dataset_type, each.metric_type): each.metric_value for each in ModelCard.load(readme).data.eval_results
    }


def own_text(card):
    return card.text.partition("\n" + START)[0]


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(char in rest for char in part)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", CARDS)
def test_a_card_gains_the_scores_and_loses_nothing(tmp_path, layout, newline):
    readme, before = tmp_path / "README.md", CARDS[layout].replace("\n", newline)
    readme.write_bytes(before.encode())
    name = "A long name, which a writer wrapped" if layout == "wrapped" else "mine"
    update_card(answers([True, False, False], name), readme)
    after = readme.read_bytes().decode()
    assert read_back(readme)[HUB_ID, "accuracy"] == 100 / 3
    kept = before.replace(" []", "")
    if layout in ("flow", "spaced", "wrapped"):  # inside model-index, spacing may change
        kept = "".join(kept.split())
    assert is_subsequence(kept, after)
    assert after.partition(newline + START)[0].endswith(BODY.replace("\n", newline))
    assert after.count("\n") == after.count(newline)

    written = files_in(tmp_path)
    assert update_card(answers([True, False, False], name), readme) == []
    assert files_in(tmp_path) == written

    update_card(answers([True, True, False, True], name), readme)
    assert read_back(readme) == {(HUB_ID, "accuracy"): 75} | ({("squad", "em"): 1.5} if "squad" in before else {})
    assert len(ModelCard.load(readme).data.eval_results) == 1 + ("squad" in before)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "index", ["model-index:\n", "'model-index': [\n {name: mine}\n]\n", "model-index:\n\n# a\n -  name:   mine\n"]
)
def test_all_but_model_index_stays_byte_for_byte(index, newline):
    above = "\n---  \n# top\nlanguage:   no\nx: { a:  False }\ntext: >\n  model-index:\n  b\n\n".replace("\n", newline)
    below = f"\n# about tags\ntags:\n      -   ~\n\n--- \n{BODY}".replace("\n", newline)
    card = merged_card(above + index.replace("\n", newline) + below, card_entries([answers([True], "mine")]), "card")
    assert card.startswith(above + index[:12]) and card.partition(newline + START)[0].endswith(below)
    assert yaml.safe_load(card.split("---")[1])["model-index"][0]["results"][0]["metrics"][0]["value"] == 100


def test_every_task_is_read_back_exactly_in_both_forms(cli, tmp_path):
    tiny = clips([30.0001, 30], HOSTILE)
    results = [
        answers([True, True, False, False, True, False], HOSTILE, dimensions=("Scale", "Angle", "Movement")),
        descriptions(name=HOSTILE),
        tiny,
    ]
    assert 0 < tiny.metrics["rot_err"] < 1e-5  # which Python would write in a form that YAML 1.1 takes for text
    assert cli("card", *saved(tmp_path, *results), "--readme", tmp_path / "new" / "README.md").status == 0
    card = ModelCard.load(tmp_path / "new" / "README.md").data
    values = {each.metric_type: each.metric_value for each in card.eval_results}
    assert card.model_name == HOSTILE
    assert all(values[metric] == value for result in results for metric, value in result.metrics.items())
    assert (values["accuracy_scale"], values["accuracy_angle"], values["video_accuracy"]) == (50, 100, 0)
    files = (tmp_path / "new" / ".eval_results").iterdir()
    entries = [each for file in files for each in parse_eval_result_entries(yaml.safe_load(file.read_text("utf-8")))]
    whole = {metric: value for result in results if not labels(result) for metric, value in result.metrics.items()}
    assert {each.task_id.rpartition(".")[2]: each.value for each in entries} == whole
    assert {each.dataset_id for each in entries} == {HUB_ID}


@pytest.mark.parametrize(
    ("result", "label"),
    [
        (lambda: answers([True], kind="sample"), "SAMPLE"),
        (lambda: answers([True], kind="custom"), "LOCAL DATA"),
        (lambda: answers([True, None]), "PARTIAL"),
        (lambda: replace(answers([True], kind="sample"), data_kind="benchmark"), "SAMPLE"),
    ],
)
def test_only_a_whole_benchmark_result_passes_for_one(cli, tmp_path, result, label):
    readme = tmp_path / "README.md"
    update_card(answers([True, False, False, False]), readme)
    assert label in cli("card", *saved(tmp_path, result()), "--readme", readme).err
    real, other = ModelCard.load(readme).data.eval_results
    assert (real.dataset_type, real.metric_value) == (HUB_ID, 25)
    assert "/" not in other.dataset_type
    assert label in other.dataset_name
    texts = [file.read_text() for file in (tmp_path / ".eval_results").iterdir()]
    assert sorted((HUB_ID in text, label in text) for text in texts) == [(True, False)]


def test_other_settings_get_their_own_entries_and_safe_file_names(tmp_path):
    standard = answers([True])
    judged = [resigned(standard, "reader:", f"judge:{judge}|reader:") for judge in ("../../a b", "../../A-B")]
    update_card([standard, answers([False], protocol="paper"), *judged], tmp_path / "README.md")
    assert len(ModelCard.load(tmp_path / "README.md").data.eval_results) == 4
    assert len(list((tmp_path / ".eval_results").iterdir())) == 4


def test_the_owners_notes_inside_our_entry_survive_an_update(tmp_path):
    readme = tmp_path / "README.md"
    update_card(answers([True, False], dimensions=("Scale", "Angle")), readme)
    text = readme.read_text().replace("    metrics:\n", "    source: {url: here}\n    metrics:\n")
    readme.write_text(text.replace("value: 50.0", "value: 50.0  # rerun in May"))
    update_card(answers([True, True]), readme)
    assert "# rerun in May" in readme.read_text()
    assert [(each.metric_value, each.source_url) for each in ModelCard.load(readme).data.eval_results] == [
        (100, "here")
    ]


def test_a_comment_outlives_the_figure_above_it(tmp_path):
    readme = tmp_path / "README.md"
    update_card(answers([True, False], dimensions=("Scale", "Angle")), readme)
    readme.write_text(readme.read_text().replace("\n---\n", f"\n  # from the paper\n  - {OTHER}\n---\n"))
    update_card(answers([True, True]), readme)
    assert readme.read_text().count("# from the paper") == 1
    assert read_back(readme) == {(HUB_ID, "accuracy"): 100, ("squad", "em"): 1.5}


@pytest.mark.parametrize(
    "encode",
    [
        lambda t: codecs.BOM_UTF8 + t.encode(),
        lambda t: t.encode("utf-16"),
        lambda t: t.encode("cp1252"),
        lambda t: t.replace("\n", "\r").encode(),
    ],
)
def test_a_card_in_another_encoding_becomes_one_that_the_hub_reads(tmp_path, encode):
    readme = tmp_path / "README.md"
    readme.write_bytes(encode(CARDS["from the Trainer"]))
    update_card(answers([True], "mine"), readme)
    assert (ModelCard.load(readme).data.model_name, own_text(ModelCard.load(readme))) == ("mine", BODY)


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ("---\nlicense: mit\ntags: [a\nb: c\n---\n", r"line 4: not valid YAML"),
        ("---\nlicense: mit\n# Title\n", "never closes"),
        ("---\n- a\n---\n", "must be YAML keys"),
        ("---\nmodel-index: 3\n---\n", "must be a list"),
        ("---\nmodel-index: [{name: a}, {name: b}]\n---\n", "about a, b, but the results are of model"),
        ("---\nmodel-index:\n- name: model\n  results: &r\n  - 1\ncopy: *r\n---\n", "anchors"),
        ("---\na: !!python/object/apply:print [1]\n---\n", "not valid YAML"),
        ("---\na: " + "[" * 100 + "]" * 100 + "\n---\n", "nested too deeply"),
        (
            "---\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "---\n",
            "too many",
        ),
        ('{"format_version": 1}', "is a result file"),
    ],
)
def test_a_card_that_cannot_be_edited_is_left_alone(tmp_path, card, message):
    (tmp_path / "README.md").write_text(card)
    before = files_in(tmp_path)
    with pytest.raises(InputError, match=message):
        update_card(answers([True]), tmp_path / "README.md")
    assert files_in(tmp_path) == before


def test_one_model_of_several_is_chosen_by_name(tmp_path):
    (tmp_path / "README.md").write_text("---\nmodel-index:\n- name: a\n  results: []\n- name: b\n  results: []\n---\n")
    update_card(answers([True]), tmp_path / "README.md", name="a")
    models = next(yaml.safe_load_all((tmp_path / "README.md").read_text()))["model-index"]
    assert [len(model["results"]) for model in models] == [1, 0]


def test_a_rivals_score_goes_under_this_models_name_only_if_name_says_so(cli, tmp_path):
    readme = tmp_path / "README.md"
    mine, rival = saved(tmp_path, answers([True], "my-model"), answers([False], "not-my-model"))
    cli("card", mine, "--readme", readme)
    before = files_in(tmp_path)
    refused = cli("card", rival, "--readme", readme)
    assert (refused.status, files_in(tmp_path)) == (2, before)
    assert "about my-model, but the results are of not-my-model" in refused.err

    assert update_card(rival, readme, name="not-my-model") == [readme]  # .eval_results/ stays this model's
    update_card(rival, readme, name="my-model")
    models = next(yaml.safe_load_all(readme.read_text()))["model-index"]
    assert [model["results"][0]["metrics"][0]["value"] for model in models] == [0, 0]


def test_two_models_results_on_different_parts_do_not_share_a_new_card(tmp_path):
    with pytest.raises(InputError, match="the results are of a, b"):
        update_card([answers([True], "a"), clips([30], "b")], tmp_path / "README.md")
    assert not files_in(tmp_path)


def test_sole_entries_replace_all_of_ours_and_keep_the_rest():
    trial = merged_card(CARDS["indented"], card_entries([answers([True, None], "mine")]), "card")
    whole = card_entries([answers([True], "other")])
    assert ModelCard(merged_card(trial, whole, "card", sole=True)).data.model_name == "mine"
    card = ModelCard(merged_card(trial, whole, "card", name="new", sole=True))
    assert (card.data.model_name, own_text(card), "PARTIAL" in card.content) == ("new", BODY, False)
    assert [(each.dataset_type, each.metric_value) for each in card.data.eval_results] == [
        ("squad", 1.5),
        (HUB_ID, 100),
    ]


def test_two_models_scores_for_one_entry_are_refused(tmp_path):
    with pytest.raises(InputError, match="A card is about one model"):
        update_card([answers([True], "a"), answers([False], "b")], tmp_path / "README.md")


@pytest.mark.slow
def test_a_pull_request_is_opened_once_and_only_when_asked(tmp_path):
    result, rival = saved(tmp_path, answers([True, False], "hf:me/mine"), answers([False], "rival"))
    with Hub(tmp_path) as hub:
        repo = hub.repos["model", "me/mine"] = Repo({"README.md": CARDS["no index"].encode()})
        assert hub.command("card", result, "--readme", tmp_path / "local.md").returncode == 0
        assert hub.requests == []

        runs = [hub.command("card", result, "--pull-request", "me/mine") for _ in range(2)]
        assert [run.stdout for run in runs] == [f"{hub.url}/me/mine/discussions/1\n"] * 2, runs[-1].stderr
        (proposed,) = repo.pull_requests
        assert repo.files == {"README.md": CARDS["no index"].encode()}
        assert set(proposed) == {"README.md", ".eval_results/cinetechbench-image_qa.yaml"}
        card = ModelCard(proposed["README.md"].decode())
        assert (card.data.model_name, card.data.eval_results[0].metric_value, own_text(card)) == ("mine", 50, BODY)

        repo.files.update(proposed)
        assert "already has" in hub.command("card", result, "--pull-request", "me/mine").stdout

        repo.files["README.md"] = BODY.encode()
        assert (
            "about mine, but the results are of rival" in hub.command("card", rival, "--pull-request", "me/mine").stderr
        )

        absent = hub.command("card", result, "--pull-request", "me/typo")
        assert absent.returncode == 2
        assert "Check the id" in absent.stderr
        assert len(repo.pull_requests) == 1
