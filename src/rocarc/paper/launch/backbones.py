"""What the rules ask about a backbone: the main one, or the one in a study job's wildcards."""

from pathlib import Path

from rocarc.paper import fingerprints
from rocarc.paper.launch.settings import PUBLISHED, PUBLISHED_IMAGE_SIZE, Settings
from rocarc.paper.launch.steps import Wildcards


class Backbones:
    """The backbones of one run. The key ``weights`` applies to the main one alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.are_small = {settings.main_backbone, *settings.study_backbones} <= {
            "resnet18",
            "paper",
        }

    def name(self, wildcards: Wildcards) -> str:
        """Return a job's backbone."""
        return wildcards.get("backbone", self._settings.backbone)

    def weights(self, wildcards: Wildcards) -> list[str]:
        """Return the file in which a rule leaves the backbone's weights, or none for the user's."""
        name, given = self.name(wildcards), self._given_weights(wildcards)
        if given:
            return ["<work>/published.safetensors"] if given == PUBLISHED else []
        return [f"<work>/{'trained' if name == 'paper' else name}.safetensors"]

    def own_weights(self, wildcards: Wildcards) -> dict[str, str] | None:
        """Return the path and the hash of the user's weights, if the backbone has those."""
        given = self._given_weights(wildcards)
        if given is None or given == PUBLISHED:
            return None
        return {"path": given, "sha256": fingerprints.of_contents(Path(given))}

    def image_size(self, wildcards: Wildcards) -> int | None:
        """Return the side at which the backbone sees the images."""
        is_published = self._given_weights(wildcards) == PUBLISHED
        return PUBLISHED_IMAGE_SIZE if is_published else self._settings.image_size

    def pooled(self, wildcards: Wildcards) -> str:
        """Return the file of the backbone's pooled features."""
        is_main = wildcards.backbone == self._settings.main_backbone
        return "<work>/pooled.npz" if is_main else f"<work>/study/{wildcards.backbone}/pooled.npz"

    def downloads(self) -> list[str]:
        """Return the weights that come over the network."""
        names = {self._settings.backbone, *self._settings.study_backbones} - {"paper"}
        return [file for name in sorted(names) for file in self.weights({"backbone": name})]

    def for_local_copy(self) -> str:
        """Return the setting that gives a path to CIFAR-10 the same network as its download."""
        is_published = self._settings.weights == PUBLISHED
        return "weights=published" if is_published else f"backbone={self._settings.backbone}"

    def _given_weights(self, wildcards: Wildcards) -> str | None:
        return self._settings.weights if self.name(wildcards) == self._settings.backbone else None
