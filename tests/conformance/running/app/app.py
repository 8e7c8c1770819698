"""The examples' Serve application, under each name by which they import it."""

from ray import serve


class Model:
    def __call__(self) -> str:
        return "served"


deployment = model = serve.deployment(Model).bind()
