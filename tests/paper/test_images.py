import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rocarc.errors import InputError
from rocarc.paper.data import cifar
from rocarc.paper.data.labelled import ImageSet
from rocarc.paper.data.local import read_local
from rocarc.paper.data.obtain import write_images
from rocarc.paper.data.trees import stamp_of
from rocarc.vision import pictures
from tests import cifar_files as files

FORMS = [files.binary_files, files.python_files, files.picture_files]


@pytest.fixture(scope="module")
def expected():
    examples = [
        (cifar.CLASSES[label], image)
        for label, image in zip(files.LABELS, files.IMAGES, strict=True)
    ]
    return ImageSet.in_canonical_order(examples[:100], examples[100:]).sha256()


def images_step(folder, **settings):
    outputs = folder / "out.npz", folder / "out.json"
    write_images(*outputs, image_size=64, stamp="", n_pos=2, n_neg=2, **settings)
    return json.loads(outputs[1].read_text())


def download_step(folder, sources, monkeypatch):
    monkeypatch.setenv("SOURCES", json.dumps(sources))
    download = {"sources_variable": "SOURCES", "cache": str(folder), "timeout": 5}
    return images_step(folder, data="cifar10", download=download | {"same_network": "weights=w"})


@pytest.mark.parametrize("mode", [None, "w", "w:gz", "w:xz"])
@pytest.mark.parametrize("form", FORMS)
def test_every_local_form_gives_the_same_images(form, mode, tmp_path, expected):
    path = tmp_path / "my data"
    path.write_bytes(files.archive(form(), mode)) if mode else files.unpack(form(), path)
    assert images_step(tmp_path, data=str(path))["sha256"] == expected
    assert ImageSet.load(tmp_path / "out.npz").sha256() == expected


def test_the_hash_sees_one_pixel(tmp_path, expected):
    images = read_local(files.unpack(files.binary_files(), tmp_path), 64).images
    images.test.images[0, 0, 0, 0] ^= 1
    assert images.sha256() != expected


def test_a_top_folder_and_clutter_change_nothing(tmp_path, expected):
    clutter = [
        "train/cat/.DS_Store",
        "train/cat/._1.png",
        "train/cat/Thumbs.db",
        "train/cat/notes.txt",
        "__MACOSX/train/cat/1.png",
    ]
    content = {
        f"./set/{name}": data
        for name, data in (files.picture_files() | dict.fromkeys(clutter, b"x")).items()
    }
    (tmp_path / "set.tgz").write_bytes(files.archive(content))
    assert read_local(tmp_path / "set.tgz", 64)[0].sha256() == expected


def test_sizes_that_differ_become_the_image_size(tmp_path):
    content = files.picture_files() | {
        "test/cat/big.JPG": files.encode(np.zeros((90, 70), "u1"), "JPEG")
    }
    assert read_local(files.unpack(content, tmp_path), 40)[0].test.images.shape == (21, 40, 40, 3)


def test_only_the_known_pixels_are_called_cifar(tmp_path, monkeypatch, expected):
    def title(name, content):
        return read_local(files.unpack(content, tmp_path / name), 64)[1]

    pictures = files.picture_files()
    lossy = {
        n.replace(".png", ".jpg"): files.encode(image, "JPEG")
        for n, image in zip(pictures, files.IMAGES, strict=True)
    }
    altered = pictures | {next(iter(pictures)): files.encode(files.IMAGES[0] ^ 1)}
    assert title("mine", pictures) == "mine"
    assert title("CIFAR-10", pictures) == "CIFAR-10 (other images)"
    monkeypatch.setattr(cifar, "SIZES", (100, 20))
    monkeypatch.setattr(cifar, "SHA256", expected)
    assert title("pictures", pictures) == title("batches", files.binary_files()) == "CIFAR-10"
    assert title("lossy", lossy) == "CIFAR-10 (JPEG copy)"
    assert title("altered", altered) == "CIFAR-10 (altered copy)"


class Intruder:
    def __reduce__(self):
        return os.getcwd, ()


@pytest.mark.parametrize(
    ("form", "change", "message"),
    [
        (files.picture_files, {"train/cat/bad.png": b"<html>"}, "train/cat/bad.png.*not an image"),
        (
            files.picture_files,
            {"train/cat/cut.png": files.encode(files.IMAGES[0])[:500]},
            "cut.png.*truncated",
        ),
        (
            files.picture_files,
            {"train/yak/1.png": files.encode(files.IMAGES[0] ^ 1)},
            "'yak' has no images in the test",
        ),
        (
            files.binary_files,
            {"cifar-10-batches-bin/test_batch.bin": b"12"},
            "test_batch.bin is not a whole",
        ),
        (files.binary_files, files.python_files(), "twice"),
        (
            files.python_files,
            {"cifar-10-batches-py/test_batch": pickle.dumps(Intruder())},
            "asks to run .*getcwd",
        ),
        (dict, dict(list(files.binary_files().items())[1:]), "lacks CIFAR-10's data_batch_1"),
        (dict, {"readme.txt": b""}, "holds neither"),
    ],
)
def test_bad_data_names_its_cause_and_leaves_no_output(form, change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        images_step(tmp_path, data=str(files.unpack(form() | change, tmp_path / "data")))
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz"])
def test_a_cut_archive_is_refused(mode, tmp_path):
    (tmp_path / "cut.tar").write_bytes(files.archive(files.picture_files(), mode)[:200_000])
    with pytest.raises(InputError, match="not a whole tar archive"):
        read_local(tmp_path / "cut.tar", 64)


def test_pictures_are_read_as_they_look(tmp_path, monkeypatch):
    def decoded(pixels, **options):
        (tmp_path / "a.png").write_bytes(files.encode(pixels, **options))
        return pictures.decode(tmp_path / "a.png", "a.png", 64)

    turned = Image.Exif()
    turned[274] = 3
    np.testing.assert_array_equal(
        decoded(files.IMAGES[0], exif=turned), files.IMAGES[0][::-1, ::-1]
    )
    assert (decoded(np.full((4, 4), 0x8000, np.uint16)) == 128).all()
    assert (decoded(np.zeros((4, 4, 4), np.uint8)) == 255).all()
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="over the limit of 1,000 pixels"):
        decoded(files.IMAGES[0])


