import html
import re
from pathlib import Path

import pytest
from PIL import Image

from cinetechbench_hf import errors, prepare_media
from cinetechbench_hf.benchmark import fetching
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.run.running import run_model
from tests.media.numbered_video import number_in, numbers_in, write_numbered
from tests.media.site_server import Site
from tests.media.test_download import STILL, jpeg
from tests.tasks.small_benchmark import clip_row, read_lines, still_row, write_annotations, write_benchmark

CUT = list(range(24, 36))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "media"


@pytest.fixture
def site():
    with Site() as running:
        yield running


def statuses(report):
    return [file.status for file in report.files]


def test_the_list_gives_each_status_and_link_and_fetches_nothing(cli, tmp_path, out, site):
    stills = [still_row(number, URL=f"{site.url}/{number}") for number in range(3)]
    data = write_annotations(tmp_path / "data", stills)
    (out / "images").mkdir(parents=True)
    (out / "images" / stills[0]["Image_name"].upper()).write_bytes(STILL)
    (out / "images" / stills[2]["Image_name"]).write_bytes(STILL[:-200])
    outcome = cli("media", "--data", data, "--out", out)
    for line, status, row in zip(outcome.out.splitlines(), ("present", "missing", "damaged"), stills, strict=False):
        assert line.startswith(f"{status}  {row['Image_name']}  {row['URL']}")
    assert outcome.status == 1 and not site.paths
    (out / "images" / stills[2]["Image_name"]).unlink()
    outcome = cli("media", "--data", data, "--out", out, "--json")
    assert outcome.status == 0 and outcome.json["counts"] == {"present": 1, "missing": 2, "damaged": 0, "failed": 0}


@pytest.mark.parametrize(
    "name", ["007_Film.mp4", "in/007_FILM.mkv", "007_Film.mp4.mkv", "Scene [aB_d-fGhijk].mp4", "7.mp4"]
)
def test_a_clip_is_cut_with_its_end_frames_and_prompt(tmp_path, out, site, name):
    data = write_annotations(tmp_path / "data", clips=[clip_row(7, link=f"{site.url}/watch?v=aB_d-fGhijk&t=1")])
    write_numbered(data / "raw" / name, 48)
    write_numbered(data / "raw" / "070_Other.mp4", 5)
    assert statuses(prepare_media(out, data=data, raw=data / "raw")) == ["present"]
    (row,) = read_lines(out / "prompts.jsonl")
    assert row["id"] == "007_Film.mp4" and "tilts up" in row["prompt"]
    assert numbers_in(out / row["clip"]) == CUT
    assert [number_in(Image.open(out / row[end])) for end in ("first_frame", "last_frame")] == [24, 35]


def test_two_possible_sources_are_not_guessed_between(tmp_path, out):
    data = write_annotations(tmp_path / "data", clips=[clip_row(0)])
    for folder in "ab":
        write_numbered(tmp_path / "raw" / folder / "000_Film.mp4", 48)
    (file,) = prepare_media(out, data=data, raw=tmp_path / "raw").files
    assert (file.status, file.failed) == ("missing", True) and "Keep one" in file.note


def test_a_second_run_redoes_only_what_is_damaged(tmp_path, out):
    data = write_annotations(tmp_path / "data", clips=[clip_row(0), clip_row(1)])
    for name in ("0.mp4", "1.mp4"):
        write_numbered(tmp_path / "raw" / name, 48)
    prepare_media(out, data=data, raw=tmp_path / "raw")
    whole, hurt = sorted((out / "clips").iterdir())
    untouched = {path: path.stat().st_ino for path in (whole, out / "frames" / "000_Film_last_frame.png")}
    hurt.write_bytes(hurt.read_bytes()[:-30])
    assert statuses(prepare_media(out, data=data)) == ["present", "damaged"]
    assert len(read_lines(out / "prompts.jsonl")) == 1
    assert statuses(prepare_media(out, data=data, raw=tmp_path / "raw")) == ["present", "present"]
    assert numbers_in(hurt) == CUT and untouched == {path: path.stat().st_ino for path in untouched}


def test_a_clip_that_is_moved_back_gets_its_own_end_frames_again(tmp_path, out):
    data = write_annotations(tmp_path / "data", clips=[clip_row(0)])
    clip, aside = out / "clips" / "000_Film.mp4", tmp_path / "aside.mp4"

    def last_frame():
        prepare_media(out, data=data)
        return number_in(Image.open(out / "frames" / "000_Film_last_frame.png"))

    write_numbered(clip, 12)
    assert last_frame() == 11
    clip.rename(aside)
    write_numbered(clip, 6)
    assert last_frame() == 5
    aside.replace(clip)
    assert last_frame() == 11


