import pytest

import rankgauge as rg
from rankgauge.core.files import replacing


def write_half(path):
    with replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


def test_an_input_is_never_the_output_even_by_another_name(tmp_path):
    path, link = tmp_path / "in.csv", tmp_path / "link.csv"
    path.touch()
    link.symlink_to(path)
    with pytest.raises(rg.InputError, match="also an input"), replacing(link, [path]):
        pass


def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(rg.RankgaugeError, match="folder exists"), replacing(tmp_path / "no" / "a"):
        pass
