"""Archives of earlier releases open, and restore, with all that they held."""

import shutil

import pytest
from releases import ARCHIVES, assert_whole

from efir import Archive
from efir.kb.backup import put_back


@pytest.mark.parametrize("is_restored", [False, True])
@pytest.mark.parametrize("fixture", ARCHIVES, ids=lambda path: path.stem)
def test_it_opens_with_all_that_it_held(fixture, is_restored, home, tmp_path):
    home.mkdir()
    copy = shutil.copyfile(fixture, (tmp_path if is_restored else home) / "archive.sqlite")
    if is_restored:
        put_back(copy)
        assert copy.read_bytes() == fixture.read_bytes()
    with Archive() as archive:
        assert_whole(archive, fixture)
