"""The one action set, which the controllers and the eye tracker add to."""

from collections.abc import Iterable, Sequence
from typing import Any

import xr

from foveal.app.displays.openxr.calls import fetched
from foveal.app.displays.openxr.session import Session


class Actions:
    """Add and bind every action, then `attach`; after that, `sync` once a frame."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._calls, self._instance = session.calls, session.runtime.instance
        info = xr.ActionSetCreateInfo("foveal", "Foveal")
        self._set = fetched(xr.ActionSet(), self._calls.xrCreateActionSet, self._instance, info)
        self._active = xr.ActionsSyncInfo(active_action_sets=[xr.ActiveActionSet(self._set)])

    def add(self, name: str, kind: Any, users: Sequence[int] = ()) -> Any:
        info = xr.ActionCreateInfo(
            name, kind, subaction_paths=users or None, localized_action_name=name.capitalize()
        )
        return fetched(xr.Action(), self._calls.xrCreateAction, self._set, info)

    def space(self, action: Any, user: int = 0) -> Any:
        info = xr.ActionSpaceCreateInfo(action, user)
        return fetched(xr.Space(), self._calls.xrCreateActionSpace, self.session.handle, info)

    def bind(self, profile: str, bindings: Iterable[tuple[Any, str]]) -> None:
        path = self.session.runtime.path
        suggestion = xr.InteractionProfileSuggestedBinding(
            path(f"/interaction_profiles/{profile}"),
            suggested_bindings=[xr.ActionSuggestedBinding(a, path(to)) for a, to in bindings],
        )
        self._calls.xrSuggestInteractionProfileBindings(self._instance, suggestion)

    def attach(self) -> None:
        info = xr.SessionActionSetsAttachInfo(action_sets=[self._set])
        self._calls.xrAttachSessionActionSets(self.session.handle, info)

    def sync(self) -> bool:
        """False without the focus, when the runtime gives no input."""
        return not self._calls.xrSyncActions(self.session.handle, self._active)
