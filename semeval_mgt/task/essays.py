"""Essays as people keep them: .txt, .md and .docx files, whose names are their ids."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import BadZipFile

from semeval_mgt.errors import MgtError
from semeval_mgt.feedback import log
from semeval_mgt.task.jsonl import PathLike
from semeval_mgt.task.rows import Row

SUFFIXES = (".txt", ".md", ".docx")


def is_essays(path: PathLike) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in SUFFIXES


class Essays:
    """Files, and folders at any depth. A folder's unreadable files are named and skipped."""

    def __init__(self, paths: Sequence[PathLike]) -> None:
        self.name = ", ".join(map(str, paths))
        self.path = Path(paths[0]) if len(paths) == 1 else None
        self.files: dict[str, Path] = {}
        for path in map(Path, paths):
            if path.is_dir():
                self._add_folder(path, path if len(paths) == 1 else None)
            else:
                self.files[path.name if len(paths) == 1 else path.as_posix()] = path
        if not self.files:
            raise MgtError(f"{self.name}: no readable {', '.join(SUFFIXES)} files.")

    def _add_folder(self, folder: Path, root: Path | None) -> None:
        for file in sorted(file for file in folder.rglob("*") if not file.is_dir()):
            try:
                read_essay(file)
            except MgtError as error:
                log.warning("Skipped %s", error)
            else:
                self.files[(file.relative_to(root) if root else file).as_posix()] = file

    def __iter__(self) -> Iterator[Row]:
        return (Row(name, read_essay(file), None, {}) for name, file in self.files.items())


def read_essay(file: Path) -> str:
    if file.suffix.lower() not in SUFFIXES:
        raise MgtError(f"{file}: not a {', '.join(SUFFIXES)} file.")
    if not file.is_file():
        raise MgtError(f"{file}: no such file.")
    try:
        text = _read_docx(file) if file.suffix.lower() == ".docx" else file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise MgtError(f"{file}: {error.strerror}.") from error
    if "\0" in text:
        raise MgtError(f"{file}: not UTF-8. Save the file with the UTF-8 encoding.")
    return text


def _read_docx(file: Path) -> str:
    import docx
    from docx.opc.exceptions import OpcError

    try:
        body = docx.Document(str(file)).element.body
    except (OpcError, BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise MgtError(f"{file}: not a readable Word document.") from error
    # By XPath, to take in tables and tracked insertions, which Document.paragraphs leaves out.
    paragraphs = body.xpath(".//w:p[not(ancestor::w:p)]")
    runs = (p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]") for p in paragraphs)
    return "\n".join("".join(run.text for run in each) for each in runs)
