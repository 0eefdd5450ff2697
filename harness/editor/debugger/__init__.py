"""The debug adapter: the stepper, served over the Debug Adapter Protocol."""
