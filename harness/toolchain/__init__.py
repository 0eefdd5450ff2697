"""Building and running C and Python in the sandbox: the compiler, the sanitizers and the Python child."""
