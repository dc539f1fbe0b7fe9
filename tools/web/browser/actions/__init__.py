"""Browser actions: finding a step's target, and doing the step."""
