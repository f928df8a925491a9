import pytest

from substrax._analysis.finding import Finding, Note, Related, Report, Span
from substrax._analysis.project.cache import Reports, Store
from substrax._analysis.project.disk import cache_folder
from substrax._analysis.project.environments import Environment
from substrax._analysis.project.files import Files
from substrax._analysis.project.globs import Globs
from substrax._analysis.project.modules import Search, module_at
from tests.support import checkers


@pytest.mark.parametrize(
    ("path", "name", "root"),
    [
        ("run-a/train.py", "train", "run-a"),
        ("src/pkg/__init__.py", "pkg", "src"),
        ("src/pkg/plain/a.py", "pkg.plain.a", "src"),
        ("bin/train", "__main__", "bin"),
    ],
)
def test_names(tmp_path, path, name, root):
    checkers.write(tmp_path, {"src/pkg/__init__.py": "", path: ""})
    module = module_at(Files(), str(tmp_path / path))
    assert (module.name, module.root) == (name, str(tmp_path / root))


def test_what_the_finder_answers(tmp_path):
    readable = ["own/a.py", "own/space/b.py", "more/space/c.py", "site-packages/lib/__init__.py"]
    hidden = ["own/jax.py", "site-packages/json.py", "site-packages/lib/other.py"]
    files = dict.fromkeys([*readable, *hidden], "# jax") | {
        "site-packages/lib/ours.py": "import jax.numpy"
    }
    checkers.write(tmp_path, files)
    search = Search(
        Files(), [str(tmp_path / "more")], Environment([str(tmp_path / "site-packages")], {})
    )
    find = search.finder(str(tmp_path / "own"))
    assert all(map(find, ["a", "space", "space.b", "space.c", "lib", "lib.ours"]))
    assert not any(map(find, ["jax", "json", "lib.other", "a.b", "", "a.", "missing"]))
    assert (find("space").text, find("space").is_package) == ("", True)
    assert find("a") is find("a")


@pytest.mark.parametrize(
    "content", [b"\xef\xbb\xbfx = '\xc3\xa9'\r\n", b"# coding: latin-1\nx = '\xe9'\n"]
)
def test_encodings(tmp_path, content):
    (tmp_path / "a.py").write_bytes(content)
    source = Files().source("a", str(tmp_path / "a.py"))
    assert source.place(source.body[0].lineno).text == "x = 'é'"


def test_a_report_is_kept_until_something_that_it_asked_for_changes(tmp_path):
    checkers.write(tmp_path, {"a.py": "", "b.py": "", "unrelated.py": ""})
    files, span = Files(), Span(1, 0, 1, 1)
    module = module_at(files, str(tmp_path / "a.py"))
    finding = Finding(module.path, span, "code", "why", "fix", (1,), (Related("b.py", 1, "here"),))
    report = Report((finding,), revealed=(Note(span, "note"),))

    def reports(version="1"):
        return Reports(
            Search(files, [], Environment([], {})), Store(cache_folder(tmp_path, "c"), version)
        )

    def analyse(source, find, _):
        assert (find("a"), find("missing")) == (source, None)
        assert find("b")
        return report

    assert reports().kept(module) is None
    reports().make(module, analyse)
    assert reports("2").kept(module) is None
    for name, is_kept in {"a": False, "b": False, "missing": False, "unrelated": True}.items():
        files.overlay(str(tmp_path / f"{name}.py"), b"x = 1")
        assert bool(reports().kept(module)) == is_kept
        files.overlay(str(tmp_path / f"{name}.py"), None)
        assert reports().kept(module).report == report


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("*_pb2.py", "a/b/x_pb2.py", "a/x.py"),
        ("a/*.py", "a/b/x.py", "b/a/x.py"),
        ("**/gen/", "gen/x.py", "regen/x.py"),
        ("./{docs,tests}/**", "tests/a/x.py", "src/tests/x.py"),
        ("v[!0-4].p?", "a/v5.py", "a/v4.py"),
        ("/top/a", "a/x.py", "b/a/x.py"),
        ("a,b.py", "a,b.py", "b.py"),
    ],
)
def test_globs(pattern, matching, other):
    globs = Globs("/top", [pattern])
    assert (globs.cover(f"/top/{matching}"), globs.cover(f"/top/{other}")) == (True, False)
