"""Another name for the examples' job."""

import runpy

runpy.run_module("train")
