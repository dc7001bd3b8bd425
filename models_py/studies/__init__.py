"""A study is a YAML file of evaluations and of the figures that its paper published."""

from pathlib import Path

from models_py.base.errors import WardhouseError, unknown_name

PAPERS = Path(__file__).parent / "papers"


def study_names() -> list[str]:
    return sorted(path.stem for path in PAPERS.glob("*.yml"))


def study_file(name: str) -> Path:
    """A shipped study by its name, or the user's own by its path."""
    if name in study_names():
        return PAPERS / f"{name}.yml"
    path = Path(name).expanduser()
    if path.suffix in (".yml", ".yaml") or path.is_file():
        return path
    raise unknown_name("study", name, study_names())


def copy_study(name: str, target: Path) -> None:
    try:
        content = study_file(name).read_bytes()
        with target.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise WardhouseError(
            f"Cannot copy the study: {error.filename}: {error.strerror}."
        ) from None
