"""A few items and tokens through real models. tests/benchmarks/small_models.py runs the whole sample."""

from itertools import permutations

import pytest

from cinetechbench_hf import run_model
from cinetechbench_hf.errors import InputError
from cinetechbench_hf.judges.resolve import resolve_judge
from cinetechbench_hf.judges.verdicts import Query
from cinetechbench_hf.models.local import FormGuide, LocalModel
from cinetechbench_hf.models.messages import Form, Reply, Request
from cinetechbench_hf.models.providers import open_model
from cinetechbench_hf.models.tuning import Tuning
from cinetechbench_hf.taxonomy import LABELS
from tests.models.real_models import ONE_TILE, TEXT, VISION, download, served, with_one_tile
from tests.tasks.small_benchmark import read_lines

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real_models")]  # one process pays for importing torch


def available(name):
    try:
        return download(name)
    except OSError as error:
        pytest.skip(f"cannot download {name}: {error}")


def test_a_vision_model_gives_the_same_replies_in_a_local_batch_as_through_a_server(tmp_path, monkeypatch):
    available(VISION)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    folder = with_one_tile(tmp_path / "model")
    few = {"data": "sample", "limit": 2, "frames": 2, "frame_size": 256, "max_tokens": 6}
    with served(folder, tmp_path / "server.log") as url:
        for task in ("qa", "description"):
            files = [tmp_path / f"{task}-{way}.jsonl" for way in ("local", "served")]
            results = [
                run_model(task, f"hf:{VISION}", files[0], options=ONE_TILE, device="cpu", **few),
                run_model(task, f"openai:{folder}", files[1], base_url=url, concurrency=1, **few),
            ]
            local, remote = (
                [
                    (row["config"], row["prediction"].strip(), row["status"], row["input_tokens"])
                    for row in read_lines(file)
                ]
                for file in files
            )
            assert local == remote and [row[0] for row in local] == [f"image_{task}", f"video_{task}"]
            assert all(text for _, text, _, _ in local) and [result.counts["failed"] for result in results] == [0, 0]
        with pytest.raises(InputError, match="does not serve the model 'other'"):
            run_model("qa", "openai:other", tmp_path / "other.jsonl", base_url=url, **few)


def test_a_text_model_gives_valid_verdicts_and_they_are_cached(empty_cache, monkeypatch):
    available(TEXT)
    queries = [Query("The picture is all red.", "Colors"), Query("The camera pans left.", "Movement", "Pan Left Shot")]
    colors, movement = verdicts = resolve_judge(f"hf:{TEXT}").judge(queries)
    assert colors.error is None and set(colors.labels) <= set(LABELS["Colors"]) and movement.ruling in (1, 0, -1)
    monkeypatch.setattr(LocalModel, "start", lambda self: pytest.fail("the model was loaded again"))
    assert resolve_judge(f"hf:{TEXT}").judge(queries) == verdicts


def test_the_guide_allows_exactly_the_replies_of_a_form():
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(available(TEXT))
    guide = FormGuide(tokenizer, tokenizer.eos_token_id)

    def replies(form, written=()):
        for token in guide.allowed(form, written):
            if token == tokenizer.eos_token_id:
                yield tokenizer.decode(list(written))
            else:
                yield from replies(form, (*written, token))

    choices = ("Medium Shot", "Medium Long Shot", "Bird's Eye View", "N/A")
    many, one = Form("labels", choices, many=True), Form("ruling", choices, many=False)
    lists = [each for count in range(1, 5) for each in permutations(choices, count)]
    assert sorted(replies(many)) == sorted(map(many.render, lists))
    assert sorted(replies(one)) == sorted(one.render([choice]) for choice in choices)


def test_a_batch_that_fails_is_halved_until_the_culprit_is_alone(monkeypatch):
    def generate(self, requests):
        if len(requests) > 2 or Request("huge") in requests:
            raise MemoryError("out of memory")
        return [Reply(request.prompt) for request in requests]

    monkeypatch.setattr(LocalModel, "_generate", generate)
    model = open_model(f"hf:{available(TEXT)}", Tuning())
    replies = model.reply([Request(text) for text in ("a", "b", "huge", "c", "d")])
    assert [reply.text or reply.detail for reply in replies] == ["a", "b", "MemoryError: out of memory", "c", "d"]


def test_models_that_cannot_do_the_job_are_refused(tmp_path):
    with pytest.raises(InputError, match="takes no images"):
        run_model("qa", f"hf:{available(TEXT)}", tmp_path / "a.jsonl", data="sample", limit=1)
    with pytest.raises(InputError, match="has no setting 'splitting'"):
        run_model("qa", f"hf:{available(VISION)}", tmp_path / "a.jsonl", data="sample", options={"splitting": False})
    with pytest.raises(InputError, match=r"no config\.json"):
        open_model(f"hf:{tmp_path}", Tuning())
    assert not (tmp_path / "a.jsonl").exists()
