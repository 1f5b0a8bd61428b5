"""The Camera tab in real browsers: one video, a movement in words, and what is said of a pair."""

import json
import re

import av
import numpy as np
import pytest

from cinetechbench_hf import find_shots, score_generation
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import read_frames, write_video
from tests.app.running import PATIENCE, downloaded, firefox, go_to, serving, take_away, upload, visiting
from tests.models.test_clip_towers import SIGLIP

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]
PAN_LEFT = SAMPLE / "clips" / "clip_07.mp4"
BOTH_PLAY = "[...document.querySelectorAll('video')].filter(v => v.currentTime > 0 && v.videoWidth > 0).length == 2"


def frames_of(clip):
    return [frame.pixels for frame in read_frames(clip)]


@pytest.fixture(scope="module")
def unplayable(tmp_path_factory):
    """Two videos that neither browser plays as they are, of odd sizes."""
    folder = tmp_path_factory.mktemp("formats")
    for name, codec, layout in (("a.avi", "mjpeg", "yuvj444p"), ("b.mov", "qtrle", "rgb24")):
        with av.open(folder / name, "w") as container:
            stream = container.add_stream(codec, 8)
            stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = 161, 91, layout
            for pixels in frames_of(PAN_LEFT)[::4]:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            container.mux(stream.encode(None))
    return {"generated": folder / "a.avi", "original": folder / "b.mov"}


def test_one_video_plays_on_a_timeline_of_its_shots(app, browser, tmp_path):
    write_video(reel := tmp_path / "reel.mp4", frames_of(PAN_LEFT) + frames_of(SAMPLE / "clips" / "clip_12.mp4"), 16)
    first, second = shots = find_shots(reel)
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        upload(page, "generated", reel)
        expect(page.locator(".card p")).to_have_text([first["caption"], second["caption"]])
        assert [json.loads(line) for line in downloaded(page, "JSON Lines").splitlines()] == shots
        expect(page.locator(".downloads a")).to_contain_text(["CSV", "JSON Lines", "Parquet", "HTML"])
        expect(page.locator(".footage .route svg")).to_be_visible()
        expect(page.locator(".timeline figcaption").first).to_contain_text(re.compile(r"Pan left:\s+\d"))
        page.wait_for_function("parseFloat(document.querySelector('.footage').style.getPropertyValue('--at')) > 10")
        page.locator("video").evaluate("video => video.pause()")
        for place in (0, 1):
            page.locator(".shots button").nth(place).click()
            expect(page.locator(".card.now p")).to_have_text(shots[place]["caption"])
        assert page.locator("video").evaluate("video => video.currentTime") == pytest.approx(
            second["start_s"], abs=0.01
        )


def test_a_movement_in_words_stands_for_an_original(app, browser):
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        box, result = page.get_by_label("Or the movement that you wanted"), page.locator("#generation-result")
        box.fill("the camera pans to the left")
        upload(page, "generated", PAN_LEFT)
        expect(result.locator(".verdict")).to_have_text("matched")
        expect(result).to_contain_text("Read as pan_left ('pans")
        expect(result.locator("[data-metric=loose_match_rate]")).to_be_visible()
        for words, said in (("Pan Right Shot", "the opposite way"), ("a nice day", "names no camera movement")):
            box.fill(words)
            expect(result.locator(".verdict")).to_have_count(0)
            page.get_by_role("button", name="Check the movement").click()
            expect(result).to_contain_text(said)


def test_a_warning_names_its_own_file(app, browser, tmp_path):
    write_video(blank := tmp_path / "fog.mp4", [np.full((90, 160, 3), 128, np.uint8)] * 12, 12)
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        for side, generated, original in (("reference", PAN_LEFT, blank), ("generated", blank, PAN_LEFT)):
            upload(page, "generated", generated)
            upload(page, "original", original)
            warning = page.locator("#generation-result .warnings li", has_text="could be tracked").first
            expect(warning).to_contain_text(f"fog.mp4 ({side})")
            expect(warning).not_to_contain_text("clip_07")
            take_away(page, "generated")
            take_away(page, "original")
            expect(warning).to_have_count(0)


def test_a_short_dolly_is_said_to_be_short_and_an_unclear_pose_file_is_asked_about(app, browser, tmp_path):
    for name, length in (("short.txt", 1), ("whole.txt", 3)):
        (tmp_path / name).write_text("".join(f"{n} 0 0 {length * n / 19} 0 0 0 1\n" for n in range(20)))
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        upload(page, "generated", tmp_path / "short.txt")
        upload(page, "original", tmp_path / "whole.txt")
        expect(page.locator("#generation-result .problem")).to_contain_text("Say which with “Pose format” tum")
        page.get_by_text("Protocol and pose format").click()
        page.get_by_label("Pose format", exact=True).click()
        page.get_by_role("option", name="tum").click()
        expect(page.locator(".diagnosis")).to_contain_text("(Dolly In Shot), but goes 33% as far")


def test_any_format_plays_in_chromium(app, browser, unplayable):
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        for role, file in unplayable.items():
            upload(page, role, file)
        page.wait_for_function(BOTH_PLAY)


def test_any_format_plays_in_firefox(app, unplayable, tmp_path):
    with firefox(tmp_path / "profile") as driver:
        from marionette_driver import Wait

        driver.navigate(app.url)
        driver.find_element("css selector", "[role=tab][data-tab-id=generation]").click()
        for role, file in unplayable.items():
            driver.find_element("css selector", f"#{role}-file input[type=file]").send_keys(str(file))
        assert Wait(driver, PATIENCE).until(lambda _: driver.execute_script(f"return {BOTH_PLAY}"))


def test_clip_is_with_siglip(browser, tmp_path):
    pytest.importorskip("transformers")
    from huggingface_hub import constants

    pair = SAMPLE / "generated" / "frozen" / "clip_07.mp4", PAN_LEFT
    expected = score_generation(*pair, clip_model=SIGLIP).metrics
    if "clip_is" not in expected:
        pytest.skip(f"needs {SIGLIP} from the Hub")
    command = ["-m", "cinetechbench_hf", "app", "--data", "sample", "--clip-model", SIGLIP]
    own = {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "CINETECHBENCH_CACHE": str(tmp_path / "cache")}
    with serving(tmp_path, *command, **own) as running, visiting(browser, running.url) as page:
        go_to(page, "Camera")
        upload(page, "original", pair[1])
        upload(page, "generated", pair[0])
        expect(page.locator("[data-metric=clip_is] .score")).to_have_text(f"{expected['clip_is']:.3f}")
        assert 0.5 < expected["clip_is"] < 1
