"""Cells and files that only look like rankings."""

import pytest

import rankgauge as rg


def read(tmp_path, text):
    (file := tmp_path / "t.csv").write_text(text)
    return rg.read(file)


@pytest.mark.parametrize("prompt", ["--- select ---", "Please choose...", "(Select one)"])
def test_the_prompt_of_a_menu_is_a_blank(tmp_path, prompt):
    data = read(tmp_path, f"rank1,rank2\nSelect,B\nB,{prompt}\n")
    assert list(data) == [["Select", "B"], ["B"]]


def test_a_quantity_is_a_count(tmp_path):
    assert read(tmp_path, "rank1,rank2,Qty\nA,B,3\nB,A,5\n").counts.tolist() == [3, 5]


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_retrieval_run_points_to_its_commands(tmp_path, gap):
    with pytest.raises(rg.InputError, match="--query ID"):
        read(tmp_path, "q1 Q0 d1 1 2.0 t\nq1 Q0 d2 2 1.0 t\n".replace(" ", gap))
