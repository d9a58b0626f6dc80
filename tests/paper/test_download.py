import ssl

import pytest
import trustme

from rocarc.errors import InputError
from rocarc.paper.data.download import fetch_first
from rocarc.vision import weights
from tests import cifar_files as files

CONTENT = files.IMAGES.tobytes()


def faulty(fault, serve):
    if fault == "certificate":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
        return serve(context).offer("/bad", CONTENT)
    server = serve()
    entry = server.offer("/bad", CONTENT, fault)
    if fault == "checksum":
        server.files["/bad"] = b"<html>Please sign in</html>"
    return entry


@pytest.mark.parametrize("fault", ["checksum", "certificate", "stall", "cut"])
def test_a_bad_source_is_named_never_cached_and_passed_over(fault, serve, tmp_path):
    bad = faulty(fault, serve)
    with pytest.raises(InputError, match=f"{bad['url']}: .*{fault}"):
        fetch_first([{"archive": bad}], tmp_path, timeout=0.3)
    assert not (tmp_path / bad["sha256"]).exists()
    assert not any(b"html" in path.read_bytes()[:10] for path in tmp_path.iterdir())
    good = serve().offer("/good", b"another file")
    assert (
        fetch_first([{"archive": bad}, {"archive": good}], tmp_path, 0.3)["archive"].read_bytes()
        == b"another file"
    )


def test_the_next_run_finishes_a_cut_download_from_where_it_stopped(serve, tmp_path):
    server = serve()
    sources = [{"archive": server.offer("/a", CONTENT, "cut")}]
    with pytest.raises(InputError):
        fetch_first(sources, tmp_path, 5)
    server.faults.clear()
    assert fetch_first(sources, tmp_path, 5)["archive"].read_bytes() == CONTENT
    assert server.requests[-1] == ("/a", len(CONTENT) // 2)


@pytest.mark.parametrize("status", [429, 503])
def test_a_source_that_is_busy_once_is_tried_again(status, serve, tmp_path):
    sources = [{"archive": serve().offer("/a", CONTENT, status)}]
    assert fetch_first(sources, tmp_path, 5)["archive"].read_bytes() == CONTENT


@pytest.mark.parametrize("path", ["/a", "/sound"])
def test_wrong_bytes_that_were_cut_off_spoil_no_later_download(path, serve, tmp_path):
    server = serve()
    bad = server.offer("/a", CONTENT, "cut")
    server.files["/a"] = CONTENT[::-1]
    with pytest.raises(InputError):
        fetch_first([{"archive": bad}], tmp_path, 5)
    sound = server.offer(path, CONTENT)
    assert fetch_first([{"archive": sound}], tmp_path, 5)["archive"].read_bytes() == CONTENT


def test_a_password_and_a_token_are_used_and_never_shown(serve, tmp_path, capfd):
    entry = serve().offer("/KEY/a?token=TOKEN", CONTENT)
    entry["url"] = entry["url"].replace("//", "//ann:PASSWORD@")
    assert fetch_first([{"archive": entry}], tmp_path, 5)["archive"].read_bytes() == CONTENT
    with pytest.raises(InputError, match="/a: wrong checksum") as raised:
        fetch_first([{"archive": entry | {"sha256": "0" * 64}}], tmp_path, 5)
    shown = "".join(capfd.readouterr()) + str(raised.value)
    assert [secret for secret in ("PASSWORD", "TOKEN", "KEY") if secret in shown] == []


def test_a_damaged_cache_is_downloaded_again(serve, tmp_path):
    sources = [{"archive": serve().offer("/a", CONTENT)}]
    fetch_first(sources, tmp_path, 5)["archive"].write_bytes(b"damaged")
    assert fetch_first(sources, tmp_path, 5)["archive"].read_bytes() == CONTENT


def test_weights_with_another_hash_are_refused(tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(b"other")
    monkeypatch.setattr(weights, "hf_hub_download", lambda *args, **kwargs: tmp_path / "model")
    with pytest.raises(InputError, match="wrong checksum"):
        weights.fetch_weights("resnet18")


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY"])
def test_a_proxy_is_used_however_its_variable_is_written(variable, serve, tmp_path, monkeypatch):
    origin, proxy = serve(), serve()
    entry = origin.offer("/a", CONTENT)
    proxy.offer(entry["url"], CONTENT)
    for name in ("http_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, proxy.url)
    assert fetch_first([{"archive": entry}], tmp_path, 5)["archive"].read_bytes() == CONTENT
    assert (len(proxy.requests), len(origin.requests)) == (1, 0)


def test_hugging_faces_files_come_from_the_users_mirror(serve, tmp_path, monkeypatch):
    hub, mirror = serve(), serve()
    monkeypatch.setattr("rocarc.paper.data.download._HUGGING_FACE", f"{hub.url}/")
    monkeypatch.setenv("HF_ENDPOINT", f"{mirror.url}/hub/")
    entry = hub.offer("/datasets/a", CONTENT)
    mirror.offer("/hub/datasets/a", CONTENT)
    assert fetch_first([{"archive": entry}], tmp_path, 5)["archive"].read_bytes() == CONTENT
    assert (len(mirror.requests), len(hub.requests)) == (1, 0)
