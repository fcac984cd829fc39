"""The schema of a scene file."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from foveal.core.scenery import MAX_LAMPS
from foveal.core.toml import Table

FORMAT = 1
MAX_ANIMALS = 500


def _hex_color(text: str) -> str:
    if not re.fullmatch("#[0-9a-fA-F]{6}", text):
        raise ValueError(f"'{text}' is not a colour; write red, green and blue as in \"#ffe6c0\"")
    return text


Metres = Annotated[float, Field(ge=-10_000, le=10_000)]
Color = Annotated[str, AfterValidator(_hex_color)]
Strength = Annotated[float, Field(ge=0, le=100)]
# A path that was typed on Windows works on other systems too.
File = Annotated[str, Field(min_length=1), AfterValidator(lambda path: path.replace("\\", "/"))]


class StartSettings(Table):
    """`at` is x, z. A yaw of 0 faces -Z, and 90 faces +X."""

    at: tuple[Metres, Metres]
    yaw_deg: float = 0.0


class HerdSettings(Table):
    """Animals of a built-in `species`, or of a rigged `model`, that roam round `home` (x, z)."""

    species: str | None = None
    model: File | None = None
    height_m: float | None = Field(default=None, ge=0.05, le=10)
    facing: Literal["+x", "-x", "+z", "-z"] | None = None
    walk: str | None = None
    idle: str | None = None
    graze: str | None = None
    count: int = Field(default=1, ge=1, le=MAX_ANIMALS)
    home: tuple[Metres, Metres] | None = None
    range_m: float = Field(default=15.0, ge=1, le=200)
    speed: float = Field(default=1.0, ge=0.3, le=2)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.species is None) == (self.model is None):
            raise ValueError("give either species or model")
        if self.model and self.height_m is None:
            raise ValueError("a model needs its height_m")
        if self.species and any((self.height_m, self.facing, self.walk, self.idle, self.graze)):
            raise ValueError("height_m, facing and clips apply only to a model; remove them")
        return self


class LampSettings(Table):
    at: tuple[Metres, Metres, Metres]
    color: Color = "#ffe6c0"
    strength: Strength = 1.0
    range_m: float = Field(default=10.0, gt=0, le=200)


class LightSettings(Table):
    """The sun's yaw is the way that one turns to face it. Colours are sRGB."""

    sun_yaw_deg: float = 135.0
    sun_elevation_deg: float = Field(default=48.0, ge=5, le=90)
    sun_color: Color = "#fff5e4"
    sun_strength: Strength = 1.5
    sky_light: Color = "#b3c0d7"
    ground_light: Color = "#817c6c"
    zenith: Color = "#6195e1"
    horizon: Color = "#cedded"
    haze_m: float = Field(default=250.0, ge=1)
    clouds: float = Field(default=0.4, ge=0, le=1)
    lamps: tuple[LampSettings, ...] = Field(default=(), max_length=MAX_LAMPS)


class GameSettings(Table):
    seconds: float = Field(default=120.0, gt=0)
    chests: int = Field(default=120, ge=0, le=1000)
    boxes: int = Field(default=180, ge=0, le=1000)


class SceneSettings(Table):
    """A built-in `world`, or a glTF `environment`, whose units `scale` turns into metres."""

    format: int = FORMAT
    world: Literal["desert", "forest", "gallery", "island", "warehouse"] | None = None
    environment: File | None = None
    scale: float | None = Field(default=None, ge=1e-4, le=1e4)
    starts: tuple[StartSettings, ...] = Field(default=(), max_length=4)
    herds: tuple[HerdSettings, ...] = Field(default=(), max_length=50)
    light: LightSettings = LightSettings()
    game: GameSettings | None = None

    @field_validator("format")
    @classmethod
    def _known_format(cls, number: int) -> int:
        if number != FORMAT:
            raise ValueError(f"this Foveal reads format {FORMAT}; upgrade it to read {number}")
        return number

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.world is None) == (self.environment is None):
            raise ValueError("give either world (a built-in one) or environment (a glTF file)")
        if self.world and self.scale:
            raise ValueError("scale applies only to an environment; remove it")
        if (count := sum(herd.count for herd in self.herds)) > MAX_ANIMALS:
            raise ValueError(f"{count} animals are past the limit of {MAX_ANIMALS}; use fewer")
        return self
