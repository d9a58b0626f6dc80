"""ImageNet weights from Hugging Face, pinned by revision and by hash."""

from pathlib import Path

from huggingface_hub import hf_hub_download

from rocarc.errors import InputError
from rocarc.files import sha256_of

# Repository, revision, SHA-256. timm's checkpoints load key for key into torchvision's ResNets.
PRETRAINED = {
    "resnet18": (
        "timm/resnet18.a1_in1k",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    ),
    "resnet50": (
        "timm/resnet50.a1_in1k",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
    ),
}


def fetch_weights(backbone: str) -> Path:
    """Download and verify a backbone's weights, and return their path in Hugging Face's cache."""
    repository, revision, sha256 = PRETRAINED[backbone]
    try:
        path = Path(hf_hub_download(repository, "model.safetensors", revision=revision))
    # The hub's client passes on the errors of whichever HTTP library it uses.
    except Exception as error:
        raise InputError(
            f"Cannot download {repository} from Hugging Face ({type(error).__name__}). "
            "Check the network, or give a local weights file."
        ) from error
    if sha256_of(path) != sha256:
        raise InputError(f"{path.resolve()} has the wrong checksum. Delete it and run again.")
    return path
