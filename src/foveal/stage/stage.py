"""The state that activities direct, and the step from a display's frame to a picture."""

import logging
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from foveal.core.clock import Clock
from foveal.core.foveation import Foveation
from foveal.core.frame import Frame
from foveal.core.gaze import GazeSample, Sight, Tracker
from foveal.core.headset import Headset
from foveal.core.observation import NO_OBJECTS, FollowsGaze, Observation, Predictor, Saliency
from foveal.core.prompt import Prompt
from foveal.core.shot import Shot
from foveal.core.tick import Event, Tick
from foveal.features.observer import Observer
from foveal.geometry import Array, Gaze, Pose
from foveal.predictors.registry import describe_predictor, make_predictor
from foveal.recording.recorder import Recorder
from foveal.scenes.scene import Scene
from foveal.scenes.world import World
from foveal.stage.console import Console

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Condition:
    """How the fovea is placed and drawn. With no `horizon_ms`, it is the time until display."""

    predictor: str = "center"
    foveation: Foveation = field(default_factory=Foveation)
    horizon_ms: float | None = None
    latency_ms: float = 0.0


class Stage:
    """The world, the gaze pipeline and the recorder. It makes no OpenGL calls.

    Activities set `prompt`, `playing` (the world's time runs) and `interactive` (the participant
    can teleport and hit), and call the methods. `correct` calibrates each gaze sample. `about`
    describes the run, and goes into every session.
    """

    def __init__(
        self, clock: Clock, headset: Headset, tracker: Tracker | None, about: Mapping[str, Any]
    ) -> None:
        self.clock = clock
        self.headset = headset
        self.tracker = tracker
        self.about = dict(about)
        self.console = Console()
        self.prompt = Prompt()
        self.playing = True
        self.interactive = True
        self.correct: Callable[[GazeSample], GazeSample] | None = None
        self.world: World | None = None
        self.world_time_s = 0.0
        self.recorder: Recorder | None = None
        self.arrived_saliency: list[Saliency] = []
        self._observer = Observer()
        self._objects = NO_OBJECTS
        self._events: list[Event] = []
        self._predictions: deque[tuple[float, Gaze]] = deque()
        self._last_time_s: float | None = None
        self._gaze_state = ""
        self.use(Condition())

    def enter(self, scene: Scene, seed: int, start: int = 0) -> None:
        """Begin the scene afresh at its time 0, at start position `start` (from 0)."""
        self.world = World(scene, seed, start)
        self.world_time_s, self._last_time_s = 0.0, None
        self.mark("scene", name=scene.name, digest=scene.digest, seed=seed, start=start)

    def use(self, condition: Condition) -> None:
        """Switch to a fresh predictor and the condition's settings."""
        self.predictor: Predictor = make_predictor(condition.predictor, self.headset.resting_gaze)
        self.condition = condition
        self._predictions.clear()
        self.mark("condition", **asdict(condition), model=describe_predictor(self.predictor))

    def rest_at(self, gaze: Gaze, source: str) -> None:
        """Replace the headset's resting gaze with a person's own."""
        self.headset = replace(self.headset, resting_gaze=gaze, resting_source=source)
        self.mark("resting-gaze", gaze=gaze, source=source)
        self.use(self.condition)

    def mark(self, kind: str, /, **details: Any) -> None:
        """Log an event with the next frame."""
        self._events.append(Event(self.clock.now_s(), kind, details))

    def start_recording(self, folder: Path, participant: str, **settings: Any) -> Recorder:
        """Open a new session file in `folder`."""
        self.stop_recording()
        self.recorder = Recorder(folder, participant, self.about | settings)
        return self.recorder

    def stop_recording(self) -> None:
        if self.recorder:
            self.recorder.close()
            self.recorder = None

    def advance(self, frame: Frame) -> Tick:
        """Step the world, observe, and place the fovea."""
        self._step_world(frame)
        samples = self._poll_gaze(frame)
        saliency, self.arrived_saliency = self.arrived_saliency, []
        observations = self._observe(frame, samples, saliency)
        horizon_ms = self.condition.horizon_ms
        if horizon_ms is None:
            horizon_ms = (frame.display_time_s - frame.time_s) * 1000
        prediction = self.predictor.predict(horizon_ms)
        foveation = self.condition.foveation
        events, self._events = self._events, []
        tick = Tick(
            frame,
            self.world_time_s,
            samples,
            saliency,
            observations,
            prediction,
            horizon_ms,
            self._delayed(frame.time_s, prediction),
            foveation.widened() if self._gaze_state == "lost" else foveation,
            events,
        )
        if self.recorder:
            self.recorder.write(tick)
        return tick

    def shot(self, tick: Tick) -> Shot:
        """The picture for a tick, with the world as it will be when the frame is shown."""
        frame, world = tick.frame, self.world
        view = (frame.eyes, tick.fovea, tick.foveation)
        if world is None:
            return Shot(None, None, 0.0, frame.head, *view, self.prompt)
        time_s = self._world_time(frame, frame.display_time_s)
        head = world.rig(time_s, frame.head) @ frame.head
        movers = world.movers(time_s, frame.head, frame.controls)
        prompt = replace(self.prompt, caption=self.prompt.caption or world.caption(time_s))
        return Shot(world.scene.scenery, movers, time_s, head, *view, prompt)

    def _world_time(self, frame: Frame, time_s: float) -> float:
        return max(0.0, self.world_time_s + (time_s - frame.time_s) * self.playing)

    def _step_world(self, frame: Frame) -> None:
        if self.playing and self._last_time_s is not None:
            self.world_time_s += frame.time_s - self._last_time_s
        self._last_time_s = frame.time_s
        if self.world and self.playing and self.interactive:
            for action in self.world.control(self.world_time_s, frame.head, frame.controls):
                self.mark(action.kind, world_time_s=action.time_s, **action.details)

    def _poll_gaze(self, frame: Frame) -> list[GazeSample]:
        if self.tracker is None:
            return []
        samples = self.tracker.poll(Sight(frame, self.prompt, self._objects))
        return list(map(self.correct, samples) if self.correct else samples)

    def _observe(
        self, frame: Frame, samples: list[GazeSample], saliency: list[Saliency]
    ) -> list[Observation]:
        def nearest(time_s: float, head: Pose) -> Array:
            if self.world is None or self.prompt.curtain:
                return NO_OBJECTS
            return self.world.nearest(self._world_time(frame, time_s), head, frame.eyes)

        self._observer.feed(frame.head_samples, samples, saliency)
        observations = self._observer.due(frame.time_s, nearest)
        for observation in observations:
            self.predictor.observe(observation)
            self._objects = observation.objects
        state = ""
        if isinstance(self.predictor, FollowsGaze):
            for sample in samples:
                self.predictor.observe_gaze(sample)
            state = self.predictor.gaze_state
        if state != self._gaze_state:
            self._gaze_state = state
            self.mark("gaze-state", state=state)
        return observations

    def _delayed(self, time_s: float, prediction: Gaze) -> Gaze:
        """The newest prediction that is at least as old as the added latency."""
        self._predictions.append((time_s, prediction))
        due_s = time_s - self.condition.latency_ms / 1000
        while len(self._predictions) > 1 and self._predictions[1][0] <= due_s + 1e-9:
            self._predictions.popleft()
        return self._predictions[0][1]
