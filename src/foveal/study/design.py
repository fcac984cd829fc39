"""A study's design: the schema of its TOML file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from foveal.calibration.wording import ENGLISH, Wording
from foveal.core.errors import FovealError, unknown
from foveal.core.foveation import PRESETS, Foveation
from foveal.core.headset import MAX_EYE_PX, MIN_EYE_PX
from foveal.core.toml import Table

FORMAT = 1
MAX_TRIALS = 2000
MAX_LATENCY_MS = 2000
MAX_SECONDS = 3600

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
# More than this cannot be read in a headset, where the text moves with the head.
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Count = Annotated[int, Field(ge=0, le=MAX_TRIALS)]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=MIN_EYE_PX, le=MAX_EYE_PX)]


class FoveationKeys(Table):
    """Settings as in `Foveation`, but with no defaults, which an upgrade could change."""

    mode: Literal["paper", "tracked", "quad-views", "off"] | None = None
    fovea_deg: float | None = None
    blend_px: float | None = None
    blend_deg: float | None = None
    periphery_scale: float | None = None
    outer_deg: float | None = None
    outer_scale: float | None = None

    def over(self, shared: "FoveationKeys") -> Foveation:
        """These settings, with the study's `shared` ones where they are silent."""
        own = self.model_dump(exclude_none=True)
        keys = shared.model_dump(exclude_none=True) | own
        if keys.get("mode") == "off":
            return PRESETS["off"]
        if "blend_px" in own and "blend_deg" not in own:
            keys.pop("blend_deg", None)
        needed = ["mode", "fovea_deg", "periphery_scale"]
        needed += ["blend_px"] * ("blend_deg" not in keys) + ["outer_scale"] * ("outer_deg" in keys)
        if absent := [key for key in needed if key not in keys]:
            raise FovealError(f"set {', '.join(absent)} here or under [foveation]")
        return Foveation(**keys)


class ConditionKeys(Table):
    """With no `tracker`, it is the study's; with no `horizon_ms`, the time until display."""

    predictor: Name = "center"
    tracker: Name | None = None
    horizon_ms: float | None = Field(None, ge=0, le=1000)
    latency_ms: float = Field(0, ge=0, le=MAX_LATENCY_MS)
    foveation: FoveationKeys = FoveationKeys()


class Staircase(Table):
    """Varies one setting of `condition`, from the obvious `start` towards `limit`."""

    condition: Name
    reference: Name
    parameter: Literal["fovea_deg", "periphery_scale", "latency_ms"]
    start: float = Field(gt=0, le=MAX_LATENCY_MS)
    limit: float = Field(gt=0, le=MAX_LATENCY_MS)
    trials: int = Field(40, ge=2, le=MAX_TRIALS)
    step: float = Field(1.2, gt=1, le=4)
    down: int = Field(3, ge=2, le=4)

    @model_validator(mode="after")
    def _starts_obvious(self) -> Self:
        falls = self.parameter == "latency_ms"
        if self.start == self.limit or (self.start > self.limit) != falls:
            side = "larger" if falls else "smaller"
            raise ValueError(f"start is the obvious end, so make it {side} than limit")
        return self


class Rating(Table):
    """A question that is answered with a whole number; "between" is after `every` few trials."""

    question: Sentence
    low: int = 1
    high: int = 5
    when: tuple[Literal["before", "between", "after"], ...] = Field(("after",), min_length=1)
    every: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _has_steps(self) -> Self:
        if not 1 <= self.high - self.low <= 20:
            raise ValueError("make high 1 to 20 more than low")
        return self


class Limits(Table):
    """Shares of an interval past which a trial is marked, and catch trials that may be failed."""

    missed_frames: Share = 0.05
    tracker_loss: Share = 0.25
    catch_failures: Count | None = None


class Text(Table):
    """All that a study says to the participant. `instructions` has one text for each screen."""

    instructions: tuple[Sentence, ...] = (
        "You will see each scene twice, as interval 1 and interval 2. Look around freely.\n"
        "Then choose the interval with the higher picture quality. If you are unsure, guess.",
    )
    moving: Sentence = "To move, hold down the {aim}, point at the ground and let go."
    stopping: Sentence = "You can stop at any time. {press} and hold it for three seconds."
    proceed: Sentence = "{press} to go on."
    familiarise: Sentence = "First, take some time to get used to the virtual world."
    practice: Sentence = "Practice"
    ready: Sentence = "Trial {trial} of {trials}"
    wait: Sentence = "+"
    first: Sentence = "Interval 1"
    second: Sentence = "Interval 2"
    question: Sentence = "Which interval had the higher picture quality?"
    choose: Sentence = "Choose with the {keys}.\n{press} to confirm."
    rest: Sentence = "Take a break for as long as you like."
    paused: Sentence = "Paused"
    stop: Sentence = "Paused\n1: go on\n2: stop the study"
    thanks: Sentence = "That is the end. Thank you!"
    calibration: Wording = ENGLISH

    @field_validator("instructions", mode="before")
    @classmethod
    def _one_screen(cls, texts: object) -> object:
        return (texts,) if isinstance(texts, str) else texts


