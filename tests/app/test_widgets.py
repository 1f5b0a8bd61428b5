import pytest

from cinetechbench_hf import score_generation
from cinetechbench_hf.locations import SAMPLE, bundled
from tests.app.running import serving, slow_video, upload, visiting, wait_until, was_seen, watch_for
from tests.models.clip_weights import save_resnet_clip

gradio_client = pytest.importorskip("gradio_client")
expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]
PAIR = [SAMPLE / "generated" / "frozen" / "clip_05.mp4", SAMPLE / "clips" / "clip_05.mp4"]


def widget(folder, name, **variables):
    return serving(folder, bundled("metrics") / name / "app.py", **variables)


def compute(running, *values):
    return running.client().predict(*values, api_name="/compute")["metrics"]


def clicking_shows(browser, running, button, words):
    with visiting(browser, running.url) as page:
        page.get_by_role("button", name=button).click()
        expect(page.locator("#result")).to_contain_text(words)


def test_cine_accuracy(tmp_path, browser):
    with widget(tmp_path, "cine_accuracy") as running:
        clicking_shows(browser, running, "Compute", "100.0")
        with visiting(browser, running.url) as page:
            page.get_by_label("Options").fill("A. Long Shot\nB. Medium Shot\nC. Close-Up")
            page.get_by_label("Reply").fill("close-up")
            page.get_by_role("button", name="Compute").click()
            expect(page.locator("#result .verdict")).to_have_text("correct")
            page.get_by_label("Reply").fill("long shot")
            expect(page.locator("#result .verdict")).to_have_count(0)
        assert compute(running, "close-up", "A. Long Shot B. Close-Up", "B") == {"accuracy": 100}
        assert compute(running, "A") == {"accuracy": 0}
        with pytest.raises(gradio_client.exceptions.AppError, match="none of the letters"):
            compute(running, "A", "Red\nBlue", "Z")


def test_cap_f1(tmp_path, browser):
    with widget(tmp_path, "cap_f1") as running:
        clicking_shows(browser, running, "Compute", "Low Angle Shot")
        found = compute(running, "A close-up.", "Scale: Close-Up\nColors: Red")
        assert found == {"hit_rate": 0.5, "precision": 0.5, "recall": 0.5, "f1": 0.5, "balanced_recall": 0.5}


def test_cam_traj_error(tmp_path, browser):
    poses = [SAMPLE / "poses" / name for name in ("clip_05.tum", "clip_07.tum")]
    with widget(tmp_path, "cam_traj_error") as running:
        with visiting(browser, running.url) as page:
            watch_for(page, "#result .tile")  # a late result must not land on new inputs
            for role in ("generated", "original"):
                upload(page, role, slow_video(tmp_path / f"{role}.mp4"))
            wait_until(running.workers)
            (tmp_path / "broken.mp4").write_bytes(b"not a video" * 50)
            upload(page, "generated", tmp_path / "broken.mp4")
            expect(page.locator("#result .problem")).to_contain_text("broken.mp4 is not a video")
            wait_until(lambda: not running.workers())
            assert not was_seen(page)
            page.get_by_role("button", name="Try an example").click()
            expect(page.locator("#result")).to_contain_text("moves the opposite way")
            page.get_by_role("radio", name="cami2v").check()
            expect(page.locator("#result .signature")).to_contain_text("cami2v")
        assert compute(running, *map(gradio_client.handle_file, poses)) == score_generation(*poses, clip=False).metrics


def test_clip_is(tmp_path, browser):
    pytest.importorskip("open_clip")
    model = save_resnet_clip(tmp_path / "model")
    expected = score_generation(*PAIR, clip_model=model).metrics["clip_is"]
    with widget(tmp_path, "clip_is", CINETECHBENCH_CLIP_MODEL=model) as running:
        clicking_shows(browser, running, "Try an example", "CLIP-IS")
        assert compute(running, *map(gradio_client.handle_file, PAIR)) == {"clip_is": expected}


def test_clip_is_starts_without_weights_and_says_why(tmp_path):
    with widget(tmp_path, "clip_is", CINETECHBENCH_CLIP_MODEL=f"local-dir:{tmp_path / 'absent'}") as running:
        assert "Nothing can be scored" in str(running.client().config)
        with pytest.raises(gradio_client.exceptions.AppError, match="cannot be read"):
            compute(running, *map(gradio_client.handle_file, PAIR))
