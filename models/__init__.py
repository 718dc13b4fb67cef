"""The bundled models, installed as `npr_viewer.models`."""