@pytest.mark.parametrize("kind", ["parquet", "archive"])
def test_each_source_gives_the_same_images_and_is_downloaded_once(
    kind, serve, tmp_path, expected, monkeypatch
):
    server = serve()
    if kind == "parquet":
        source = {
            split: server.offer(f"/{split}.parquet", files.parquet(split)) for split in files.SPLITS
        }
    else:
        source = {"archive": server.offer("/binary.tar.gz", files.archive(files.binary_files()))}
    missing = {"archive": {"url": server.url + "/missing", "sha256": "0" * 64}}
    for _ in range(2):
        assert download_step(tmp_path, [missing, source], monkeypatch)["sha256"] == expected
    assert len(server.requests) == 1 + len(source)


def test_a_failed_download_gives_the_line_that_runs_the_same_experiment(
    serve, tmp_path, monkeypatch
):
    missing = {"archive": {"url": serve().url + "/missing", "sha256": "0" * 64}}
    with pytest.raises(InputError, match=r"--config data=PATH\S+ weights=w$"):
        download_step(tmp_path, [missing], monkeypatch)


def classes_only(prefix=""):
    names = files.picture_files().items()
    return {prefix + n.replace("train/", ""): data for n, data in names if n.startswith("train/")}


def test_each_image_counts_once_wherever_its_copies_lie(tmp_path, expected):
    content = files.picture_files()
    first = next(name for name in content if name.startswith("train/cat/"))
    content[first.replace("cat/", "cat/batch2/")] = picture = content.pop(first)
    content |= {f"old/{name}": data for name, data in content.items()}
    content |= {"train/cat/batch2/deeper/again.png": picture, "test/cat/again.png": picture}
    folder = files.unpack(content, tmp_path)
    (folder / "train/cat/loop").symlink_to(folder)
    (folder / "train/unicorn").mkdir()
    found = read_local(folder, 64)
    assert found.images.sha256() == expected
    assert found.notes == [
        f"Left out: {len(files.IMAGES)} images in no class's folder.",
        "Left out: 1 repeated images.",
        "Left out: 1 test images that are also training images.",
        'Left out, with no image of their own: the classes "unicorn".',
    ]


def test_a_test_split_that_copies_the_training_split_is_refused(tmp_path):
    files.unpack(classes_only("train/") | classes_only("test/"), tmp_path)
    with pytest.raises(InputError, match=r"100 images of .* are in both splits"):
        read_local(tmp_path, 64)


def test_a_folder_of_classes_is_split_by_the_seed_and_our_results_are_no_class(tmp_path):
    files.unpack(classes_only() | classes_only("results/figures/"), tmp_path)
    stamp = stamp_of(tmp_path, tmp_path / "results")
    first, again, other = (read_local(tmp_path, 64, s, tmp_path / "results") for s in (0, 0, 1))
    assert np.bincount(first.images.test.labels).tolist() == [2] * 10
    assert first.images.sha256() == again.images.sha256() != other.images.sha256()
    assert first.notes == ["They came with no split, so seed 0 held out a fifth of each class."]
    files.unpack({"results/new.png": b"", "mine.py": b""}, tmp_path)
    assert stamp_of(tmp_path, tmp_path / "results") == stamp


def test_a_link_to_nothing_is_named(tmp_path):
    (files.unpack(files.picture_files(), tmp_path) / "train/cat/gone.png").symlink_to("absent")
    with pytest.raises(InputError, match=r"gone\.png cannot be read: it is a link to nothing"):
        read_local(tmp_path, 64)


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_an_archive_that_is_cut_or_has_a_flipped_bit_is_refused(mode, tmp_path):
    whole, path = files.archive(files.picture_files(), mode), tmp_path / "a.tar"
    for position in np.random.default_rng(0).integers(len(whole) // 2, len(whole) - 11_000, 15):
        flipped = whole[:position] + bytes([whole[position] ^ 4]) + whole[position + 1 :]
        path.write_bytes(flipped if mode == "w:gz" else whole[: position // 512 * 512])
        with pytest.raises(InputError, match="not a whole tar archive"):
            read_local(path, 64)


def test_a_folder_with_the_two_parquet_files_is_read_and_no_label_is_guessed(tmp_path, expected):
    parts = {f"x/{split}-00000-of-00001.parquet": files.parquet(split) for split in files.SPLITS}
    assert read_local(files.unpack(parts, tmp_path), 64).images.sha256() == expected
    path = tmp_path / "x/test-00000-of-00001.parquet"
    pd.read_parquet(path).assign(label=-1).to_parquet(path)
    with pytest.raises(InputError, match="the label -1"):
        read_local(tmp_path, 64)
