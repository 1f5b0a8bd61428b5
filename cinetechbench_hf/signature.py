"""All that a score depends on. It is stored and quoted as `key:value|key:value`."""

from collections.abc import Mapping
from dataclasses import dataclass

from .version import __version__

# The first release took these options of a local model, and ignored them. Later replies say that they were heeded.
CROPPING, CROPPING_HEEDED = {"crop_to_patches", "do_pan_and_scan"}, "cropping_heeded"


@dataclass(frozen=True)
class Signature:
    fields: Mapping[str, str]

    @classmethod
    def of(cls, task: str, protocol: str, data: str, **settings: object) -> "Signature":
        """`data` is KIND@HASH. Settings that are None are left out."""
        given = {"task": task, "protocol": protocol, "data": data, **settings, "version": __version__}
        return cls({key: str(value).replace("|", "/") for key, value in given.items() if value is not None})

    @classmethod
    def parse(cls, text: str) -> "Signature":
        return cls({key: value for key, _, value in (part.partition(":") for part in text.split("|"))})

    def __str__(self) -> str:
        return "|".join(f"{key}:{value}" for key, value in self.fields.items())

    @property
    def protocol(self) -> str:
        return self.fields["protocol"]

    @property
    def data_kind(self) -> str:
        return self.fields.get("data", "").partition("@")[0]

    @property
    def configs(self) -> list[str]:
        return self.fields["configs"].split("+") if "configs" in self.fields else []

    @property
    def conditions(self) -> dict[str, str]:
        """What comparable results share. Rules carry their own versions, and the data counts by its hash alone."""
        # `pose_format` only says how one model's files were laid out.
        shared = {key: value for key, value in self.fields.items() if key not in ("version", "pose_format")}
        return shared | {"data": self.fields.get("data", "").rpartition("@")[2]}
