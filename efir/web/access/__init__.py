"""Who may call the server, and what each role may do."""

from efir.web.access.callers import Admin, Caller, Editor, Viewer
from efir.web.access.guard import protect
from efir.web.access.refusals import REFUSALS

__all__ = ["REFUSALS", "Admin", "Caller", "Editor", "Viewer", "protect"]
