"""Documents through the Jinja templates, into each format."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import jinja2

from symbayes.compiled import compiled_folder
from symbayes.document.blocks import Document, Section
from symbayes.document.data import Exporter, as_json
from symbayes.document.narrator import Narrator
from symbayes.document.outline import Detail, named_constants, outcome_blocks, solution_document
from symbayes.document.prose import prose_in
from symbayes.document.writers import TextWriter
from symbayes.errors import ProblemError, suggestion
from symbayes.files import write_whole
from symbayes.inference.outcomes import Outcome, Solved
from symbayes.model.records import Model

# Each format's writer, by module and class: one that needs a library of its own is imported only when it is used.
_WRITERS = {
    "text": "writers.TextWriter",
    "latex": "writers.LatexWriter",
    "markdown": "writers.MarkdownWriter",
    "html": "html.HtmlWriter",
}
SUFFIXES = {".tex": "latex", ".pdf": "latex", ".md": "markdown", ".html": "html", ".json": "json", ".txt": "text"}
Folder = Path | str | None


@cache
def _environment(folder: Path | None) -> jinja2.Environment:
    theirs = [jinja2.FileSystemLoader(folder)] if folder else []
    kept = None if folder else compiled_folder()
    return jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),  # LaTeX has its own uses for {% and {#
        loader=jinja2.ChoiceLoader([*theirs, jinja2.PackageLoader("symbayes_templates", ".")]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=bool(folder),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(kept)) if kept else None,
    )


def template_folder(templates: Folder) -> Path | None:
    if templates is not None and not Path(templates).is_dir():
        raise ProblemError(f"The folder of templates {templates} does not exist.")
    return None if templates is None else Path(templates).absolute()


def writer_for(format: str, templates: Folder = None) -> TextWriter:
    if format not in _WRITERS:
        formats = [*_WRITERS] if format == "json" else [*_WRITERS, "json"]
        raise ProblemError(f"The formats are {', '.join(formats)}, not {format}.{suggestion(str(format), formats)}")
    module, name = _WRITERS[format].split(".")
    return getattr(import_module(f"{__package__}.{module}"), name)(prose_in(template_folder(templates)))


def filled(names: list[str], templates: Folder, **variables: object) -> str:
    """The first of these templates that exists. Users' text arrives as data, and is never itself a template."""
    try:
        return _environment(template_folder(templates)).select_template(names).render(**variables)
    except jinja2.TemplateError as error:
        raise ProblemError(
            f"The template {getattr(error, 'name', None) or names[0]} is at fault: {error}.",
            getattr(error, "lineno", None),
        ) from None


def written(document: Document, format: str, fragment: bool = False, templates: Folder = None) -> str:
    """Any document in any format but JSON."""
    writer = writer_for(format, templates)
    return filled([f"document.{writer.suffix}"], templates, document=document, w=writer, fragment=fragment)


def render(
    solved: Solved, format: str, detail: Detail = "standard", fragment: bool = False, templates: Folder = None
) -> str:
    prose = prose_in(template_folder(templates))
    if format == "json":
        return as_json(solved, solved.outcomes, prose, detail)
    document = solution_document(solved, prose, detail, writer_for(format).folds)
    return written(document, format, fragment, templates)


def render_outcome(outcome: Outcome, solved: Solved, format: str, detail: Detail = "standard") -> str:
    if format == "json":
        return as_json(solved, (outcome,), prose_in(), detail)
    return written(Document((), (_alone(outcome, solved.model, detail),)), format, fragment=True)


def _alone(outcome: Outcome, model: Model, detail: Detail) -> Section:
    blocks = outcome_blocks(outcome, Narrator(prose_in(), detail == "full"), detail)
    return Section(model, (*blocks, *(named_constants(outcome, prose_in()) if detail == "answers" else ())))


def format_of(path: Path, format: str | None = None, fragment: bool = False) -> str:
    if path.suffix.lower() == ".pdf" and (fragment or format not in (None, "latex")):
        raise ProblemError(
            "A PDF is made from a whole LaTeX document, so it takes neither a fragment nor another format."
        )
    if format is None and path.suffix.lower() not in SUFFIXES:
        raise ProblemError(f"The suffix of {path.name} names no format. Use one of {' '.join(SUFFIXES)}.")
    return format or SUFFIXES[path.suffix.lower()]


def store(text: str, path: Path) -> None:
    """Write a rendered document; LaTeX is typeset first if the path is that of a PDF."""
    if path.suffix.lower() == ".pdf":
        from symbayes.document.pdf import typeset

        write_whole(path, typeset(text))
    else:
        write_whole(path, text)


def save(solved: Solved, path: Path, format: str | None = None, **options: Any) -> None:
    store(render(solved, format_of(path, format, options.get("fragment", False)), **options), path)


def reason_in_words(outcome: Outcome, model: Model) -> str:
    return Exporter(model, prose_in()).reason(outcome)


def answer_in_words(outcome: Outcome, model: Model) -> str:
    """The answer alone, or the reason why there is none, as plain text."""
    if outcome.result is None:
        return reason_in_words(outcome, model)
    section = _alone(outcome, model, "answers")
    lines = written(Document((), (section,)), "text", fragment=True).splitlines()
    has_a_table = any(block.kind == "table" for block in section.blocks)
    return ("\n" if has_a_table else " ").join(line.strip() for line in lines if line.strip())
