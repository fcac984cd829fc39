"""The `lsl` tracker: a gaze stream of Lab Streaming Layer.

The library's own thread receives, and each frame takes what is there. All that can wait on the
network (finding the stream again, comparing clocks) is done by a second thread.
"""

import ctypes
import logging
import math
import threading
import time
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from foveal.core.errors import FovealError
from foveal.core.extras import require_extra
from foveal.core.gaze import GazeSample, GazeSource, Sight, TrackerContext
from foveal.trackers.channels import ChannelMap, Units
from foveal.trackers.registry import DelayMs

log = logging.getLogger(__name__)

SEARCH_S = 0.7
CONNECT_S = 5.0
SILENCE_S = 1.0
BUFFER_S = 60
CHUNK = 256
PLAUSIBLE_AGE_S = (-0.05, 10.0)


class _Link:
    """An open stream. `correction_s` takes the sender's clock to this computer's."""

    def __init__(self, inlet: Any, uid: str, channels: ChannelMap, correction_s: float) -> None:
        from pylsl.lib import lib

        self.inlet, self.uid, self.channels, self.correction_s = inlet, uid, channels, correction_s
        width = self._width = inlet.channel_count
        self._values = (ctypes.c_double * (CHUNK * width))()
        self._stamps_s = (ctypes.c_double * CHUNK)()
        self._error = ctypes.c_int()
        self._skew_s = 0.0
        # pull_chunk makes new arrays at each call, which alone would take most of the budget.
        sizes = ctypes.c_size_t(CHUNK * width), ctypes.c_size_t(CHUNK)
        buffers = self._values, self._stamps_s, *sizes
        no_wait, error = ctypes.c_double(0), ctypes.byref(self._error)
        self._pull = partial(lib.lsl_pull_chunk_d, inlet.obj, *buffers, no_wait, error)

    def pull(self) -> tuple[list[float], list[float]] | None:
        """The values, row after row, and the stamps that have arrived; `None` once it is lost."""
        values: list[float] = []
        stamps_s: list[float] = []
        while True:
            count = self._pull() // self._width
            if self._error.value:
                return None
            values += self._values[: count * self._width]
            stamps_s += self._stamps_s[:count]
            if count < CHUNK:
                return values, stamps_s

    def skew_s(self, age_s: float) -> float:
        """What to add to the stamps, given the newest's age by them. It is usually 0.

        Some senders stamp samples with the device's own clock, which LSL cannot correct.
        """
        least_s, most_s = PLAUSIBLE_AGE_S
        if not least_s < age_s - self._skew_s < most_s and math.isfinite(age_s):
            if not self._skew_s:
                log.warning(
                    "The LSL stream's times are %+.2f s off LSL's clock, so they are aligned by "
                    "arrival. Have the sender stamp samples with local_clock().",
                    -age_s,
                )
            self._skew_s = age_s
        return self._skew_s


