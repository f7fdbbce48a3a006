"""Our arguments among a launch's configurations, which an including file shares with all that it includes."""

from pedbayes_ros.ros.launching.graph import ARGUMENTS


class _Spent(str):
    """The value of an argument that an earlier inclusion has used.

    `IncludeLaunchDescription` leaves its arguments in the including file's scope, where the next camera would inherit
    them. This reads the same to everybody else, and passing the argument again replaces it.
    """


def taken_from(scope: dict[str, str]) -> dict[str, str]:
    """A parent that declares `namespace` for itself, as Nav2's bringup does, has pushed it already."""
    given = {name: scope[name] for name in ARGUMENTS if name in scope and not isinstance(scope[name], _Spent)}
    scope.update({name: _Spent(value) for name, value in given.items() if name != "use_sim_time"})
    pushed, own = (f"/{name.strip('/')}/" for name in (scope.get("ros_namespace", ""), given.get("namespace", "")))
    if own in pushed:
        given.pop("namespace", None)
    return given
