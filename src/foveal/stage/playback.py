"""Plays a recording on the stage, with pause and seek."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from foveal.core.clock import SteppedClock
from foveal.core.errors import FovealError
from foveal.core.foveation import Foveation
from foveal.core.frame import Frame
from foveal.core.headset import Eye
from foveal.core.tick import Event, Tick
from foveal.geometry import Gaze
from foveal.predictors.registry import describe_predictor, predictor_names
from foveal.recording.script import Script
from foveal.scenes.catalog import load_scene
from foveal.stage.stage import Condition, Stage

WARM_UP_S = 10.0  # what a predictor is shown before the place that was sought
MAX_STEP_S = 0.5  # a longer stall delays the replay instead of skipping part of it
_MADE_AGAIN = ("drawn", "prompt", "gaze-state")


class Playback:
    """Takes over a stage: each recorded frame goes through its gaze pipeline again.

    A session's scene, actions and conditions are followed, except for the fields of `Condition`
    that are in `chosen` and what the operator changes; a scene that is already on the stage stays.
    With `as_drawn`, nothing is predicted, and the fovea is the recorded one.
    """

    def __init__(
        self, stage: Stage, script: Script, chosen: Mapping[str, Any], as_drawn: bool = False
    ) -> None:
        recording = script.recording
        self.has_gaze = bool(len(recording.gaze.time_s))
        self.has_saliency = script.exact and recording.saliency is not None and not stage.world
        self.position_s = 0.0
        self.duration_s = float(script.times_s[-1] - script.times_s[0])
        self.paused = False
        self._stage, self._script, self._chosen = stage, script, dict(chosen)
        self._as_drawn = self._foreign_predictor = as_drawn
        self._follows_scene = script.exact and not stage.world
        self._scene_differs = False
        self._told: set[str] = set()
        self.wall = stage.clock if stage.clock.paced else None
        self._next = 0
        self._sought_s: float | None = None
        self._shown: Tick | None = None
        self._shown_s: float | None = None
        stage.clock = self._clock = SteppedClock()
        stage.playback = stage.console.playback = self
        stage.about["replay_of"] = recording.name
        if stage.tracker is None:
            stage.about |= {
                "source": recording.source,
                "delay_ms": recording.gaze.delay_ms,
                "foveated": recording.foveated,
                "scene_unseen": not self._follows_scene or recording.settings.get("scene_unseen"),
            }
        stage.rest_at(recording.resting_gaze, f"the recording {recording.name}")
        stage.use(replace(stage.condition, **self._chosen))
        self._condition, self._world = stage.condition, stage.world

    @property
    def finished(self) -> bool:
        return self._next == len(self._script.times_s) and self._sought_s is None

    def seek(self, position_s: float) -> None:
        """Go there with the next frame."""
        self.position_s = self._sought_s = min(max(position_s, 0.0), self.duration_s)

    def advance(self, frame: Frame) -> Tick:
        """Play the frames that have come due: on a display that is not paced, always one."""
        times_s = self._script.times_s
        self._notice_changes()
        if self._sought_s is not None:
            self._jump(self._index_at(self._sought_s), frame.eyes)
        elif self.wall and self._shown_s is not None and not self.paused:
            self.position_s += min(frame.time_s - self._shown_s, MAX_STEP_S)
        elif not (self.wall or self.paused or self.finished):
            self.position_s = float(times_s[self._next] - times_s[0])
        self._shown_s = frame.time_s
        tick = self.play_to(self.position_s, frame.eyes)
        # What came with a frame is reported once, however long the frame stays.
        self._shown = replace(tick, gaze_samples=(), saliency=(), observations=(), events=())
        # While nothing plays, a change of foveation in the panel still shows.
        foveation = self._chosen.get("foveation") if self.paused or self.finished else None
        seen = replace(tick.frame, eyes=frame.eyes, missed=frame.missed)
        return replace(tick, frame=seen, foveation=foveation or tick.foveation)

    def play_to(self, position_s: float, eyes: tuple[Eye, ...] = ()) -> Tick:
        """Play on to a position, and return the tick there. `eyes` serve a script with none."""
        self.position_s = min(position_s, self.duration_s)
        for index in range(self._next, self._index_at(self.position_s) + 1):
            self._shown = self._stage.keep(self._play(index, eyes))
        assert self._shown is not None
        return self._shown

    def _index_at(self, position_s: float) -> int:
        times_s = self._script.times_s
        return int(times_s.searchsorted(times_s[0] + position_s + 1e-9)) - 1

    def _notice_changes(self) -> None:
        """Keep what the operator has changed in the panel."""
        stage = self._stage
        if stage.world is not self._world:
            self._follows_scene = self._scene_differs = self.has_saliency = False
            stage.about["scene_unseen"] = stage.tracker is None
        if stage.condition is not self._condition:
            for field in fields(Condition):
                value = getattr(stage.condition, field.name)
                if value != getattr(self._condition, field.name):
                    self._chosen[field.name] = value
            self._foreign_predictor &= "predictor" not in self._chosen
            self._condition = stage.condition

    def _jump(self, index: int, eyes: tuple[Eye, ...]) -> None:
        stage, times_s = self._stage, self._script.times_s
        if stage.recorder:
            stage.stop_recording()
            stage.console.tell("The recording has ended, because its time cannot jump.")
        first = int(times_s.searchsorted(times_s[index] - WARM_UP_S))
        earlier = self._script.events_before(first)
        scene_at = max((at for at, e in enumerate(earlier) if e.kind == "scene"), default=0)
        newest = {event.kind: event for event in earlier[:scene_at]}
        for event in [
            *filter(None, map(newest.get, ("resting-gaze", "condition"))),
            *earlier[scene_at:],
        ]:
            self._follow(event)
        stage.forget()
        stage.ticks.clear()
        stage.arrived_saliency.clear()
        for before in range(first, index):
            self._play(before, eyes, recorded_objects=True)
        self._next, self._sought_s = index, None

    def _play(self, index: int, eyes: tuple[Eye, ...], recorded_objects: bool = False) -> Tick:
        stage, cue = self._stage, self._script.tick(index)
        self._next = index + 1
        for event in cue.events:
            self._follow(event)
        self._clock.time_s = cue.frame.time_s
        stage.world_time_s, stage.playing, stage.prompt = cue.world_time_s, cue.playing, cue.prompt
        if self._as_drawn:
            return cue
        if self.has_saliency:
            stage.arrived_saliency = list(cue.saliency)
        played = cue.frame if cue.frame.eyes else replace(cue.frame, eyes=eyes)
        objects_at = self._script.objects_at if recorded_objects or self._scene_differs else None
        tick = stage.decide(played, cue.gaze_samples, objects_at)
        if self._foreign_predictor:
            foveation = self._chosen.get("foveation", cue.foveation)
            return replace(tick, prediction=cue.prediction, fovea=cue.fovea, foveation=foveation)
        return tick

    def _follow(self, event: Event) -> None:
        stage, details = self._stage, event.details
        self._clock.time_s = event.time_s
        if event.kind == "scene":
            if self._follows_scene:
                self._enter(details)
        elif "world_time_s" in details:
            if self._follows_scene and stage.world:
                action = Event(details["world_time_s"], event.kind, details)
                if not self._scene_differs or event.kind != "hit":
                    stage.world.apply(action)
                stage.mark_action(action)
        elif self._as_drawn:
            return
        elif event.kind == "condition":
            self._use(details)
        elif event.kind == "resting-gaze":
            stage.rest_at(Gaze(*details["gaze"]), details["source"])
        elif event.kind not in _MADE_AGAIN:
            stage.mark(event.kind, **details)

    def _enter(self, details: Mapping[str, Any]) -> None:
        stage, name = self._stage, details["name"]
        try:
            scene = load_scene(name, details["scene_seed"])
        except (FovealError, OSError):
            stage.world, problem = None, "cannot be loaded"
        else:
            stage.enter(scene, details["seed"], details["start"] % len(scene.starts))
            problem = "" if scene.digest == details["digest"] else "has changed since"
        self._world, self._scene_differs = stage.world, bool(problem)
        if problem:
            self._tell_once(
                f"The session's scene '{name}' {problem}, so the picture cannot be reproduced. "
                "Its head, gaze and objects play as they were recorded."
            )

    def _use(self, details: Mapping[str, Any]) -> None:
        stage = self._stage
        recorded = {field.name: details[field.name] for field in fields(Condition)}
        recorded["foveation"] = Foveation(**recorded["foveation"])
        condition = Condition(**recorded | self._chosen)
        own = "predictor" in self._chosen
        # A data file never gets to name a Python file to run.
        usable = own or condition.predictor.partition(":")[0] in predictor_names()
        if usable:
            try:
                stage.use(condition, details["fresh"])
                usable = own or describe_predictor(stage.predictor) == details["model"]
            except (FovealError, OSError):
                usable = False
        self._foreign_predictor = not usable
        if not usable:
            stage.use(replace(condition, predictor="center"))
            self._tell_once(
                f"The session's predictor '{condition.predictor}' has changed or is not built in, "
                "so its recorded fovea is shown. Name a predictor with --predictor to run one."
            )
        self._condition = stage.condition

    def _tell_once(self, notice: str) -> None:
        if notice not in self._told:
            self._told.add(notice)
            self._stage.console.tell(notice)