class Design(Table):
    """A study that compares conditions in pairs and staircases, or that lets people `explore`."""

    format: int
    name: Name
    seed: int = Field(0, ge=0)
    eye_size: tuple[Side, Side]
    tracker: Name | None = None
    scenes: tuple[Name, ...] = Field(min_length=1, max_length=50)
    scenes_per_participant: int | None = Field(None, ge=1)
    interval_s: float = Field(gt=0, le=MAX_SECONDS)
    gap_s: float = Field(1.5, ge=0.5, le=60)
    familiarise_s: float = Field(0, ge=0, le=MAX_SECONDS)
    teleport: bool = True
    foveation: FoveationKeys = FoveationKeys()
    conditions: dict[Name, ConditionKeys] = Field(min_length=1, max_length=50)
    pairs: tuple[tuple[Name, Name], ...] = ()
    staircases: dict[Name, Staircase] = Field(default_factory=dict)
    explore: Name | None = None
    repeats: int = Field(1, ge=1, le=MAX_TRIALS)
    practice_trials: Count = 0
    catch_trials: Count = 0
    catch_pair: tuple[Name, Name] | None = None
    break_every: Count = 0
    limits: Limits = Limits()
    fields: dict[Name, Sentence] = Field(default_factory=dict)
    ratings: dict[Name, Rating] = Field(default_factory=dict)
    text: Text = Text()

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(f"this Foveal reads format {FORMAT}; upgrade it for a newer one")
        return version

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if mistakes := list(self._mistakes()):
            raise ValueError("\n  ".join(mistakes))
        return self

    @property
    def scene_count(self) -> int:
        """How many scenes a participant sees."""
        return self.scenes_per_participant or len(self.scenes)

    def foveation_of(self, condition: str) -> Foveation:
        return self.conditions[condition].foveation.over(self.foveation)

    @property
    def trackers(self) -> list[str]:
        """The study's trackers. The first serves every condition that names none."""
        named = (self.tracker, *(keys.tracker for keys in self.conditions.values()))
        return list(dict.fromkeys(filter(None, named)))

    def _mistakes(self) -> Iterator[str]:
        yield from self._unknown_conditions()
        foveations = {}
        for name in self.conditions:
            try:
                foveations[name] = self.foveation_of(name)
            except FovealError as error:
                yield f"conditions.{name}.foveation: {error}"
        for name, stairs in self.staircases.items():
            foveation = foveations.get(stairs.condition)
            if foveation is None or stairs.parameter == "latency_ms":
                continue
            if foveation.mode == "off":
                yield f"staircases.{name}.condition: its foveation is off; choose a foveated one"
            try:
                for level in (stairs.start, stairs.limit):
                    change: dict[str, Any] = {stairs.parameter: level}
                    replace(foveation, **change)
            except FovealError as error:
                yield f"staircases.{name}: {error}"
        names = [name.casefold() for name in (*self.conditions, *self.staircases)]
        if len(set(names)) < len(names):
            yield "conditions, staircases: two have the same name; rename one"
        if bool(self.explore) == bool(self.pairs or self.staircases):
            yield "give either pairs and staircases to compare, or one condition to explore"
        if self.explore and (self.practice_trials or self.catch_trials):
            yield "explore: there is no question to practise or to catch people with; remove those"
        if self.catch_trials and not self.catch_pair:
            yield "catch_pair: name an obviously better and an obviously worse condition"
        if any(a == b for a, b in (*self.pairs, *filter(None, [self.catch_pair]))):
            yield "pairs, catch_pair: to compare a condition with itself, give it a second name"
        if len(set(map(frozenset, self.pairs))) < len(self.pairs):
            yield "pairs: a pair is listed twice; both orders are shown anyway, so use repeats"
        if len(set(self.scenes)) < len(self.scenes):
            yield "scenes: a scene is listed twice; use repeats"
        if self.scene_count > len(self.scenes):
            yield f"scenes_per_participant: only {len(self.scenes)} scenes are listed"
        trials = self.scene_count * self.repeats * (1 if self.explore else len(self.pairs))
        trials += sum(stairs.trials for stairs in self.staircases.values())
        if trials + self.practice_trials + self.catch_trials > MAX_TRIALS:
            yield f"a participant would have more than the limit of {MAX_TRIALS} trials; use fewer"

    def _unknown_conditions(self) -> Iterator[str]:
        uses = [("pairs", name) for pair in self.pairs for name in pair]
        uses += [("catch_pair", name) for name in self.catch_pair or ()]
        uses += [("explore", self.explore)] if self.explore else []
        for key, stairs in self.staircases.items():
            uses += [(f"staircases.{key}", name) for name in (stairs.condition, stairs.reference)]
        for place, name in uses:
            if name not in self.conditions:
                yield f"{place}: {unknown('condition', name, self.conditions)}"


def differences(before: Any, after: Any, place: str = "") -> list[str]:
    """The dotted keys at which two nested dictionaries differ."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return [] if before == after else [place]
    return [
        found
        for key in before | after
        for found in differences(before.get(key), after.get(key), f"{place}.{key}".lstrip("."))
    ]
