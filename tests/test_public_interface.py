"""Pins the public names and signatures. A release may add to them, and never take away."""

import dataclasses
import importlib
import inspect
from pathlib import Path

import click

from exactprob.cli import COMMANDS, main

PINNED = Path(__file__).with_name("public_interface.txt")
MODULES = ("", ".documents", ".exams", ".fairness", ".figures", ".laws", ".strategies")


def _signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name[0] != "_"]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


def _members(name, kind):
    if issubclass(kind, Exception):
        return
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in sorted({*dir(kind), *fields}):
        if not member.startswith("_"):
            value = None if member in fields else getattr(kind, member)
            yield f"{name}.{member}{_signature(value) if callable(value) else ''}"


def interface():
    for suffix in MODULES:
        module = importlib.import_module(f"exactprob{suffix}")
        for export in sorted(module.__all__):
            name, thing = f"{module.__name__}.{export}", getattr(module, export)
            is_made = not inspect.isclass(thing) or export in (
                "Population",
                "Variable",
                "Exam",
                "Classifier",
            )
            yield name + (_signature(thing) if is_made else "")
            yield from _members(name, thing) if inspect.isclass(thing) else ()
    for name in COMMANDS:
        for option in main.get_command(None, name).params:
            choices = option.type.choices if isinstance(option.type, click.Choice) else ()
            yield f"$ exactprob {name} {option.opts[0]} {'|'.join(choices)}".rstrip()


def test_the_public_interface_is_as_pinned():
    """A new law need not be pinned until it is released."""
    pinned = PINNED.read_text("utf-8").splitlines()
    assert [line for line in interface() if line in pinned or ".laws." not in line] == pinned