def test_a_whole_video_given_as_a_clip_is_pointed_out(cli, tmp_path, out):
    data = write_annotations(tmp_path / "data", clips=[clip_row(0)])
    write_numbered(tmp_path / "videos" / "000_Film.mp4", 240)
    assert "give its folder as --raw" in cli("media", "--data", data, "--clips", tmp_path / "videos", "--out", out).err


def test_the_folder_serves_run_and_build(cli, tmp_path, out):
    full = write_benchmark(tmp_path / "full", stills=2, clips=1)
    bare = write_annotations(tmp_path / "bare", [still_row(0), still_row(1)], [clip_row(0)])
    assert statuses(prepare_media(out, data=full)) == ["present"] * 3
    folders = {"images": out / "images", "clips": out / "clips"}
    assert run_model("qa", lambda prompt, images: "A", tmp_path / "a.jsonl", data=bare, **folders).counts["scored"] == 3
    built = tmp_path / "built"
    assert (
        cli("build", "--data", bare, "--images", out / "images", "--clips", out / "clips", "--out", built).status == 0
    )
    source = open_source(built)
    assert numbers_in(source.media(source.items("video_qa")[0])) == list(range(13))


def test_downloads_fill_the_folder_once(cli, tmp_path, out, site):
    site.pages["/viewer"] = '<meta property="og:image" content="/a.jpg">'
    site.pages["/a.jpg"] = STILL
    site.pages["/film.mp4"] = write_numbered(tmp_path / "film.mp4", 72).read_bytes()
    stills = [still_row(0, URL=f"{site.url}/viewer"), still_row(1, URL=f"{site.url}/gone"), still_row(2)]
    clips = [clip_row(0, link=f"{site.url}/film.mp4"), clip_row(1, link=f"{site.url}/film.mp4", end_frame="00:02:00")]
    command = ["media", "--data", write_annotations(tmp_path / "data", stills, clips), "--out", out, "--json"]
    outcome = cli(*command, "--download", "--delay", 0)
    assert outcome.status == 1 and "terms of use" in outcome.err
    assert outcome.json["counts"] == {"present": 3, "missing": 2, "damaged": 0, "failed": 1}
    assert "HTTP 404" in outcome.json["files"][1]["note"]
    assert [numbers_in(clip) for clip in sorted((out / "clips").iterdir())] == [CUT, list(range(24, 48))]
    assert site.paths == ["/viewer", "/a.jpg", "/gone", "/film.mp4"]
    cli(*command, "--download", "--delay", 0)
    assert site.paths[4:] == ["/gone"]


def test_a_page_without_yt_dlp_names_the_extra(cli, tmp_path, out, site, monkeypatch):
    site.pages["/watch"] = "<html></html>"
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    data = write_annotations(tmp_path / "data", clips=[clip_row(0, link=f"{site.url}/watch")])
    outcome = cli("media", "--data", data, "--out", out, "--download", "--delay", 0)
    assert outcome.status == 2 and "[download]" in outcome.err


def test_no_id_writes_outside_the_folder(tmp_path, site):
    out = tmp_path / "deep" / "down" / "media"
    site.pages["/a.jpg"] = STILL
    site.pages["/film.mp4"] = write_numbered(tmp_path / "film.mp4", 48).read_bytes()
    fit, unfit = ["../../a.jpg", "..\\..\\b.jpg", str(tmp_path / "c.jpg")], ["..", "d\0.jpg", "e" * 300]
    stills = [still_row(0, Image_name=name, URL=f"{site.url}/a.jpg") for name in fit + unfit]
    clips = [clip_row(0, video_name="../../f.mp4", link=f"{site.url}/film.mp4")]
    data = write_annotations(tmp_path / "data", stills, clips)
    before = {path for path in tmp_path.rglob("*") if path.is_file()}
    report = prepare_media(out, data=data, download=True, delay=0)
    assert statuses(report) == ["present"] * 3 + ["missing"] * 3 + ["present"]
    assert all("cannot be a file name" in file.note for file in report.files[3:6])
    assert {path for path in tmp_path.rglob("*") if path.is_file() and not path.is_relative_to(out)} == before


def links_in(checklist):
    rows = re.findall('<code>([^<]*)</code><td><a href="([^"]*)"', checklist.read_text("utf-8"))
    return [tuple(map(html.unescape, row)) for row in rows]