class LslTracker:
    """Reads the one stream that has `name`, or else the type Gaze, optionally on `host`.

    After a loss it takes only a stream of the same name and host, never the next room's. The
    channel options are those of `ChannelMap`.
    """

    name = "lsl"
    source = GazeSource.PERSON

    def __init__(
        self,
        context: TrackerContext,
        name: str = "",
        host: str = "",
        x: str = "",
        y: str = "",
        z: str = "",
        valid: str = "",
        pupil: str = "",
        openness: str = "",
        units: Units = "deg",
        min_valid: float = 0.6,
        delay_ms: DelayMs = 0.0,
        wait_s: Annotated[float, Field(ge=0, le=600)] = 3.0,
    ) -> None:
        require_extra("lsl", "The lsl tracker", "pylsl")
        import pylsl.util

        self.delay_ms = delay_ms
        self._lsl = pylsl
        self._failures = (pylsl.util.LostError, pylsl.util.TimeoutError)
        self._clock = context.clock
        self._name, self._host = name, host
        given = {"x": x, "y": y, "z": z, "valid": valid, "pupil": pupil, "openness": openness}
        self._mapping = (given, units, min_valid, context.headset.eyes[0].fov)
        self._link: _Link | None = self._connect(self._find(wait_s), max(wait_s, CONNECT_S))
        self._heard_s: float | None = None
        self._from_lsl_s = self._clock_difference_s()
        self._newest_s = 0.0
        self._closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep, name="lsl", daemon=True)
        self._keeper.start()

    def poll(self, sight: Sight) -> list[GazeSample]:
        link = self._link
        if link is None:
            return []
        if self._heard_s is None:  # drop what came while the scene was loading
            link.inlet.flush()
            self._heard_s = time.perf_counter()
        pulled = link.pull()
        if pulled is None:
            log.warning("The LSL stream '%s' is lost. Waiting for it to return.", self._name)
            self._link = None
        if not pulled or not pulled[1]:
            return []
        values, stamps_s = pulled
        self._heard_s, now_s = time.perf_counter(), self._clock.now_s()
        # Through perf_counter, as the run's clock may step with the frames.
        shift_s = link.correction_s + self._from_lsl_s + now_s - self._heard_s
        shift_s += link.skew_s(now_s - (stamps_s[-1] + shift_s))
        samples, newest_s = [], self._newest_s
        sample, width = link.channels.sample, link.inlet.channel_count
        for row, stamp_s in enumerate(stamps_s):
            if newest_s < stamp_s + shift_s < math.inf:
                newest_s = stamp_s + shift_s
            samples.append(sample(values[row * width : (row + 1) * width], newest_s, now_s))
        self._newest_s = min(newest_s, now_s)
        return samples

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        self._link = None

    def _clock_difference_s(self) -> float:
        """From LSL's clock to `perf_counter`. The least of several is the one least delayed."""
        readings = [(self._lsl.local_clock(), time.perf_counter()) for _ in range(5)]
        return float(min(own_s - lsl_s for lsl_s, own_s in readings))

    def _search(self) -> tuple[list[Any], list[Any]]:
        """The streams that fit, and all of them."""
        streams = self._lsl.resolve_streams(SEARCH_S)
        fitting = [
            stream
            for stream in streams
            if (stream.name() == self._name if self._name else stream.type().lower() == "gaze")
            and self._host.lower() in ("", stream.hostname().lower())
        ]
        return fitting, streams

    def _find(self, wait_s: float) -> Any:
        until_s = time.perf_counter() + wait_s
        fitting, streams = self._search()
        while not fitting and time.perf_counter() < until_s:
            fitting, streams = self._search()
        listed = "; ".join(
            f"'{s.name()}' ({s.type()}) on {s.hostname()}" for s in fitting or streams
        )
        if not fitting:
            wanted = f"named '{self._name}'" if self._name else "of type Gaze"
            raise FovealError(
                f"No LSL stream {wanted} was found. Start the tracker's LSL app, let both programs "
                f"through the firewall, or choose with lsl:name=NAME. Found: {listed or 'none'}."
            )
        if len(fitting) > 1:
            raise FovealError(
                f"Several LSL streams fit: {listed}. Choose: lsl:name=NAME,host=HOST."
            )
        self._name, self._host = fitting[0].name(), fitting[0].hostname()
        return fitting[0]

    def _connect(self, stream: Any, timeout_s: float = CONNECT_S) -> _Link:
        if stream.channel_format() == self._lsl.cf_string:
            raise FovealError(f"The LSL stream '{self._name}' holds text. Choose one of numbers.")
        inlet = self._lsl.StreamInlet(stream, BUFFER_S, max_chunklen=1, recover=False)
        try:
            # pylsl's own get_channel_labels prints to standard output.
            info, labels = inlet.info(timeout_s), []
            channel = info.desc().child("channels").child("channel")
            for _ in range(stream.channel_count()):
                labels.append(channel.child_value("label"))
                channel = channel.next_sibling()
            channels = ChannelMap(labels, *self._mapping)
            correction_s = inlet.time_correction(timeout_s)
            inlet.open_stream(timeout_s)
        except self._failures:
            raise FovealError(
                f"The LSL stream '{self._name}' on {self._host} does not answer. Let both programs "
                "through the firewall."
            ) from None
        return _Link(inlet, stream.uid(), channels, correction_s)

    def _keep(self) -> None:
        told = ""
        while not self._closing.wait(0.3):
            link, now_s = self._link, time.perf_counter()
            self._from_lsl_s = self._clock_difference_s()
            try:
                # A sender that loses power closes no connection, so silence is searched too.
                if link is None or now_s - (self._heard_s or now_s) > SILENCE_S:
                    fitting, _ = self._search()
                    if len(fitting) == 1 and (link is None or fitting[0].uid() != link.uid):
                        self._link = self._connect(fitting[0])
                        log.warning("The LSL stream '%s' is back.", self._name)
                else:
                    link.correction_s = link.inlet.time_correction(SEARCH_S)
            except self._failures:
                pass  # the next frame finds the loss
            except FovealError as error:
                if str(error) != told:
                    log.warning(told := str(error))
