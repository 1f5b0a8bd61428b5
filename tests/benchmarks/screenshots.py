"""Picture every tab and report on the sample, wide and narrow, light and dark, for a person to look at.

Run it as: python -m tests.benchmarks.screenshots URL FOLDER, with `cinetechbench app --data sample` serving at URL.
FOLDER also gets app.png and report.png, for docs/images.
"""

import sys
from itertools import product
from pathlib import Path

from PIL import Image

from cinetechbench_hf import score_generation, write_report
from cinetechbench_hf.app import examples
from cinetechbench_hf.app.scorer import Scorer
from cinetechbench_hf.locations import SAMPLE
from tests.app.running import chromium, visiting

VIEWS = {  # the tab, its button, and what shows that it is done
    "start": ("Start", None, "#start-example"),
    "result": ("Start", "Show me a result", "#start-camera .route"),
    "answers": ("Answers", "Try an example", "#qa-items .item"),
    "descriptions": ("Descriptions", "Try an example", "#description-items .item"),
    "shots": ("Camera", "Example: shots", "#generation-result .timeline"),
    "camera": ("Camera", "Example: reversed", "#generation-result .diagnosis"),
    "compare": ("Compare", "Try an example", "#compare-result .scorecard"),
}


def picture(page, folder, name):
    for (size, width), theme in product({"wide": 1280, "phone": 390}.items(), ("light", "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        page.wait_for_timeout(400)
        page.screenshot(path=folder / f"{name}-{size}-{theme}.png", full_page=True)
    page.set_viewport_size({"width": 1280, "height": 800})


def for_the_docs(page, file, height):
    page.set_viewport_size({"width": 860, "height": height})
    page.emulate_media(color_scheme="light")
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_timeout(700)
    page.screenshot(path=file)
    Image.open(file).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(file, optimize=True)


def reports(folder):
    texts = [result for scorecard in examples.rivals(Scorer("sample")) for result in scorecard]
    clips = [
        score_generation(SAMPLE / "generated" / name, data="sample", clip=False, allow_missing=True)
        for name in ("reversed", "frozen")
    ]
    yield write_report(texts, folder / "report-texts.html")
    yield write_report(clips[0], folder / "report-clips.html")
    yield write_report([*texts, *clips], folder / "report-paper.html", style="paper")


def main(url, folder):
    folder.mkdir(exist_ok=True)
    with chromium() as browser:
        with visiting(browser, url) as page:
            page.get_by_role("tab", name="Start").wait_for()
            if page.get_by_role("tab", name="Leaderboard").count():
                page.locator("#board .ranking").first.wait_for()
                picture(page, folder, "board")
            for name, (tab, button, done) in VIEWS.items():
                page.get_by_role("tab", name=tab).click()
                if button:
                    page.get_by_role("button", name=button).click()
                page.locator(done).first.wait_for()
                picture(page, folder, name)
                if name == "shots":
                    for_the_docs(page, folder / "app.png", 1682)
        for report in reports(folder):
            with visiting(browser, report.as_uri()) as page:
                picture(page, folder, report.stem)
                if report.stem == "report-texts":
                    for_the_docs(page, folder / "report.png", 695)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
