"""The state that activities direct, and the step from a display's frame to a picture."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, cast

from foveal.core.clock import Clock
from foveal.core.errors import FovealError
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
from foveal.trackers.watch import GazeWatch

# The newest event of each of these kinds still holds, so a recording that starts later repeats it.
STANDING = ("resting-gaze", "condition", "scene", "calibration", "validation")
KEPT_TICKS = 512


@dataclass(frozen=True)
class Condition:
    """How the fovea is placed and drawn. With no `horizon_ms`, it is the time until display."""

    predictor: str = "center"
    foveation: Foveation = field(default_factory=Foveation)
    horizon_ms: float | None = None
    latency_ms: float = 0.0


class Source(Protocol):
    """Supplies recorded frames in place of the display's own."""

    has_gaze: bool
    has_saliency: bool

    def advance(self, frame: Frame) -> Tick: ...


class Stage:
    """The world, the gaze pipeline and the recorder. It makes no OpenGL calls.

    Activities set `prompt`, `playing` (the world's time runs) and `interactive` (the participant
    can teleport and hit), and call the methods. `correct` calibrates each gaze sample. `about`
    describes the run, and goes into every session. `ticks` are the latest, for the panel.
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
        self.playback: Source | None = None
        self.arrived_saliency: list[Saliency] = []
        self.ticks: deque[Tick] = deque(maxlen=KEPT_TICKS)
        self._watch: tuple[Tracker, GazeWatch] | None = None
        self._observer = Observer()
        self._objects = NO_OBJECTS
        self._events: list[Event] = []
        self._standing: list[Event] = []
        self._predictions: deque[tuple[float, Gaze]] = deque()
        self._last_time_s: float | None = None
        self._gaze_state = ""
        self._failure: str | None = None
        self.condition = Condition()
        self.rest_at(headset.resting_gaze, headset.resting_source)

    @property
    def wants_saliency(self) -> bool:
        """Whether saliency maps should be computed and put in `arrived_saliency`."""
        if self.playback and self.playback.has_saliency:
            return False
        return self.recorder is not None or getattr(self.predictor, "uses_saliency", False)

    def enter(self, scene: Scene, seed: int, start: int = 0) -> None:
        """Begin the scene afresh at its time 0, at start position `start` (from 0)."""
        self.world = World(scene, seed, start)
        self.world_time_s, self._last_time_s = 0.0, None
        self._standing = [event for event in self._standing if event.kind in STANDING]
        self.mark(
            "scene",
            name=scene.name,
            digest=scene.digest,
            scene_seed=scene.seed,
            seed=seed,
            start=start,
        )

    def use(self, condition: Condition, fresh: bool = False) -> None:
        """Switch settings. The predictor keeps its history, unless it changes or `fresh` is set."""
        if fresh := fresh or condition.predictor != self.condition.predictor:
            predictor = make_predictor(condition.predictor, self.headset.resting_gaze)
            has_gaze = self.tracker or (self.playback and self.playback.has_gaze)
            if getattr(predictor, "needs_gaze", False) and not has_gaze:
                raise FovealError(
                    f"The predictor '{condition.predictor}' needs measured gaze, and there is no "
                    "tracker. Add one with --tracker, or choose a predictor such as sgaze."
                )
            self.predictor: Predictor = predictor
            self._predictions.clear()
        self.condition = condition
        fresh |= any(e.kind == "condition" and e.details["fresh"] for e in self._events)
        model = describe_predictor(self.predictor)
        self.mark("condition", **asdict(condition), fresh=fresh, model=model)

    def rest_at(self, gaze: Gaze, source: str) -> None:
        """Replace the headset's resting gaze with a person's own."""
        self.headset = replace(self.headset, resting_gaze=gaze, resting_source=source)
        self.mark("resting-gaze", gaze=gaze, source=source)
        self.use(self.condition, fresh=True)

    def forget(self) -> None:
        """Drop all that has been observed, as if the run began with the next frame."""
        self._observer = Observer()
        self.use(self.condition, fresh=True)

    def mark(self, kind: str, /, **details: Any) -> None:
        """Log an event with the next frame."""
        event = Event(self.clock.now_s(), kind, details)
        if kind in ("condition", "resting-gaze"):  # between two frames, only the outcome counts
            self._events = [other for other in self._events if other.kind != kind]
        self._events.append(event)
        if kind in STANDING:
            self._standing = [other for other in self._standing if other.kind != kind] + [event]

    def mark_action(self, action: Event) -> None:
        """Log an action that the world has applied. Its time is the world's."""
        self.mark(action.kind, **{**action.details, "world_time_s": action.time_s})
        self._standing.append(self._events[-1])

    def start_recording(self, folder: Path, participant: str, **settings: Any) -> Recorder:
        """Open a new session file in `folder`. It holds all that an exact replay needs."""
        self.stop_recording()
        about = {"headset": self.headset.name, "refresh_hz": self.headset.refresh_hz} | self.about
        if tracker := self.tracker:
            about |= {
                "tracker": tracker.name,
                "source": tracker.source,
                "delay_ms": tracker.delay_ms,
            }
        self.recorder = Recorder(folder, participant, about | settings)
        self.forget()
        self._events[:0] = [
            replace(event, details={**event.details, "earlier": True})
            for event in self._standing
            if id(event) not in map(id, self._events)
        ]
        return self.recorder

    def stop_recording(self) -> None:
        """End the session, with the events that are still waiting for a frame."""
        if self.recorder:
            events, self._events = self._events, []
            self.recorder.close(events)
            self._report(self.recorder.failure)
            self.recorder = None

    def advance(self, frame: Frame) -> Tick:
        """Step the world, observe, and place the fovea. In a replay, the tick has its own frame."""
        if self.playback:
            return self.playback.advance(frame)
        self._step_world(frame)
        return self.keep(self.decide(frame))

    def decide(
        self,
        frame: Frame,
        samples: Sequence[GazeSample] = (),
        objects_at: Callable[[float], Array] | None = None,
    ) -> Tick:
        """Observe and predict. A replay gives its gaze, and may give its objects by time."""
        if self.tracker:
            if self._watch is None or self._watch[0] is not self.tracker:
                self._watch = (self.tracker, GazeWatch(self.tracker))
            samples = self._watch[1].poll(Sight(frame, self.prompt, self._objects))
            samples = list(map(self.correct, samples)) if self.correct else samples
        saliency, self.arrived_saliency = self.arrived_saliency, []
        self._observer.feed(frame.head_samples, samples, saliency)
        observations = self._observe(frame, objects_at)
        self._follow_gaze(samples)
        horizon_ms = self.condition.horizon_ms
        if horizon_ms is None:
            horizon_ms = (frame.display_time_s - frame.time_s) * 1000
        prediction = self.predictor.predict(horizon_ms)
        foveation = self.condition.foveation
        events, self._events = self._events, []
        return Tick(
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
            self.prompt,
            self.playing,
        )

    def keep(self, tick: Tick) -> Tick:
        """Hand a tick to the recorder and the panel."""
        self.ticks.append(tick)
        if self.recorder:
            self.recorder.write(tick)
            self._report(self.recorder.failure)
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
                self.mark_action(action)

    def _observe(
        self, frame: Frame, objects_at: Callable[[float], Array] | None
    ) -> list[Observation]:
        def nearest(time_s: float, head: Pose) -> Array:
            if objects_at:
                return objects_at(time_s)
            if self.world is None or self.prompt.curtain:
                return NO_OBJECTS
            return self.world.nearest(self._world_time(frame, time_s), head, frame.eyes)

        observations = self._observer.due(frame.time_s, nearest)
        for observation in observations:
            self.predictor.observe(observation)
            self._objects = observation.objects
        return observations

    def _follow_gaze(self, samples: Sequence[GazeSample]) -> None:
        # Not isinstance(..., FollowsGaze), which costs 10 µs on Python 3.11.
        state = ""
        if hasattr(self.predictor, "observe_gaze"):
            follower = cast(FollowsGaze, self.predictor)
            for sample in samples:
                follower.observe_gaze(sample)
            state = follower.gaze_state
        if state != self._gaze_state:
            if self._gaze_state == "lost" and state:
                self.console.tell("Gaze is tracked again.", private=True)
            elif self._gaze_state and state == "lost":
                self.console.tell("Gaze is lost: the head now places the fovea.", private=True)
            self._gaze_state = state
            self.mark("gaze-state", state=state)

    def _report(self, failure: str | None) -> None:
        if failure != self._failure:
            self._failure = failure
            self.console.tell(failure or "The disk takes the recording again.")

    def _delayed(self, time_s: float, prediction: Gaze) -> Gaze:
        """The newest prediction that is at least as old as the added latency."""
        self._predictions.append((time_s, prediction))
        due_s = time_s - self.condition.latency_ms / 1000
        while len(self._predictions) > 1 and self._predictions[1][0] <= due_s + 1e-9:
            self._predictions.popleft()
        return self._predictions[0][1]