def test_a_bot_check_is_named_once_and_that_site_is_not_asked_again(cli, tmp_path, out, site):
    site.pages["/0"] = lambda visit: visit.send(b"", 202, {"x-amzn-waf-action": "challenge"})
    with Site() as other:
        other.pages["/a.jpg"] = STILL
        other.pages["/short"] = lambda visit: visit.send(b"", 302, {"Location": f"{site.url}/2"})
        links = [f"{site.url}/0", f"{site.url}/1", f"{other.url}/short", f"{other.url}/a.jpg"]
        stills = [still_row(number, URL=link) for number, link in enumerate(links)]
        data = write_annotations(tmp_path / "data", stills)
        outcome = cli("media", "--data", data, "--out", out, "--download", "--delay", 0)
    assert site.paths == ["/0"]
    assert (outcome.status, outcome.err.count("bot check"), outcome.out.count("bot check")) == (1, 1, 3)
    assert str(out / "missing_stills.html") in outcome.out
    assert links_in(out / "missing_stills.html") == [(row["Image_name"], row["URL"]) for row in stills[:3]]


def test_the_checklist_keeps_names_and_links_as_text(tmp_path, out):
    stills = [
        still_row(0, Image_name="<img src=x> & co.jpg", URL='http://127.0.0.1/?a=1&b="><script>'),
        still_row(1, URL="javascript:alert(1)"),
    ]
    report = prepare_media(out, data=write_annotations(tmp_path / "data", stills))
    page = Path(report.checklist).read_text("utf-8")
    assert links_in(Path(report.checklist)) == [(stills[0]["Image_name"], stills[0]["URL"])]
    assert ("<script" in page, "<img" in page, page.count("href="), page.count("checkbox")) == (False, False, 1, 2)


@pytest.mark.parametrize("place", ["media/images", "media", "Downloads"])
@pytest.mark.parametrize(
    "name", ["Alien: 3.jpg", "Alien: 3.jpg.webp", "Alien_ 3.jpg", "alien- 3 (1).jpeg", "Alien 3.jpg.jfif", "Alien: 3"]
)
def test_a_still_saved_by_hand_is_taken_in(tmp_path, out, place, name):
    data = write_annotations(tmp_path / "data", [still_row(0, Image_name="Alien: 3.jpg")])
    assert Path(prepare_media(out, data=data).checklist).is_file()
    (tmp_path / place).mkdir(exist_ok=True)
    (tmp_path / place / name).write_bytes(STILL)
    report = prepare_media(out, data=data, images=tmp_path / place if place == "Downloads" else None)
    assert (statuses(report), report.checklist, (out / "missing_stills.html").exists()) == (["present"], None, False)
    source = open_source(data, images=out / "images")
    assert source.media(source.items("image_qa")[0]).read_bytes() == STILL


def test_a_doubtful_file_saved_by_hand_is_named_and_not_used(tmp_path, out, caplog):
    names = ["a-1.jpg", "a_1.jpg", "b.jpg", "c.jpg", "d.jpg", "d (1).jpg"]
    data = write_annotations(tmp_path / "data", [still_row(n, Image_name=name) for n, name in enumerate(names)])
    (out / "images").mkdir(parents=True)
    saved = {"a 1.jpg": STILL, "b (1).jpg": STILL, "b (2).jpg": jpeg(80), "c.jpg": b"<html>", "d (1).jpg": STILL}
    for name, content in saved.items():
        (out / "images" / name).write_bytes(content)
    report = prepare_media(out, data=data)
    assert statuses(report) == ["missing", "missing", "missing", "damaged", "missing", "present"]
    assert "are not used: a 1.jpg." in caplog.text and "Keep one" in report.files[2].note
    assert Path(report.checklist).read_text("utf-8").count("checkbox") == 5


def test_a_folder_in_the_hubs_cache_is_refused_before_anything_is_fetched(tmp_path, monkeypatch):
    repo = tmp_path / "datasets--me--mine"
    (repo / "blobs").mkdir(parents=True)
    (revision := repo / "snapshots" / "abc").mkdir(parents=True)
    monkeypatch.setattr(fetching, "hub_file", lambda *_: pytest.fail("The benchmark was fetched."))
    for out in (revision, revision / "media"):
        with pytest.raises(errors.InputError, match="Hub's cache"):
            prepare_media(out, data="shotbench")
    assert not list(revision.iterdir())
