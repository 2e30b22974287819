"""The views, in the order of their tabs. Each folder has its own panes, state and keys."""

from .data import DATA
from .graph import GRAPH
from .history import HISTORY
from .live import LIVE
from .model import MODEL
from .prompt import PROMPT
from .runs import RUNS
from .task import TASK
from .weights import WEIGHTS

VIEWS = {view.name.lower(): view for view in (LIVE, DATA, HISTORY, PROMPT, MODEL, WEIGHTS, GRAPH, TASK, RUNS)}
