import pytest

from holecard_server.config.settings import Settings
from holecard_server.errors import StartupError
from holecard_server.preflight import choose_store
from holecard_server.ssh.files import load_host_key


async def load(folder, key=""):
    settings = Settings(store=str(folder / "store.db"), ssh_host_key=str(key))
    store = choose_store(settings)
    await store.open()
    try:
        return await load_host_key(settings, store)
    finally:
        await store.close()


async def test_a_named_file_is_made_once(tmp_path):
    path = tmp_path / "new" / "key"
    assert await load(tmp_path, path) == await load(tmp_path, path) == path.read_bytes()
    assert list(path.parent.iterdir()) == [path] and path.stat().st_mode & 0o777 == 0o600


async def test_the_store_keeps_the_key_that_was_beside_it(tmp_path):
    beside = tmp_path / "ssh_host_key"
    known = await load(tmp_path, beside)
    assert await load(tmp_path) == known
    beside.unlink()
    assert await load(tmp_path) == known and not beside.exists()


async def test_its_group_may_read_it_and_others_may_not(tmp_path):
    path = tmp_path / "key"
    await load(tmp_path, path)
    path.chmod(0o440)
    await load(tmp_path, path)
    path.chmod(0o644)
    with pytest.raises(StartupError, match="chmod 600"):
        await load(tmp_path, path)


@pytest.mark.parametrize("content", [b"", b"\xff" * 100, b"-----BEGIN OPENSSH PRIVATE KEY-----\n"])
async def test_a_damaged_one_is_named_and_left_alone(tmp_path, content):
    path = tmp_path / "ssh_host_key"
    path.touch(0o600)
    path.write_bytes(content)
    for named in (path, ""):
        with pytest.raises(StartupError, match="is not a private key"):
            await load(tmp_path, named)
    assert path.read_bytes() == content
