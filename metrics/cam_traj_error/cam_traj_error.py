"""CineTechBench's camera trajectory errors, as an `evaluate` module."""

from collections.abc import Callable
from typing import Any

from cinetechbench_hf import metric_base
from cinetechbench_hf.results import Result
from cinetechbench_hf.scoring import trajectories
from cinetechbench_hf.tasks.generation import references as generation_rows


class CamTrajError(metric_base.CheckedMetric):
    """RotErr, TransErr and CamMC between the camera paths of generated clips and their originals. Lower is better."""

    def check_prediction(self, value: Any, where: str) -> Any:
        return generation_rows.check_clip(value, where)

    def check_reference(self, value: Any, where: str) -> Any:
        return generation_rows.check_clip(value, where)

    def score(
        self,
        predictions: list[Any],
        references: list[Any],
        protocol: str = "standard",
        estimator: str | Callable[[Any], object] | None = None,
        pose_format: str | None = None,
        least_scale: float = trajectories.LEAST_SCALE,
        allow_missing: bool = False,
        workers: int | None = None,
        reference_pose_format: str | None = None,
    ) -> Result:
        """
        Args:
            predictions: for each clip, N×4×4 or N×3×4 camera-to-world poses, a pose file's path, a video, or frames.
            references: the originals, in any of the same forms.
            protocol: "standard", or "paper" for what upstream's script would print.
            estimator: for videos, "builtin" (default) or "monst3r", which reads MONST3R_DIR and MONST3R_PYTHON;
                or your own function from N×H×W×3 frames to N camera-to-world poses.
            pose_format: "tum", "monst3r", "c2w" or "w2c", for arrays, and for pose files that do not say.
            least_scale: a path that travels less is not scaled up.
            allow_missing: leave out the clips that cannot be read, where they would be an error.
            workers: the cores to use on videos (default: all).
            reference_pose_format: as pose_format, for the references alone (default: the same as pose_format).
        Returns:
            rot_err (radians), trans_err, cam_mc, trans_err_abs, cam_mc_abs, zoom_err where both paths have focal
            lengths, intervals, counts, groups, baselines, warnings and signature.
        """
        return generation_rows.score_rows(
            predictions,
            references,
            protocol=protocol,
            estimator=estimator,
            pose_format=pose_format,
            reference_pose_format=reference_pose_format,
            least_scale=least_scale,
            allow_missing=allow_missing,
            workers=workers,
        )
