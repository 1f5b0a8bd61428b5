"""When the data changes, only the questions that changed are asked again, and no reply is lost."""

import shutil

import pandas
import pytest
from PIL import Image

from cinetechbench_hf import InputError, run_model, score_qa
from cinetechbench_hf.benchmark.cinetechbench import own_labels
from cinetechbench_hf.benchmark.options import parse_options
from cinetechbench_hf.benchmark.prompts import former_questions, questions
from cinetechbench_hf.taxonomy import LABELS
from tests.benchmark.cinetechbench.test_own_labels import labelled
from tests.models.chat_server import ChatServer
from tests.tasks.small_benchmark import read_lines

SCALES = LABELS["Scale"]
ROWS = [f"{number}.jpg,Scale,{SCALES[number % 7]}" for number in range(10)]


def draw(folder, number, height=36):
    Image.new("RGB", (70 + number, height)).save(folder / f"{number}.jpg")


@pytest.fixture
def data(tmp_path):
    folder = labelled(tmp_path / "data", ROWS)
    for number in range(11):
        draw(folder, number)
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.fixture
def run(data, out):
    """Give the numbers of the stills that were asked about, and the result of a model that knows their scales."""

    def run(**options):
        seen = []

        def model(prompt, images):
            seen.append(number := images[0].width - 70)
            return next((key for key, text in parse_options(prompt).items() if text == SCALES[number % 7]), "A")

        result = run_model("qa", model, out, data=data, name="m", **options)
        assert score_qa(out, data).metrics == result.metrics
        return seen, result

    return run


def test_a_corrected_label_costs_nothing_and_a_new_still_only_itself(run, data):
    run()
    labelled(data, [f"0.jpg,Scale,{SCALES[1]}", *ROWS[1:]])
    seen, result = run()
    assert (seen, result.metrics["accuracy"]) == ([], 90)
    labelled(data, [f"10.jpg,Scale,{SCALES[3]}", *ROWS])
    seen, result = run()
    assert (seen, result.metrics["accuracy"]) == ([10], 100)


def test_a_reply_follows_its_question_to_a_new_id_and_back(run, data):
    run()
    labelled(data, [*ROWS, "3.jpg,Colors,Red"])
    seen, result = run()
    assert (seen, result.groups["Scale"]["accuracy"], result.partial) == ([3], 100, False)
    labelled(data, ROWS[1:])
    seen, result = run()
    assert (seen, result.counts["expected"], result.has_failures) == ([], 9, False)
    labelled(data, [*ROWS, "3.jpg,Colors,Red"])
    assert run()[0] == []


def test_a_changed_picture_is_asked_again_and_its_old_reply_is_kept(run, data, out):
    run()
    draw(data, 9, height=40)
    seen, result = run(limit=1)
    assert (seen, result.counts["scored"], result.partial) == ([], 9, True)
    assert run()[0] == [9] and len(read_lines(out)[9]["superseded"]) == 1
    draw(data, 9)
    assert run()[0] == []


def test_replies_to_other_options_are_refused_until_they_are_asked_again(run, data, out):
    labelled(data, [*ROWS, "3.jpg,Colors,Red", "3.jpg,Colors,Blue"])
    run()
    labelled(data, [*ROWS, "3.jpg,Colors,Red", "3.jpg,Colors,Green"])
    with pytest.raises(InputError, match="1 of 12 replies were given to other questions"):
        score_qa(out, data)
    assert run()[0] == [3]


def test_a_run_in_the_former_order_of_options_carries_on_in_it(run, data, out, monkeypatch):
    with monkeypatch.context() as patch:
        former = former_questions
        patch.setattr(own_labels, "questions", lambda *given: tuple(former(questions(*given))))
        run(limit=6)
    pandas.DataFrame(read_lines(out)).to_csv(out.with_suffix(".csv"))
    assert score_qa(out.with_suffix(".csv"), data).metrics["accuracy"] == 60
    labelled(data, [f"0.jpg,Scale,{SCALES[1]}", *ROWS[1:]])
    seen, result = run(circular=True)
    assert len(seen) == 10 * 7 - 6 and result.metrics == {"accuracy": 90, "circular_accuracy": 90}
    assert all(len({each["choice"] for each in item["trials"]}) == 7 for item in result.items)
    labelled(data, [*ROWS, "3.jpg,Colors,Red"])
    seen, result = run(circular=True)
    assert (seen, result.groups["Scale"]["circular_accuracy"]) == ([3] * 6, 100)


def test_a_released_run_on_real_stills_carries_on(real_data, out):
    shutil.copy(real_data.parent / "stored" / "765c68a" / "stills_half.jsonl", out)
    before, seen = read_lines(out), []
    result = run_model(
        "qa", lambda prompt, images: seen.append(prompt) or "B", out, data=real_data / "stills", name="kept"
    )
    assert len(seen) == 16 and read_lines(out)[:20] == before
    right = [item["id"] for item in result.items[:20] if item["correct"]]
    assert right == ["scale_5.jpg", "angle_3.jpg", "angle_5.jpg", "color_6.jpg"]  # as that release marked them


@pytest.mark.parametrize("remedy", ["a smaller file", "a limit"])
def test_a_still_that_is_too_large_costs_no_other_reply(data, out, remedy):
    Image.effect_noise((600, 600), 50).save(data / "4.jpg")
    with ChatServer() as server:
        server.behave = lambda call: call.error(400, "Bad picture.") if len(str(call.body)) > 20_000 else "A"
        given = {"data": data, "base_url": server.url}
        assert run_model("qa", "openai:m", out, **given).counts["failed"] == 1
        asked = len(server.keys)
        if remedy == "a limit":
            given["image_size"] = 100
        else:
            draw(data, 4)
        result = run_model("qa", "openai:m", out, **given)
        assert (len(server.keys) - asked, result.counts["scored"]) == (1, 10)
        assert "mixed_settings" not in result.warning_codes
