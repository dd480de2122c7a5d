"""`python FOLDER check|benchmark|build`, or the same after `python -m PACKAGE`."""

import importlib
import sys

model_new = importlib.import_module(f"{__package__}.model_new" if __package__ else "model_new")
sys.exit(importlib.import_module(".commands", model_new.runtime.__name__).main())
