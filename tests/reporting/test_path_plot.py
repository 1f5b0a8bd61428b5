from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.reporting.path_plot import path_chart, path_figure, save_path_plot
from tests.camera.test_movements import RAMP, in_another_world, path_of


def last_values(figure, line=0):
    panels = [panel for panel in figure.axes[1:] if len(panel.lines) > line]
    return {panel.get_title("left").split()[0]: panel.lines[line].get_ydata()[-1] for panel in panels}


def test_a_caption_names_the_way_that_the_camera_went():
    (curve,) = path_chart({"generated": path_of(roll=-18 * RAMP)}).strongest(1)
    assert (curve.title, curve.ends) == ("Roll anticlockwise", {"generated": "18.0"})


def test_the_curves_show_the_movement():
    figure = path_figure({"clip": path_of(roll=270 * RAMP, forward=0.4 * RAMP, up=0.1 * RAMP, zoom=1 + RAMP)})
    expected = {"Pan": 0, "Tilt": 0, "Roll": 270, "Right": 0, "Forward": 0.4, "Up": 0.1, "Zoom": 2}
    assert last_values(figure) == pytest.approx(expected, abs=1e-6)
    assert figure.legends[0].texts[0].get_text().startswith("clip: Rolling Clockwise Shot, 270°")


def test_paths_in_other_worlds_and_units_lie_on_each_other():
    path = path_of(pan=20 * RAMP, right=0.3 * RAMP)
    figure = path_figure({"ours": path, "theirs": in_another_world(path, 50)})
    assert last_values(figure, 0) == pytest.approx(last_values(figure, 1), abs=1e-6)


def test_awkward_paths_and_names_are_drawn(tmp_path):
    paths = {"_one pose": CameraPath(np.eye(4)[None]), r"$\nonsense{$": replace(path_of(focal=None), cuts=(5,))}
    assert len(path_figure(paths).legends[0].texts) == 2
    save_path_plot(paths, tmp_path / "new" / "plot.PNG")
    with Image.open(tmp_path / "new" / "plot.PNG") as picture:
        assert picture.format == "PNG"


def test_bad_requests_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png"):
        save_path_plot({"clip": path_of()}, tmp_path / "plot.docx")
    with pytest.raises(InputError, match="no pose"):
        path_figure({})
    assert not list(tmp_path.iterdir())
