"""Every C++, CUDA and Python source opens by saying what it is for."""

import ast

import pytest

from program import TOP, call


def opens_with_its_purpose(source):
    text = source.read_text()
    return bool(ast.get_docstring(ast.parse(text))) if source.suffix == ".py" else text.startswith("// ")


@pytest.mark.skipif(not (TOP / ".git").exists(), reason="not a git checkout")
def test_every_source_opens_with_a_comment_or_a_docstring():
    patterns = ("*.cpp", "*.hpp", "*.cu", "*.cuh", "*.py")
    sources = call("git", "-C", TOP, "ls-files", "--cached", "--others", "--exclude-standard", *patterns).splitlines()
    assert sources
    silent = [name for name in sources if (TOP / name).exists() and not opens_with_its_purpose(TOP / name)]
    assert not silent, "\n".join(silent)
