"""How did this weight get its gradient?"""

from ...charts.canvas import Rect
from ...probes.nodes import LOSS, Neighbourhood, neighbourhood, path_to_weight
from ..panes.graph import CONSUMERS, INPUTS, NODE, active_links, visit
from ..scene import Scene
from .view import Action, Effect, Layout, View, action, setting, stepping


def layout(area: Rect, scene: Scene) -> Layout:
    node, rest = area.cut_top(5 if area.height < 30 else 9)
    upper = 3 if scene.controls.trail[-1] == LOSS else (rest.height - 1) // 2  # the loss has no consumers
    consumers, inputs = rest.cut_left(rest.width // 2) if area.width >= 160 and upper > 3 else rest.cut_top(upper)
    return {NODE: node, CONSUMERS: consumers, INPUTS: inputs}


def around(scene: Scene) -> Neighbourhood:
    """Also drops from the trail what the present document does not reach."""
    found = neighbourhood(scene.snapshot, scene.controls.member, *scene.controls.trail)
    scene.controls.trail = [node.id for node in found.trail]
    return found


def _choose(step: int) -> Effect:
    return setting("link", lambda s: (s.controls.link + step) % max(1, len(active_links(s, around(s)).largest)))


def _change_list(scene: Scene) -> None:
    scene.controls.among_consumers = not scene.controls.among_consumers
    scene.controls.link = 0


def _follow(scene: Scene) -> None:
    if links := active_links(scene, around(scene)).largest:
        visit(scene, links[min(scene.controls.link, len(links) - 1)].other.id)


def descend(scene: Scene) -> None:
    visit(scene, *path_to_weight(scene.snapshot, scene.controls.member, around(scene).node.id))


def _back(keep: int) -> Effect:
    def effect(scene: Scene) -> None:
        scene.controls.trail = scene.controls.trail[:keep] or [LOSS]
        visit(scene)

    return effect


GRAPH = View(
    "Graph",
    "How does a weight get its gradient? Walk back from the loss.",
    (NODE, CONSUMERS, INPUTS),
    layout,
    (
        action("d", "to a weight", "follow the largest contributions down to a weight", descend),
        Action("↑↓", "choose", {"up k": ("previous link", _choose(-1)), "down j": ("next link", _choose(1))}),
        action("enter", "go", "go to the chosen node", _follow),
        action("u backspace", "back", "back to the node before", _back(-1)),
        Action("h l", "list", {"h l": ("choose among the consumers, or the inputs", _change_list)}),
        action("o", "", "back to the loss", _back(1)),
        Action(
            "[ ]",
            "",
            {
                "[": ("previous document of the batch", stepping("member", -1)),
                "]": ("next document of the batch", stepping("member", 1)),
            },
        ),
    ),
)
