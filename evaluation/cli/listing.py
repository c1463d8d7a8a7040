"""`driftbandits list`."""

import inspect
from typing import Annotated, Any

import typer


def list_names(
    name: Annotated[str | None, typer.Argument(help="Describe this environment or agent.")] = None,
) -> None:
    """List the environments and agents, or describe one with its parameters."""
    from gymnasium import spec
    from gymnasium.envs.registration import load_env_creator

    import bandit_envs
    from agents import checks, registry

    envs = {key: load_env_creator(str(spec(key).entry_point)) for key in bandit_envs.names()}
    agents = {key: registry.lookup(key) for key in registry.names()}
    known: dict[str, Any] = envs | agents
    if name is None:
        width = max(map(len, known))
        for title, classes in (("Environments", envs), ("Agents", agents)):
            print(f"{title}:")
            for key, cls in classes.items():
                mark = " [oracle]" if getattr(cls, "oracle", False) else ""
                print(f"  {key:{width}}  {description(cls).splitlines()[0]}{mark}")
        print("\nFor the parameters of one: driftbandits list NAME")
    elif name not in known:
        raise ValueError(checks.unknown("name", name, known))
    else:
        cls = known[name]
        defaults = cls.parameters() if hasattr(cls, "parameters") else registry.keywords(cls)
        print(description(cls), "\n\nParameters:")
        print("\n".join(f"  {key}={value!r}" for key, value in defaults.items()) or "  none")


def description(cls: Any) -> str:
    return inspect.getdoc(cls) or "No description."
