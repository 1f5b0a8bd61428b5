"""CamI2V's errors of real generated videos against their commanded poses: python -m tests.benchmarks.commanded"""

from cinetechbench_hf import score_generation
from tests.conftest import REAL_DATA


def main():
    videos = {video.stem: video for video in sorted(REAL_DATA.glob("**/commanded/videos/*.mp4"))}
    poses = {name: video.parents[1] / "poses" / f"{name}.txt" for name, video in videos.items()}
    for estimator in ("builtin", "colmap"):
        result = score_generation(videos, poses, protocol="cami2v", estimator=estimator, clip=False)
        for name, scores in {
            "mean": result.metrics,
            **result.baselines,
            **{row["id"]: row for row in result.items},
        }.items():
            print(f"{estimator:8}{name:18}", *(f"{key} {scores[key]:6.2f}" for key in result.metrics))
        print([row["movement"]["verdict"] for row in result.items])


if __name__ == "__main__":
    main()
