"""Read a YAML file that a user wrote into a checked model."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from models_py.base.errors import WardhouseError, unknown_name

MAX_BYTES = 2_000_000
MAX_DEPTH = 20


class Block(BaseModel):
    """A block of settings in which a misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(unknown_name("setting", str(key), known))
        return given


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


Item = TypeVar("Item")
OneOrMore = Annotated[list[Item], BeforeValidator(_as_list)]


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as typed: YAML would read the code 007 as 7 and the site `no` as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        keys = [key.value for key, _ in node.value]
        if len(mapping) < len(keys):
            ((twice, _),) = Counter(keys).most_common(1)
            raise yaml.MarkedYAMLError(None, None, f"'{twice}' appears twice", node.start_mark)
        for key, value in node.value:
            # A model that is named without settings is still wanted.
            if key.value == "models" and isinstance(value, yaml.MappingNode):
                mapping["models"] = {name.value: {} for name, _ in value.value} | mapping["models"]
        # `key:` with nothing after it means that the setting was left out.
        return {key: value for key, value in mapping.items() if value != "" or key == ""}


@dataclass
class _Extent:
    anchor: str | None
    size: int  # in characters
    depth: int

    def hold(self, part: "_Extent") -> None:
        self.size += part.size
        self.depth = max(self.depth, part.depth + 1)


def _refuse_excess(text: bytes) -> None:
    """An alias counts as all that it stands for: ten lines of them can make a billion values."""
    anchored: dict[str | None, _Extent] = {}
    unclosed = [_Extent(None, size=0, depth=0)]  # the file, then the collections being read
    for event in yaml.parse(text, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append(_Extent(event.anchor, size=1, depth=1))
        elif isinstance(event, yaml.AliasEvent) and event.anchor in anchored:
            unclosed[-1].hold(anchored[event.anchor])
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = _Extent(event.anchor, size=len(event.value) or 1, depth=0)
            unclosed[-1].hold(anchored[event.anchor])
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = unclosed.pop()
            anchored[closed.anchor] = closed
            unclosed[-1].hold(closed)
        if len(unclosed) - 2 + unclosed[-1].depth > MAX_DEPTH:
            raise yaml.YAMLError(f"settings are nested deeper than the limit of {MAX_DEPTH}.")
        if unclosed[-1].size > MAX_BYTES:
            raise yaml.YAMLError(
                f"with its aliases written out, it is larger than the limit of {MAX_BYTES:,} bytes."
            )


Model = TypeVar("Model", bound=Block)


def read_settings(path: Path, model: type[Model]) -> Model:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise WardhouseError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        text = path.read_bytes()
        _refuse_excess(text)
        return model.model_validate(yaml.load(text, _TextLoader) or {})
    except OSError as error:
        raise WardhouseError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise WardhouseError(f"{path}{line}: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise WardhouseError(f"{path}: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(str(step) for step in first["loc"] if step != 0)
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] in ("model_type", "dict_type"):
            cause = "Expected `key: value` lines here"
        raise WardhouseError(f"{path}{place and ', at '}{place}: {cause.rstrip('.')}.") from None
