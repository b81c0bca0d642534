import os
from pathlib import Path

import pytest

from qtui.base.errors import InputError
from qtui.base.files import check_writable, replacing


def test_a_failed_write_leaves_the_old_file_and_no_litter():
    path = Path("a.txt")
    path.write_text("old")
    with pytest.raises(InputError, match="no space left"), replacing(path) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(Path().iterdir()) == [path]


def test_a_link_and_the_permissions_survive():
    target, link = Path("target"), Path("link")
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


@pytest.mark.parametrize(
    ("path", "cause"), [(".", "folder"), ("no/such", "no such"), (os.devnull, "ordinary")]
)
def test_a_bad_path_is_refused(path, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(Path(path))
