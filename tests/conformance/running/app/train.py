"""The examples' job. It prints what it was given."""

import json
import os
import sys

print("given", json.dumps({"arguments": sys.argv[1:], "mode": os.environ.get("MODE")}))
