"""The sentences that participants read. A study can replace them with its own language."""

from foveal.core.toml import Table
from foveal.stage.stage import Stage


class Wording(Table):
    """`{press}` and `{keys}` stand for the English names of the controls on the display in use."""

    begin: str = "{press} to begin."
    follow: str = "Look at the centre of each dot until it goes. Move only your eyes."
    passed: str = "Thank you.\n\n{press} to go on."
    failed: str = "That was not quite good enough.\n\n{press} to try again."
    resting: str = (
        "Hold your head level and still, and relax your eyes. Move the dot with the {keys} to "
        "where looking feels straight ahead. {press} to confirm. You will do this twice."
    )
    keep_still: str = "Keep your head still, and confirm again"


ENGLISH = Wording()


def on_desktop(stage: Stage) -> bool:
    return stage.about.get("display") == "desktop"


def spelt(stage: Stage, sentence: str) -> str:
    """The sentence with the controls' names in it."""
    desktop = on_desktop(stage)
    press = "Press the space bar" if desktop else "Pull the trigger"
    keys = "arrow keys" if desktop else "trackpad or stick"
    return sentence.replace("{press}", press).replace("{keys}", keys)
