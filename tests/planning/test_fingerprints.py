from rocarc.planning.fingerprints import of_files
from tests.cifar_files import unpack


def test_a_folders_stamp_sees_images_and_not_clutter(tmp_path):
    before = of_files(str(unpack({"train/cat/1.png": b"a"}, tmp_path)))
    unpack({"train/.DS_Store": b"", "train/cat/Thumbs.db": b""}, tmp_path)
    assert of_files(str(tmp_path)) == before
    unpack({"train/cat/1.png": b"longer"}, tmp_path)
    assert of_files(str(tmp_path)) != before
