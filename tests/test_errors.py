import pickle

import pytest

from cinetechbench_hf import InputError
from cinetechbench_hf.errors import WrongTaskError


@pytest.mark.parametrize(
    ("written", "in_python", "in_the_command"),
    [
        ("{out}", "`out`", "--out"),
        ("{pose_format=c2w}", '`pose_format="c2w"`', "--pose-format c2w"),
        ("{allow_missing=True}", "`allow_missing=True`", "--allow-missing"),
        ("{clip=False}", "`clip=False`", "--no-clip"),
        ("{frames=8}", "`frames=8`", "--frames 8"),
        ("{judge_options}", "`judge_options`", "--judge-option"),
    ],
)
def test_each_interface_spells_an_option_in_its_own_way(written, in_python, in_the_command):
    error = InputError("It is wrong.", f"Give {written}.")
    assert str(error) == f"It is wrong. Give {in_python}."
    assert error.message() == f"It is wrong. Give {in_the_command}."


def test_a_users_text_in_the_finding_stays_text():
    error = InputError("{out}.csv is empty.", "Give {data}.")
    assert (error.message(), error.options) == ("{out}.csv is empty. Give --data.", ["data"])


@pytest.mark.parametrize("error", [InputError("Wrong.", "Give {out}."), WrongTaskError("Wrong.", "qa")])
def test_an_error_comes_back_whole_from_a_worker(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
