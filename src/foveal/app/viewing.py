"""Free viewing: the activity of `foveal run`."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from foveal.core.foveation import PRESETS
from foveal.core.frame import Button
from foveal.core.tick import Activity
from foveal.recording.recorder import Recorder
from foveal.stage.playback import Playback
from foveal.stage.stage import Stage

MARKER = "Marker"


@dataclass
class FreeViewing:
    """Lets the participant look round until a limit is reached, and keeps an account of it.

    With `keep_foveation`, recording a tracker leaves the foveation as it is.
    """

    stage: Stage
    max_frames: float = math.inf
    max_seconds: float = math.inf
    keep_foveation: bool = False
    frames: int = 0
    missed_frames: int = 0
    seconds: float = 0.0
    recorders: list[Recorder] = field(default_factory=list)

    def record(self, folder: Path, participant: str) -> None:
        """Start a session. Blur steers the eyes, so by default a tracker turns foveation off."""
        stage = self.stage
        recorder = stage.start_recording(folder, participant)
        self.recorders.append(recorder)
        stage.console.tell(f"Recording to {recorder.path}")
        if (
            stage.tracker
            and not self.keep_foveation
            and stage.condition.foveation == PRESETS["paper"]
        ):
            stage.use(replace(stage.condition, foveation=PRESETS["off"]))
            stage.console.tell(
                "Foveation is off, because blur steers the eyes. Give --foveation to keep it on."
            )

    def activity(
        self, folder: Path | None, participant: str, playback: Playback | None = None
    ) -> Activity[None]:
        """Records in `folder`, if one is given.

        The end of a replay or a game ends a headless run. Elsewhere a replay stays open, and the
        select button starts another game.
        """
        stage, console = self.stage, self.stage.console
        wall = playback.wall if playback else None
        console.record = self.record
        console.buttons += (MARKER,)
        # The first frame loads the scene into the GPU, and the second reports that stall.
        for _ in range(2 if stage.clock.paced else 0):
            yield
        if folder:
            self.record(folder, participant)
        start_s, markers = None, 0
        while self.frames < self.max_frames and self.seconds < self.max_seconds - 1e-9:
            frame = (yield).frame
            now_s = wall.now_s() if wall else frame.time_s
            start_s = now_s if start_s is None else start_s
            self.frames += 1
            self.missed_frames += frame.missed
            self.seconds = now_s - start_s
            if console.clicked(MARKER):
                markers += 1
                stage.mark("marker", number=markers)
                console.tell(f"Marker {markers} at {self.seconds:.1f} s")
            if playback:
                if playback.finished and not wall:
                    return
            elif stage.world and stage.world.finished(stage.world_time_s):
                if not stage.clock.paced:
                    return
                if Button.SELECT in frame.controls.pressed:
                    stage.enter(stage.world.scene, stage.world.scene.seed)

    def account(self) -> dict[str, Any]:
        return {
            "frames": self.frames,
            "missed_frames": self.missed_frames,
            "seconds": self.seconds,
            "sessions": [str(recorder.path) for recorder in self.recorders],
        }
