import json
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from cinetechbench_hf import InputError, find_shots, score_generation
from cinetechbench_hf.cli.main import main
from cinetechbench_hf.footage.spans import split
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import write_video
from tests.camera.test_cuts import drifting
from tests.models.clip_weights import save_resnet_clip
from tests.workers.loopback_cluster import client_server, loopback_cluster

pytest.importorskip("ray")


def busy_workers(cluster):
    found = []
    for process in cluster.process.children(recursive=True):
        with suppress(psutil.Error, AttributeError):  # a process may end, or lose its parent, at any moment
            if " ".join(process.cmdline()).startswith("ray::_on_node") and process.parent().name() == "raylet":
                found.append(process)
    return found


def addresses(cluster):
    found = set()
    for process in cluster.process.children(recursive=True):
        with suppress(psutil.Error):
            found |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
    return found


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs clusters only on Linux")
def test_two_nodes_give_the_local_result_though_a_worker_is_killed(tmp_path, empty_cache):
    made = tmp_path / "made"
    made.mkdir()
    for video in sorted((SAMPLE / "generated" / "reversed").iterdir())[:2]:
        (made / video.name).write_bytes(video.read_bytes())
    (made / "clip_01.mp4").write_bytes(b"no video")
    try:
        model = save_resnet_clip(tmp_path / "resnet")
    except (ImportError, OSError) as error:
        pytest.skip(f"needs open_clip, and timm/resnet18.a1_in1k from the Hub: {error}")
    local = score_generation(made, data="sample", allow_missing=True, clip_model=model, workers=2)

    with loopback_cluster() as cluster, (tmp_path / "out").open("w") as out, (tmp_path / "err").open("w+") as err:
        command = [sys.executable, "-m", "cinetechbench_hf", "score", "generation", made, "--data", "sample"]
        command += ["--allow-missing", "--clip-model", model, "--ray", cluster.address, "--json"]
        env = cluster.env | {"CINETECHBENCH_CACHE": str(tmp_path / "driver")}
        with subprocess.Popen(command, env=env, stdout=out, stderr=err) as driver:
            try:
                nodes, killed, deadline = set(), None, time.monotonic() + 600
                while driver.poll() is None and time.monotonic() < deadline:
                    for worker in busy_workers(cluster):
                        with suppress(psutil.Error):
                            nodes.add(worker.ppid())
                            if killed is None and any((tmp_path / "driver").glob("paths/*")):
                                worker.kill()
                                killed, seen = worker, addresses(cluster)
                    time.sleep(0.1)
            finally:
                driver.kill()
        err.seek(0)
        messages = err.read()

    assert driver.returncode == 1, messages  # for the file that is no video
    assert not any(line.startswith("error:") for line in messages.splitlines()), messages
    assert killed and "will be retried" in messages
    assert len(nodes) == 2
    assert seen <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert json.loads((tmp_path / "out").read_text()) == json.loads(local.to_json())
    assert (local.counts["scored"], local.counts["failed"], "clip_is" in local.metrics) == (2, 1, True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs clusters only on Linux")
def test_a_cluster_is_joined_from_outside(tmp_path, empty_cache):
    pytest.importorskip("grpc")
    made, original = SAMPLE / "generated" / "reversed" / "clip_07.mp4", SAMPLE / "clips" / "clip_07.mp4"
    with loopback_cluster() as cluster, client_server(cluster) as address:
        command = [sys.executable, "-m", "cinetechbench_hf", "score", "generation", made, "--references", original]
        env = cluster.env | {"CINETECHBENCH_CACHE": str(tmp_path / "driver")}
        done = subprocess.run([*command, "--no-clip", "--ray", address, "--json"], env=env, capture_output=True)
        logging = [*command[:3], "shots", original, "--out", tmp_path / "shots.jsonl", "--ray", address]
        subprocess.run(logging, env=env, check=True)
    assert [json.loads((tmp_path / "shots.jsonl").read_text("utf-8"))] == find_shots(original)
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == json.loads(score_generation(made, original, clip=False).to_json())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Ray runs clusters only on Linux")
def test_nodes_read_a_long_file_in_parts_and_give_the_local_shots_and_clips(tmp_path, empty_cache):
    video = tmp_path / "long.mp4"
    write_video(video, [frame for seed in range(8) for frame in drifting(seed)], 24)
    with video.open("ab") as file:  # a box that no decoder needs, and that must therefore not be read
        file.write((2**28).to_bytes(4) + b"free")
        file.truncate(file.tell() - 8 + 2**28)
    script = """
import sys
from cinetechbench_hf.cli.main import main
from cinetechbench_hf.workers import lending
read, blocks = lending._block_of, []
lending._block_of = lambda file, block: blocks.append(block) or read(file, block)
status = main(sys.argv[1:])
print(len(blocks))
sys.exit(status)
"""
    assert len(split(video)) == 2
    with loopback_cluster() as cluster:
        command = [
            sys.executable,
            "-c",
            script,
            "shots",
            video,
            "--out",
            tmp_path / "a.jsonl",
            "--ray",
            cluster.address,
        ]
        env = cluster.env | {"CINETECHBENCH_CACHE": str(tmp_path / "driver")}
        done = subprocess.run([*command, "--cut", tmp_path / "ray"], env=env, capture_output=True, timeout=400)
    assert done.returncode == 0, done.stderr.decode()
    assert 4 <= int(done.stdout) <= 16  # of 256 blocks, for two parts that are each searched and cut
    assert main(["shots", str(video), "--out", str(tmp_path / "b.jsonl"), "--cut", str(tmp_path / "local")]) == 0
    assert (tmp_path / "a.jsonl").read_text("utf-8") == (tmp_path / "b.jsonl").read_text("utf-8")
    on_ray, local = (
        {clip.name: clip.read_bytes() for clip in tmp_path.glob(f"{at}/clips/*")} for at in ("ray", "local")
    )
    assert on_ray == local and len(local) == 8


def test_an_address_without_a_cluster_is_refused_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{closed.getsockname()[1]}"
        cases = {nobody: "No Ray", f"ray://{nobody}": "No Ray", "local": "HOST:PORT", f"http://{nobody}": "ray://HOST"}
        for address, message in cases.items():
            with pytest.raises(InputError, match=message):
                score_generation(SAMPLE / "poses", SAMPLE / "poses", ray=address)
