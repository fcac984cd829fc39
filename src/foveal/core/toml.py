"""Settings files: TOML, checked against a schema."""

import tomllib
from pathlib import Path
from typing import TypeVar

import pydantic

from foveal.core.errors import FovealError

MAX_BYTES = 1_000_000


class Table(pydantic.BaseModel):
    """The base of every schema: a misspelt key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Schema = TypeVar("Schema", bound=Table)


def read_toml(path: Path, schema: type[Schema]) -> Schema:
    """The file's settings; raises one `FovealError` that lists every mistake in it."""
    if path.stat().st_size > MAX_BYTES:
        raise FovealError(f"{path} is over the 1 MB limit for settings. Is it the right file?")
    try:
        return schema.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise FovealError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise FovealError(
            f"{path} is not valid TOML: {error}. Mend that line; text needs straight quotes, and "
            "a Windows path needs single quotes or forward slashes."
        ) from None
    except pydantic.ValidationError as error:
        lines = []
        for mistake in error.errors():
            place = ".".join(str(p + 1 if isinstance(p, int) else p) for p in mistake["loc"])
            problem = mistake["msg"].removeprefix("Value error, ")
            if mistake["type"] == "extra_forbidden":
                problem = "no such key; check its spelling"
            lines.append(f"  {place}: {problem}" if place else f"  {problem}")
        raise FovealError("\n".join([f"Mend these settings in {path}:", *lines])) from None
