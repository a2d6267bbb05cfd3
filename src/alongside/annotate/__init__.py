"""The web app in which people label responses to a robot and CoMind's events."""

from alongside.extras import needing

with needing("annotate", "Annotation"):
    from alongside.annotate.export import export_labels
    from alongside.annotate.project import Project
    from alongside.annotate.server.app import create_app, serve
    from alongside.annotate.via import import_via

__all__ = ["Project", "create_app", "export_labels", "import_via", "serve"]
