import pytest

pytestmark = pytest.mark.filterwarnings("ignore::cryptography.utils.CryptographyDeprecationWarning")


@pytest.fixture
def host_key():
    from holecard_client.ssh.net import host_key  # asyncssh warns as it is imported

    return host_key


def test_it_is_made_once(host_key, tmp_path):
    path = tmp_path / "new" / "key"
    first = host_key.load_host_key(path)
    assert first.get_algorithm() == "ssh-ed25519"
    assert host_key.load_host_key(path).get_fingerprint() == first.get_fingerprint()
    assert list(path.parent.iterdir()) == [path]


def test_its_group_may_read_it_and_others_may_not(host_key, tmp_path):
    path = tmp_path / "key"
    host_key.load_host_key(path)
    path.chmod(0o440)
    host_key.load_host_key(path)
    path.chmod(0o644)
    with pytest.raises(host_key.BadHostKey, match="chmod 600"):
        host_key.load_host_key(path)


@pytest.mark.parametrize("content", [b"", b"\xff" * 100, b"-----BEGIN OPENSSH PRIVATE KEY-----\n"])
def test_a_damaged_one_is_named_and_left_alone(host_key, tmp_path, content):
    path = tmp_path / "key"
    path.write_bytes(content)
    with pytest.raises(host_key.BadHostKey, match="is not a private key"):
        host_key.load_host_key(path)
    assert path.read_bytes() == content
