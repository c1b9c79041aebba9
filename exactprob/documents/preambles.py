"""Finds the macros that a document gets from its project, as the program that renders it would."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from exactprob.documents.formats import markdown
from exactprob.documents.pieces import delimited
from exactprob.errors import ExactProbError
from exactprob.notation.tokens.tex_macros import Macros
from exactprob.readers.text import read_text

_MOST_FOLDERS, _MOST_FILES, _MOST_DEFINITIONS, _LARGEST = 8, 1000, 2000, 1_000_000
_TEX, _MARKDOWN = (".tex", ".sty", ".cls", ".ltx", ".rnw", ".rtex"), (".md", ".qmd", ".rmd")
_SETTINGS = ("_quarto.yml", "_quarto.yaml", "_output.yml", "_output.yaml", "_config.yml")
_ROOTS = (*_SETTINGS, "myst.yml", "_bookdown.yml", "index.Rmd")
_INCLUDING = re.compile(r"in.header|before.body|header-includes|include-before|preamble|-files$")
_READS = re.compile(
    r"\\(?:(?:sub)?(?:import|inputfrom|includefrom)\*?\{(?P<folder>[^{}]{0,200})\}|input|include"
    r"|subfile|SweaveInput|usepackage|RequirePackage|documentclass|LoadClass)"
    r"\s*(?:\[(?P<main>[^\[\]]{0,500})\]\s*)?\{(?P<names>[^{}]{1,2000})\}"
    r"|(?:\\input +|\{\{< *include +[\"']?|\{include\} +|\bchild *[=:] *(?:c\()?[\"']?)"
    r"(?P<name>[^\s\"'<>{}\\]{1,200})"
)
_TEX_ROOT = re.compile(r"^% *!TEX +root *= *(.*\S)", re.I | re.M)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)", re.S)
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_SCRIPTED = re.compile(rf"""[{{,]\s*["']?\\{{0,2}}([A-Za-z]+)["']?\s*:\s*\[?\s*({_STRING})""")
_SCRIPT_MACROS = re.compile(rf"""[mM]acros["']?\s*[:=]\s*(\{{(?:{_STRING}|[^{{}}"'])*+)""")


def macros_for(file: Path, text: str, suffix: str) -> Macros:
    """Those from outside a document's body. A file that cannot be read gives none."""
    file = file.parent.resolve() / file.name
    folders = list(islice(file.parents, _MOST_FOLDERS))
    folders[1:] = takewhile(lambda up: up not in (Path.home(), up.parent), folders[1:])
    repository = next((up for up in folders if _has(up, ".git")), None)
    folders = folders[: folders.index(repository) + 1] if repository else folders
    root = next((up for up in folders if any(_has(up, name) for name in _ROOTS)), None)
    walk = _Walk(file, folders, repository or root, root or file.parent)
    if suffix in _TEX:
        found = walk.from_main_file(text)
    else:
        found = walk.from_settings(folders[: folders.index(root) + 1] if root else folders[:1])
    own = walk.through(file, text, suffix, has_definitions=False)
    return _defined(tuple(islice([*found, *own], _MOST_DEFINITIONS)))


def _has(folder: Path, name: str) -> bool:
    return any(folder.glob(name))


@lru_cache(maxsize=8)
def _defined(definitions: tuple[str, ...]) -> Macros:
    macros: Macros = {}
    for definition in definitions:
        macros = delimited.macros_in(definition, macros)
    return macros


class _Walk:
    """Gives the texts that define macros, in the order of reading, as far as the `target`.

    Names are relative to `base`. With no known `project`, it is the folder two above that.
    """

    def __init__(self, target: Path, folders: list[Path], project: Path | None, base: Path) -> None:
        self.target, self.folders, self.project, self.base = target, folders, project, base
        self.seen, self.tries, self.has_arrived = {target}, 0, False

    def text(self, path: Path) -> str:
        self.tries += 1
        project = self.project or self.folders[: self.folders.index(self.base) + 3][-1]
        with suppress(ExactProbError, OSError, ValueError, RuntimeError):
            is_inside = self.tries <= _MOST_FILES and path.resolve().is_relative_to(project)
            if is_inside and path.is_file():
                return read_text(path, _LARGEST)
        return ""

    def read(self, name: str, *folders: Path) -> Iterator[str]:
        endings = ("", ".tex", ".sty", ".cls")
        for path in (up / f"{name.strip()}{end}" for up in folders for end in endings):
            with suppress(OSError, ValueError, RuntimeError):
                if path.is_file():
                    path = path.resolve()
                    self.has_arrived |= path == self.target
                    if path not in self.seen:
                        self.seen.add(path)
                        yield from self.through(path, self.text(path), path.suffix.lower())
                    return

    def through(
        self, path: Path, text: str, suffix: str, *, has_definitions: bool = True
    ) -> Iterator[str]:
        if suffix in (".yml", ".yaml"):
            yield from self.settings(text, path.parent)
            return
        if front := _FRONT_MATTER.match(text):
            yield from self.settings(front[1], path.parent)
        text = re.sub(r"(?<!\\)%.*", "", text) if suffix in _TEX else text
        shown = text if has_definitions and delimited.DEFINER.search(text) else ""
        if shown and suffix not in _TEX:
            shown = markdown.outline(text).text
        yield from _scripted(text)
        done = 0
        for found in _READS.finditer(text):
            if self.has_arrived and has_definitions:
                return
            yield from filter(delimited.DEFINER.search, [shown[done : found.start()]])
            done, folder = found.end(), found["folder"] or ""
            names = found["main"] if found["names"] == "subfiles" else found["names"]
            for name in (names or found["name"] or "").split(","):
                is_from_root = name.startswith("/") and suffix not in _TEX
                name = name[1:] if is_from_root else name
                yield from self.read(name, path.parent / folder, self.base / folder)
        if not self.has_arrived:
            yield from filter(delimited.DEFINER.search, [shown[done:]])

    def settings(self, text: str, folder: Path) -> Iterator[str]:
        for keys, value in _leaves(_yaml(text)):
            name = re.fullmatch(r"\\?([A-Za-z]+)", keys[-1] if keys else "")
            if name and keys[-2:-1] in (("macros",), ("Macros",), ("math",)):
                yield _definition(name[1], value)
            elif any(map(_INCLUDING.search, keys)):
                yield from self.read(value, folder, self.base)
                yield from self.through(folder / "_", value, ".tex")

    def towards_target(self, starts: list[Path]) -> list[str] | None:
        """What these files define before they read the target in, if they do."""
        walk = _Walk(self.target, self.folders, self.project, self.base)
        found, walk.tries = list[str](), self.tries
        for start in takewhile(lambda _: not walk.has_arrived, starts):
            found += walk.read(start.name, start.parent)
        self.tries = walk.tries
        return found if walk.has_arrived else None

    def from_settings(self, folders: list[Path]) -> list[str]:
        """Those of bookdown, Quarto and Jupyter Book, then the chapters or the parent before."""
        root, names = folders[-1], (*_SETTINGS, "myst.yml", "_metadata.yml")
        found = [text for up in folders[::-1] for name in names for text in self.read(name, up)]
        listed = [
            v for k, v in _leaves(_yaml(self.text(root / "_bookdown.yml"))) if "rmd_files" in k
        ]
        if _has(root, "index.Rmd"):
            chapters = [root / name for name in listed] or sorted(root.glob("[!_]*.[Rr]md"))
            before = self.towards_target([root / "index.Rmd", *chapters])
            return [*found, *(self.read("index.Rmd", root) if before is None else before)]
        for path in (path for up in folders for path in sorted(up.glob("*.[Rrq]md"))):
            if path != self.target and self.target.name in self.text(path):
                found += self.towards_target([path]) or []
        self.has_arrived = False
        return found

    def from_main_file(self, text: str) -> list[str]:
        """One that reads a fragment in, or else one that names it through a macro of its own."""
        folders = self.folders
        if re.search(r"^[ \t]*\\documentclass", text, re.M):
            self.base = folders[0]
            return []
        named = [folders[0] / name for name in _TEX_ROOT.findall(text)[:1]]
        fallback = None
        for up in folders:
            self.base = up
            for main in [*named, *sorted(up.glob("*.tex")), *sorted(up.glob("*.Rnw"))]:
                preamble, is_main, body = self.text(main).partition(r"\begin{document}")
                if is_main and (found := self.towards_target([main])) is not None:
                    return found
                step = re.escape(Path(self.target.relative_to(up).parts[0]).stem)
                if is_main and (main in named or re.search(rf"[{{/]{step}[}}/]", body)):
                    fallback = fallback or (up, main, preamble)
            named = []
        self.base = fallback[0] if fallback else folders[0]
        return list(self.through(fallback[1], fallback[2], ".tex")) if fallback else []


def _yaml(text: str) -> Any:
    import yaml

    with suppress(yaml.YAMLError, ValueError, RecursionError):
        # R Markdown marks code with tags of its own.
        return yaml.safe_load(re.sub(r"(?<= )!(?:expr|r)\b", "", text))
    return None


def _leaves(tree: Any) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each string with the keys that lead to it. Aliases can make a tree endless."""
    waiting: list[tuple[tuple[str, ...], Any]] = [((), tree)]
    for _ in range(20_000):
        if not waiting:
            return
        keys, node = waiting.pop()
        if isinstance(node, str):
            yield keys, node
        elif isinstance(node, dict) and len(keys) < 20:
            waiting += [((*keys, str(key)), node[key]) for key in reversed(node)]
        elif isinstance(node, list):
            is_macro = keys[-2:-1] in (("macros",), ("Macros",))
            waiting += [(keys, item) for item in node[: 1 if is_macro else 1000][::-1]]


def _scripted(text: str) -> Iterator[str]:
    """The macros in a script that sets up MathJax or KaTeX."""
    for table in _SCRIPT_MACROS.finditer(text):
        for name, body in _SCRIPTED.findall(table[1]):
            yield _definition(name, re.sub(r"\\(.)", r"\1", body[1:-1]))


def _definition(name: str, body: str) -> str:
    arity = max(re.findall(r"#(\d)", body), default="0")
    return f"\\newcommand{{\\{name}}}[{arity}]{{{body}}}"
